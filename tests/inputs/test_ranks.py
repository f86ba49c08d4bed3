import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inputs.desk import csv

from chronovia.inputs.cells import CellError
from chronovia.inputs.ranks import Vocabulary
from chronovia.study.sources import Sites

RANKS = ["civitas", "municipium", "colonia"]
parse = Vocabulary(Sites(path="sites.csv", unranked=["castellum", "not founded"])).parse
WEIGHTS = {"rank_weights": {"civitas": 1, "municipium": 2, "colonia": 3}}


@pytest.mark.parametrize(
    ("rank", "cells"),
    [
        (-1, ["", "?", "-", "Castellum", "not  founded", "n/a", None]),
        (0, ["CIVITAS", " civitas* ", "civitas (?)", "civ.", "castellum/civitas", "[civitas]"]),
        (1, ["civitas/mun.", "Mun", "civitas-municipium", "civitas (municipium?)", "munic."]),
        (2, ["Colonia?", "colonia, civitas", "municipium → colonia", "municipium or colonia"]),
    ],
)
def test_spellings(rank, cells):
    assert {cell: parse(cell) for cell in cells} == dict.fromkeys(cells, rank)


@pytest.mark.parametrize(
    "cell",
    ["not a colonia", "ex-colonia", "no colonia", "colonial", "colony", "c.", "civitas/vicus", 2],
)
def test_a_cell_that_only_resembles_a_rank(cell):
    with pytest.raises(CellError, match="not one of the ranks"):
        parse(cell)


def test_a_word_is_no_abbreviation_of_a_longer_one():
    with pytest.raises(CellError):
        Vocabulary(Sites(path="sites.csv", ranks=["village", "market town"])).parse("villa")


@given(st.lists(st.integers(0, 2), min_size=1, max_size=3), st.data())
def test_several_ranks_count_as_the_highest(ranks, data):
    forms = st.sampled_from([str.upper, str.title, "{}?".format, "{} *".format, "{:.3}.".format])
    between = data.draw(st.sampled_from(["/", " / ", ", ", "; ", " or ", " > ", " - "]))
    assert parse(between.join(data.draw(forms)(RANKS[rank]) for rank in ranks)) == max(ranks)


PIECES = [*RANKS, "castellum", "not", "ex", "vicus", "s", " ", "/", "-", "(", ")", "?", ".", ","]


@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join) | st.text(max_size=8))
@settings(max_examples=1000)
def test_anything_gives_the_rank_it_names_or_a_refusal(cell):
    try:
        rank = parse(cell)
    except CellError:
        return
    words = re.findall(r"\w+", cell.replace("?", "").lower())
    if rank >= 0:
        assert set(words) <= {*RANKS, "castellum", "not"}
        assert not re.search(r"not[ -]+(civ|mun|col)", cell)
    assert rank == max((RANKS.index(word) for word in words if word in RANKS), default=-1)


def save_status(desk, headers, *rows):
    places = [[f"T{n}", 10 + n / 10, 36, *row] for n, row in enumerate(rows)]
    desk.save("sites.csv", csv([["name", "lon", "lat", *headers], *places]))


@pytest.mark.parametrize(
    ("headers", "boundaries"),
    [
        (["Status BC", "Status 0 – 50", "Status 50 – 100"], (0, 50, 100)),
        (["status_bc", "status_0_50", "status_50_100"], (0, 50, 100)),
        (["Status v. Chr.", "STATUS AD 1-50", "Status (51-200)"], (0, 50, 200)),
        (["Rank 200-100 BC", "Rank 100-27 BC", "Rank 27 BC - AD 14"], (-100, -27, 14)),
        (["Statut av. J.-C.", "Statut 0-50", "Statut 50-100"], (0, 50, 100)),
        (["50 BC", "AD 50", "AD 200"], (-50, 50, 200)),
        (["1850", "1875", "1900"], (1850, 1875, 1900)),
        (["1st century BC", "1st century AD", "2nd century AD"], (-1, 100, 200)),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_status_columns(desk, headers, boundaries, order):
    rows = [["civitas", "", "colonia"], ["", "municipium", "-"], ["", "", ""]]
    save_status(desk, headers[::order], *(row[::order] for row in rows))
    inputs = desk.read()
    assert inputs.boundaries == boundaries
    assert inputs.sites["period"].tolist() == [0, 1, 3]
    assert inputs.ranks.tolist() == [[0, 0, 2], [1, 1, 1], [-1, -1, -1]]


def test_a_column_headed_with_a_year_beside_status_columns(desk):
    save_status(desk, ["Status BC", "Status AD 0-50", "2016"], ["", "civitas", 4400])
    assert desk.read().boundaries == (0, 50)
    save_status(desk, ["Status BC", "Status AD 0-50", "50-100"], ["", "civitas", "colonia"])
    assert "'50-100' holds ranks" in desk.refusal()


def test_status_columns_that_do_not_fit(desk):
    save_status(desk, ["Status 0-60", "Status 50-100"], ["civitas", ""])
    assert "overlap" in desk.refusal()
    save_status(desk, ["Status Republic", "Status 0-50", "Status 50-100"], ["civitas"] * 3)
    assert "'Status Republic' holds ranks" in desk.refusal()
    assert desk.read(sites={"status": ["Status 0-50", "Status 50-100"]}).boundaries == (50, 100)
    save_status(desk, ["Status 0-50", "Status 50-100"], ["civitas", ""])
    assert "boundary 75 falls within" in desk.refusal(time={"boundaries": [50, 75]})
    save_status(desk, ["Status 0-50", "Status 50-100", "year"], ["civitas", "", 20])
    assert "Either 'year' or the columns 'Status 0-50'" in desk.refusal()


def test_dated_rows_of_one_site_in_any_vocabulary(desk):
    rows = [["A", 10, 36, 200, "city"], ["B", 10.2, 36, 120, "Town"], ["A", 10, 36, 50, "village"]]
    desk.save("sites.csv", csv([["name", "lon", "lat", "year", "kind"], *rows]))
    sites = {"rank": "kind", "ranks": ["village", "town", "city"]}
    inputs = desk.read(sites=sites, time={"boundaries": [0, 100, 150, 200]})
    assert inputs.sites["year"].tolist() == [50, 120]
    assert inputs.site_rows["site"].tolist() == [0, 1, 0]
    assert inputs.ranks.tolist() == [[0, 0, 0, 2], [1, 1, 1, 1]]


def test_ranks_are_needed_only_with_weights(desk):
    save_status(desk, ["year", "status"], [10, "colonia"], [20, ""])
    assert desk.read().ranks.max() == -1
    assert desk.read(sites={"rank": "status"}).ranks[:, 0].tolist() == [2, -1]
    assert "no column gives ranks" in desk.refusal(model=WEIGHTS)
    message = desk.refusal(sites={"rank": "status"}, model={"rank_weights": {"civitas": 1}})
    assert "row 3, column 'status': This site has no rank" in message
    assert "no weight for 'colonia'" in message
