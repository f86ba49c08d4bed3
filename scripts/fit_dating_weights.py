"""Refit the weights of the dating model on networks whose building years are known.

    python scripts/fit_dating_weights.py --family FOLDER... [--family FOLDER...] [--out FILE]

Each folder holds a study.toml whose roads have `built`, and perhaps a column `closed`. A family is
a group of studies from one source, which count for less than as many independent ones. The clues
are read without the roads' names or years.
"""

import argparse
import json
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Tracker
from chronovia.models.dating.clues import CLUES, Map, standardised
from chronovia.models.dating.prior import Weights
from chronovia.pipeline.dating import read_map
from chronovia.pipeline.gather import gather_study
from chronovia.pipeline.preparation import Prepared, prepare

RIDGE = 0.3
"""The penalty on squared weights, beside clues and years that both have a variance of 1."""
THROUGH_ROADS = np.isin(list(CLUES), ["growth", "traffic", "length"])
"""Closing is known for few networks, so it gets only the clues that tell a through road."""


@dataclass(frozen=True)
class Example:
    """One study's clues, and the true years of the segments that have one.

    ``closed`` is infinite for a road that stayed open, and None in a study without closings.
    """

    prepared: Prepared
    roads: Map
    stretch: Ints
    km: Floats
    built: Floats
    closed: Floats | None

    @property
    def clues(self) -> Floats:
        """A row for each of those segments."""
        return self.roads.clues[self.stretch]


def read_example(folder: Path) -> Example:
    """Read a study's clues from its bare lines, and its truth from their attributes."""
    settings = tomllib.loads((folder / "study.toml").read_text())
    lines = gpd.read_file(folder / settings["roads"]["path"])
    bare = gpd.GeoDataFrame({"line": range(len(lines))}, geometry=lines.geometry)
    changes = {"roads": {"id": "line"}, "sites": {"date": settings["sites"]["date"]}}
    if "closed" in lines:
        changes["sites"]["ended"] = "ended"
    study, frames = gather_study(bare, folder / settings["sites"]["path"], None, changes)
    prepared = prepare(study, frames, None, Tracker())
    segments = prepared.network.segments.dropna(subset="road")
    truth = lines.iloc[segments["road"].astype(int)]
    known = truth[settings["roads"]["built"]].notna().to_numpy()
    segments, truth, roads = segments[known], truth[known], read_map(prepared, Tracker().advance)[0]
    return Example(
        prepared,
        roads,
        roads.stretches.of_segment[segments["segment"]],
        segments["length_km"].to_numpy(),
        truth[settings["roads"]["built"]].to_numpy(float),
        truth["closed"].fillna(np.inf).to_numpy(float) if "closed" in truth else None,
    )


def normal_scores(years: Floats, km: Floats) -> Floats:
    """Replace years by the normal deviates of their ranks along the roads."""
    _, level = np.unique(years, return_inverse=True)
    length = np.bincount(level, km)
    return standardised(ndtri((np.cumsum(length) - length / 2) / length.sum())[level], km)


def ridge(studies: list[tuple[Floats, Floats, Floats]]) -> Floats:
    """Fit one set of weights to each study's clues, scores and weights of rows."""
    clues = np.vstack([x - np.average(x, axis=0, weights=w) for x, _, w in studies])
    scores, weight = (np.concatenate([study[part] for study in studies]) for part in (1, 2))
    weighted = clues.T * weight / weight.sum()
    return np.linalg.solve(weighted @ clues + RIDGE * np.eye(clues.shape[1]), weighted @ scores)


def fit(families: list[list[Example]]) -> Weights:
    """Fit the order by ridge regression, and then the place in the span by maximum likelihood."""
    examples = [example for family in families for example in family]
    weights = [e.km / e.km.sum() / len(family) ** 0.5 for family in families for e in family]
    pairs = list(zip(examples, weights, strict=True))
    opening = ridge([(e.clues, normal_scores(e.built, e.km), w) for e, w in pairs])
    fates = [
        (e.clues * THROUGH_ROADS, normal_scores(e.closed, e.km), w)
        for e, w in pairs
        if e.closed is not None
    ]
    closing = ridge(fates) if fates else np.zeros(len(CLUES))

    lateness = np.concatenate([e.clues @ opening for e in examples])
    passed = np.concatenate([(e.built - e.built.min()) / np.ptp(e.built) for e in examples])
    half_year = np.concatenate([np.full(len(e.km), 0.5 / np.ptp(e.built)) for e in examples])
    low = np.where(passed == 0, -np.inf, passed - half_year)
    high = np.where(passed == 1, np.inf, passed + half_year)

    def misfit(values: Floats) -> float:
        middle, deviation, gain = values
        by_low, by_high = (
            ndtr((end - middle) / deviation - gain * lateness) for end in (low, high)
        )
        return float(-np.concatenate(weights) @ np.log(by_high - by_low + 1e-300))

    middle, deviation, gain = minimize(misfit, [0.5, 0.25, 1], method="Nelder-Mead").x
    opening, closing = (
        dict(zip(CLUES, (gain * w).round(3).tolist(), strict=True)) for w in (opening, closing)
    )
    return Weights(opening, closing, round(middle, 3), round(deviation, 3))


def main() -> None:
    """Print the weights, or write them."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--family", action="append", nargs="+", type=Path, required=True)
    parser.add_argument("--out", type=Path, help="src/chronovia/models/dating/weights.json")
    arguments = parser.parse_args()
    weights = fit([list(map(read_example, family)) for family in arguments.family])
    text = json.dumps(asdict(weights), indent=2)
    print(text)
    if arguments.out:
        arguments.out.write_text(f"{text}\n")


if __name__ == "__main__":
    main()
