"""The routes of the spread in several runs, scored on the same road and the same evidence."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import geopandas as gpd
import numpy as np

from chronovia.analysis.blocks import FEWEST_BLOCKS, too_thin
from chronovia.analysis.fit import Background, Items
from chronovia.analysis.matching import Pieces
from chronovia.analysis.sweep import map_change
from chronovia.analysis.truth import NOTHING_TO_TELL_APART, Truth
from chronovia.analysis.validation import dated_sites, validate
from chronovia.basics.arrays import Floats
from chronovia.basics.years import period_columns
from chronovia.network.measure import Measure
from chronovia.pipeline.comparable import Runs

TESTS = {"fit": "the dated evidence", "truth": "the known building years"}


class Scorer:
    """Scores every run on the pieces of road that they have in common.

    ``rows`` gathers each run's figures, and ``notes`` why something could not be scored.
    """

    def __init__(self, runs: Runs, pieces: Pieces, length_km: Floats) -> None:
        first = next(iter(runs.values()))
        self.runs, self.lines = runs, pieces.lines
        self.boundaries, self.seed = first.boundaries, first.study.seed
        self.measure = Measure(first.study.roads.measure_crs)
        self.length_km = length_km
        self.segment = dict(zip(runs, pieces.segment, strict=True))
        columns = period_columns("p", self.boundaries)
        self.alpha = {
            name: run.segments[columns].to_numpy()[self.segment[name]] for name, run in runs.items()
        }
        self.judged = [name for name in runs if self.alpha[name].any()]
        self.rows: dict[str, dict[str, Any]] = {name: {} for name in runs}
        self.notes = [
            f"No road is activated in {name}, so it is not scored."
            for name in runs
            if name not in self.judged
        ]

    def pairs(self) -> list[dict[str, Any]]:
        """Score the runs, and give the difference of each pair."""
        pairs = [*self._fit(), *self._truth()] if self.judged else []
        if not pairs and not self.notes:
            self.notes.append("With no evidence or building years, nothing says which fits better.")
        return pairs

    def changes(self) -> dict[str, Any]:
        """Give the columns of each later run's alpha minus that of the first."""
        reference, columns = next(iter(self.alpha.values())), dict[str, Any]()
        for number, (name, alpha) in enumerate(self.alpha.items(), 1):
            self.rows[name] |= map_change(reference, alpha, self.length_km)
            if number > 1:
                names = period_columns(f"diff{number}", self.boundaries)
                columns |= zip(names, (alpha - reference).T, strict=True)
        return columns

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
            self.notes.append(f"The fit to {TESTS[test]} cannot be judged. {too_thin(len(blocks))}")
        for against, run in combinations(aucs, 2):
            difference = (aucs[run] - aucs[against]).named("difference")
            yield {"test": test, "run": run, "against": against, "blocks": len(blocks)} | difference
