import re
from functools import partial

import pytest

from chronovia.analysis import records
from chronovia.analysis.verdict import signed_interval, verdict

FIT = {
    "auc": 0.74,
    "auc_low": 0.61,
    "auc_high": 0.85,
    "baseline_auc": 0.83,
    "difference": -0.09,
    "difference_low": -0.2,
    "difference_high": 0.02,
    "blocks": 12,
    "items": 29,
    "p_value": 0.11,
    "shuffles": 999,
}


EVIDENCE = {key: FIT[key] for key in FIT if key not in ("p_value", "shuffles")}
SCORES = {key: EVIDENCE[key] for key in EVIDENCE if key != "items"}
RECORDS = {
    "validation": partial(records.Validation, above_0_8=0, mean_probability=0.5),
    "fit": records.Fit,
    "truth": records.TruthScores,
    "sweep": partial(records.Sweep, most_change=0.1),
    "calibration": records.Calibration,
}


def words(rho=None, **steps):
    found = {
        step: (records.Unjudged if "reason" in figures else RECORDS[step])(**figures)
        for step, figures in steps.items()
    }
    return " ".join(verdict(**found, rho=rho))


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        ({}, "does no better than the baseline", "worse"),
        ({"difference_high": -0.01}, "does worse than the baseline", "no better than the baseline"),
        ({"difference_low": 0.01}, "does better than the baseline", "no better than the baseline"),
        ({"difference_low": 0.0}, "does no better than the baseline", "does better than the"),
        ({}, "is better than chance", "too thin"),
        ({"auc_low": 0.5}, "neither clearly better nor clearly worse than chance", "is better"),
        ({"auc_low": 0.2, "auc_high": 0.4}, "is worse than chance", "is better"),
        ({}, "no better than with the sites' dates shuffled (p = 0.11", "real dates"),
        ({"p_value": 0.05}, "better with the sites' real dates", "dates shuffled"),
        ({"shuffles": 9}, "too few shuffles", "dates shuffled"),
    ],
)
@pytest.mark.parametrize("extra", [{}, {"validation": {"scored": 29, "near_site": 0}}])
def test_the_words_follow_the_figures(changes, said, unsaid, extra):
    text = words(fit=FIT | changes, **extra)
    assert said in text
    assert unsaid not in text


def test_thin_evidence_gets_no_score():
    thin = {key: value for key, value in SCORES.items() if not key.endswith(("_low", "_high"))}
    text = words(truth=thin | {"blocks": 3, "brier": 0.3, "share_brier": 0.2})
    assert "too thin to tell" in text
    assert not re.search(r"\d\.\d|better|worse", text)


def test_a_step_that_cannot_judge_says_why_once_and_gives_no_number():
    why = {"reason": "It is so."}
    text = words(validation=why, fit=why, truth=why, calibration=why)
    assert text.count("It is so.") == 3
    assert not re.search(r"\d", text)


@pytest.mark.parametrize(("near", "said"), [(18, True), (14, False)])
def test_it_points_out_when_most_evidence_is_at_a_site(near, said):
    away = EVIDENCE | {"items": 11, "auc": 0.66}
    text = words(fit=FIT | {"away_from_sites": away}, validation={"scored": 28, "near_site": near})
    assert (f"{near} of 28" in text) is said
    assert ("0.66" in text) is said


@pytest.mark.parametrize(("brier", "warned"), [(0.3, True), (0.1, False)])
def test_a_poor_brier_score_is_a_warning(brier, warned):
    text = words(truth=SCORES | {"brier": brier, "share_brier": 0.2})
    assert "known building years" in text
    assert ("not as the chance" in text) is warned


@pytest.mark.parametrize("doubtful", [True, False])
def test_calibration(doubtful):
    found = (
        {"rho": 0.05, "low": 0.0, "high": 0.07}
        if doubtful
        else {"rho": 0.05, "low": 0.02, "high": 0.1}
    )
    text = words(calibration=found | {"probably_too_low": doubtful}, rho=0.08)
    for phrase in ("not distinguishable from 0", "probably too low", "outside that interval"):
        assert (phrase in text) is doubtful


def test_an_untested_map_is_called_untested():
    assert "not tested" in words()
    assert "not tested" not in words(fit=FIT)


def test_an_end_near_0_keeps_its_sign():
    assert signed_interval(-0.2, -0.0004) == "95% interval -0.20 to -0.0004"
    assert signed_interval(-4.2e-5, -0.0, 3) == "95% interval -0.00004 to +0.000"


@pytest.mark.parametrize(("least", "said"), [(0.95, "much the same"), (0.7, "markedly")])
def test_it_says_whether_the_map_depends_on_rho(least, said):
    text = words(sweep={"least_correlation": least, "least_active_km": 9, "most_active_km": 1745})
    assert said in text
    assert "from 9 to 1,745 km" in text
