import re

import numpy as np
import pytest
from drawing import assert_at, assert_tidy, drawn, marked, study, titles, words

from chronovia import figures
from chronovia.outputs.figures import (
    charts,
    curves,
    periods,
)


def test_evidence_is_mapped_by_period_and_its_curves_are_grouped_by_place(result):
    finds = result.evidence
    (ax,) = drawn(figures.activation_with_evidence, result, 50)
    assert_at(ax, periods.NEW_EVIDENCE.label, finds[finds["period"] == 3])
    assert_at(ax, periods.EARLIER_EVIDENCE.label, finds[finds["period"] < 3])
    assert len(drawn(figures.evidence_curves, result)) == len(finds) - 1
    (ax,) = drawn(figures.evidence_curves, result, ["f1"])
    assert ax.get_title("left") == "t0, t1"
    curve = np.column_stack([result.boundaries, finds.filter(regex="^p_").iloc[0]])
    np.testing.assert_array_equal(marked(ax, curves.CURVE.label), curve)
    bands = [band.get_extents().intervalx.tolist() for band in ax.collections[0].get_paths()]
    assert bands == [[-50, 0], [0, 50]]


def test_charts_plot_the_figures_of_the_result(result):
    summary, tables = result.summary, result.tables
    (ax,) = drawn(figures.fit, result)
    assert marked(ax, "_auc")[0, 0] == summary["fit"]["auc"]
    assert marked(ax, "_baseline_auc")[0, 0] == summary["fit"]["baseline_auc"]
    assert f"19 shuffles, p = {summary['fit']['p_value']:.2g}" in words(ax)
    for function, label, table in (
        (figures.truth, "Model", tables["truth"][["year", "auc"]]),
        (figures.truth, charts.BASELINE, tables["truth"][["year", "baseline_auc"]]),
        (figures.reliability, "Model", tables["reliability"][["predicted", "observed"]]),
        (figures.rho_sweep, "AUC", tables["sweep"][["rho", "auc"]].sort_values("rho")),
    ):
        np.testing.assert_array_equal(marked(drawn(function, result)[0], label), table)
    (ax,) = drawn(figures.calibration, result)
    profile, band = marked(ax, "Profile"), ax.patches[0]
    assert profile[profile[:, 1].argmax()] == pytest.approx([summary["calibration"]["rho"], 0])
    assert band.get_x() + band.get_width() == pytest.approx(summary["calibration"]["high"])
    assert "probably too low" in words(ax)


def test_evidence_curves_give_long_names_in_full_and_several_dates():
    name = "Milestone of Caracalla from the bridge at Sidi Bou Ali"
    axes = drawn(figures.evidence_curves, study(full=True, names=name, steps=["validation"]))
    assert all(" ".join(title.split()).startswith(name) for title in titles(axes))
    assert len([text for text in axes[-1].texts if re.search("BC|AD", text.get_text())]) >= 3
    assert_tidy(axes[0].figure)
