"""What holds for the network as a whole: its invariance, its place on the Earth, its limits."""

import numpy as np
import pandas as pd
import pytest
import shapely
from network.sketch import KM, build, distance, features, image, repairs, wander

from chronovia.basics import limits
from chronovia.basics.errors import InputError
from chronovia.network import gaps
from chronovia.network.paths import order_by


def untidy(rng, origin=(10, 45)):
    lines = wander(rng, 25, origin=origin)
    lines += [lines[0], lines[1][1:4], lines[2][[0, 1, 2, 3, 0]], lines[3][[0, 0, 1, 0]]]
    lines += [np.vstack([line, line[:1]]) for line in wander(rng, 3, 3, origin=origin)]
    lines += [line.round(2) for line in wander(rng, 10, origin=origin)]
    cost, built = rng.integers(1, 3, len(lines)), rng.choice([None, 10, 20], len(lines))
    water = features(wander(rng, 8, 3, origin=origin), cost=0.5)
    return features(lines, cost=cost, built=built), origin + rng.uniform(0, 0.2, (12, 2)), water


def jumble(table, rng):
    table = table.sample(frac=1, random_state=rng)
    lines = table.geometry.to_numpy()
    return table.set_geometry(np.where(rng.random(len(lines)) < 0.5, shapely.reverse(lines), lines))


@pytest.mark.parametrize("seed", range(8))
def test_the_order_and_direction_of_lines_change_nothing(seed):
    rng = np.random.default_rng(seed)
    roads, sites, water = untidy(rng)
    a = build(roads, sites, water)
    b = build(jumble(roads, rng), sites, jumble(water, rng))
    pd.testing.assert_frame_equal(a.segments.to_wkb(), b.segments.to_wkb(), check_exact=True)
    for name in ("ends", "cost", "length_km", "link_site", "link_node"):
        assert np.array_equal(getattr(a, name), getattr(b, name))
    assert a.link_km == pytest.approx(b.link_km, abs=1e-12)
    assert a.length_km.min() > 0


def wrapped(points):
    return np.column_stack([(points[:, 0] + 170 + 180) % 360 - 180, points[:, 1]])


@pytest.mark.parametrize("seed", range(4))
def test_a_map_across_the_antimeridian_is_like_any_other(seed):
    roads, sites, water = untidy(np.random.default_rng(seed), origin=(9.9, -17))
    here = build(roads, sites, water)
    roads, water = (each.set_geometry(each.geometry.transform(wrapped)) for each in (roads, water))
    there = build(roads, wrapped(sites), water)
    assert there.n_nodes == here.n_nodes
    assert np.sort(there.length_km) == pytest.approx(np.sort(here.length_km), abs=1e-6)
    for site in range(1, 6):
        assert distance(there, 0, site) == pytest.approx(distance(here, 0, site), abs=1e-6)
    for layer in (there.segments, there.waterways):
        assert shapely.length(layer.geometry.to_numpy()).max() < 1


@pytest.mark.parametrize(("start", "joins"), [(-180, 0), (-179.995, 1)])
def test_lines_split_at_the_antimeridian_meet(start, joins):
    lines = [[(179.8, 0), (180, 0)], [(start, 0), (-179.8, 0)]]
    network = build(lines, [(179.8, 0), (-179.8, 0), (0, 0)])
    assert distance(network, 0, 1) == pytest.approx(0.4 * KM)
    assert len(repairs(network, "join")) == joins
    assert network.link_site.tolist() == [0, 1]


def test_roads_that_circle_the_earth_unsplit_are_refused():
    with pytest.raises(InputError, match="Split those lines at longitude 180"):
        build([[(0, 0), (120, 0), (-120, 0), (10, 1)]], [(0, 0)])


def test_order_by_sorts_like_lexsort():
    columns = np.random.default_rng(0).integers(0, [[4], [50], [10**9]], (3, 100_000))
    assert np.array_equal(columns[:, order_by(*columns)], columns[:, np.lexsort(columns[::-1])])


def stubs(count):
    starts = np.random.default_rng(0).uniform(0, 0.5, (count, 1, 2))
    return starts + np.array([[0, 0], [1e-4, 0]])


def test_a_gap_that_spans_a_dense_map_is_refused():
    with pytest.raises(InputError, match=r"gap_km.*Lower it"):
        build(stubs(5000), [(0, 0)], gap_km=100)


def test_endless_searches_for_detours_are_refused(monkeypatch):
    monkeypatch.setattr(gaps, "_STEPS", 1000)
    lines = [*([(x, 0), (x + 0.3, 0.3)] for x in np.arange(100) / 200), *stubs(200)]
    assert len(repairs(build(lines, [(0, 0)], gap_km=2), "join")) > 100
    with pytest.raises(InputError, match=r"gap_km.*Lower it"):
        build(lines, [(0, 0)], gap_km=30)


def test_the_limit_on_crossings_counts_each_once(monkeypatch):
    lines = [[(0, i / 50), (1, 0.9 + i / 50)] for i in range(3)]
    lines += [[(0, 0.2 + i / 50), (1, 0.7 + i / 50)] for i in range(3)] + list(stubs(200) - 1)
    monkeypatch.setattr(limits, "CROSSINGS", 9)
    assert len(build(lines, [(0, 0)], gap_km=0).segments) == 224
    monkeypatch.setattr(limits, "CROSSINGS", 8)
    with pytest.raises(InputError, match="cross more than 8 times"):
        build(lines, [(0, 0)])


def test_a_tangle_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "NEAR_PAIRS", 1000)
    with pytest.raises(InputError, match="Too many lines run through the same places"):
        build([[(0, 0), (1, i / 300)] for i in range(300)], [(0, 0)])


@pytest.mark.parametrize(("key", "sites"), [("reach_km", 1000), ("gap_km", 1)])
def test_too_many_connections_to_waterways_are_refused(key, sites):
    with pytest.raises(InputError, match=f"{key}.*ends of waterways"):
        build([[(0, 0), (1, 0)]], stubs(sites)[:, 0], stubs(1100), **{key: 100})


def test_too_many_segments_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "SEGMENTS", 5)
    with pytest.raises(InputError, match=r"6 segments.*cell_km"):
        build(image(["##", "##"]), [(10, 36)])
