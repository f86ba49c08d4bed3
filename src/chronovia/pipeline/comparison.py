"""Runs on one road map, side by side."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.analysis.blocks import FEWEST_BLOCKS, too_thin
from chronovia.analysis.fit import Background, Items
from chronovia.analysis.matching import Pieces
from chronovia.analysis.sweep import map_change
from chronovia.analysis.truth import NOTHING_TO_TELL_APART, Truth
from chronovia.analysis.validation import dated_sites, validate
from chronovia.analysis.verdict import signed_interval, standing
from chronovia.basics.errors import refusal
from chronovia.basics.years import period_columns
from chronovia.folder.loading import load
from chronovia.network.measure import Measure
from chronovia.outputs.gis import write_layer
from chronovia.outputs.staging import check_free, staged
from chronovia.outputs.tables import write_csv
from chronovia.pipeline.comparable import Runs, common_pieces
from chronovia.results.result import Result

_KIND = "comparison"
_TABLES = ("runs", "differences", "segments")
_FILES = (*(f"{name}.csv" for name in _TABLES), "comparison.gpkg", "summary.json")
_TESTS = {"fit": "the dated evidence", "truth": "the known building years"}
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
        and ``diff2_*`` its alpha minus that of the first run; and so on.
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
        sentences = [
            f"The probabilities of {run.Index} differ from those of {first} by "
            f"{run.mean_change:.2g} on average; {run.active_km:,.0f} km reach 0.5, "
            f"against {first_km:,.0f}."
            for run in runs.iloc[1:].itertuples()
        ]
        for pair in self.differences.dropna().itertuples():
            auc, ends = runs[f"{pair.test}_auc"], (pair.difference_low, pair.difference_high)
            sentences.append(
                f"On {_TESTS[pair.test]}, {pair.run} (AUC {auc[pair.run]:.3f}) is "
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
                draw = partial(self.difference_map, number)
                write_figure(draw, stage / "figures" / f"difference_{number}")
            summary = {
                "boundaries": self.boundaries,
                "runs": _records(self.runs),
                "differences": _records(self.differences),
                "verdict": self.describe(),
            }
            text = json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False)
            (stage / "summary.json").write_text(text + "\n", encoding="utf-8")

    def difference_map(self, number: int = 2, **options: Any) -> Any:
        """Map a run's alpha minus the first run's. The options are ``years`` and ``ax``."""
        from chronovia.outputs.figures import difference_map

        names = self.runs["run"].tolist()
        if not 2 <= number <= len(names):
            raise refusal(f"There is no map for run {number}.", f"Give one from 2 to {len(names)}.")
        return difference_map(
            self.segments,
            self.segments[period_columns(f"diff{number}", self.boundaries)],
            boundaries=self.boundaries,
            label=f"Probability in {names[number - 1]}, minus that in {names[0]}",
            **options,
        )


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
        If the runs' roads, boundaries or evidence differ. It names the difference.
    """
    if len(results) < 2:
        raise refusal("A comparison needs at least two runs.", "Give two or more results folders.")
    if names is not None and not len(results) == len(names) == len(set(names)):
        raise refusal("The names do not match the runs.", "Give each run one name of its own.")
    if out is not None:
        check_free(out, _FILES, _KIND)
    loaded = [result if isinstance(result, Result) else load(result) for result in results]
    runs = dict(zip(names or _names(results), loaded, strict=True))
    comparison = _Scorer(runs, common_pieces(runs)).comparison()
    if out is not None:
        comparison.save(out)
    return comparison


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


