"""The extended model against the paper's and the baseline, on held-out blocks and on all data."""

from dataclasses import replace

import numpy as np
from harness import DATA, header, row

import chronovia
from chronovia.analysis.blocks import RESAMPLES, Blocks
from chronovia.analysis.fit import Background
from chronovia.analysis.truth import Truth
from chronovia.analysis.validation import dated_sites
from chronovia.network.measure import Measure

MEASURE, RADIUS_KM = Measure(), 4.0


def held_out(block):
    """Deal the blocks, fullest first, as: chosen on, held out, held out, chosen on."""
    rank = np.argsort(np.argsort(-np.bincount(block), kind="stable"))
    return np.isin(rank[block] % 4, (1, 2))


def resampled(block):
    """Resample the whole data's blocks that a part occupies, even if they are under eight."""
    block = np.unique(block, return_inverse=True)[1]
    count = block.max() + 1
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return Blocks(block, np.vstack([np.ones(count), drawn]))


def shown(difference):
    return "{:+.3f} ({:+.3f} to {:+.3f})".format(difference.value, *difference.interval)


def score(name):
    study = DATA / name / "study.toml"
    paper = chronovia.run(study, steps=["validation"])
    extended = chronovia.run(study, steps=[], model={"kind": "extended"})
    alphas, sites = (extended.model.alpha(), paper.model.alpha()), dated_sites(paper.sites)
    if paper.evidence is None:
        judge = Truth.prepare(paper.segments, paper.boundaries, MEASURE)
        n = len(judge.points)
    else:
        lines = paper.segments.geometry.to_numpy()
        judge = Background.prepare(paper.evidence, lines, MEASURE, RADIUS_KM)
        n = len(judge.items)
    block = Blocks.around(judge.points[:n]).block
    everything = np.ones(len(judge.points), bool)
    held = np.append(held_out(block), everything[n:])
    away = MEASURE.nearest(judge.points, sites[0])[1] > RADIUS_KM
    parts = {"held out": held, "all": everything, "held out, away": held & away, "all, away": away}
    for part, kept in parts.items():
        blocks, some, brier = resampled(block[kept[:n]]), judge.only(kept), ""
        if paper.evidence is None:
            some = replace(some, blocks=blocks)
            scores = [some.scores(alpha) for alpha in alphas]
            own, papers, baseline = map(some.estimate, [*scores, some.baseline(*sites)])
            brier = "{:.3f} ({:.3f})".format(*(some.brier(each).mean() for each in scores))
        else:
            own, papers, baseline = map(
                blocks.mean, [*map(some.percentiles, alphas), some.baseline(*sites)]
            )
        counts = f"{kept[:n].sum():,} in {len(blocks)}"
        row(
            name.title(),
            part,
            counts,
            f"{own.value:.3f}",
            shown(own - papers),
            shown(own - baseline),
            brier,
        )


if __name__ == "__main__":
    header(
        "Data",
        "Part",
        "Items in blocks",
        "AUC",
        "Minus the paper's",
        "Minus the baseline",
        "Brier (paper's)",
    )
    for name in ("tunisia", "empire", "saskatchewan"):
        score(name)
