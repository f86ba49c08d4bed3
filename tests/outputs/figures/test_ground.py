import re
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely
from drawing import GEOD, boxes_of_texts, drawn, marked, on_map, strokes, study, words

from chronovia import figures
from chronovia.outputs import theme
from chronovia.outputs.figures import frame, lines

HIGHEST = theme.signed_scale("", np.ones(1)).styles[-1].label


def test_dots_stay_apart_however_short_the_segments():
    x = np.linspace(0, 100, 10_001)
    xy = np.column_stack([np.c_[x[:-1], x[1:], x[1:] * np.nan].ravel(), np.full(30_000, 5.0)])
    found = np.sort(lines.dots(xy, np.zeros(2), np.array([50, 50]), 2)[:, 0])
    np.testing.assert_allclose(found, np.arange(1, 50, 2), atol=0.01)


@pytest.mark.parametrize("at", [(9.9, 35.5), (20, 69), (179.5, -17.2)])
def test_maps_have_true_proportions_a_true_scale_bar_and_a_coast(at):
    place = study(at=at, steps=[])
    (ax,) = drawn(figures.network, place)
    ax.figure.draw_without_rendering()
    to_lonlat = pyproj.Transformer.from_crs(figures.map_crs(ax), 4326, always_xy=True).transform

    def km(pixels):
        (x0, x1), (y0, y1) = to_lonlat(*ax.transData.inverted().transform(pixels).T)
        return GEOD.inv(x0, y0, x1, y1)[2] / 1000

    assert km([(100, 100), (300, 100)]) == pytest.approx(km([(100, 100), (100, 300)]), rel=1e-3)
    (bar,) = (line for line in ax.lines if line.get_label() == frame.SCALE_BAR.label)
    stated = float(re.search(r"(\d+) km", words(ax))[1])
    assert km(bar.get_transform().transform(bar.get_xydata())) == pytest.approx(stated, rel=1e-3)
    assert strokes(ax, theme.ROAD.label).length == pytest.approx(
        place.segments["length_km"].sum(), rel=1e-3
    )
    assert np.ptp(ax.get_xlim()) < 200
    assert "Land" in [patch.get_label() for patch in ax.patches]
    assert "Natural Earth" in words(ax)


def test_a_map_too_small_for_the_coastline_has_none():
    (ax,) = drawn(figures.network, study(at=(10.62, 35.81), step=0.005, steps=[]))  # Sousse
    assert "Land" not in [patch.get_label() for patch in ax.patches]


def test_no_line_runs_across_a_map_of_the_world():
    ends = [[(179, 0), (-179, 0)], [(0, 0), (1, 0)], [(-90, 50), (-91, 50)], [(90, 9), (91, 9)]]
    roads = gpd.GeoDataFrame(geometry=shapely.linestrings(ends), crs=4326)
    (ax,) = drawn(figures.difference_map, roads, np.ones(4))
    assert np.nanmax(np.abs(np.diff(marked(ax, HIGHEST), axis=0))) < 300
    assert " km" not in words(ax)


def test_the_locator_hides_no_road(result):
    square = replace(result, segments=result.segments[:-1])
    assert drawn(figures.input_map, square)[0].child_axes == []
    roads = result.segments[result.segments["lat0"] - 35.5 < result.segments["lon0"] - 9.9]
    half = replace(result, segments=roads, sites=result.sites[:0], evidence=None)
    (ax,) = drawn(figures.input_map, half)
    ax.figure.draw_without_rendering()
    box = shapely.box(*ax.child_axes[0].bbox.transformed(ax.transData.inverted()).extents)
    assert not strokes(ax, theme.ROAD.label).intersects(box)


def test_a_vast_network_is_thinned_and_keeps_its_highest_values(monkeypatch):
    monkeypatch.setattr(lines, "MOST_LINES", 1_000)
    start = np.random.default_rng(0).uniform((10, 20), (12, 22), (20_000, 2))
    roads = gpd.GeoDataFrame(geometry=shapely.linestrings(np.stack([start, start + 0.002], 1)))
    (ax,) = drawn(figures.difference_map, roads, np.arange(20_000) == 7)
    styles = theme.signed_scale("", np.ones(1)).styles
    assert 200 < sum(len(strokes(ax, style.label).geoms) for style in styles) <= 1_000
    high = strokes(ax, HIGHEST)
    assert len(high.geoms) == 1
    assert "drawn as one" in words(ax)
    assert high.distance(on_map(ax, roads.set_crs(4326))[7]) < 15


@pytest.mark.parametrize(
    ("at", "step"), [((9.9, 35.5), 0.15), ((179.5, -17.2), 0.15), ((-0.002, 51.5), 0.001)]
)
def test_each_number_of_the_graticule_stands_on_its_line(at, step):
    (ax,) = drawn(figures.network, study(at=at, step=step, steps=[]))
    to_lonlat = pyproj.Transformer.from_crs(figures.map_crs(ax), 4326, always_xy=True).transform
    found = []
    for text, _, box in boxes_of_texts(ax.figure):
        if match := re.fullmatch(r"([\d.]+)°([NSEW]?)", text):
            lonlat = to_lonlat(*ax.transData.inverted().transform(box.centroid.coords[0]))
            stated = float(match[1]) * (-1 if match[2] in ("S", "W") else 1)
            found.append(match[2] in ("N", "S"))
            assert abs((lonlat[found[-1]] - stated + 180) % 360 - 180) < 0.05 * step
    assert 2 <= sum(found) <= len(found) - 2


def test_the_chief_towns_are_named_beside_their_places():
    names = [f"Town {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    place = study(full=True, names=names, steps=[])
    (ax,) = drawn(figures.network, place)
    boxes = {text: box for text, _, box in boxes_of_texts(ax.figure) if text in names}
    sites = place.sites.set_index("name")
    assert len(boxes) > 10
    for name, box in boxes.items():
        spot = shapely.Point(ax.transData.transform(on_map(ax, sites)[name].coords[0]))
        assert 0 < box.distance(spot) < 8 * ax.figure.dpi / 72
    small = words(drawn(figures.activation, place)[0])
    assert 2 <= sum(name in small for name in names) < len(boxes)
    assert sites["rank"][list(boxes)[:4]].tolist() == ["colonia"] * 4
