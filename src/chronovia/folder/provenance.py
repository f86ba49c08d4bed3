"""The study.toml that repeats a run, with the inputs that were never files."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
import tomli_w

from chronovia.basics.words import distinct
from chronovia.inputs.cells import text
from chronovia.inputs.files import checksum
from chronovia.inputs.opening import area_files, frame_table
from chronovia.inputs.table import Findings
from chronovia.outputs.gis import write_layer
from chronovia.results.result import Result
from chronovia.study.settings import Study

REPEATABLE = """\
# This run's study, with every default filled in. `chronovia run study.toml` repeats it.
# A changed input file is noticed by its sha256: delete that line to accept the change.
"""
NOT_REPEATABLE = """\
# This run used an influence function written in Python, which a study file cannot hold, so this
# file is refused as it stands. To repeat the run, delete the `decay` line under [model] and pass
# the same function again: chronovia.run("study.toml", influence=...).
"""


def write_study(result: Result, stage: Path, folder: Path) -> None:
    """Write study.toml and inputs/ in ``stage``, with paths that will work from ``folder``."""
    # Only the steps that ran are listed: naming a skipped one would force it.
    study = result.study.model_copy(update={"steps": result.record.steps})
    settings = relative_settings(study, folder)
    for name, frame in result.frames.items():
        file, source = stage / "inputs" / f"{name}.gpkg", _sources(settings)[name]
        _write_frame(frame, file, source)
        area = area_files(study.roads) if name == "roads" else ()
        source |= {"path": f"inputs/{file.name}", "layer": name, "sha256": checksum([file, *area])}
        source.pop("encoding", None)
    own_influence = result.record.model.decay == "own"
    if own_influence:
        settings["model"]["decay"] = "an influence function written in Python"
    heading = NOT_REPEATABLE if own_influence else REPEATABLE
    (stage / "study.toml").write_text(f"{heading}\n{tomli_w.dumps(settings)}", encoding="utf-8")


def relative_settings(study: Study, folder: Path) -> dict[str, Any]:
    """Give every setting as a study file in ``folder`` would hold it."""
    settings: dict[str, Any] = _with_paths(
        study.model_dump(exclude_none=True), lambda file: _relative(file, folder)
    )
    if not study.waterways:
        del settings["waterways"]  # an empty list would bar adding a [[waterways]] table
    return settings


def input_files(result: Result) -> list[Path]:
    """List the files that a result was computed from."""
    settings, files = result.study.model_dump(exclude_none=True), list[Path]()
    for name in result.frames:
        del _sources(settings)[name]["path"]
    _with_paths(settings, files.append)
    return files


def _with_paths(value: Any, change: Callable[[Path], Any]) -> Any:
    """Copy settings, changing every path in them."""
    if isinstance(value, dict):
        return {key: _with_paths(inner, change) for key, inner in value.items()}
    if isinstance(value, tuple):
        return tuple(_with_paths(inner, change) for inner in value)
    return change(value) if isinstance(value, Path) else value


def _sources(settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Give the input tables of the settings, under the names that frames have."""
    sources: dict[str, dict[str, Any]] = {
        name: settings[name] for name in ("roads", "sites", "evidence") if name in settings
    }
    waterways = settings.get("waterways", ())
    return sources | {f"waterways{number}": table for number, table in enumerate(waterways)}


def _relative(file: Path, folder: Path) -> str:
    file = file.parent.resolve() / file.name  # a link's own name tells its format
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return file.as_posix()


def as_read(frame: pd.DataFrame) -> gpd.GeoDataFrame:
    """Give an input frame's cells as they are read, as numbers and text, indexed by row number."""
    table = frame_table(frame, Path(), Findings())
    cells = table.cells.apply(lambda cells: cells.map(text) if cells.dtype == object else cells)
    shapes = [None] * len(cells) if table.shapes is None else table.shapes
    geometry = distinct([*cells, "geometry"])[-1]
    cells[geometry] = gpd.array.from_shapely(shapes, crs=table.crs)
    return gpd.GeoDataFrame(cells, geometry=geometry)


def _write_frame(frame: gpd.GeoDataFrame, file: Path, source: dict[str, Any]) -> None:
    """Write an input frame as a GeoPackage. In CSV, text could be a formula or be altered."""
    if not (source.get("id") or (file.stem != "roads" and source.get("name"))):
        # The ids were the row numbers, and a GeoPackage numbers its rows anew.
        source["id"] = distinct([*frame, "row"])[-1]
        frame = frame.assign(**{source["id"]: frame.index})
    file.parent.mkdir(exist_ok=True)
    write_layer(frame, file, file.stem)
