from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
import shapely
from network.sketch import build, distance, features, repairs, wander

from chronovia.basics.errors import InputError
from chronovia.network.noding import _SHIFT, node
from chronovia.network.paths import GRID, Paths

HALF = Fraction(1, 2)


def noded(lines):
    paths, _ = node(Paths.of(np.array([shapely.LineString(line) for line in lines])))
    cells = np.rint(paths.xy * GRID).astype(int)
    return [list(map(tuple, part.tolist())) for part in np.split(cells, paths.offsets[1:-1])]


def cell(point):
    return tuple((value + HALF) // 1 for value in point)


def crossing(a, b, c, d):
    ab, cd, ac = b - a, d - c, c - a
    if turn := ab[0] * cd[1] - ab[1] * cd[0]:
        s, t = ((ac[0] * v[1] - ac[1] * v[0]) / turn for v in (cd, ab))
        if 0 <= s <= 1 and 0 <= t <= 1:
            return a + s * ab
    return None


def enters(a, b, centre):
    """How far along a piece enters a cell, or None."""
    low, high = Fraction(0), Fraction(1)
    for start, step in zip(a - centre, b - a, strict=True):
        if step:
            first, last = sorted([(-HALF - start) / step, (HALF - start) / step])
            low, high = max(low, first), min(high, last)
        elif abs(start) > HALF:
            return None
    return low if low <= high else None


def plain_snap_rounding(lines):
    shift = np.array([Fraction(_SHIFT.real), Fraction(_SHIFT.imag)])
    pieces = [piece for line in lines for piece in pairwise(line.astype(object) + shift)]
    points = [end for piece in pieces for end in piece]
    points += [crossing(*p, *q) for p, q in combinations(pieces, 2)]
    hot = {cell(point) for point in points if point is not None}
    steps = []
    for a, b in pieces:
        met = sorted((t, c) for c in hot if (t := enters(a, b, c)) is not None)
        steps += [sorted([c, d]) for (_, c), (_, d) in pairwise(met)]
    return sorted(steps)


@pytest.mark.parametrize("seed", range(40))
def test_lines_a_few_cells_long_match_exact_snap_rounding(seed):
    rng = np.random.default_rng(seed)
    lines = [rng.integers(-6, 7, (rng.integers(2, 5), 2)) for _ in range(4)]
    lines += [lines[0][::-1], lines[1][:2]]
    parts = noded([line / GRID for line in lines])
    steps = sorted(sorted(step) for part in parts for step in pairwise(part))
    assert steps == plain_snap_rounding(lines)

    ends = {part[i] for part in parts for i in (0, -1)}
    distinct = {min(tuple(part), tuple(part[::-1])) for part in parts}
    inner = [vertex for part in distinct for vertex in part[1:-1]]
    assert len(set(inner)) == len(inner)
    assert not ends & set(inner)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("origin", [(10, 45), (-179.5, -60), (-0.1, -0.1)])
def test_the_segments_are_those_of_geos(seed, origin):
    lines = wander(np.random.default_rng(seed), 40, origin=origin)
    ours = build(lines, [lines[0][0]], gap_km=0).segments.geometry.to_numpy()
    theirs = shapely.get_parts(shapely.union_all(features(lines).geometry, grid_size=1e-7))
    assert len(ours) == len(theirs)
    assert np.sort(shapely.length(ours)) == pytest.approx(np.sort(shapely.length(theirs)), abs=5e-7)


def test_a_segment_keeps_its_shape_and_its_features_attributes():
    bent = [(10, 45), (10.1, 45.05), (10.2, 45), (10.3, 45.05)]
    roads = features(
        [bent, [(10.15, 44.9), (10.15, 45.1)], [(10.305, 45.05), (10.4, 45.05)]],
        name=["Via Æmilia", None, "spur"],
        lanes=[2**60 + 1, 2, 3],
        paved=[True, False, True],
    ).set_axis([7, 7, 3])
    segments = build(roads, [(10, 45)]).segments
    first = segments[segments["road"] == "r0"]
    assert [list(line.coords) for line in first.geometry] == [
        [*bent[:2], (10.15, 45.025)],
        [(10.15, 45.025), *bent[2:]],
    ]
    assert (
        first[["name", "lanes", "paved"]].values.tolist() == [["Via Æmilia", 2**60 + 1, True]] * 2
    )
    join = segments[segments["road"].isna()]
    assert len(join) == 1
    assert join[["name", "lanes", "paved", "built"]].isna().all(axis=None)
    assert segments["segment"].tolist() == list(range(6))
    corners = [[*line.coords[0], *line.coords[-1]] for line in segments.geometry]
    assert segments[["lon0", "lat0", "lon1", "lat1"]].values.tolist() == corners


def test_a_stretch_drawn_twice_has_the_lower_cost_and_the_earlier_year():
    lines = [[(10, 45), (10.2, 45)], [(10.3, 45), (10.15, 45), (10.1, 45)]]
    network = build(features(lines, cost=[3, 2], built=[-50, 100]), [(10, 45)])
    assert network.segments[["lon0", "lon1", "road", "cost", "built"]].values.tolist() == [
        [10, 10.1, "r0", 3, -50],
        [10.1, 10.2, "r1", 2, -50],
        [10.2, 10.3, "r1", 2, 100],
    ]
    (overlap,) = repairs(network, "overlap").itertuples()
    assert (overlap.road, overlap.geometry.bounds) == ("r0", (10.1, 45, 10.2, 45))
    assert "r1" in overlap.note


def test_a_known_year_beats_an_unknown_one():
    line = [(10, 45), (10.2, 45)]
    roads = features([line, line[::-1]], cost=[1, 2], built=[None, 30])
    network = build(roads, [(10, 45)])
    assert network.segments[["road", "cost", "built"]].values.tolist() == [["r0", 1, 30]]
    assert repairs(network, "dropped")["road"].tolist() == ["r1"]


def test_thousands_of_routes_over_one_road_count_once():
    trunk = [(10, 45), (10.1, 45.01), (10.2, 45), (10.3, 45.01)]
    lines = [trunk[:: 1 if i % 2 else -1] for i in range(8000)] + [[(10.15, 44), (10.15, 46)]]
    network = build(lines, [(10, 45)])
    assert len(network.segments) == 4
    assert repairs(network, "dropped")["road"].nunique() == 7999


def test_a_line_that_turns_back_on_itself_counts_once():
    network = build([[(10, 45), (10.2, 45), (10.2, 45), (10.1, 45)]], [(10, 45)])
    assert network.segments[["lon0", "lon1"]].values.tolist() == [[10, 10.1], [10.1, 10.2]]


def test_a_closed_line_can_be_travelled_both_ways():
    ring = [(10, 0), (10.1, 0), (10.1, 0.1), (10, 0.1), (10, 0)]
    alone = build([ring], [ring[0]])
    assert alone.ends.tolist() == [[0, 0]]
    assert repairs(alone, "join").empty
    network = build([ring, ring[2:] + ring[1:3]], [(10.02, 0), (10, 0.03)])
    assert network.length_km.sum() == pytest.approx(alone.length_km.sum())
    assert distance(network, 0, 1) == pytest.approx(0.02 * 111.319 + 0.03 * 110.574, rel=1e-5)


def test_every_line_is_in_the_segments_or_the_repairs():
    lines = [[(10, 45), (10.1, 45)], [(11, 45), (11 + 1e-8, 45)], [(10.1, 45), (10, 45)]]
    unread = features([shapely.Point(12, 45), shapely.Point()], note=["not a line", "no geometry"])
    network = build(lines, [(10, 45)], dropped=unread.assign(road=["point", "empty"]))
    dropped = repairs(network, "dropped").set_index("road")
    assert sorted(dropped.index) == ["empty", "point", "r1", "r2"]
    assert dropped.geometry["point"].coords[0] == (12, 45)
    assert pd.isna(dropped.geometry["empty"])


def test_components_are_listed_longest_first():
    lines = [
        [(12, 0), (12.1, 0)],
        [(10, 0), (11, 0)],
        [(10.5, 0), (10.5, 0.1)],
        [(13, 0), (13.2, 0)],
    ]
    components = repairs(build(lines, [(10, 0), (11, 0), (12, 0)]), "component")
    assert components["length_km"].tolist() == pytest.approx([122.377, 22.264, 11.132], abs=1e-3)
    assert components["note"].str.extract(r"with (\d) site")[0].tolist() == ["2", "0", "1"]
    assert components.geometry.iloc[1].bounds == (13, 0, 13.2, 0)


def test_a_map_with_no_length_is_refused():
    with pytest.raises(InputError, match="no road of any length"):
        build([[(11, 45), (11 + 1e-8, 45)]], [(11, 45)])
