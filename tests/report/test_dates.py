"""The dates on the page are those of the result's tables and of its answers."""

import re
import shutil
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect
from report.reader import PHONE, find, picture, place, rows, tour, written_on

import chronovia
from chronovia.basics.years import year_label
from chronovia.outputs import theme
from chronovia.outputs.report import simplify
from chronovia.outputs.report.payload import gather

SIDE = 9


@pytest.fixture(scope="module")
def dated():
    """A synthetic grid built from the south. Some roads closed, and one has a wrong date."""

    def at(x, y):
        return 10 + 0.1 * x, 36 + 0.1 * y

    roads = []
    for i in range(SIDE):
        built = -200 + 30 * i
        for j in range(SIDE - 1):
            east_west = shapely.LineString([at(j, i), at(j + 1, i)])
            known = 390 if (i, j) == (0, 3) else built if j < 6 and i != 4 else None
            roads.append(
                (f"Via {'ABCDEFGHI'[i]}", known, 250 if i > 6 and j < 6 else None, east_west)
            )
            roads.append((None, None, None, shapely.LineString([at(i, j), at(i, j + 1)])))
    roads.append((None, None, None, shapely.LineString([at(12, 0), at(13, 0)])))
    spots = [(x, y) for y in range(0, SIDE, 2) for x in range(0, SIDE, 4)] + [(12, 0), (20, 0)]
    towns = [(f"Town {x}-{y}", *at(x, y), -220 + 30 * y) for x, y in spots]
    lines = gpd.GeoDataFrame(roads, columns=["name", "built", "closed", "geometry"], crs=4326)
    return chronovia.run(
        lines,
        pd.DataFrame(towns, columns=["name", "lon", "lat", "date"]),
        roads={"name": "name", "built": "built", "closed": "closed"},
        time={"earliest": -250, "latest": 400, "boundaries": [-200, -100, 0, 100, 200, 300, 400]},
        steps=["dating"],
    )


def shown_range(page):
    return [page.inner_text(f"#details {part}") for part in (".headline strong", ".range")]


def written_range(row):
    early, likely, late = map(year_label, (row.year_early, row.year, row.year_late))
    return [likely, f"80% range: {early} to {late}"]


def test_the_page_opens_on_plain_sentences_and_the_likely_years(visit, dated):
    page = visit(dated)
    assert page.input_value("#layer") == "year"
    expect(page.locator("#legend")).to_contain_text("Likely year of opening")
    sentences = [each for each in dated.describe() if not each.startswith("Warning")][:3]
    expect(page.locator("#opening")).to_contain_text(" ".join(sentences))
    assert page.inner_text("main").count(sentences[0]) == 1
    expect(page.locator("#opening")).not_to_contain_text("AUC")
    errors = dated.summary["dating"]
    assert page.locator("#errors strong").all_inner_texts() == [
        f"{errors['years_off']:.0f} years",
        f"{errors['nearest_years_off']:.0f} years",
        f"{errors['coverage']:.0%}",
    ]
    tour(page)


def test_each_line_is_in_the_class_of_its_year_and_shrinks_with_the_closing(dated):
    layers, dates = gather(dated)[0]["layers"], dated.dates
    years, closing = (
        dates[name].to_numpy(float, na_value=np.nan) for name in ("year", "closing_year")
    )
    np.testing.assert_array_equal(
        layers["year"]["classes"], theme.year_scale(years).classify(years)
    )
    there = layers["network"]["classes"] < layers["network"]["onScale"]
    ends = np.array(dated.boundaries)
    np.testing.assert_array_equal(there, (years[:, None] <= ends) & ~(closing[:, None] <= ends))
    assert there[:, 0].sum() < there[:, 4].sum() > there[:, -1].sum()


def test_the_slider_shows_the_network_of_each_period(visit, dated):
    page = visit(dated)
    pictures = {picture(page, "roads")}
    for step in ("0", "2", "5"):
        page.fill("#period", step)
        pictures.add(picture(page, "roads"))
    assert len(pictures) == 4
    assert page.input_value("#layer") == "network"
    expect(page.locator("#legend")).to_contain_text(theme.CLOSED.label)


def test_a_clicked_road_gives_its_year_range_basis_and_reasons(visit, dated):
    page = visit(dated)
    unsure = dated.dates.query("year_late > year_early")
    for row in unsure.iloc[[3, 40]].itertuples():
        middle = dated.segments.geometry[row.segment].interpolate(0.5, normalized=True)
        page.click("#canvases", position=place(page, middle))
        assert shown_range(page) == written_range(row)
        expect(page.locator(".dates")).to_contain_text(row.basis)
        why = dated.why(row.segment)[1:].set_index("reason")["years"]
        shown = {
            reason: int(by.split()[0]) * (-1 if by.endswith("earlier") else 1)
            for reason, by in rows(page.locator(".why"))
        }
        assert shown.keys() >= set(why.index[why.abs() > 0.6]) != set()
        assert shown == pytest.approx(why[list(shown)].to_dict(), abs=0.56)
        chances = np.array(rows(page.locator(".dates details")))[:, 1:].astype(float)
        expected = [
            dated.dates.filter(like=name).loc[row.segment] for name in ("opened_", "in_use_")
        ]
        np.testing.assert_allclose(chances.T, expected, atol=0.0051)


