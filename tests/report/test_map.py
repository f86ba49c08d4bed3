"""Reading the map, with a mouse, a finger or the keyboard."""

import io
from urllib.request import urlopen

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image
from playwright.sync_api import expect
from pyproj import Geod
from report.reader import (
    LAPTOP,
    PHONE,
    SIDEWAYS,
    TABLET,
    degrees_at,
    find,
    picture,
    place,
    row_of_towns,
    rows,
    written_on,
)

import chronovia
from chronovia.outputs import theme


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
        assert page.inner_text(".spread .headline strong") == f"{segments['p_150'][segment]:.4f}"
        expected = [table.filter(regex=f"^{name}_").loc[segment] for name, table in files.items()]
        shown = np.array(rows(page.locator(".spread details")))[:, 1:].astype(float)
        np.testing.assert_allclose(shown.T, expected, atol=5.1e-5)

        sites = result.explain(segment).query("probability >= 0.01")
        sites = sites[:8]
        listed = [(name, phi) for name, _, phi in rows(page.locator(".users"))]
        assert listed == [(site.name, f"{site.probability:.4f}") for site in sites.itertuples()]


@pytest.mark.parametrize("device", [LAPTOP, PHONE])
def test_a_clicked_site_shows_its_parents_and_their_routes(visit, folder, result, device):
    page, sites = visit(folder, device, "#layer=p"), result.sites.set_index("id")
    likely = pd.read_csv(folder / "parents.csv").query("probability >= 0.01")
    child = likely["child"].value_counts().index[0]
    parents = likely[likely["child"] == child].nlargest(5, "probability")
    page.uncheck("#show-evidence")
    before = picture(page, "marks")
    press = page.tap if device is PHONE else page.click
    press("#canvases", position=place(page, sites.geometry[child]))
    expect(page.locator("#details h3")).to_have_text(sites["name"][child])
    assert [row[:3] for row in rows(page.locator("#details table"))] == [
        [sites["name"][pair.parent], f"{pair.distance_km:.1f} km", f"{pair.probability:.4f}"]
        for pair in parents.itertuples()
    ]
    pictures = {before, picture(page, "marks")}
    for parent in page.locator("#details .toggle").all():
        parent.tap() if device is PHONE else parent.click()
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
    expect(page.locator("#search-found")).to_have_text("Nothing has that name.")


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
    page.fill("#period", "3")  # by the last period, the network is the whole map of years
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


def test_a_road_that_is_not_informed_is_given_no_probability(visit, study):
    page = visit(chronovia.run(study, steps=["activation"], time={"boundaries": [400, 500]}))
    find(page, "segment 5")
    expect(page.locator(".spread .notice")).to_contain_text("Not informed")
    expect(page.locator(".spread .headline")).to_have_count(0)
    expect(page.locator("#legend")).to_contain_text("On no route")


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
    expect(page.locator("#details h3")).to_have_text("join")
    page.locator("#repairs-table td button").last.click()
    expect(page.locator("#details")).to_contain_text("Component 2 of 2")


def test_each_period_has_its_own_swatch_in_the_colour_of_its_roads(page, result):
    page.select_option("#layer", "active_by")
    scale = theme.period_scale("", result.segments["active_by"].to_numpy(float, na_value=np.nan))
    middle = "canvas => [...canvas.getContext('2d').getImageData(11, 8, 1, 1).data.slice(0, 3)]"
    for style in scale.styles:
        key = page.locator("#legend .scale span").get_by_text(style.label, exact=True)
        assert "#" + bytes(key.locator("canvas").evaluate(middle)).hex() == style.colour


def test_as_many_towns_are_named_as_fit_and_the_nearest_first(visit):
    lon, lat = np.indices((20, 20)).reshape(2, -1) * 0.05 + 1
    towns = pd.DataFrame({"name": [f"Town {i}" for i in range(400)], "lon": lon, "lat": lat})
    roads = gpd.GeoDataFrame(geometry=[shapely.LineString([(1, 1), (2, 2)])], crs=4326)
    page = visit(chronovia.run(roads, towns.assign(date=10), steps=["activation"]))
    find(page, "Town 210")
    page.click("#zoom-out")
    names = written_on(page, lambda: page.click("#zoom-out"))
    assert names[0] == "Town 210"
    assert set(names[1:5]) == {"Town 209", "Town 211", "Town 190", "Town 230"}
    assert len(set(names)) > 50


