"""The answers to a historian's questions, checked against true building years.

python benchmarks/dating_questions.py [journeys] [survey] [tests] [stones] [planted] [ended]
"""

import sys

import numpy as np
import pandas as pd
from dated_studies import FAMILIES, FOLDERS, Study, errors
from harness import header, row

import chronovia
from chronovia.models.dating.clues import CLUES, at_sites, standardised
from chronovia.results.questions import joining_year

from fit_dating_weights import THROUGH_ROADS, normal_scores, read_example, ridge  # isort: skip
from score_dating import auc  # isort: skip

STUDIES = {name: Study(folder) for name, folder in FOLDERS.items()}
SEEDS = range(3)


def true_years(result, table):
    """Give each stretch's true year; a closed gap is always open, and an undated road never."""
    year = table.truth.where(table.line >= 0, -1e6).fillna(1e6)
    return year.groupby(result.history.of_segment).max().to_numpy(int)


def journeys():
    """Pairs of sites that dated roads join, and pairs of segments of different years."""
    header(
        "Known dates",
        "Journeys in range",
        "Lowest study",
        "Too early",
        "Too late",
        "Older: said",
        "Older: was",
    )
    for trial in ("0", "100"):
        sides, said = [], []
        for study in STUDIES.values():
            result, table = study.run(study.reveal(trial, 0) if int(trial) else None)
            history, truth, rng = (
                result.history,
                true_years(result, table),
                np.random.default_rng(0),
            )
            on_dated = np.flatnonzero(np.isin(history.site_node, history.ends[truth < 1e6]))
            found = []
            while len(found) < 40:
                pair = rng.choice(on_dated, 2)
                try:
                    answer = result.when(*result.model_sites["id"].iloc[pair])
                except chronovia.InputError:
                    continue
                if abs(year := joining_year(history.ends, truth, *history.site_node[pair])) < 1e6:
                    found.append((answer.year_late < year, answer.year_early > year))
            sides.append(np.mean(found, axis=0))
            dated = table.dropna(subset="truth")
            for a, b in rng.choice(dated.segment, (500, 2), p=dated.km / dated.km.sum()):
                said.append((result.chance_older(a, b), table.truth[a] < table.truth[b]))
        held, said = 1 - np.sum(sides, axis=1), np.array(said)
        row(
            trial,
            held.mean(),
            held.min(),
            *np.mean(sides, axis=0),
            *said[said[:, 0] >= 0.7].mean(axis=0),
        )


def survey():
    """The error left after revealing 30 years, at the survey's places or at random.

    Only dated roads can be revealed, so where the survey names another, the next one is taken.
    """
    header("Study", "Error after the survey", "Error after 30 at random", "Ratio")
    ratios = []
    for name, study in STUDIES.items():
        chosen, random = [], []
        for seed in SEEDS:
            result, table = study.run(seed=seed)
            places = result.survey.assign(year=table.truth[result.survey.segment].to_numpy())
            places = places.dropna(subset="year")[:30].assign(kind="built")
            chosen.append(errors(study.run(places)[1])[0])
            count = len(places)
            random += [
                errors(study.run(study.reveal(str(count), 3 * seed + k))[1])[0] for k in range(3)
            ]
        ratios.append(np.mean(chosen) / np.mean(random))
        row(f"{name} ({count} dates)", np.mean(chosen), np.mean(random), ratios[-1])
    row("mean", "", "", np.mean(ratios))


def tests():
    """What a run with 100 dates reports of itself, beside its true error on the other roads."""
    header("Study", "Reported error", "True error", "Reported coverage", "True coverage")
    for name, study in STUDIES.items():
        figures = []
        for seed in SEEDS:
            items = study.reveal("100", seed)
            result, table = study.run(items)
            reported, (off, held) = result.record.dating, errors(table, items.line)
            figures.append((reported.years_off, off, reported.coverage, held))
        row(name, *np.mean(figures, axis=0))


def stones():
    """Coverage when stones follow their road after other delays, and with items that are wrong."""
    laws = {"even": (1, 1), "mostly soon": (1, 4), "mostly late": (4, 1)}
    header("Evidence", "Wrong", "Coverage", "Lowest study", "Error, as a share of the span")
    for label, wrong in [*((law, 0) for law in laws), ("even", 0.05), ("100", 0), ("100", 0.05)]:
        figures = []
        for study in STUDIES.values():
            rng, (first, last) = np.random.default_rng(0), study.span
            items = study.reveal("stones" if label in laws else label, 0)
            year = study.roads.built.to_numpy()[items.line]
            if label in laws:
                year = year + (last - year) * rng.beta(*laws[label], len(items))
            year = np.where(
                rng.random(len(year)) < wrong, rng.uniform(first, last, len(year)), year
            )
            off, held = errors(
                study.run(items.assign(year=year.round()))[1], () if label in laws else items.line
            )
            figures.append((held, off / (last - first)))
        held, off = np.transpose(figures)
        row(
            f"200 stones, {label}" if label in laws else "100 dates",
            wrong,
            held.mean(),
            held.min(),
            off.mean(),
        )


def planted():
    """Move five of 200 dates by half the span, and look for them among the contradictions."""
    header("Study", "Listed", "Planted errors among them", "Among the first five")
    for name, study in STUDIES.items():
        figures, (first, last) = [], study.span
        for seed in SEEDS:
            items, half = study.reveal("200", seed), (last - first) // 2
            items.loc[:4, "year"] += np.where(items.year[:5] < first + half, half, -half)
            found = study.run(items)[0].contradictions["row"]
            is_planted = found <= 6  # the first five rows, under the header
            figures.append((len(found), is_planted.sum(), is_planted[:5].sum()))
        row(name, *np.mean(figures, axis=0))


def ended():
    """Whether the sites' ends tell when roads closed, with each study left out in turn."""
    examples = [read_example(FOLDERS[name]) for name in FAMILIES["Canada"]]
    rows = []
    for example in examples:
        stretches, campaigns = example.roads.stretches, example.roads.campaigns
        end = example.prepared.sites["ended"].to_numpy(float, na_value=np.inf)[
            stretches.site_node >= 0
        ]
        node, rank = stretches.site_node[stretches.site_node >= 0], pd.Series(end).rank(pct=True)
        total, count = (
            campaigns.totals(at_sites(stretches, node, v)) for v in (rank, np.ones(len(end)))
        )
        clue = standardised(campaigns.mean_over((total + 0.5) / (count + 1)), stretches.km)
        clues = np.column_stack([example.clues * THROUGH_ROADS, clue[example.stretch]])
        rows.append(
            (clues, normal_scores(example.closed, example.km), example.km / example.km.sum(), end)
        )
    header("Study", "AUC of the map", "With ended", "Sites ended by 1960", "Road closed by 1960")
    for name, example, own in zip(FAMILIES["Canada"], examples, rows, strict=True):
        closed, figures = example.closed, []
        for used in (len(CLUES), len(CLUES) + 1):
            weights = ridge([(x[:, :used], z, w) for x, z, w, _ in rows if x is not own[0]])
            years = np.quantile(closed[np.isfinite(closed)], [0.25, 0.5, 0.75, 1])
            figures.append(
                np.mean([auc(-own[0][:, :used] @ weights, closed <= t, example.km) for t in years])
            )
        row(name, *figures, np.mean(own[3] <= 1960), np.average(closed <= 1960, weights=example.km))


if __name__ == "__main__":
    for part in (journeys, survey, tests, stones, planted, ended):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