class _Scorer:
    """Scores every run on the pieces of road that they have in common."""

    def __init__(self, runs: Runs, pieces: Pieces) -> None:
        first = next(iter(runs.values()))
        self.runs, self.lines = runs, pieces.lines
        self.boundaries, self.seed = first.boundaries, first.study.seed
        self.measure = Measure(first.study.roads.measure_crs)
        self.length_km = self.measure.lengths(self.lines)
        self.segment = dict(zip(runs, pieces.segment, strict=True))
        columns = period_columns("p", self.boundaries)
        self.alpha = {
            name: run.segments[columns].to_numpy()[self.segment[name]] for name, run in runs.items()
        }
        self.judged = [name for name in runs if self.alpha[name].any()]
        self.rows = {name: {"run": name, **_settings(run)} for name, run in runs.items()}
        self.notes = [
            f"No road is activated in {name}, so it is not scored."
            for name in runs
            if name not in self.judged
        ]

    def comparison(self) -> Comparison:
        """Score the runs and take their differences."""
        pairs = [*self._fit(), *self._truth()] if self.judged else []
        if not pairs and not self.notes:
            self.notes.append("With no evidence or building years, nothing says which fits better.")
        reference = next(iter(self.alpha.values()))
        columns: dict[str, Any] = {"length_km": self.length_km}
        for number, (name, alpha) in enumerate(self.alpha.items(), 1):
            self.rows[name] |= map_change(reference, alpha, self.length_km)
            columns[f"segment_{number}"] = self.segment[name]
            if number > 1:
                names = period_columns(f"diff{number}", self.boundaries)
                columns |= zip(names, (alpha - reference).T, strict=True)
        return Comparison(
            runs=pd.DataFrame(self.rows.values()),
            differences=pd.DataFrame(pairs, columns=_PAIRED),
            segments=gpd.GeoDataFrame(columns, geometry=self.lines, crs=4326),
            boundaries=self.boundaries,
            notes=tuple(self.notes),
        )

    def _fit(self) -> Iterator[dict[str, Any]]:
        given = [(run.evidence, run.study.evidence) for run in self.runs.values()]
        evidence, settings = next((pair for pair in given if pair[1]), (None, None))
        if evidence is None or settings is None:
            return
        radius_km = settings.radius_km
        evidence, _ = validate(
            evidence.filter(["period", "kind", "geometry"]),
            self.alpha[self.judged[0]],
            lines=self.lines,
            sites=np.empty((0, 2)),
            boundaries=self.boundaries,
            measure=self.measure,
            radius_km=radius_km,
        )
        if reason := Items.of(evidence).too_few():
            self.notes.append(reason)
            return
        judge = Background.prepare(evidence, self.lines, self.measure, radius_km, seed=self.seed)
        yield from self._paired("fit", judge)

    def _truth(self) -> Iterator[dict[str, Any]]:
        dated = next((name for name, run in self.runs.items() if run.study.roads.built), None)
        if dated is None:
            return
        built = self.runs[dated].segments["built"].array[self.segment[dated]]
        roads = gpd.GeoDataFrame({"built": built, "length_km": self.length_km}, geometry=self.lines)
        truth = Truth.prepare(roads, self.boundaries, self.measure, self.seed)
        if truth is None:
            self.notes.append(NOTHING_TO_TELL_APART)
            return
        yield from self._paired("truth", truth)
        for name in self.judged:
            self.rows[name]["truth_brier"] = truth.brier(truth.scores(self.alpha[name])).mean()

    def _paired(self, test: str, judge: Background | Truth) -> Iterator[dict[str, Any]]:
        """Note each run's AUC, and yield the difference of each pair."""
        aucs, blocks = {name: judge.auc(self.alpha[name]) for name in self.judged}, judge.blocks
        for name, auc in aucs.items():
            baseline = judge.baseline_auc(*dated_sites(self.runs[name].sites)).value
            self.rows[name] |= auc.named(f"{test}_auc") | {f"{test}_baseline_auc": baseline}
        if len(blocks) < FEWEST_BLOCKS:
            self.notes.append(
                f"The fit to {_TESTS[test]} cannot be judged. {too_thin(len(blocks))}"
            )
        for against, run in combinations(aucs, 2):
            difference = (aucs[run] - aucs[against]).named("difference")
            yield {"test": test, "run": run, "against": against, "blocks": len(blocks)} | difference
