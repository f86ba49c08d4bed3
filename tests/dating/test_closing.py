import numpy as np
import pandas as pd
import pytest
from province import TIME, date, dates_at, items_on, province

ROADS, TOWNS = province(side=8)
LATER = TIME | {"boundaries": [200, 300, 400, 500, 600, 700, 800]}
IS_EAST = (ROADS.bounds.minx > 0.7).to_numpy()
CLOSING = ["closing_early", "closing_year", "closing_late"]


def check_order(dates):
    opened, in_use = (dates.filter(like=prefix).to_numpy() for prefix in ("opened_", "in_use_"))
    assert ((in_use >= 0) & (in_use <= opened)).all()
    assert (np.diff(opened - in_use) >= -1e-9).all()
    closing = dates[CLOSING].to_numpy(float, na_value=1e9)
    assert (np.diff(closing) >= 0).all()
    assert (closing >= dates[["year_early", "year", "year_late"]].to_numpy(float)).all()


def test_without_data_it_says_that_closing_was_not_estimated():
    for towns, sites in ((TOWNS, {}), (TOWNS.assign(end=600), {"ended": "end"})):
        result = date(ROADS, towns, sites=sites)
        assert result.dates.filter(regex="in_use|closing").columns.empty
        assert "Closing was not estimated" in str(result)
    assert "sites' ends are not used" in str(result)


def test_known_fates_show_where_the_network_shrank():
    lines = np.arange(0, len(ROADS), 3)
    east = IS_EAST[lines]
    items = items_on(
        ROADS, lines, np.where(east, 550 + lines, 800), np.where(east, "closed", "in use")
    )
    result = date(ROADS, TOWNS, items, time=LATER)
    check_order(result.dates)
    dates = dates_at(result, ROADS)
    assert dates.closing_year[lines[east]].tolist() == (550 + lines[east]).tolist()
    assert dates.loc[lines[~east], CLOSING].isna().all(axis=None)
    assert (dates.in_use_800[lines[~east]] == 1).all()
    rest, rest_is_east = dates.drop(lines).in_use_800, np.delete(IS_EAST, lines)
    assert rest[rest_is_east].mean() < 0.4 < 0.7 < rest[~rest_is_east].mean()


@pytest.mark.parametrize("seed", range(5))
def test_a_road_never_closes_before_it_opens_or_while_it_is_in_use(seed):
    rng = np.random.default_rng(seed)
    lines = rng.choice(40, 60)
    items = items_on(
        ROADS, lines, rng.integers(110, 800, 60), rng.choice(["in use", "closed", "built"], 60)
    )
    items.loc[items.kind == "built", "date"] = items.date % 400 + 100
    result = date(ROADS, TOWNS, items, time=LATER)
    check_order(result.dates)
    stones = (items.kind == "in use").to_numpy()
    closing = dates_at(result, ROADS, lines[stones]).closing_early.fillna(9999)
    assert (closing.to_numpy(int) >= items.date[stones]).all()


def test_a_blank_beside_a_building_year_is_still_open_and_other_blanks_are_unknown():
    built, closed = ROADS.truth.where(ROADS.index % 2 == 0), pd.Series(600, ROADS.index)
    roads = ROADS.assign(built=built, closed=closed.where(built.notna() & IS_EAST))
    dates = dates_at(
        date(roads, TOWNS, time=LATER, roads={"built": "built", "closed": "closed"}), ROADS
    )
    assert (dates.in_use_800[built.notna()] == ~IS_EAST[built.notna()]).all()
    assert (dates.in_use_500 > 0.9).all()
    assert dates.in_use_800[built.isna()].between(0, 1, "neither").all()


def test_closings_alone_do_not_close_the_whole_network():
    result = date(ROADS, TOWNS, items_on(ROADS, [3, 40, 77], [600, 650, 700], "closed"), time=LATER)
    assert 0.3 < result.dates.in_use_800.mean() < 0.6
    assert "a guess of one half" in str(result)
