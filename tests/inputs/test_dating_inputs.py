"""Road names, known years, kinds of evidence and the span of building."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from inputs.desk import BRANCH, MAIN, csv, roads

import chronovia
from chronovia.network import build_network
from chronovia.study.settings import Study
from chronovia.study.values import Section

STONES = ["lon", "lat", "year"]


def plain(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def test_a_stretch_drawn_twice_has_both_names_the_first_opening_and_the_last_closing(desk):
    lines = map(shapely.LineString, [MAIN, [(10.2, 36.0), (10.4, 36.0)], BRANCH])
    table = roads(
        *lines,
        Name=["Itinerarium Antonini, Via Appia", "Via Nova", "Untitled Path"],
        opened=["100-120", "20 BC - AD 10", None],
        shut=["300", "350-400", "200"],
    )
    desk.save("roads.geojson", table.to_json())
    inputs = desk.read(roads={"built": "opened", "closed": "shut"})
    network = build_network(inputs)
    assert "name is 'Name', known for 2 features" in " ".join(inputs.understood)
    middle = shapely.centroid(network.segments.geometry.to_numpy())
    found = dict(zip(shapely.get_x(middle).round(1), plain(network.facts), strict=True))
    assert found == {
        10.1: [("Itinerarium Antonini", "Via Appia"), 100, 120, 300, 300],
        10.2: [(), None, None, 200, 200],
        10.3: [("Itinerarium Antonini", "Via Appia", "Via Nova"), -20, 10, 350, 400],
    }
    assert sorted(network.segments["built"].dropna()) == [-5, 110]


@pytest.mark.parametrize("opened", [[None, None, "100", "50"], ["100", "50", None, None]])
def test_stretches_drawn_twice_may_be_dated_or_not(desk, opened):
    apart = [(10.0, 36.5), (10.4, 36.5)]
    lines = map(shapely.LineString, [[(11, 36), (11, 37)], MAIN, MAIN, apart, apart])
    desk.save("roads.geojson", roads(*lines, opened=["10", *opened]).to_json())
    facts = build_network(desk.read(roads={"built": "opened"})).facts
    assert set(facts["built_to"].dropna()) == {10, 50}
    assert facts["built_to"].isna().any()


def test_names_keep_their_own_commas_and_get_one_spelling(desk):
    names = ["Atchison, Topeka and Santa Fe; Via Appia (Rome, Capua)", "via appia (rome, capua)"]
    desk.save("roads.geojson", roads(Itinerary=names, name=["a", "b"]).to_json())
    assert desk.read().road_facts["names"].tolist() == [
        ("Atchison, Topeka and Santa Fe", "Via Appia (Rome, Capua)"),
        ("Via Appia (Rome, Capua)",),
    ]
    assert desk.read(roads={"name": ""}).road_facts["names"].tolist() == [(), ()]


def test_known_years_are_never_guessed(desk):
    desk.save("roads.geojson", roads(built=[10, 20], closed=[30, 40]).to_json())
    desk.save("sites.csv", "name,lon,lat,year,ended\nA,10,36,50,300-400\nB,10.4,36,60,\n")
    inputs = desk.read()
    assert inputs.road_facts.drop(columns="names").isna().all(axis=None)
    assert inputs.sites["ended"].isna().all()
    assert desk.read(sites={"ended": "Ended"}).sites["ended"].tolist() == [350, pd.NA]


def test_only_items_that_show_a_road_in_use_are_scored(desk):
    kinds = ["In Use", "BUILT", "not_yet", "Closed", ""]
    desk.save("finds.csv", csv([[*STONES, "Kind"], *([10.1, 36, 90, kind] for kind in kinds)]))
    study = desk.study(evidence="finds.csv", time={"boundaries": [0, 50, 100]})
    evidence = chronovia.run(study, steps="fit", progress=False).evidence
    assert evidence["kind"].tolist() == ["in use", "built", "not yet", "closed", "in use"]
    assert evidence["probability"].notna().tolist() == [True, True, False, False, True]
    assert evidence["percentile"].notna().tolist() == [True, True, False, False, True]
    assert "closed" in evidence["reason"][3]


def test_a_column_of_kinds_is_never_passed_over(desk):
    desk.save("finds.csv", csv([[*STONES, "state"], [10.1, 36, 90, "closed"], [10.3, 36, 9, ""]]))
    assert 'kind = "state"' in desk.refusal(evidence="finds.csv")
    for kind, expected in {"state": ["closed", "in use"], "Not Yet": ["not yet"] * 2}.items():
        evidence = desk.read(evidence={"path": "finds.csv", "kind": kind}).evidence
        assert evidence["kind"].tolist() == expected
    desk.save("finds.csv", csv([[*STONES, "kind"], [10.1, 36, 9, "closed"], [10.3, 36, 9, "shut"]]))
    assert "row 3, column 'kind': 'shut'" in desk.refusal(evidence="finds.csv")
    desk.save("finds.csv", csv([[*STONES, "kind"], [10.1, 36, 90, "milestone"]]))
    assert desk.read(evidence="finds.csv").evidence["kind"].tolist() == ["in use"]


def test_kinds_that_are_added_later_are_seen(desk):
    desk.save("finds.csv", csv([STONES, [10.1, 36, 90]]))
    assert desk.read(evidence="finds.csv").study.evidence.kind is None
    desk.save("finds.csv", csv([[*STONES, "kind"], [10.1, 36, 90, "closed"]]))
    (warning,) = desk.read(evidence={"path": "finds.csv", "kind": "in use"}).warnings
    assert "whatever 'kind' says" in warning


@pytest.mark.parametrize("earliest", [-350, "-350", "350 BC", "350-300 BCE"])
def test_the_span_is_written_like_any_date(desk, earliest):
    inputs = desk.read(time={"earliest": earliest, "latest": "4th century AD"})
    assert (inputs.earliest, inputs.latest) == (-350, 400)


def test_a_span_that_cannot_be_meant_is_refused(desk):
    assert "not before latest" in desk.refusal(time={"earliest": 350, "latest": 100})
    assert "[time] earliest: 'Hadrianic'" in desk.refusal(time={"earliest": "Hadrianic"})


def test_regions_give_the_earliest_year_and_a_saved_study_finds_them(desk):
    boxes = [shapely.box(9, 35, 10.2, 37), shapely.box(10.2, 35, 11, 37)]
    regions = gpd.GeoDataFrame({"annexed": ["146 BC", "46 BC"]}, geometry=boxes, crs=4326)
    time = {
        "earliest": {"path": desk.save("regions.gpkg", regions.to_crs(3857)), "date": "annexed"}
    }
    earliest = desk.read(time=time).earliest
    assert earliest["year"].tolist() == [-146, -46]
    assert earliest.total_bounds == pytest.approx([9, 35, 11, 37])
    out = desk.folder / "results"
    chronovia.run(desk.study(time=time), steps="activation", out=out, progress=False)
    assert "known for 2 of 2 regions" in " ".join(chronovia.check(out / "study.toml"))


def test_columns_of_road_dates_that_the_study_leaves_out_are_pointed_to(desk):
    file = desk.save("dated.gpkg", roads(year_built=[10, 20], Abandoned=[300, None]))
    said = " ".join(desk.read(roads=file).understood)
    assert 'set built = "year_built"' in said
    assert 'set closed = "Abandoned"' in said
    inputs = desk.read(roads={"path": file, "built": "year_built", "closed": "Abandoned"})
    assert inputs.road_facts["built_to"].tolist() == [10, 20]
    assert "is not used" not in " ".join(inputs.understood)


def test_polygons_are_not_laid_over_a_line_that_crosses_the_antimeridian(desk):
    lines = roads(*roads().geometry, shapely.LineString([(179.5, -17), (-179.5, -17)]))
    file = desk.save("world.gpkg", lines)
    assert len(desk.read(roads={"path": file, "area": [9, 35, 11, 37]}).roads) == 2
    assert "longitude 180" in desk.refusal(roads={"path": file, "area": [9, -20, 11, 37]})
    regions = desk.save("regions.gpkg", roads(shapely.box(9, 35, 11, 37), annexed=[-100]))
    time = {"earliest": {"path": regions, "date": "annexed"}}
    assert "longitude 180" in desk.refusal(roads=file, time=time)


def test_every_setting_is_described():
    def tables(model):
        return [model, *(table for child in model.__subclasses__() for table in tables(child))]

    assert Study in tables(Section)
    for table in tables(Section):
        for key, field in table.model_fields.items():
            assert (field.description or "").endswith("."), key
