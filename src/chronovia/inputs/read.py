"""Everything that a study names, read with every problem gathered."""

from collections.abc import Mapping
from typing import cast

import geopandas as gpd
import pandas as pd
import shapely

from chronovia.basics.arrays import Shapes
from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.inputs import files
from chronovia.inputs.crs import LONLAT, parse_crs
from chronovia.inputs.data import Inputs, RoadImage
from chronovia.inputs.image import pixel_centres, read_image
from chronovia.inputs.lines import crosses_180, read_lines, read_polygons
from chronovia.inputs.opening import open_source, verified
from chronovia.inputs.overlap import check_overlap
from chronovia.inputs.places import P, PlaceRows, read_places
from chronovia.inputs.road_facts import name_column
from chronovia.inputs.sites import build_evidence, build_sites
from chronovia.inputs.span import check_order, read_regions, stated_span
from chronovia.inputs.table import Findings
from chronovia.study.settings import Study, Time
from chronovia.study.sources import Regions, Roads


def _read_area(source: Roads, findings: Findings) -> shapely.Geometry | None:
    """Give the study area as a polygon in longitude and latitude."""
    if polygons := source.area_source:
        table, _ = open_source(polygons, None, findings)
        return shapely.union_all(read_polygons(table, polygons.crs))
    return shapely.box(*source.area) if isinstance(source.area, tuple) else None


def _read_roads(
    source: Roads, frame: pd.DataFrame | None, findings: Findings
) -> tuple[gpd.GeoDataFrame | RoadImage, gpd.GeoDataFrame, pd.DataFrame | None, Roads]:
    area = _read_area(source, findings)
    if frame is None and any(file.suffix.lower() in files.IMAGES for file in source.files):
        source = verified(source, findings)
        return read_image(source, area, findings), _no_rows(road=object, note=object), None, source
    for key in ("bounds", "cell_km"):
        if getattr(source, key):
            fix = "Remove it. To use a part of the map, give area."
            findings.add(f"{key} is for images, and these roads are lines.", fix, source.files[0])
    table, source = open_source(source, frame, findings)
    source = source.model_copy(update={"name": name_column(table, source)})
    return *read_lines(table, source, area), source


def _read_span(time: Time, findings: Findings) -> tuple[int | gpd.GeoDataFrame | None, Time]:
    """Give the earliest year or its regions, and the settings with their dates as years."""
    stated, earliest = time.earliest, None
    if isinstance(stated, Regions):
        table, stated = open_source(stated, None, findings)
        earliest = read_regions(table, stated)
    elif stated is not None:
        earliest = stated = stated_span(stated, "earliest")[0]
        findings.understood.append(f"No road is older than {year_label(stated)}.")
    latest = None if time.latest is None else stated_span(time.latest, "latest")[1]
    if latest is not None:
        findings.understood.append(f"Every road had opened by {year_label(latest)}.")
    check_order(earliest, latest)
    return earliest, time.model_copy(update={"earliest": stated, "latest": latest})


def _read_places(
    source: P, frame: pd.DataFrame | None, roads: Shapes | None, km: float, findings: Findings
) -> PlaceRows[P]:
    places = read_places(*open_source(source, frame, findings))
    if roads is not None:
        check_overlap(places, roads, km)
    return places


def _no_rows(**dtypes: type) -> gpd.GeoDataFrame:
    columns = {name: pd.Series(dtype=dtype) for name, dtype in dtypes.items()}
    return gpd.GeoDataFrame(columns, geometry=[], crs=LONLAT)


def _check_plane(definition: str | None) -> None:
    if definition and not parse_crs(definition, "study", "[roads] measure_crs").is_projected:
        fix = "Name a projected CRS, or remove the key to measure on the ellipsoid."
        raise refusal("This CRS is not a plane.", fix, "study", "[roads] measure_crs")


def read_inputs(study: Study, frames: Mapping[str, pd.DataFrame] | None = None) -> Inputs:
    """Read every file of a study.

    Parameters
    ----------
    study
        The settings.
    frames
        Tables that stand in for files, under ``roads``, ``sites``, ``evidence``, ``waterways0``,
        ``waterways1`` and so on. The ``path`` of such a source is only its name in messages.

    Raises
    ------
    InputError
        With every problem that was found, in all the files.
    """
    frames, findings = frames or {}, Findings()
    shapes = evidence = None
    boundaries: tuple[int, ...] = (0,)
    filled: dict[str, object] = {}
    with findings.gather():
        roads, dropped, facts, filled["roads"] = _read_roads(
            study.roads, frames.get("roads"), findings
        )
        if isinstance(roads, RoadImage):
            shapes = shapely.points(pixel_centres(roads, study.roads.files[0], most=100_000))
        else:
            shapes = roads.geometry.to_numpy()
    with findings.gather():
        _check_plane(study.roads.measure_crs)
    with findings.gather():
        earliest, time = _read_span(study.time, findings)
        if isinstance(time.earliest, Regions) and shapes is not None and crosses_180(shapes).any():
            cause = "Regions cannot be matched with roads that cross longitude 180."
            raise refusal(cause, "Give one date for the whole map.", place="[time] earliest")

    waters, sources, lost = [], [], []
    for number, source in enumerate(study.waterways):
        with findings.gather():
            table, source = open_source(source, frames.get(f"waterways{number}"), findings)
            lines, unusable, _ = read_lines(table, source)
            waters.append(lines)
            sources.append(source)
            lost.append(unusable.assign(note=[f"waterway: {note}" for note in unusable["note"]]))

    with findings.gather():
        km = study.sites.reach_km
        places = _read_places(study.sites, frames.get("sites"), shapes, km, findings)
        sites = build_sites(places, study)
        filled["sites"], boundaries = places.source, sites.boundaries
    if study.evidence:
        with findings.gather():
            km = study.evidence.radius_km
            finds = _read_places(study.evidence, frames.get("evidence"), shapes, km, findings)
            filled["evidence"], evidence = finds.source, build_evidence(finds, boundaries)
    findings.raise_any()

    filled |= {
        "waterways": tuple(sources),
        "time": time.model_copy(update={"boundaries": boundaries}),
    }
    return Inputs(
        study=study.model_copy(update=filled),
        roads=roads,
        dropped=pd.concat([dropped, *filter(len, lost)], ignore_index=True),
        waterways=pd.concat(waters or [_no_rows(road=object, cost=float)], ignore_index=True),
        sites=sites.sites,
        site_rows=sites.site_rows,
        ranks=sites.ranks,
        evidence=evidence,
        boundaries=boundaries,
        understood=tuple(findings.understood),
        warnings=tuple(findings.warnings),
        road_facts=facts,
        has_default_periods=not (study.time.boundaries or places.source.status),
        held_ranks=sites.held_ranks,
        earliest=earliest,
        latest=cast(int | None, time.latest),
    )
