"""Whether runs can be compared, and if not, how they differ."""

from collections.abc import Mapping

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.analysis.matching import Pieces, missing_from
from chronovia.analysis.validation import spots_and_periods
from chronovia.basics.errors import Problems
from chronovia.results.result import Result

Runs = Mapping[str, Result]


def common_pieces(runs: Runs) -> Pieces:
    """Match the runs' roads by geometry.

    Raises
    ------
    InputError
        If the runs differ in their roads.
    """
    problems = Problems()
    (first, reference), *others = runs.items()
    for name, run in others:
        _check_roads({first: reference, name: run}, problems)
    problems.raise_any()
    return Pieces.of([run.segments.geometry.to_numpy() for run in runs.values()])


def obstacles_to_scoring(runs: Runs, pieces: Pieces) -> Problems:
    """List how the runs differ in their periods, or in what their spread is scored against."""
    problems = Problems()
    (first, reference), *others = runs.items()
    for name, run in others:
        if run.boundaries != reference.boundaries:
            problems.add(
                f"The boundaries differ: {first} has {list(reference.boundaries)} "
                f"and {name} has {list(run.boundaries)}.",
                "Run both with the same [time] boundaries.",
            )
    if not problems.found:  # an item's period means nothing across different boundaries
        _check_evidence(runs, problems)
    _check_building_years(runs, pieces, problems)
    return problems


def _place(shape: shapely.Geometry) -> str:
    point = shape.representative_point()
    return f"longitude {point.x:.5f}, latitude {point.y:.5f}"


def _setting(run: Result, key: str) -> object:
    value = getattr(run.study.roads, key)
    return "not set" if value is None else list(value) if isinstance(value, tuple) else value


def _check_roads(pair: Runs, problems: Problems) -> None:
    (a, one), (b, other) = pair.items()
    settings = [
        f"[roads] {key} is {_setting(one, key)} in {a} and {_setting(other, key)} in {b}"
        for key in ("layer", "where", "crs", "area", "bounds", "cell_km", "gap_km", "measure_crs")
        if getattr(one.study.roads, key) != getattr(other.study.roads, key)
    ]
    if one.study.roads.sha256 != other.study.roads.sha256:
        settings.insert(0, "the road files are not the same")
    found = []
    for has, lacks in ((a, b), (b, a)):
        segments = pair[has].segments
        lines = segments.geometry.to_numpy()
        if len(astray := missing_from(lines, pair[lacks].segments.geometry.to_numpy())):
            km = segments["length_km"].to_numpy()[astray]
            found.append(
                f"{lacks} lacks all or part of {len(astray):,} of the segments of {has} "
                f"({km.sum():,.2f} km), such as that at {_place(lines[astray[km.argmax()]])}"
            )
    if found:
        cause = f"The roads differ: {'; '.join(found + settings)}."
        problems.add(cause, "Run both on the same road map, with the same [roads] settings.")


def _finds(evidence: gpd.GeoDataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays(list(spots_and_periods(evidence).T))


def _check_evidence(runs: Runs, problems: Problems) -> None:
    given = [
        (name, run.evidence, run.study.evidence.radius_km)
        for name, run in runs.items()
        if run.evidence is not None and run.study.evidence
    ]
    for b, other, other_km in given[1:]:
        a, one, km = given[0]
        found = [f"radius_km is {km:g} in {a} and {other_km:g} in {b}"] if km != other_km else []
        for has, mine, lacks, theirs in ((a, one, b, other), (b, other, a, one)):
            if len(ids := mine["id"][~_finds(mine).isin(_finds(theirs))]):
                found.append(
                    f"{lacks} has nothing at the place and period of {len(ids):,} "
                    f"of the items of {has}, such as '{ids.iloc[0]}'"
                )
        if found:
            fix = "Run both with the same evidence, or one of them with none."
            problems.add(f"The evidence differs: {'; '.join(found)}.", fix)


def _check_building_years(runs: Runs, pieces: Pieces, problems: Problems) -> None:
    given = [
        (name, run.segments["built"].to_numpy(float, na_value=np.inf)[segment])
        for (name, run), segment in zip(runs.items(), pieces.segment, strict=True)
        if run.study.roads.built is not None
    ]
    for b, other in given[1:]:
        a, one = given[0]
        if len(lines := pieces.lines[one != other]):
            problems.add(
                f"The roads' building years differ between {a} and {b} on {len(lines):,} of the "
                f"segments, such as that at {_place(lines[0])}.",
                "Run both with the same [roads] built and missing, or one of them with no built.",
            )
