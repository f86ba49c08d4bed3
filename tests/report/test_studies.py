"""Unusual studies and awkward names still give a whole and true page."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect
from report.reader import QUICK, find, rows, tour

import chronovia
from chronovia.outputs.report import simplify

NAMES = [
    *("=1+1", "$x^$", "</script><img src=x onerror=alert(1)>"),
    *("Ἀθῆναι", "قرطاج", "{{ 7*7 }} &amp; <!--"),
]


def test_names_stay_text(visit):
    lon, names = 10 + 0.1 * np.arange(len(NAMES)), pd.Series(NAMES)
    places = pd.DataFrame({"name": names, "lon": lon, "lat": 36, "date": 10 + 20 * names.index})
    lines = [shapely.LineString([(x, 36), (x + 0.1, 36)]) for x in lon]
    roads = gpd.GeoDataFrame({"name": NAMES}, geometry=lines, crs=4326)
    evidence = places.assign(**{NAMES[2]: "an ignored column"})
    page = visit(chronovia.run(roads, places, evidence, title=NAMES[2], **QUICK))
    expect(page.locator("h1")).to_have_text(NAMES[2])
    for table in ("#sites-table", "#evidence-table"):
        assert [row[1] for row in rows(page.locator(table))] == NAMES
    for name in NAMES:
        find(page, name)
        expect(page.locator("#details h3")).to_have_text(name)
    find(page, "αθηναι")
    expect(page.locator("#details h3")).to_have_text("Ἀθῆναι")
    find(page, "segment 2")
    expect(page.locator("#details")).to_contain_text(NAMES[2])
    assert page.locator("img:not(.charts img)").count() == 0
    assert page.locator("script").count() == 2


def test_with_the_extended_model_a_road_on_no_route_has_a_probability(visit, study):
    result = chronovia.run(study, model={"kind": "extended"}, steps=["activation"])
    segment = next(i for i in result.segments.index if result.explain(i).empty)
    page = visit(result, view=f"#layer=p&road={segment}")
    expect(page.locator(".headline strong")).to_have_text(
        f"{result.segments['p_300'][segment]:.4f}"
    )
    expect(page.locator("#details")).to_contain_text("No site’s route uses it")


def with_building_years(study):
    roads = gpd.read_file(study.parent / "roads.geojson")
    roads = roads.assign(year=np.linspace(1, 299, len(roads)).round())
    return {"roads": {"path": roads, "built": "year"}, "waterways": [{"path": roads[:9]}]}


STUDIES = {
    "one period": lambda _: {"time": {"boundaries": [300]}},
    "200 periods": lambda _: {"time": {"boundaries": list(range(-50, 350, 2))}},
    "no children": lambda _: {"time": {"boundaries": [400, 500]}},
    "only activation": lambda _: {"steps": ["activation"]},
    "only fit": lambda _: {"steps": ["fit"]},
    "rho 0": lambda _: {"model": {"rho": 0}},
    "power decay": lambda _: {"model": {"decay": "power", "rho": 2}, "ensemble": {"rho": [1, 3]}},
    "own influence": lambda _: {"influence": lambda km: 1 / (1 + km)},
    "building years and waterways": with_building_years,
}


@pytest.mark.parametrize("name", STUDIES)
def test_unusual_studies_give_a_working_page(visit, study, name):
    tour(visit(chronovia.run(study, **QUICK | STUDIES[name](study))))


def test_a_study_with_no_evidence_gives_a_working_page(visit, study):
    page = visit(chronovia.run(study.parent / "roads.geojson", study.parent / "towns.csv"))
    expect(page.locator("#verdict")).to_contain_text("not tested")
    expect(page.locator("#fit, #validation, #show-evidence")).to_have_count(0)
    tour(page)


def test_a_simplified_page_says_so_and_works(visit, result, monkeypatch):
    limits = {"LINES": 60, "VALUES": 1000, "ROUTE_STEPS": 50, "PARENT_SEARCH": 0}
    for name, limit in limits.items():
        monkeypatch.setattr(simplify, name, limit)
    page = visit(result)
    expect(page.locator("#simplified")).to_contain_text("Simplified for display only")
    tour(page)
    find(page, result.sites.query("role == 'child'")["name"].iloc[0])
    expect(page.locator("#details")).to_contain_text("Likely parents")
