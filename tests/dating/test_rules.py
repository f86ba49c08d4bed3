"""What the dates must and must not do, on a synthetic province."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
import shapely.ops
from PIL import Image, ImageDraw
from province import FIRST, LAST, TIME, date, dates_at, items_on, province

import chronovia

ROADS, TOWNS = province(side=8)
YEARS = ["year_early", "year", "year_late"]
LINE = 36
BUILT_BY = items_on(ROADS, [LINE], None, "built").assign(date_to=200)


@pytest.fixture(scope="module")
def bare():
    return date(ROADS, TOWNS)


def with_item(year, kind="in use", count=1):
    return date(ROADS, TOWNS, items_on(ROADS, [LINE] * count, year, kind))


def years(result, lines=slice(None)):
    return dates_at(result, ROADS, lines)[YEARS].to_numpy(int)


def test_every_segment_has_ordered_years_in_the_span_and_chances_that_agree(bare):
    dates = bare.dates
    assert dates.segment.tolist() == bare.segments.segment.tolist()
    limits = np.column_stack([np.full(len(dates), FIRST), dates[YEARS], np.full(len(dates), LAST)])
    assert (np.diff(limits.astype(int)) >= 0).all()
    opened = dates.filter(like="opened_").to_numpy()
    assert (np.diff(opened) >= 0).all()
    assert (opened[:, -1] == 1).all()
    np.testing.assert_array_equal(
        opened >= 0.5, dates.year.to_numpy(int)[:, None] <= TIME["boundaries"]
    )
    assert dates.sort_values("order").year.is_monotonic_increasing
    assert (dates.order.min(), dates.order.max()) == (0, 1)
    assert bare.summary["dating"]["years_off"] is None
    assert "could not be measured" in str(bare)


@pytest.mark.parametrize("evidence", [None, items_on(ROADS, [LINE], 200), BUILT_BY])
def test_without_an_anchor_there_is_only_an_order(evidence):
    result = date(ROADS, TOWNS, evidence, time={})
    assert result.dates.filter(regex="^year|^opened").isna().all(axis=None)
    assert result.dates.order.nunique() > 20
    assert sum("--earliest" in sentence for sentence in result.describe()) == 1
    with pytest.raises(chronovia.InputError, match="--earliest"):
        result.when("Town 0", "Town 1")


def test_one_known_building_year_is_an_anchor():
    result = date(ROADS, TOWNS, items_on(ROADS, [LINE], 300, "built"), time={"latest": LAST})
    assert years(result, [LINE]).tolist() == [[300, 300, 300]]
    assert result.record.dating.earliest <= 100  # at least as long before it as the span runs after
    assert result.contradictions.empty
    assert "too few known dates" in str(result)


def test_a_building_year_after_the_periods_moves_the_default_latest():
    time = {"earliest": FIRST, "boundaries": [200, 300]}
    result = date(ROADS, TOWNS, items_on(ROADS, [LINE], 450, "built"), time=time)
    assert result.record.dating.latest == 450


def test_a_span_with_no_time_to_build_is_refused_by_check_too():
    for function in (chronovia.run, chronovia.check):
        with pytest.raises(chronovia.InputError, match="Give latest"):
            function(ROADS, TOWNS, time={"earliest": 400, "boundaries": [200, 300]})


def test_earliest_differs_by_region_and_the_nearest_region_serves_the_rest(tmp_path):
    shapes = [shapely.box(-1, -1, 0.7, 3), shapely.box(0.7, -1, 1.1, 3)]
    gpd.GeoDataFrame({"annexed": [100, 300]}, geometry=shapes, crs=4326).to_file(
        tmp_path / "p.gpkg"
    )
    result = date(
        ROADS, TOWNS, time=TIME | {"earliest": {"path": tmp_path / "p.gpkg", "date": "annexed"}}
    )
    east = result.dates[result.segments.bounds.maxx > 0.7]
    assert east.year_early.min() >= 300
    assert (east.opened_200 == 0).all()
    assert result.dates.year.min() < 300


def test_a_stone_bounds_its_road_and_moves_the_road_beyond(bare):
    result = with_item(160)
    assert years(result, [LINE])[0, 2] <= 160
    assert dates_at(result, ROADS, [LINE]).loc[0, ["opened_200", "basis"]].tolist() == [
        1,
        "evidence on the stretch",
    ]
    assert years(result, [LINE + 1])[0, 1] < years(bare, [LINE + 1])[0, 1] - 50


@pytest.mark.parametrize("year", [300, 400, 480, 500, 900])
def test_a_late_stone_never_makes_its_road_later(bare, year):
    assert (years(with_item(year), [LINE]) <= years(bare, [LINE])).all()


def test_fifty_stones_on_one_spot_are_one_bound():
    np.testing.assert_allclose(years(with_item(250, count=50)), years(with_item(250)), atol=1)


def test_not_yet_is_a_bound_from_below():
    assert years(with_item(420, "not yet"), [LINE])[0, 0] > 420


def test_a_range_counts_as_a_range():
    early, likely, late = years(with_item("3rd century AD", "built"), [LINE])[0]
    assert 201 <= early < 225 < likely < 275 < late <= 300


def test_a_known_year_runs_straight_on_and_not_round_the_corner(bare):
    crossing = ROADS.index[
        ROADS.touches(ROADS.geometry[LINE]) & (ROADS.straight != ROADS.straight[LINE])
    ]
    result = with_item(480, "built")
    assert years(result, [LINE - 1, LINE, LINE + 1])[:, 1].tolist() == [480] * 3
    assert abs(years(result, crossing) - years(bare, crossing))[:, 1].max() < 60


def test_a_name_carries_a_year_round_a_corner():
    crossing = ROADS.index[
        ROADS.touches(ROADS.geometry[LINE]) & (ROADS.straight != ROADS.straight[LINE])
    ]
    named = ROADS.assign(name=np.where(ROADS.index.isin([LINE, crossing[0]]), "Via Curva", ""))
    result = date(named, TOWNS, items_on(ROADS, [LINE], 480, "built"))
    assert years(result, crossing[:1])[0, 1] == 480


def test_an_item_at_a_junction_holds_no_single_road_to_its_year():
    lon, lat = ROADS.geometry[LINE].coords[0]
    item = pd.DataFrame({"lon": [lon], "lat": [lat], "date": 480, "kind": "built"})
    meeting = dates_at(date(ROADS, TOWNS, item), ROADS, ROADS.intersects(shapely.Point(lon, lat)))
    assert len(meeting) == 4
    assert (meeting.year_late >= 480).all()
    assert (meeting.year_early < 400).all()


def test_one_slip_is_set_aside_listed_and_drags_nothing():
    lines = ROADS.index[ROADS.straight == ROADS.straight[LINE]]
    right = items_on(ROADS, lines, 150, "built")
    slip = right.assign(date=np.where(lines == LINE + 1, 450, 150))
    result = date(ROADS, TOWNS, slip)
    listed = result.contradictions.iloc[0]
    assert (listed.says, listed.expected, listed.set_aside) == ("built AD 450", 150, True)
    assert result.evidence.dating.tolist() == [
        "set aside as a contradiction" if year == 450 else "used" for year in slip.date
    ]
    without = date(ROADS, TOWNS, right[lines != LINE + 1])
    np.testing.assert_allclose(years(result), years(without), atol=2)


@pytest.mark.parametrize("kinds", [["in use", "not yet"], ["built", "built"]])
def test_two_items_that_cannot_both_hold_are_both_listed(kinds):
    result = date(ROADS, TOWNS, items_on(ROADS, [LINE, LINE], [150, 400], kinds))
    assert sorted(result.contradictions.row) == [0, 1]


def test_every_row_of_evidence_is_accounted_for():
    items = items_on(ROADS, [1, 2, 3, 4], [200, None, 200, 50])
    items.loc[2, "lat"] = 5
    result = date(ROADS, TOWNS, items)
    uses = ["used", "no date", "no road within 4 km", "set aside as a contradiction"]
    assert result.evidence.dating.tolist() == uses
    assert result.contradictions.says.tolist() == ["in use AD 50"]


def test_sites_given_again_as_evidence_are_no_test():
    result = date(ROADS, TOWNS, TOWNS)
    dating = result.record.dating
    assert (dating.repeated_sites, dating.stones_tested, dating.stones_open) == (
        len(TOWNS),
        0,
        None,
    )
    assert "cannot count as a test" in str(result)


def test_the_reasons_add_up_to_the_year_and_name_the_item():
    items = items_on(ROADS, [LINE, 80], [480, 150], ["built", "in use"]).assign(
        name=["Bridge", "Stone"]
    )
    result = date(ROADS, TOWNS, items)
    for segment, year in result.dates.year[::7].items():
        assert result.why(segment).years.sum() == pytest.approx(year, abs=0.6)
    beyond = dates_at(result, ROADS, [LINE + 1, 81]).segment
    bridge, stone = (result.why(segment).iloc[1] for segment in beyond)
    assert (bridge.reason, stone.reason) == ("Bridge (built AD 480)", "Stone (in use AD 150)")
    assert stone.years < 0 < bridge.years


def recut(roads):
    halves = [
        shapely.ops.substring(line, *ends, normalized=True)
        for line in roads.geometry
        for ends in ((0, 0.6), (0.6, 1))
    ]
    return roads.loc[roads.index.repeat(2)].set_geometry(gpd.array.from_shapely(halves, 4326))


@pytest.mark.parametrize(
    ("change", "time"),
    [
        (recut, TIME),
        (lambda roads: roads.set_geometry(roads.reverse()), TIME),
        (lambda roads: roads.sample(frac=1, random_state=0), TIME),
        (lambda roads: roads, TIME | {"boundaries": [123, 444]}),
    ],
)
def test_years_do_not_depend_on_cuts_direction_order_or_periods(change, time):
    items = items_on(
        ROADS,
        np.arange(0, 100, 7),
        ROADS.truth[:100:7].to_numpy(),
        ["built", "in use", "built"] * 5,
    )
    before = years(date(ROADS, TOWNS, items))
    after = years(date(change(ROADS), TOWNS[::-1], items[::-1], time))
    assert (abs(after - before).max(axis=1) <= 0.05 * (before[:, 2] - before[:, 0])).all()


@pytest.mark.parametrize("width", [1, 5])
def test_an_image_is_dated_like_its_lines(width, tmp_path):
    image, scale = Image.new("L", (360, 360), 255), 200
    for line in ROADS.geometry:
        ImageDraw.Draw(image).line(
            [((x + 0.2) * scale, (1.6 - y) * scale) for x, y in line.coords], 0, width
        )
    image.save(tmp_path / "roads.png")
    lines = np.arange(3, len(ROADS), 4)
    items = items_on(ROADS, lines, ROADS.truth[lines].to_numpy(), "built")
    settings = {"time": TIME, "roads": {"bounds": [-0.2, -0.2, 1.6, 1.6]}}
    result = chronovia.run(tmp_path / "roads.png", TOWNS, items, steps="dating", settings=settings)
    assert result.dates.year.notna().all()
    assert np.corrcoef(years(result)[:, 1], years(date(ROADS, TOWNS, items))[:, 1])[0, 1] > 0.8


@pytest.mark.parametrize(
    "wkt",
    [
        "LINESTRING (0 0, 0.5 0)",
        "LINESTRING (0 0, 0.5 0, 0.5 0.5, 0 0)",
        "MULTILINESTRING ((0 0, 0.5 0), (1 1, 2 1, 2 2, 1 1))",
    ],
)
@pytest.mark.parametrize("kind", ["in use", "built", "not yet", "closed"])
def test_the_smallest_maps_get_dates(wkt, kind):
    roads = gpd.GeoDataFrame(geometry=[shapely.from_wkt(wkt)], crs=4326)
    town = pd.DataFrame({"name": ["A"], "lon": [0.0], "lat": [0.001], "date": [200]})
    result = date(roads, town, town.assign(lon=0.2, date=300, kind=kind))
    assert result.dates.year.between(FIRST, LAST).all()
    assert result.evidence.dating.tolist() == ["used"]


def test_with_default_periods_a_late_stone_makes_no_road_later_and_the_study_repeats(tmp_path):
    usual = date(ROADS, TOWNS, time={"earliest": FIRST})
    stone = items_on(ROADS, [LINE], TOWNS.date.max() + 120)
    result = date(ROADS, TOWNS, stone, time={"earliest": FIRST})
    assert result.boundaries[-1] > usual.boundaries[-1]
    assert result.record.dating.latest == TOWNS.date.max()
    np.testing.assert_array_equal(years(result), years(usual))
    chronovia.save(result, tmp_path, figures=False, report=False)
    np.testing.assert_array_equal(years(chronovia.run(tmp_path / "study.toml")), years(usual))


def test_many_later_stones_do_extend_the_default_span():
    stones = items_on(ROADS, np.arange(10), np.arange(500, 600, 10))
    assert date(ROADS, TOWNS, stones, time={"earliest": FIRST}).record.dating.latest == 570


def test_a_road_that_only_ends_in_a_region_of_after_latest_is_refused(tmp_path):
    tip = shapely.Point(ROADS.geometry[LINE].coords[0]).buffer(0.01)
    shapes = [shapely.box(-1, -1, 3, 3).difference(tip), tip]
    regions = gpd.GeoDataFrame({"annexed": [FIRST, LAST + 100]}, geometry=shapes, crs=4326)
    regions.to_file(tmp_path / "p.gpkg")
    earliest = {"path": tmp_path / "p.gpkg", "date": "annexed"}
    with pytest.raises(chronovia.InputError, match="in a region with roads"):
        date(ROADS, TOWNS, time=TIME | {"earliest": earliest})
