"""Tables as CSV that Excel opens rightly, and as columns that any GIS can hold."""

import codecs
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import shapely

from chronovia.basics.arrays import Shapes
from chronovia.basics.words import distinct

FORMULA = r"^(\s*[=+\-@]|[\t\r])"
LATER_FORMULA = r'([;\r\n])("*[=+\-@])'
"""Where Excel expects semicolons, it ignores our quotes and starts a new cell at these."""
NUMBER = r"^[+\-]?\d+(\.\d+)?$"
ROWS_AT_ONCE = 100_000


def write_csv(table: pd.DataFrame, file: Path) -> None:
    """Write a table without its geometry, keeping every digit, as UTF-8 with a byte-order mark.

    Text that a spreadsheet would take for a formula gets an apostrophe in front.
    """
    plain = plain_columns(table)
    names = _inert(pa.array(plain.column_names, pa.string())).to_pylist()
    safe = pa.table([_for_excel(column) for column in plain.columns], names=names)
    with file.open("wb") as stream:
        stream.write(codecs.BOM_UTF8)
        pyarrow.csv.write_csv(safe, stream, pyarrow.csv.WriteOptions(batch_size=4096))


def plain_columns(table: pd.DataFrame) -> pa.Table:
    """Give a table's columns, less its geometry, as numbers, booleans and text.

    Dates become text too, since a single BC date makes a GeoPackage layer unreadable. A name that
    repeats an earlier one, in any case, gets a number.
    """
    columns = [column for _, column in table.items() if column.dtype.name != "geometry"]
    names = distinct((str(column.name) for column in columns), "{}_{}")
    return pa.table([_plain(column) for column in columns], names=names)


def as_wkb(shapes: Shapes) -> pa.ChunkedArray:
    """Give geometry as well-known binary."""
    parts = (shapes[start : start + ROWS_AT_ONCE] for start in range(0, len(shapes), ROWS_AT_ONCE))
    wkb = [pa.array(shapely.to_wkb(part, flavor="iso"), pa.binary()) for part in parts]
    return pa.chunked_array(wkb, pa.binary())


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex()
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def _plain(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        values = pa.chunked_array(_plain(pd.Series(column.cat.categories))).combine_chunks()
        return pa.DictionaryArray.from_arrays(codes, values, mask=codes < 0)
    column = column.infer_objects()
    if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.StringDtype):
        return pa.array(column, from_pandas=True)
    return pa.array(column.astype(object).map(_text, na_action="ignore").astype("string"))


def _inert(text: pa.Array) -> pa.Array:
    text = text.cast(pa.string())
    if not pc.any(pc.match_substring_regex(text, f"{FORMULA}|{LATER_FORMULA}")).as_py():
        return text
    text = pc.replace_substring_regex(text, LATER_FORMULA, r"\1'\2")
    live = pc.and_not(
        pc.match_substring_regex(text, FORMULA), pc.match_substring_regex(text, NUMBER)
    )
    return pc.if_else(live, pc.binary_join_element_wise("'", text, ""), text)


def _for_excel(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        array = column.combine_chunks()
        return pa.DictionaryArray.from_arrays(array.indices, _for_excel(array.dictionary))
    if pa.types.is_float64(column.type):  # Excel reads a subnormal number as text
        tiny = pc.and_(pc.less(pc.abs(column), 1e-307), pc.not_equal(column, 0))
        return pc.if_else(tiny, 0.0, column) if pc.any(tiny).as_py() else column
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return _inert(column)
    return column