def test_a_road_of_known_year_has_that_date_as_its_reason(visit, dated):
    page, row = visit(dated), dated.dates.query("basis == 'known date'").iloc[1]
    middle = dated.segments.geometry[row.segment].interpolate(0.5, normalized=True)
    page.click("#canvases", position=place(page, middle))
    assert f"built {year_label(row.year)}" in rows(page.locator(".why"))[0][0]


def test_named_roads_are_listed_drawn_on_one_axis_and_found(visit, dated):
    page, roads = visit(dated), dated.roads
    table = page.locator("#named-table")
    assert [row[:2] for row in rows(table)] == [
        [road.name, year_label(road.year)] for road in roads.itertuples()
    ]
    strokes = table.locator("td.timeline path:last-child")
    across = strokes.evaluate_all("all => all.map(path => path.getBoundingClientRect().x)")
    assert np.corrcoef(across, roads["year"].astype(float))[0, 1] > 0.9999
    before = picture(page, "marks")
    find(page, "via e")
    assert shown_range(page) == written_range(dated.when("Via E"))
    assert picture(page, "marks") != before


def test_a_journey_has_the_years_and_the_way_that_the_result_gives(visit, dated):
    page, ids = visit(dated), dated.sites["id"][:-2]
    for a, b in np.random.default_rng(0).choice(ids, (6, 2), replace=False):
        page.evaluate("hash => { location.hash = hash }", f"journey={a}&journey={b}")
        expect(page.locator("#details h3")).to_have_text(f"From {a} to {b}")
        answer = dated.when(a, b)
        assert shown_range(page)[0] == year_label(answer.year)
        if answer.year_early < answer.year_late:
            assert shown_range(page) == written_range(answer)
        expect(page.locator("#details dd").first).to_have_text(f"{answer.length_km:.1f} km")


def test_the_years_of_a_journey_stay_exact_on_a_page_with_little_room(visit, dated, monkeypatch):
    monkeypatch.setattr(simplify, "DRAWN_YEARS", 10 * len(dated.history.km))
    page = visit(dated, view="#journey=Town 0-0&journey=Town 8-8")
    assert shown_range(page) == written_range(dated.when("Town 0-0", "Town 8-8"))
    expect(page.locator("#details")).to_contain_text("from only 10 of them")
    monkeypatch.setattr(simplify, "DRAWN_YEARS", 10)
    expect(visit(dated).locator("#journeys")).to_contain_text("too large")


def test_two_sites_are_picked_by_name_or_by_touch(visit, dated):
    page = visit(dated, PHONE)
    sites = dated.sites.set_index("name").geometry
    page.tap("#canvases", position=place(page, sites["Town 0-0"]))
    page.get_by_text("pick one on the map").tap()
    page.tap("#canvases", position=place(page, sites["Town 8-8"]))
    expect(page.locator("#details h3")).to_have_text("From Town 0-0 to Town 8-8")
    page.fill("#journey-from", "town 4-4")
    page.keyboard.press("Enter")
    for end, problem in {
        "12-0": "No road on the map joins",
        "20-0": "too far",
        "4-4": "same",
    }.items():
        page.fill("#journey-to", f"town {end}")
        page.keyboard.press("Enter")
        expect(page.locator("#details .notice")).to_contain_text(problem)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_contradiction_is_listed_and_leads_to_the_map(visit, dated):
    page = visit(dated)
    table = page.locator("#contradictions-table")
    assert [row[:2] for row in rows(table)] == dated.contradictions[["item", "says"]][
        :10
    ].to_numpy().tolist()
    table.locator("tr", has_text="built AD 390").get_by_role("button").click()
    expect(page.locator("#details")).to_contain_text("disagrees with the dates around it")
    expect(page.locator("#show-contradictions")).to_be_checked()


def test_the_places_to_look_are_listed_and_numbered_on_the_map(visit, dated):
    page = visit(dated)
    listed = [row[2] for row in rows(page.locator("#survey-table"))]
    assert listed == [f"Segment {segment}" for segment in dated.survey["segment"][:10]]
    numbers = written_on(page, page.locator("[data-layer=survey]").click)
    assert set(dated.survey["rank"]) <= set(numbers)
    best = dated.survey.iloc[0]
    page.click("#canvases", position=place(page, shapely.Point(best.lon, best.lat)))
    expect(page.locator("#details h3")).to_have_text("Place 1")


def test_with_no_anchor_the_page_gives_the_order_and_no_year(visit, dated):
    result = chronovia.run(
        dated.frames["roads"][["name", "geometry"]], dated.frames["sites"], steps=["dating"]
    )
    page = visit(result, view="#road=5")
    assert page.input_value("#layer") == "order"
    expect(page.locator("#opening")).to_contain_text("earliest")
    expect(page.locator(".dates .headline strong")).to_have_text(f"{result.dates['order'][5]:.2f}")
    expect(page.locator("#period")).to_be_disabled()
    expect(page.locator("#journeys, #trust, .range")).to_have_count(0)
    tour(page)


def test_results_of_the_first_format_give_a_page_on_the_spread_alone(visit, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "outputs" / "format-1.zip", tmp_path)
    page = visit(chronovia.load(tmp_path / "results"))
    assert page.input_value("#layer") == "p"
    expect(page.locator("#opening")).to_contain_text("does not date the roads")
    expect(page.locator("#named, #journeys, #trust, #survey")).to_have_count(0)
    assert not re.search("unlikely|having been in use", page.text_content("main"))
    tour(page)
