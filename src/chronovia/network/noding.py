"""Lines split wherever they cross or touch, by snap rounding on the grid.

Every vertex and every crossing makes its grid cell *hot*, and every line that passes through a hot
cell is bent to its centre. Lines that touch or run together then share their vertices exactly.
Points are complex numbers here, in grid units.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.basics.errors import refusal
from chronovia.network.boxes import Boxes, rectangles
from chronovia.network.crowding import check_close_pairs, check_crossings
from chronovia.network.paths import (
    GRID,
    Paths,
    changes,
    hashed,
    in_batches,
    offsets_of,
    place_key,
    spread,
)

Points = NDArray[np.complex128]

# Typed coordinates often lie exactly on the edge of a cell, or on a diagonal through its corner,
# where the noise of a change of CRS would decide. This shift, of 3 micrometres, decides instead.
_SHIFT = 3.1e-4 + 1.7e-4j
_NOISE = 1e-5


def node(lines: Paths) -> tuple[Paths, Ints]:
    """Split lines into stretches that meet only at their ends, and give each one's line.

    A stretch comes once for every time that it is drawn. A line within one cell gives none.
    """
    if np.ptp(lines.xy[:, 0]) > 360 + 1e-6:
        cause = "The lines go right round the Earth, and some of them cross longitude 180."
        raise refusal(cause, "Split those lines at longitude 180.", place="[roads] path")
    bent = _bend(lines)
    return bent.split(_junctions(bent))


def _bend(lines: Paths) -> Paths:
    exact = (lines.xy * GRID).view(complex).ravel() + _SHIFT
    # Only one copy of a piece is looked at, or a road under many routes would cost their square.
    pieces = lines.pieces
    label, kinds = pd.factorize(in_batches(lambda piece: _signature(exact, piece), pieces))
    originals = np.empty(len(kinds), dtype=np.intp)
    originals[label] = pieces
    original, centres = _hot_cells(exact, originals)

    kind = label[original - lines.line[original]]
    counts = np.bincount(kind, minlength=len(kinds))
    passing = np.flatnonzero(counts[label])
    check_close_pairs(counts[label[passing]].sum(), len(pieces))
    run, place = spread(counts[label[passing]])
    piece = pieces[passing[run]]
    centres = centres[np.argsort(kind)][offsets_of(counts)[label[passing[run]]] + place]
    rank = ((centres - exact[piece]).conj() * (exact[piece + 1] - exact[piece])).real
    snapped = Paths(_rows(in_batches(_cell, exact)) / GRID, lines.offsets)
    return snapped.insert(piece, rank, _rows(centres) / GRID)[0]


def _signature(exact: Points, piece: Ints) -> Ints:
    """Give a number that only the same piece has, whichever way it runs."""
    a, b = (exact[vertex].view(np.int64).reshape(-1, 2).T for vertex in (piece, piece + 1))
    return hashed(hashed(a[0]) + a[1]) + hashed(hashed(b[0]) + b[1])


def _hot_cells(exact: Points, pieces: Ints) -> tuple[Ints, Points]:
    """List the pairs of a piece and a hot cell that it passes through between its ends."""
    boxes = _boxes(exact, pieces, len(pieces) / 4)
    found, passes, count, due = [exact[:0]], [(pieces[:0], exact[:0])], 0, 0
    for i, j in _near(boxes, boxes, len(pieces)):
        found.append(_crossings(exact, i, j))
        if (count := count + len(found[-1])) > due:
            found = [_distinct(found)]
            count, due = len(found[0]), 2 * len(found[0])
        for piece, vertex in ((i, j), (i, j + 1), (j, i), (j, i + 1)):
            other = (vertex != piece) & (vertex != piece + 1)
            passes.append(_passes(exact, piece[other], _cell(exact[vertex[other]])))
    crossings = _distinct(found)
    if len(crossings) > len(pieces):
        boxes = _boxes(exact, pieces, len(crossings))
    if len(crossings):
        spots = Boxes(rectangles(_rows(crossings), _rows(crossings)), np.arange(len(crossings)))
        near = _near(boxes, spots, len(pieces) + len(crossings))
        passes += [_passes(exact, piece, crossings[k]) for piece, k in near]
    piece, centres = map(np.concatenate, zip(*passes, strict=True))
    return piece, centres


def _distinct(crossings: list[Points]) -> Points:
    distinct: Points = pd.unique(np.concatenate(crossings))
    check_crossings(len(distinct))
    return distinct


def _near(boxes: Boxes, others: Boxes, pieces: int) -> Iterator[tuple[Ints, Ints]]:
    count = 0
    for i, j in boxes.overlaps(others):
        check_close_pairs(count := count + len(i), pieces)
        yield i, j


def _rows(points: Points) -> Floats:
    return points.view(np.float64).reshape(-1, 2)


def _cell(points: Points) -> Points:
    return np.floor(_rows(points) + 0.5).view(np.complex128).ravel()


def _cross(a: Points, b: Points) -> Floats:
    return np.asarray(a.real * b.imag - a.imag * b.real)


def _span(a: Points) -> Floats:
    return np.asarray(np.abs(a.real) + np.abs(a.imag))


def _boxes(exact: Points, pieces: Ints, spare: float) -> Boxes:
    """Cover each piece with a box, and share ``spare`` more among the long ones for a close fit."""
    size = in_batches(lambda piece: _span(exact[piece + 1] - exact[piece]), pieces)
    counts = (size / (size.sum() / spare + 1)).astype(np.intp) + 1

    def cover(owner: Ints, place: Ints) -> Ints:
        start = exact[pieces[owner]]
        step = (exact[pieces[owner] + 1] - start) * (1 / counts[owner])
        return rectangles(_rows(start + place * step), _rows(start + (place + 1) * step))

    owner, place = spread(counts)
    return Boxes(in_batches(cover, owner, place), pieces[owner])


def _crossings(exact: Points, i: Ints, j: Ints) -> Points:
    """Find the cells in which pieces cross. Those that only touch do so at a vertex."""
    apart = np.abs(i - j) > 1
    i, j = i[apart], j[apart]
    a, c = exact[i], exact[j]
    ab, cd, ac = exact[i + 1] - a, exact[j + 1] - c, c - a
    turn, side_a, side_c = _cross(ab, cd), _cross(ac, cd), _cross(ac, ab)
    crossing = _straddles(side_a, side_a - turn, cd) & _straddles(side_c, side_c - turn, ab)
    return _cell(a[crossing] + side_a[crossing] / turn[crossing] * ab[crossing])


def _straddles(first: Floats, second: Floats, piece: Points) -> Bools:
    noise = _NOISE * _span(piece)
    return np.asarray((np.minimum(first, second) < -noise) & (np.maximum(first, second) > noise))


def _passes(exact: Points, piece: Ints, cells: Points) -> tuple[Ints, Points]:
    """Keep the cells that a piece passes through between its ends."""
    a, b = exact[piece] - cells, exact[piece + 1] - cells
    on_line = np.flatnonzero(np.abs(_cross(a, b - a)) <= _span(b - a) / 2)
    piece, cells, a, b = piece[on_line], cells[on_line], a[on_line], b[on_line]
    hit = (_cell(a) != 0) & (_cell(b) != 0)
    for start, end in ((a.real, b.real), (a.imag, b.imag)):
        hit &= (np.minimum(start, end) <= 0.5) & (np.maximum(start, end) >= -0.5)
    return piece[hit], cells[hit]


def _junctions(lines: Paths) -> Bools:
    """Mark the vertices where a line ends or turns back, or where lines part."""
    key = place_key(lines.xy)
    order = np.argsort(key)
    in_order = key[order]
    shared = np.flatnonzero(in_order[1:] == in_order[:-1])
    junction = np.zeros(len(key), dtype=bool)
    junction[lines.ends] = True
    junction[1:-1] |= key[:-2] == key[2:]

    # Of the vertices at one place, each is compared with the next.
    a, b = order[shared], order[shared + 1]
    before_a, after_a, before_b, after_b = (
        key.take(vertex, mode="clip") for vertex in (a - 1, a + 1, b - 1, b + 1)
    )
    together = (before_a == before_b) & (after_a == after_b)
    together |= (before_a == after_b) & (after_a == before_b)
    place = np.cumsum(changes(in_order[shared]))
    parting = np.bincount(place, ~together | junction[a] | junction[b])[place] > 0
    junction[a[parting]] = junction[b[parting]] = True
    return junction
