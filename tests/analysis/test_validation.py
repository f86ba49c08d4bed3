import numpy as np
import pytest
import shapely
from simulation import MEASURE, evidence_at

from chronovia.analysis.validation import validate

KM = 1 / 110.574  # in degrees north of the equator
LINES = shapely.linestrings([[[0, 0], [1, 0]], [[0, 6 * KM], [1, 6 * KM]]])
ALPHA = np.array([[0, 0.2, 0.9], [0, 0.5, 0.6]])


def check(north_km, period, sites=((0.5, 0),)):
    evidence = evidence_at([[0.5, km * KM] for km in north_km], period)
    evidence.index += 7
    return validate(
        evidence,
        ALPHA,
        lines=LINES,
        sites=np.array(sites).reshape(-1, 2),
        boundaries=(-50, 0, 50),
        measure=MEASURE,
        radius_km=4,
    )


def test_an_item_takes_the_best_segment_in_range_in_each_period():
    table, summary = check([3, 1.9, 4.1, -3.99], [2, 1, 2, 0])
    assert table[["p_50bc", "p_0", "p_50"]].to_numpy().tolist() == [
        [0, 0.5, 0.9],
        [0, 0.2, 0.9],
        [0, 0.5, 0.6],
        [0, 0.2, 0.9],
    ]
    assert table["probability"].tolist() == [0.9, 0.2, 0.6, 0]
    assert table["site_km"].to_numpy() == pytest.approx([3, 1.9, 4.1, 3.99], abs=1e-3)
    assert table["reason"].isna().all()
    assert dict(summary) == pytest.approx(
        {"scored": 4, "above_0_8": 1, "mean_probability": 0.425, "near_site": 3}
    )


def test_items_that_cannot_be_scored_are_listed_with_the_reason():
    table, summary = check([-4.01, 0, 0, 0], [1, None, 3, 1])
    assert table["reason"].tolist()[:3] == [
        "no road within 4 km",
        "no date",
        "dated after the last period",
    ]
    assert table["probability"].notna().tolist() == [False, False, False, True]
    assert table["p_50"].notna().tolist() == [False, True, True, True]
    assert (summary.scored, summary.near_site) == (1, 1)


def test_with_nothing_scored_there_is_a_reason_and_no_number():
    _, summary = check([50, 60], [1, 1], sites=())
    assert dict(summary) == {
        "reason": "No item of evidence can be scored (no road within 4 km: 2)."
    }
