import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from province import TIME, date, dates_at, items_on, province
from typer.testing import CliRunner

import chronovia
from chronovia.cli.commands import app

# From West to East there is a short way over Middle, and a long way over North.
LINES = {
    "LINESTRING (0 0, 1 0)": ("Via Recta", 150),
    "LINESTRING (1 0, 1.5 0)": ("Via Recta, Itinerarium", 400),
    "LINESTRING (0 0, 0.7 1)": ("Via Longa; Itinerarium", 200),
    "LINESTRING (0.7 1, 1.5 0)": ("Via Longa", 250),
    "LINESTRING (1.5 0, 2.5 0)": ("Via Incerta", None),
    "LINESTRING (5 5, 6 5)": (None, None),
}
ROADS = gpd.GeoDataFrame(
    list(LINES.values()),
    columns=["name", "built"],
    geometry=shapely.from_wkt(list(LINES)),
    crs=4326,
)
TOWNS = pd.DataFrame(
    [
        ("West", -0.01, 0),
        ("Middle", 1, 0),
        ("East", 1.5, 0),
        ("Nörth", 0.7, 1),
        ("End", 2.5, 0),
        ("Island", 5, 5),
        ("Afar", 9, 9),
    ],
    columns=["name", "lon", "lat"],
).assign(date=range(100, 240, 20))
BUILT = {"roads": {"built": "built"}}


@pytest.fixture(scope="module")
def result():
    return date(ROADS, TOWNS, **BUILT)


def test_named_roads_have_their_middle_first_and_last_year_in_order(result):
    roads = result.roads.set_index("name")
    known = roads.drop("Via Incerta")[["year", "first_year", "last_year", "in_stages"]]
    assert known.T.to_dict("list") == {
        "Via Recta": [150, 150, 400, True],
        "Itinerarium": [200, 200, 400, True],
        "Via Longa": [250, 200, 250, True],
    }
    assert roads.year.is_monotonic_increasing
    assert roads.length_km["Via Recta"] == pytest.approx(167, abs=0.1)
    own = result.dates[result.dates.name == "Via Incerta"].iloc[0]
    for key in ("year_early", "year", "year_late"):
        assert roads.loc["Via Incerta", key] == pytest.approx(own[key], abs=5)
    assert not roads.in_stages["Via Incerta"]
    assert "in stages" in str(result.when("via  RECTA"))


def test_a_journey_takes_the_earliest_way_and_not_the_shortest(result):
    answer = result.when("West", "East")
    assert (answer.year_early, answer.year, answer.year_late) == (250, 250, 250)
    assert set(result.segments.built[list(answer.segments)]) == {200, 250}
    assert "Via Longa, past Nörth" in str(answer)
    assert result.when("Middle", "north").year == 200


def test_a_journey_is_no_earlier_than_any_stretch_that_it_needs(result):
    answer, last = result.when("West", "End"), result.when("Via Incerta")
    assert (answer.year_early, answer.year_late) == (max(250, last.year_early), last.year_late)


def test_the_chance_of_being_older(result):
    assert result.chance_older("Via Recta", "Via Longa") == 1
    assert result.chance_older("Via Longa", "Via Longa") == 0
    own = result.dates[result.dates.name == "Via Incerta"].iloc[0]
    by_200 = result.dates.segment[result.dates.year_late == 200].iloc[0]
    assert result.chance_older(by_200, own.segment) == pytest.approx(1 - own.opened_200, abs=0.01)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["Via Rekta"], "Did you mean 'Via Recta'"),
        (["West"], "is a site, not a road"),
        (["Longa"], "Did you mean 'Via Longa'"),
        (["West", "Midle"], "Did you mean 'Middle'"),
        (["West", "Island"], "No road on the map joins West and Island"),
        (["West", "Afar"], "Afar lies too far"),
        (["West", "West"], "the same point"),
    ],
)
def test_a_question_with_no_answer_says_why(result, names, message):
    with pytest.raises(chronovia.InputError, match=message):
        result.when(*names)


def test_the_command_answers_from_a_stored_folder(result, tmp_path):
    chronovia.save(result, tmp_path, figures=False, report=False)
    loaded = chronovia.load(tmp_path)
    for name in ("dates", "roads", "survey", "contradictions"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(result, name))
        assert list(pd.read_csv(tmp_path / f"{name}.csv")) == list(getattr(result, name))
    pd.testing.assert_frame_equal(loaded.why(3), result.why(3))

    def ask(*names):
        return CliRunner().invoke(app, ["when", str(tmp_path), *names])

    assert ask("West", "End").output.strip() == str(result.when("West", "End"))
    assert ask("Via Recta").output.strip() == str(result.when("Via Recta"))
    assert "Via Recta is the older is 100%" in ask("Via Recta", "Via Longa").output
    assert ask("Via", "Recta").output == ask("Via Recta").output
    assert ask("Via Rekta").exit_code == 2


def test_results_without_dates_say_so():
    with pytest.raises(chronovia.InputError, match="no dates"):
        chronovia.run(ROADS, TOWNS, steps=[]).when("Via Recta")


def test_the_survey_spreads_over_the_roads_that_are_not_known():
    roads, towns = province(side=8)
    known = roads.straight.isin([f"Via {number}" for number in range(6)])
    result = date(roads.assign(built=roads.truth.where(known)), towns, **BUILT)
    places, segments = result.survey, result.segments.iloc[result.survey.segment]
    assert segments.built.isna().all()
    assert segments.straight[:8].nunique() == 8
    assert places.gain.iloc[0] == places.gain.max() > 2 * places.gain.iloc[-1] > 0
    assert places.gain.sum() < 1
    assert (
        shapely.distance(segments.geometry.array, shapely.points(places.lon, places.lat)).max()
        < 1e-9
    )


def test_dates_are_compared_across_periods_and_evidence(tmp_path):
    roads, towns = province(side=8)
    one = date(roads, towns)
    same = chronovia.compare(
        one, date(roads, towns, time=TIME | {"boundaries": [333]}), out=tmp_path
    )
    assert (same.segments.year_diff2 == 0).all()
    assert "The boundaries differ" in str(same)
    assert [file.name for file in (tmp_path / "figures").iterdir()] == ["dates_2.png"]

    other = date(roads, towns, items_on(roads, [36], 480, "built"))
    changed, segment = chronovia.compare(one, other), dates_at(one, roads, [36]).segment[0]
    piece = changed.segments.set_index("segment_1").loc[segment]
    assert (piece.year_2, piece.year_diff2) == (480, 480 - one.dates.year[segment])
    mean = np.average((other.dates.year - one.dates.year).abs(), weights=one.segments.length_km)
    assert changed.runs.year_change[1] == pytest.approx(mean)
