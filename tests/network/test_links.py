import numpy as np
import pytest
import shapely
from network.sketch import KM, PLANE, build, distance, features, linked, node_places, wander

from chronovia.basics.errors import InputError


@pytest.mark.parametrize(("vertices", "step"), [(3, 0.1), (300, 0.001)])
@pytest.mark.parametrize("reach_km", [1, 8, 500])
def test_each_site_links_to_the_nearest_point_within_reach(vertices, step, reach_km):
    rng = np.random.default_rng(0)
    lines = wander(rng, 15, vertices, span=0.5, step=step)
    sites = rng.uniform((9.7, 44.7), (10.8, 45.8), (500, 2))
    network = build(lines, sites, reach_km=reach_km, gap_km=0, measure_crs=PLANE)
    shortest = shapely.shortest_line(shapely.multilinestrings(lines), shapely.points(sites))
    km = shapely.length(shortest) * KM
    assert network.link_site.tolist() == np.flatnonzero(km <= reach_km).tolist()
    assert network.link_km == pytest.approx(km[network.link_site], abs=2e-5)
    feet = shapely.get_coordinates(shortest)[::2][network.link_site]
    assert node_places(network)[network.link_node] == pytest.approx(feet, abs=1e-3)


def test_a_link_splits_the_road_and_is_not_a_segment():
    network = build(features([[(10, 0), (10.4, 0)]], cost=[2]), [(10.1, 0.01), (10.3, -0.02)])
    assert network.segments["lon1"].tolist() == [10.1, 10.3, 10.4]
    assert network.segments["length_km"].sum() == pytest.approx(0.4 * KM)
    assert distance(network, 0, 1) == pytest.approx(0.03 * 110.574 + 2 * 0.2 * KM, abs=1e-4)


def test_a_site_links_to_each_of_several_equally_near_roads():
    lines = [[(9.98, 44.9), (9.98, 45.1)], [(10.02, 45.1), (10.02, 44.9)]]
    network = build(lines, [(10, 45), (10.0000001, 45.05)])
    assert [lon for lon, _ in linked(network, 0)] == [9.98, 10.02]
    assert [lon for lon, _ in linked(network, 1)] == [10.02]


def test_equally_near_points_of_one_line_each_get_a_link():
    network = build([[(-0.1, 0.1), (0, 0), (0.1, 0.1)]], [(0, 0.02)], measure_crs=PLANE)
    assert linked(network) == [(-0.01, 0.01), (0.01, 0.01)]


@pytest.mark.parametrize("site", [(10.1, 0), (10.1, -0.05), (10.1000001, -0.05)])
def test_a_site_at_or_off_a_junction_gets_one_link(site):
    lines = [[(10, 0), (10.1, 0), (10.2, 0)], [(10.1, 0), (10.1, 0.1)]]
    assert len(build(lines, [site]).link_site) == 1


def test_a_site_beside_a_long_piece_links_where_it_runs_and_not_to_its_chord():
    network = build([[(-10, 57), (30, 57)]], [(10, 57.01)])
    assert linked(network) == [(10, 57)]
    assert network.link_km == pytest.approx([1.1136], abs=1e-4)


def test_sites_out_of_reach_or_with_no_position_have_no_link():
    sites = [None, (0.5, 8.001 / KM), (0.5, 7.999 / KM), (0.5, 7.999 / KM)]
    assert build([[(0, 0), (1, 0)]], sites, measure_crs=PLANE).link_site.tolist() == [2, 3]


def test_a_study_with_no_site_in_reach_is_refused_with_the_distance():
    with pytest.raises(InputError, match=r"nearest is 55\.3 km.*swapped"):
        build([[(0, 0), (4, 0)]], [(2, 0.5), (2, 3)])
