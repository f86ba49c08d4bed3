"""The report as a user meets it. Any console error, dialog or request fails the test."""

import re
import shutil
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect, sync_playwright
from pyproj import Geod

import chronovia
from chronovia.outputs.report import simplify, write_report

OFFLINE = [
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic"),
]
QUICK = {"fit": {"shuffles": 9}, "sensitivity": {"draws": 4}, "ensemble": {"draws": 4}}
LAPTOP = {"viewport": {"width": 1366, "height": 1100}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
NAMES = [
    *("=1+1", "$x^$", "</script><img src=x onerror=alert(1)>"),
    *("Ἀθῆναι", "قرطاج", "{{ 7*7 }} &amp; <!--"),
]


@pytest.fixture(scope="module")
def browser(require):
    path = shutil.which("chromium")
    require(path, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return chronovia.write_demo(tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def result(study):
    return chronovia.run(study, **QUICK)


@pytest.fixture(scope="module")
def folder(study, result):
    chronovia.save(result, study.parent / "results", figures=False)
    return study.parent / "results"


@pytest.fixture
def visit(browser, tmp_path):
    """Open a results folder's page, or that of a result."""
    faults, pages = [], []

    def open_page(source, device=LAPTOP):
        if isinstance(source, chronovia.Result):
            write_report(source, tmp_path / "report.html")
            source = tmp_path
        address, page = (source / "report.html").as_uri(), browser.new_page(**device)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url == address or faults.append(sent.url))
        page.goto(address)
        page.wait_for_selector("body.ready")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(visit, folder):
    return visit(folder)


def picture(page, canvas):
    return page.locator(f"#{canvas}").evaluate("canvas => canvas.toDataURL()")


def find(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


def rows(table):
    cells = "row => [...row.cells].map(cell => cell.textContent)"
    return table.locator("tbody tr").evaluate_all(f"rows => rows.map({cells})")


def degrees_at(page, x, y):
    """Read the longitude and latitude that the map gives for a point of itself."""
    page.hover("#canvases", position={"x": x, "y": y})
    lat, lon = re.findall(r"([\d.]+)° [NE]", page.inner_text("#position"))
    return np.array([float(lon), float(lat)])


def place(page, point):
    """Work out where on the map a point must be, from what two other points are said to be."""
    pixels = np.array([[40, 40], [280, 280]])
    known = np.array([degrees_at(page, *each) for each in pixels.tolist()] + [[point.x, point.y]])
    known[:, 1] = np.arcsinh(np.tan(np.radians(known[:, 1])))
    x, y = pixels[0] + (pixels[1] - pixels[0]) * (known[2] - known[0]) / (known[1] - known[0])
    return {"x": x, "y": y}


def test_the_slider_changes_what_is_drawn(page):
    last, seen = picture(page, "roads"), {}
    page.focus("#period")
    for key in ("Home", *["ArrowRight"] * 6):
        page.keyboard.press(key)
        seen[page.inner_text("#year")] = picture(page, "roads")
    assert list(seen) == ["by 1 BC", *(f"by AD {year}" for year in range(50, 301, 50))]
    assert len(set(seen.values())) == 7
    assert seen["by AD 300"] == last


def test_play_runs_through_the_periods_and_stops(page):
    page.clock.install()
    page.click("#play")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Pause")
    assert page.inner_text("#year") != "by AD 300"
    page.clock.run_for(20_000)
    expect(page.locator("#year")).to_have_text("by AD 300")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")


def test_a_clicked_road_shows_its_values_in_the_csv_files(page, folder, result):
    segments = pd.read_csv(folder / "segments.csv")
    files = {"p": segments} | {
        prefix: pd.read_csv(folder / f"{name}.csv")
        for prefix, name in {"mse": "sensitivity", "mean": "ensemble", "sd": "ensemble"}.items()
    }
    page.uncheck("#show-sites")
    page.uncheck("#show-evidence")
    page.fill("#period", "3")
    for segment in segments[segments["p_150"].between(0.05, 0.95)].nlargest(3, "length_km").segment:
        middle = result.segments.geometry[segment].interpolate(0.5, normalized=True)
        page.click("#canvases", position=place(page, middle))
        expect(page.locator("#details h3")).to_have_text(f"Segment {segment}")
        assert page.inner_text(".headline strong") == f"{segments['p_150'][segment]:.4f}"
        expected = [table.filter(regex=f"^{name}_").loc[segment] for name, table in files.items()]
        shown = np.array(rows(page.locator("#details details")))[:, 1:].astype(float)
        np.testing.assert_allclose(shown.T, expected, atol=5.1e-5)

        sites = result.explain(segment).query("probability >= 0.01")
        sites = pd.concat([sites[sites["period"] <= 3], sites[sites["period"] > 3]])[:8]
        listed = [(name, phi) for name, _, phi in rows(page.locator("#details > table"))]
        assert listed == [(site.name, f"{site.probability:.4f}") for site in sites.itertuples()]


@pytest.mark.parametrize("device", [LAPTOP, PHONE])
def test_a_clicked_site_shows_its_parents_and_their_routes(visit, folder, result, device):
    page, sites = visit(folder, device), result.sites.set_index("id")
    likely = pd.read_csv(folder / "parents.csv").query("probability >= 0.01")
    child = likely["child"].value_counts().index[0]
    parents = likely[likely["child"] == child].nlargest(5, "probability")
    page.uncheck("#show-evidence")
    before = picture(page, "marks")
    press = page.tap if device is PHONE else page.click
    press("#canvases", position=place(page, sites.geometry[child]))
    expect(page.locator("#details h3")).to_have_text(sites["name"][child])
    assert rows(page.locator("#details table")) == [
        [sites["name"][pair.parent], f"{pair.distance_km:.1f} km", f"{pair.probability:.4f}"]
        for pair in parents.itertuples()
    ]
    pictures = {before, picture(page, "marks")}
    for parent in page.locator("#details td button").all():
        parent.focus()
        pictures.add(picture(page, "marks"))
    assert len(pictures) == len(parents) + 2
    assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]


def test_search_finds_a_site_and_centres_it(page, result):
    site = result.sites.iloc[20]
    find(page, site["name"].upper())
    expect(page.locator("#details h3")).to_have_text(site["name"])
    box = page.locator("#canvases").bounding_box()
    centre = degrees_at(page, box["width"] / 2, box["height"] / 2)
    assert centre == pytest.approx([site.geometry.x, site.geometry.y], abs=0.005)
    page.fill("#search", "no such place")
    expect(page.locator("#found")).to_have_text("Nothing has that name.")


def test_the_scale_bar_is_true_after_zooming_and_panning(page):
    middle = page.locator("#canvases").bounding_box()["height"] / 2
    views = set()
    for key in ("Home", "+", "Shift+ArrowUp"):
        before = picture(page, "roads")
        page.press("#canvases", key)
        if key != "Home":
            page.wait_for_function(
                "old => document.getElementById('roads').toDataURL() !== old", arg=before
            )
        west, east = (degrees_at(page, x, middle) for x in (100, 600))
        km = Geod(ellps="WGS84").inv(*west, *east)[2] / 1000
        width = page.locator("#scale").bounding_box()["width"]
        stated = float(page.inner_text("#scale").removesuffix(" km"))
        assert stated == pytest.approx(km * width / 500, rel=0.01)
        views.add(tuple(west))
    assert len(views) == 3


def test_every_layer_has_its_own_picture(page):
    layers = page.locator("#layer option").evaluate_all("all => all.map(option => option.value)")
    assert {"p", "active_by", "mse", "stability", "mean", "sd", "reaches_50"} <= set(layers)
    pictures = set()
    for layer in layers:
        page.select_option("#layer", layer)
        pictures.add(picture(page, "roads") + picture(page, "marks"))
    assert len(pictures) == len(layers)


def test_the_keyboard_follows_a_link_to_the_map_and_back_out(page, result):
    page.locator("#stability-table td button").first.press("Enter")
    expect(page.locator("#details h3")).to_be_focused()
    expect(page.locator("#announcement")).to_contain_text(result.stability["name"][0])
    page.keyboard.press("Escape")
    expect(page.locator("#canvases")).to_be_focused()
    expect(page.locator("#details")).to_be_hidden()
    page.keyboard.press("Enter")
    expect(page.locator("#details h3")).to_have_text(result.stability["name"][0])


def test_every_input_row_is_listed_with_its_outcome(page, result):
    table, listed = page.locator("#sites-table"), []
    for _ in range(0, len(result.sites), 10):
        if listed:
            table.get_by_text("Next").press("Enter")
        listed += [row[:3] for row in rows(table)]
    assert listed == result.sites[["row", "name", "role"]].astype(str).to_numpy().tolist()
    expect(table.get_by_text("Previous")).to_be_focused()
    table.get_by_role("button", name="never").click()
    assert rows(table)
    assert [row[:3] for row in rows(table)] == [row for row in listed if row[2] == "never"]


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
    expect(page.locator("#details dd").first).to_have_text(NAMES[2])
    assert page.locator("img:not(.charts img)").count() == 0
    assert page.locator("script").count() == 2


def test_a_road_that_is_not_informed_is_given_no_probability(visit, study):
    page = visit(chronovia.run(study, steps=["activation"], time={"boundaries": [400, 500]}))
    find(page, "segment 5")
    expect(page.locator("#details .notice")).to_contain_text("Not informed")
    expect(page.locator(".headline")).to_have_count(0)
    expect(page.locator("#legend")).to_contain_text("On no route")


def test_a_road_may_be_probable_from_the_start_and_on_no_route(visit, result):
    segments, summary = result.segments, result.summary
    lifted = 0.25 + 0.75 * segments.filter(regex="^p_")
    extended = replace(
        result,
        segments=segments.assign(**lifted, informed=True),
        summary=summary | {"model": summary["model"] | {"kind": "extended"}},
    )
    page = visit(extended)
    page.fill("#period", "0")
    find(page, f"segment {segments['p_300'].idxmin()}")
    expect(page.locator(".headline")).to_have_text("0.2500 probability by 1 BC")
    expect(page.locator("#details")).to_contain_text("can be probable without any")
    assert "not informed" not in page.text_content("#map").lower()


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

TOUR = """async () => {
  const texts = [];
  const set = (id, value, event) => {
    document.getElementById(id).value = value;
    document.getElementById(id).dispatchEvent(new Event(event));
  };
  const look = () =>
    texts.push(document.querySelector("main").innerHTML.replace(/"data:.*?"/g, ""));
  for (const box of document.querySelectorAll("#overlays input:not(:checked)")) box.click();
  set("search", "segment 40", "input");
  document.querySelector("#found li").click();
  for (const { value } of document.getElementById("layer").options) set("layer", value, "change");
  set("period", 0, "input");
  look();
  for (const body of document.querySelectorAll("#inputs tbody")) {
    body.querySelector("button").click();
    look();
  }
  return texts.join();
}"""


def tour(page):
    """Use every layer and kind of selection, and check that no value came out broken."""
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert not re.findall(r"\b(?:NaN|nan|undefined|null|None|Infinity|inf)\b", page.evaluate(TOUR))


@pytest.mark.parametrize("name", STUDIES)
def test_unusual_studies_give_a_working_page(visit, study, name):
    tour(visit(chronovia.run(study, **QUICK | STUDIES[name](study))))


def test_a_study_with_no_evidence_gives_a_working_page(visit, study):
    page = visit(chronovia.run(study.parent / "roads.geojson", study.parent / "towns.csv"))
    expect(page.locator("#verdict")).to_contain_text("not tested")
    expect(page.locator("#fit, #validation, #show-evidence")).to_have_count(0)
    tour(page)


def test_repairs_and_components_are_drawn_and_explained(visit):
    ends = [(10, 10.2), (10.205, 10.4), (10.5, 10.6)]
    lines = [shapely.LineString([(west, 36), (east, 36)]) for west, east in ends]
    sites = pd.DataFrame({"lon": [10, 10.4], "lat": 36, "date": [10, 90]})
    page = visit(chronovia.run(gpd.GeoDataFrame(geometry=lines, crs=4326), sites, steps=[]))
    for overlay, canvas in {"repairs": "marks", "components": "roads"}.items():
        before = picture(page, canvas)
        page.check(f"#show-{overlay}")
        assert picture(page, canvas) != before
    page.click("#canvases", position=place(page, shapely.Point(10.2025, 36)))
    expect(page.locator("#details dd").first).to_have_text("join")
    page.locator("#repairs-table td button").last.click()
    expect(page.locator("#details")).to_contain_text("Component 2 of 2")


def test_a_simplified_page_says_so_and_works(visit, result, monkeypatch):
    limits = {"LINES": 60, "VALUES": 1000, "ROUTE_STEPS": 50, "PARENT_SEARCH": 0}
    for name, limit in limits.items():
        monkeypatch.setattr(simplify, name, limit)
    page = visit(result)
    expect(page.locator("#simplified")).to_contain_text("Simplified for display only")
    tour(page)
    find(page, result.sites.query("role == 'child'")["name"].iloc[0])
    page.hover("#details tbody tr")
    expect(page.locator("#details")).to_contain_text("Likely parents")
