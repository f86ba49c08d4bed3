from itertools import combinations

import numpy as np
import pyproj
import pytest
from network.sketch import build, image, linked, repairs
from scipy import ndimage

from chronovia.basics.errors import InputError
from chronovia.inputs.data import RoadImage
from chronovia.inputs.image import read_image
from chronovia.inputs.table import Findings
from chronovia.network.measure import Measure
from chronovia.network.raster import coarsen
from chronovia.study.sources import Roads

EARTH = pyproj.Geod(ellps="WGS84")


def centre(row, column):
    return round(10 + (column + 0.5) * 0.01, 7), round(36 - (row + 0.5) * 0.01, 7)


@pytest.mark.parametrize("shape", [(1, 9), (9, 1), (9, 2), (12, 15)])
def test_pixels_join_their_eight_neighbours_and_sites_their_four_nearest(shape):
    rng = np.random.default_rng(1)
    mask = rng.random(shape) < 0.45
    mask.flat[:2] = True
    sites = rng.uniform((9.92, 35.85), (10.2, 36.08), (40, 2))
    network = build(image(mask), sites)

    pixels = np.argwhere(mask).tolist()
    pairs = [(a, b) for a, b in combinations(pixels, 2) if np.abs(np.subtract(a, b)).max() == 1]
    ends = network.segments[["lon0", "lat0", "lon1", "lat1"]].to_numpy()
    found = [sorted(map(tuple, pair)) for pair in ends.round(7).reshape(-1, 2, 2).tolist()]
    assert sorted(found) == sorted(sorted([centre(*a), centre(*b)]) for a, b in pairs)
    assert network.n_nodes == len(pixels)
    assert network.length_km == pytest.approx(EARTH.inv(*ends.T)[2] / 1000)
    assert network.segments["road"].isna().all()

    for site, place in enumerate(sites):
        km = sorted(EARTH.inv(*place, *centre(*pixel))[2] / 1000 for pixel in pixels)
        expected = [each for each in km[:4] if each <= 8]
        assert sorted(network.link_km[network.link_site == site]) == pytest.approx(expected)


def test_of_equally_near_pixels_the_western_is_taken():
    network = build(image(["#######"]), [centre(0, 3)])
    assert linked(network) == [centre(0, column) for column in (1, 2, 3, 4)]


def test_gaps_in_an_image_stay_open_and_lone_pixels_are_listed():
    network = build(image(["##.###.#"], size=0.001), [(10, 36)])
    assert network.repairs["kind"].tolist() == ["component", "component", "lone pixel"]
    assert repairs(network, "lone pixel").geometry.iloc[0].coords[0] == (10.0075, 35.9995)


def test_an_image_of_lone_pixels_is_refused():
    with pytest.raises(InputError, match="no road of any length"):
        build(image(["#.#"]), [(10, 36)])


def test_a_turned_image_in_a_projected_crs_is_placed_and_measured():
    roads = RoadImage(np.ones((1, 3), bool), (600, 800, 5e5, 800, -600, 4e6), "EPSG:32632")
    network = build(roads, [(9, 36.14)], measure_crs="EPSG:32632")
    assert network.length_km == pytest.approx([1, 1])
    to_degrees = pyproj.Transformer.from_crs(32632, 4326, always_xy=True)
    assert linked(network)[0] == pytest.approx(to_degrees.transform(500_700, 4_000_100), abs=1e-7)


def assert_unbroken(fine, coarse):
    """Each cell is road just if a road pixel's centre lies in it, and no road falls apart."""
    pixels = np.argwhere(fine.mask)
    scale = np.divide(coarse.mask.shape, fine.mask.shape)
    cells = tuple(((pixels + 0.5) * scale + 1e-9).astype(int).T)
    expected = np.zeros_like(coarse.mask)
    expected[cells] = True
    assert np.array_equal(coarse.mask, expected)
    before, count = ndimage.label(fine.mask, np.ones((3, 3)))
    after, _ = ndimage.label(coarse.mask, np.ones((3, 3)))
    assert len(set(zip(before[fine.mask], after[cells], strict=True))) == count
    assert np.array(coarse.transform)[[4, 0]] * scale == pytest.approx(
        np.array(fine.transform)[[4, 0]]
    )


@pytest.mark.parametrize("cell_km", [0.1, 1.3, 2, 3.7, 1000])
def test_coarsening_breaks_no_road(cell_km):
    fine = image(np.random.default_rng(0).random((61, 83)) < 0.08)
    assert_unbroken(fine, coarsen(fine, cell_km, Measure()))


def test_the_papers_full_image_coarsens_to_square_cells(shared):
    settings = Roads(path=shared / "data/tunisia/roads_35.png", bounds=(8, 35, 11.5, 37.5))
    fine = read_image(settings, None, Findings())
    assert_unbroken(fine, coarsen(fine, 3.5, Measure()))
    network = build(fine, [(10.3, 36.85)], cell_km=3.5)
    assert network.length_km.min() == pytest.approx(3.5, rel=0.03)
    assert network.length_km.max() == pytest.approx(3.5 * 2**0.5, rel=0.03)
    components = repairs(network, "component")["length_km"]
    assert components.iloc[0] > 0.98 * components.sum()
