"""By simulation: the ranges hold, and a run's own measure of its error is honest."""

import numpy as np
import pytest
from province import FIRST, LAST, coverage, date, items_on, province, years_off

PROVINCES = [province(seed) for seed in range(3)]


def with_slips(years, wrong, rng):
    return np.where(rng.random(len(years)) < wrong, rng.integers(FIRST, LAST, len(years)), years)


@pytest.mark.parametrize("wrong", [0, 0.05])
@pytest.mark.parametrize("law", [(1, 1), (1, 4), (4, 1)], ids=["even", "soon", "late"])
def test_ranges_hold_whenever_stones_follow_their_road(law, wrong):
    held, rng = [], np.random.default_rng(0)
    for roads, towns in PROVINCES:
        lines = rng.choice(len(roads), 60)
        built = roads.truth.to_numpy()[lines]
        years = (built + (LAST - built) * rng.beta(*law, 60)).astype(int)
        held.append(
            coverage(
                date(roads, towns, items_on(roads, lines, with_slips(years, wrong, rng))), roads
            )
        )
    assert 0.74 <= np.mean(held) <= 0.92


@pytest.mark.parametrize("wrong", [0, 0.05])
def test_known_dates_cut_the_error_and_the_run_does_not_understate_it(wrong):
    figures, rng = [], np.random.default_rng(0)
    for roads, towns in PROVINCES:
        lines = rng.choice(len(roads), 60, replace=False)
        years = with_slips(roads.truth.to_numpy()[lines], wrong, rng)
        result, rest = (
            date(roads, towns, items_on(roads, lines, years, "built")),
            roads.drop(lines).reset_index(),
        )
        reported = result.summary["dating"]
        assert f"typically {reported['years_off']:.0f} years off" in str(result)
        figures.append(
            (
                coverage(result, rest),
                years_off(result, rest),
                years_off(date(roads, towns), rest),
                reported["years_off"],
                reported["nearest_years_off"],
            )
        )
    held, off, bare, reported, nearest = np.mean(figures, axis=0)
    assert 0.74 <= held <= 0.92
    assert off < 0.8 * bare
    assert off < reported < nearest


def test_the_segments_of_one_road_do_not_give_each_other_away():
    roads, towns = PROVINCES[0]
    year = dict(
        zip(
            roads.straight.unique(),
            np.random.default_rng(0).permutation(24) * 16 + FIRST,
            strict=True,
        )
    )
    roads = roads.assign(name=roads.straight, built=roads.straight.map(year))
    reported = date(roads, towns, roads={"built": "built"}).record.dating
    assert reported.dated_roads == 24
    assert reported.years_off > 80  # the years are random, so nothing can beat about 96


def test_stones_alone_are_counted_with_the_caveat():
    roads, towns = PROVINCES[0]
    is_inner = ~roads.straight.isin(
        ["Via 0", "Via 11", "Via 12", "Via 23"]
    )  # these join at corners
    lines = roads.index[is_inner][::5].to_numpy()
    result = date(roads, towns, items_on(roads, lines, np.where(lines % 2, FIRST + 5, LAST - 5)))
    dating = result.record.dating
    assert (dating.stones_tested, dating.stones_open) == (len(lines), np.sum(lines % 2 == 0))
    assert "cannot reveal dates that are too early" in str(result)


def test_ranges_still_hold_where_roads_were_not_built_in_campaigns():
    held, rng = [], np.random.default_rng(0)
    for roads, towns in PROVINCES * 2:
        roads = roads.assign(truth=rng.permutation(roads.truth))
        lines = rng.permutation(len(roads))[:130]
        result = date(roads, towns, items_on(roads, lines, roads.truth[lines].to_numpy(), "built"))
        held.append(coverage(result, roads.drop(lines).reset_index()))
    assert np.mean(held) >= 0.74
