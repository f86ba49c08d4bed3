"""What the statistics find in synthetic provinces in which the truth is known.

`python tests/experiments.py` prints the figures of docs/reading-the-fit.md. The slow tests put
bounds on those that the statistics promise.
"""

import numpy as np
import pandas as pd
from simulation import PERIODS, Province

from chronovia.analysis.blocks import Blocks
from chronovia.analysis.calibration import Spread, calibrate
from chronovia.analysis.permutation import permutation_test


def runs(count, **province):
    """Yield each run's seed, random numbers and province."""
    for seed in range(count):
        yield seed, np.random.default_rng([seed, 2]), Province.random(seed, **province)


def calibrations(rho, *, keep_never=True, count=300):
    """Estimate rho from dates that spread at a known one."""
    found = []
    for _, rng, province in runs(count, side=20, n_sites=200):
        model = province.spread_dates(rng, rho).model
        never = model.routing.period == PERIODS
        estimate = calibrate(Spread.of(model.routing, never & keep_never))[0]
        found.append(dict(estimate) | {"never": never.mean()})
    found = pd.DataFrame(found)
    return found.assign(held=(found["low"] <= rho) & (rho <= found["high"]))


def on_a_cascade(province, rng):
    return province, province.cascade_evidence(rng)


def dates_shuffled(province, rng):
    evidence = province.cascade_evidence(rng)
    return province.dated(rng.permutation(province.world.period)), evidence


def scattered(province, rng):
    return province, province.scattered_evidence(rng)


def clustered_but_unrelated(province, rng):
    return province.clustered_dates(rng), province.clustered_evidence(rng)


def fits(arrange, count=400):
    """Judge the sites' dates by evidence, both as ``arrange`` gives them."""
    found = []
    for seed, rng, province in runs(count):
        province, evidence = arrange(province, rng)
        model, background = province.model, province.background(evidence)
        blocks = Blocks.around(background.items.points, seed)
        auc = blocks.mean(background.percentiles(model.alpha())).named("auc")
        p_value, _ = permutation_test(model, background, shuffles=99, seed=seed)
        found.append(auc | {"p_value": p_value})
    return pd.DataFrame(found)


def main():
    for rho in (0.02, 0.08):
        for keep_never in (True, False):
            found = calibrations(rho, keep_never=keep_never)
            print(
                f"rho {rho}, the {found['never'].mean():.0%} never reached "
                f"{'kept' if keep_never else 'dropped'}, {len(found)} runs: "
                f"median estimate {found['rho'].median():.4f}, held in {found['held'].mean():.1%}"
            )
    for arrange in (on_a_cascade, dates_shuffled, scattered, clustered_but_unrelated):
        found = fits(arrange)
        judged = found.dropna()
        print(
            f"{arrange.__name__}, {len(judged)} of {len(found)} runs with enough blocks: "
            f"mean AUC {judged['auc'].mean():.2f}, "
            f"p <= 0.05 in {(judged['p_value'] <= 0.05).mean():.1%}, "
            f"better than chance in {(judged['auc_low'] > 0.5).mean():.1%}, "
            f"worse in {(judged['auc_high'] < 0.5).mean():.1%}"
        )


if __name__ == "__main__":
    main()
