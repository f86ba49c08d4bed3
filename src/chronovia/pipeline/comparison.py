"""Runs on one road map, side by side."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.analysis.verdict import signed_interval, standing
from chronovia.basics.errors import refusal
from chronovia.basics.years import period_columns
from chronovia.folder.loading import load
from chronovia.network.measure import Measure
from chronovia.outputs.gis import write_layer
from chronovia.outputs.staging import check_free, staged
from chronovia.outputs.tables import write_csv
from chronovia.pipeline.comparable import Runs, common_pieces, obstacles_to_scoring
from chronovia.pipeline.compared_dates import compare_dates, describe_dates
from chronovia.pipeline.compared_spread import TESTS, Scorer
from chronovia.results.result import Result

_KIND = "comparison"
_TABLES = ("runs", "differences", "segments")
_FILES = (*(f"{name}.csv" for name in _TABLES), "comparison.gpkg", "summary.json")
_PAIRED = ("test", "run", "against", "difference", "difference_low", "difference_high", "blocks")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several runs on one road map. The first is the reference.

    Attributes
    ----------
    runs
        One row per run: its settings, its AUCs, and how its map differs from the first.
    differences
        Per ``test`` (fit or truth) and pair of runs, the AUC of ``run`` minus that of ``against``,
        with its paired 95% interval.
    segments
        The roads, cut wherever any run cuts them. ``segment_2`` is the second run's segment there,
        ``year_2`` its likely year, ``year_diff2`` that minus the first run's, and ``diff2_*`` the
        same for alpha; and so on.
    boundaries
        The runs' periods; empty if only their dates could be compared.
    notes
        Why something could not be scored.
    """

    runs: pd.DataFrame
    differences: pd.DataFrame
    segments: gpd.GeoDataFrame
    boundaries: tuple[int, ...]
    notes: tuple[str, ...]

    def describe(self) -> list[str]:
        """Say how the runs differ, and which fits better where the evidence can tell."""
        runs = self.runs.set_index("run")
        first, first_km = runs.index[0], runs["active_km"].iloc[0]
        sentences = list(describe_dates(self.runs)) if "year_change" in runs else []
        sentences += [
            f"The probabilities of the spread in {run.Index} differ from those of {first} by "
            f"{run.mean_change:.2g} on average; {run.active_km:,.0f} km reach 0.5, "
            f"against {first_km:,.0f}."
            for run in runs.iloc[1:].itertuples()
            if self.boundaries
        ]
        for pair in self.differences.dropna().itertuples():
            auc, ends = runs[f"{pair.test}_auc"], (pair.difference_low, pair.difference_high)
            sentences.append(
                f"On {TESTS[pair.test]}, {pair.run} (AUC {auc[pair.run]:.3f}) is "
                f"{standing(*ends)} {pair.against} ({auc[pair.against]:.3f}): the difference is "
                f"{pair.difference:+.3f} ({signed_interval(*ends, decimals=3)})."
            )
        return [*sentences, *self.notes]

    def __repr__(self) -> str:
        return "\n".join(self.describe())

    def save(self, folder: str | Path) -> None:
        """Write the tables, a GeoPackage and the difference maps, whole or not at all."""
        from chronovia.outputs.figures import write_figure

        with staged(folder, _KIND) as stage:
            for name in _TABLES:
                write_csv(getattr(self, name), stage / f"{name}.csv")
            write_layer(self.segments, stage / "comparison.gpkg", "segments")
            (stage / "figures").mkdir()
            for number in range(2, len(self.runs) + 1):
                if self.boundaries:
                    draw = partial(self.difference_map, number)
                    write_figure(draw, stage / "figures" / f"difference_{number}")
                if self.segments.filter([f"year_diff{number}"]).notna().any(axis=None):
                    draw = partial(self.dates_map, number)
                    write_figure(draw, stage / "figures" / f"dates_{number}")
            summary = {
                "boundaries": self.boundaries,
                "runs": _records(self.runs),
                "differences": _records(self.differences),
                "verdict": self.describe(),
            }
            text = json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False)
            (stage / "summary.json").write_text(text + "\n", encoding="utf-8")

    def dates_map(self, number: int = 2, **options: Any) -> Any:
        """Map a run's likely years minus the first run's. The option is ``ax``."""
        return self._map(number, [f"year_diff{number}"], "Likely year", **options)

    def difference_map(self, number: int = 2, **options: Any) -> Any:
        """Map a run's alpha minus the first run's. The options are ``years`` and ``ax``."""
        columns = period_columns(f"diff{number}", self.boundaries)
        return self._map(number, columns, "Probability", boundaries=self.boundaries, **options)

    def _map(self, number: int, columns: list[str], what: str, **options: Any) -> Any:
        from chronovia.outputs.figures import difference_map

        names = self.runs["run"].tolist()
        if not columns or columns[0] not in self.segments:
            fix = f"Give one from 2 to {len(names)}, and see the notes for what was not compared."
            raise refusal(f"There is no map for run {number}.", fix)
        values = self.segments[columns].to_numpy(float, na_value=np.nan)
        label = f"{what} in {names[number - 1]}, minus that in {names[0]}"
        return difference_map(self.segments, values, label=label, **options)


