import numpy as np
import pyproj
import pytest
import shapely
from network.sketch import wander
from scipy.optimize import minimize_scalar

from chronovia.basics.errors import InputError
from chronovia.network.measure import Measure

EARTH = pyproj.Geod(ellps="WGS84")
PLACES = {"Scotland": (-4, 57), "Egypt": (32, 24), "Quito": (-78, 0), "Svalbard": (15, 79)}


def geodesic(a, b):
    return np.divide(EARTH.inv(*np.transpose(a), *np.transpose(b))[2], 1000)


def plain_distance(point, line):
    def to_piece(a, b):
        def km(share):
            return geodesic(point, a + share * (b - a))

        least = minimize_scalar(km, bounds=(0, 1), method="bounded", options={"xatol": 1e-10})
        return min(least.fun, km(0), km(1))

    return min(map(to_piece, line[:-1], line[1:]))


@pytest.mark.parametrize("km", [1e-5, 0.1, 10, 49.9, 50.1, 4000, 19_900])
def test_distances_are_geodesic_everywhere(km):
    rng, count = np.random.default_rng(0), 20_000
    a = rng.uniform((-180, -90), (180, 90), (count, 2))
    b = np.column_stack(EARTH.fwd(*a.T, rng.uniform(0, 360, count), np.full(count, km * 1e3))[:2])
    assert np.abs(Measure().between(a, b) - km).max() < 1e-8


def test_a_length_sums_the_geodesics_between_vertices():
    rng = np.random.default_rng(0)
    lines = [wander(rng, 1, n, span=30)[0] for n in (2, 16_382, 3, 40_000, 2)]
    expected = [EARTH.line_length(*line.T) / 1000 for line in lines]
    shapes = np.array([shapely.LineString(line) for line in lines])
    assert Measure().lengths(shapes) == pytest.approx(expected, rel=1e-10)
    assert Measure().lengths(shapes[:0]).shape == (0,)


@pytest.mark.parametrize(("crs", "unit_km"), [("EPSG:32632", 1e-3), ("EPSG:2263", 1.2 / 3937)])
def test_a_plane_is_measured_in_km_whatever_its_units(crs, unit_km):
    xy = np.array([[1e6, 2e5], [1e6 + 3000, 2e5 + 4000]])
    lonlat = np.column_stack(
        pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*xy.T)
    )
    assert Measure(crs).between(lonlat[:1], lonlat[1:]) == pytest.approx([5000 * unit_km])


@pytest.mark.parametrize(
    ("crs", "fault"),
    [("EPSG:4326", "not a plane"), ("UTM", "not a known"), ("+proj=ortho", "does not cover")],
)
def test_a_measure_crs_that_cannot_serve_is_refused(crs, fault):
    with pytest.raises(InputError, match=f"measure_crs.*{fault}"):
        Measure(crs).embed(np.array([[170.0, 0]]))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(("step", "km"), [(0.001, 0.2), (0.03, 4), (1.5, 100)])
def test_within_matches_a_search_of_every_piece(place, step, km):
    rng = np.random.default_rng(1)
    lines = wander(rng, 5, 5, span=3 * step, step=step, origin=np.subtract(PLACES[place], 3 * step))
    points = np.concatenate(lines)[::3] + rng.normal(0, step / 2, (9, 2))
    plain = np.array([[plain_distance(point, line) for line in lines] for point in points])
    point, line, found = Measure().within(points, shapely.linestrings(lines), km)
    assert 0 < len(point) < plain.size
    assert np.array_equal([point, line], np.nonzero(plain <= km))
    assert found == pytest.approx(plain[point, line], abs=1e-6, rel=1e-7)


def test_within_finds_the_same_as_geos_among_many_fine_lines():
    rng, plane = np.random.default_rng(2), "+proj=eqc +R=6378137"
    lines = shapely.linestrings(wander(rng, 30, 400, step=0.001))
    points = rng.uniform((10, 45), (10.2, 45.2), (3000, 2))
    plain = shapely.distance(shapely.points(points)[:, None], lines) * np.radians(6378.137)
    point, line, found = Measure(plane).within(points, lines, 9)
    assert np.array_equal([point, line], np.nonzero(plain <= 9))
    assert found == pytest.approx(plain[point, line], abs=1e-8)


def test_within_nothing_is_empty():
    lines, points = shapely.linestrings([[(0, 0), (1, 1)]]), np.array([[50.0, 50]])
    for args in ((points, lines), (points[:0], lines), (points, lines[:0])):
        assert [len(each) for each in Measure().within(*args, 4)] == [0, 0, 0]


def test_nearest_is_nearest_on_the_ground_and_not_in_degrees():
    targets = np.array([[-4, 57.1], [-3.85, 57], [-179.9, 0], [179, 0]])
    index, km = Measure().nearest(np.array([[-4, 57], [179.9, 0]]), targets)
    assert index.tolist() == [1, 2]
    assert km == pytest.approx([9.116, 22.264], abs=1e-3)


def test_points_along_lines_are_even_whichever_way_the_lines_run():
    lines = shapely.linestrings([[(10, 20), (10, 60)], [(0, 0), (1, 0)]])
    line, points = Measure().along(lines, 10)
    steps = geodesic(points[line == 0][:-1], points[line == 0][1:])
    assert steps == pytest.approx(10, rel=2e-3)
    assert np.ptp(steps) < 1e-4
    other, same = Measure().along(shapely.reverse(lines[::-1]), 10)
    assert np.array_equal(same, points)
    assert np.array_equal(other, 1 - line)
