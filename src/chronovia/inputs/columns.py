"""Whole columns of numbers, where one cell can only be judged beside the others."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Bools, Floats
from chronovia.inputs import cells
from chronovia.inputs.cells import CellError
from chronovia.inputs.table import Table


def _read_numbers(
    table: Table, column: str, parser: Callable[[str], float], missing: Iterable[object] = ()
) -> tuple[Floats, Bools]:
    values, blanks = table.cells[column], cells.blanks(missing)
    if values.dtype.kind in "fiu":
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        codes = pd.to_numeric(list(blanks), errors="coerce")
        return np.where(np.isin(numbers, codes), np.nan, numbers), np.zeros(len(values), bool)
    parsed, refused = table.parse(column, parser, blanks)
    return parsed[:, 0], refused


def _grouping(table: Table, *columns: str) -> set[str]:
    """Give the marks that some cell of these columns shows to group thousands."""
    values = (cell for column in columns for cell in table.cells[column].tolist())
    return {cells.grouping_mark(cell) for cell in values if isinstance(cell, str)}


def read_coordinates(table: Table, x: str, y: str) -> tuple[Floats, Bools]:
    """Give two columns of numbers or angles as points (NaN for none), and the rows refused."""
    with suppress(ValueError, TypeError):  # plain numbers need no parser
        points = table.cells[[x, y]].to_numpy(dtype=float, copy=True)
        if np.isfinite(points).all():
            return points, np.zeros(len(points), bool)
    parser = partial(cells.parse_coordinate, grouping=_grouping(table, x, y))
    east, bad_x = _read_numbers(table, x, partial(parser, sides="ew"))
    north, bad_y = _read_numbers(table, y, partial(parser, sides="ns"))
    return np.column_stack([east, north]), bad_x | bad_y


def read_costs(table: Table, column: str, missing: Sequence[object]) -> Floats:
    """Give a column of costs, refusing any that is missing or not above 0."""
    parser = partial(cells.parse_number, grouping=_grouping(table, column))
    costs, refused = _read_numbers(table, column, parser, missing)
    error = CellError("is not a cost", "Give every line a cost above 0; 1 is an ordinary road.")
    table.refuse_cells(~refused & ~(np.isfinite(costs) & (costs > 0)), column, error)
    return costs