@pytest.mark.parametrize("device", [PHONE, SIDEWAYS, TABLET])
def test_the_slider_and_map_are_usable_on_a_small_screen(visit, folder, device):
    page, screen = visit(folder, device), device["viewport"]
    slider, stage = (page.locator(part).bounding_box() for part in ("#period", "#stage"))
    assert slider["width"] > 140
    assert stage["width"] > screen["width"] / 2
    assert slider["y"] + slider["height"] - stage["y"] <= screen["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]


def test_a_double_click_zooms_and_keeps_the_selection(page, result):
    name = result.sites["name"][20]
    find(page, name)
    before = page.inner_text("#scale"), page.locator("#scale").bounding_box()
    page.dblclick("#canvases", position={"x": 100, "y": 100})
    page.wait_for_function("() => !document.getElementById('roads').style.transform")
    assert (page.inner_text("#scale"), page.locator("#scale").bounding_box()) != before
    expect(page.locator("#details h3")).to_have_text(name)


def test_playing_updates_the_panel_and_tooltip_and_leaves_the_focus(page, result):
    road = result.segments.query("p_0 < 0.01 and p_300 > 0.9").nlargest(1, "length_km").iloc[0]
    page.uncheck("#show-sites")
    page.uncheck("#show-evidence")
    middle = place(page, road.geometry.interpolate(0.5, normalized=True))
    page.click("#canvases", position=middle)
    page.clock.install()
    page.press("#play", "Enter")
    expect(page.locator("#tip")).to_have_text(f"{road['p_0']:.4f}")
    link = page.locator(".users button").first.element_handle()
    link.evaluate("link => link.focus({ preventScroll: true })")
    page.clock.run_for(20_000)
    assert link.evaluate("link => link === document.activeElement")
    for part in ("#tip", ".spread .headline strong"):
        expect(page.locator(part)).to_have_text(f"{road['p_300']:.4f}")


def test_a_selected_short_road_is_marked_with_corners_and_not_with_a_ring(visit):
    lines = shapely.linestrings([[(10, 36), (10.002, 36)], [(10.002, 36), (11, 36)]])
    towns = pd.DataFrame({"lon": [10, 11], "lat": 36, "date": 10})
    result = chronovia.run(gpd.GeoDataFrame(geometry=lines, crs=4326), towns, steps=["activation"])
    page = visit(result, view=f"#show=&road={result.segments['length_km'].idxmin()}")
    inked = np.asarray(Image.open(urlopen(picture(page, "marks"))))[..., 3] > 0
    down, across = np.nonzero(inked)
    box = inked[down.min() : down.max() + 1, across.min() : across.max() + 1]
    assert box[:3, :3].any()
    assert box[-3:, -3:].any()
    assert not box[1, box.shape[1] // 2]


def test_all_the_towns_behind_a_road_can_be_listed(visit):
    result = row_of_towns([f"Town {i}" for i in range(14)], [10] + [90] * 13)
    page = visit(result, view="#layer=p&road=0")
    assert len(rows(page.locator(".users"))) == 8
    page.get_by_text("Show all 13").click()
    assert {row[0] for row in rows(page.locator(".users"))} == set(result.explain(0)["name"])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_forced_dark_mode_leaves_charts_dark_on_light(visit, folder, scheme):
    page = visit(folder, LAPTOP | {"color_scheme": scheme})
    browser = page.context.new_cdp_session(page)
    browser.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    for part in (".multiples svg", ".charts img", "#legend canvas"):
        shown = Image.open(io.BytesIO(page.locator(part).first.screenshot())).convert("L")
        assert np.median(shown) > 150 > np.min(shown), part