def compare(
    *results: Result | str | Path, out: str | Path | None = None, names: Sequence[str] | None = None
) -> Comparison:
    """Set runs on one road map side by side.

    All the runs are scored afresh on the same points of road and the same resampled blocks, by the
    evidence and building years that any of them has.

    Parameters
    ----------
    results
        Two or more results, or their folders.
    out
        A folder for the comparison. With none, nothing is written.
    names
        What to call the runs; by default, their folders' names or their titles.

    Raises
    ------
    InputError
        If the runs' roads differ; or their periods or evidence, unless all of them have dates.
    """
    if len(results) < 2:
        raise refusal("A comparison needs at least two runs.", "Give two or more results folders.")
    if names is not None and not len(results) == len(names) == len(set(names)):
        raise refusal("The names do not match the runs.", "Give each run one name of its own.")
    if out is not None:
        check_free(out, _FILES, _KIND)
    loaded = [result if isinstance(result, Result) else load(result) for result in results]
    runs = dict(zip(names or _names(results), loaded, strict=True))
    comparison = _side_by_side(runs)
    if out is not None:
        comparison.save(out)
    return comparison


def _side_by_side(runs: Runs) -> Comparison:
    pieces, first = common_pieces(runs), next(iter(runs.values()))
    km = Measure(first.study.roads.measure_crs).lengths(pieces.lines)
    tables = [pd.DataFrame({"run": name, **_settings(run)} for name, run in runs.items())]
    columns: dict[str, Any] = {"length_km": km}
    columns |= {f"segment_{number}": segment for number, segment in enumerate(pieces.segment, 1)}
    obstacles = obstacles_to_scoring(runs, pieces)
    if all(run.dates is not None for run in runs.values()):
        years, figures = compare_dates(runs, pieces, km)
        columns, tables = columns | years, [*tables, figures]
    else:
        obstacles.raise_any()
    pairs, boundaries = [], first.boundaries[:0]
    notes = [f"The routes of the spread were not compared. {found}" for found in obstacles.found]
    if not notes:
        scorer = Scorer(runs, pieces, km)
        pairs, notes, boundaries = scorer.pairs(), scorer.notes, first.boundaries
        columns |= scorer.changes()
        tables.append(pd.DataFrame(scorer.rows.values()))
    return Comparison(
        runs=pd.concat(tables, axis=1),
        differences=pd.DataFrame(pairs, columns=_PAIRED),
        segments=gpd.GeoDataFrame(columns, geometry=pieces.lines, crs=4326),
        boundaries=boundaries,
        notes=tuple(notes),
    )


def _names(results: Sequence[Result | str | Path]) -> list[str]:
    """Take the shortest names that tell the runs apart."""
    for depth in (1, 2):
        names = [
            (x.study.title or f"run {number}")
            if isinstance(x, Result)
            else "/".join(Path(x).resolve().parts[-depth:])
            for number, x in enumerate(results, 1)
        ]
        if len(set(names)) == len(names):
            return names
    return [f"{name} ({number})" for number, name in enumerate(names, 1)]


def _records(table: pd.DataFrame) -> Any:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _settings(run: Result) -> dict[str, Any]:
    model, counts = run.record.model, run.record.counts
    return {
        "kind": model.kind,
        "decay": model.decay,
        "rho": model.rho,
        "rank_weights": model.weights_text or None,
        "cost": run.study.roads.cost,
        "waterways": len(run.waterways),
        "sites": counts.sites,
        "roots": counts.roles["root"],
        "children": counts.roles["child"],
        "informed_km": counts.informed_km,
        "active_km": counts.active_km,
    }
