"""The scorer's trials: as shipped, with each family left out of the weights, and on new data."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from dated_studies import FAMILIES, FOLDERS, write_saskatchewan
from harness import header, row

from chronovia.models.dating.prior import Weights

import score_dating  # isort: skip
from fit_dating_weights import fit, read_example  # isort: skip

TRIALS = ["sites", "20", "100", "stones", "closing"]


def scores(folders, trial):
    return score_dating.score_all(folders, trial, 3).drop("mean")


def left_out(trial, examples):
    """Score each family with the others' weights; for closing (only in Canada), each study."""
    groups = [[name] for name in FAMILIES["Canada"]] if trial == "closing" else FAMILIES.values()
    tables = []
    for group in groups:
        rest = [
            [examples[name] for name in names if name not in group] for names in FAMILIES.values()
        ]
        with patch.object(
            Weights, "shipped", return_value=fit([family for family in rest if family])
        ):
            tables.append(scores([FOLDERS[name] for name in group], trial))
    return pd.concat(tables)


def show(trial, label, table):
    names = ["auc", "paper_auc", "coverage", "against_nearest"]
    figures = [f"{table[name].mean():.3f}" if name in table else "" for name in names]
    lowest = f"{table['coverage'].min():.2f}" if "coverage" in table else ""
    row(trial, label, *figures, lowest)


if __name__ == "__main__":
    examples = {name: read_example(folder) for name, folder in FOLDERS.items()}
    header("Trial", "Weights", "AUC", "Paper", "Coverage", "Against nearest", "Lowest coverage")
    shipped = {}
    with tempfile.TemporaryDirectory() as folder:
        new = write_saskatchewan(Path(folder))
        for trial in TRIALS:
            shipped[trial] = scores(list(FOLDERS.values()), trial)
            show(trial, "shipped", shipped[trial])
            show(trial, "family left out", left_out(trial, examples))
            if trial != "closing":
                show(trial, "Saskatchewan", scores([new], trial))
    print(pd.concat(shipped).round(3).to_string())
