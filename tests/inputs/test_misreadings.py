"""Tables whose dates or ranks would read smoothly, and wrongly."""

import openpyxl
import pytest
from inputs.desk import HEADER, TOWNS, csv
from odf import opendocument, table, text

WEIGHTS = {"rank_weights": {"civitas": 1, "colonia": 2}}


def years(inputs):
    return inputs.sites["year"].tolist()


def test_a_month_and_a_year_are_not_a_range(desk):
    desk.dated("1882", "06/1905", "6/1906", "03-1890")
    assert years(desk.read()) == [1882, 1905, 1906, 1890]


@pytest.mark.parametrize(
    ("date", "cause"),
    [("11-1890", "month"), ("C1 BC", "century"), ("C2 AD", "century"), ("c2-c3", "century")],
)
def test_a_date_with_two_readings_is_refused(desk, date, cause):
    desk.dated("c50", "c. 2", date)
    assert desk.refusal().startswith(
        f"/sites.csv, row 4, column 'year': '{date}' could be a {cause}"
    )


@pytest.mark.parametrize("header", ["Century", "Date (AH)"])
def test_other_counts_of_time_are_not_years(desk, header):
    desk.dated(3, 2, header=header)
    assert "'3' would be a year" in desk.refusal(sites={"date": header})


FORMATS = {
    "0": [300, -20],
    '0" BC"': [-300, -20],
    '"AD "0;0" BC"': [300, -20],
    r"0\ \B\C;0\ \A\D": [-300, 20],
    '[<0]0" BC";0" AD"': [300, -20],
    '[>100]0" BC";0" AD"': None,
    '0" BP"': None,
}


@pytest.mark.parametrize("shown", FORMATS)
def test_a_number_format_that_gives_an_era_is_heeded_or_refused(desk, shown):
    book = openpyxl.Workbook()
    for row in (HEADER, ["West", 10, 36, 300], ["East", 10.4, 36, -20], ["North", 10.2, 36, "9"]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 4).number_format = shown
    book.save(desk.folder / "sites.xlsx")
    if FORMATS[shown]:
        assert years(desk.read(sites="sites.xlsx")) == [*FORMATS[shown], 9]
    else:
        assert "'300 in the number format" in desk.refusal(sites="sites.xlsx")


def test_a_number_that_ods_shows_as_bc_is_bc(desk):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="a")
    book.spreadsheet.addElement(sheet)
    for values in (HEADER, ["West", 10, 36, 300]):
        sheet.addElement(row := table.TableRow())
        for value in values:
            kind = {"valuetype": "float", "value": 300} if value == 300 else {"valuetype": "string"}
            row.addElement(cell := table.TableCell(**kind))
            cell.addElement(text.P(text="300 BC" if value == 300 else str(value)))
    book.save(desk.folder / "sites.ods")
    assert years(desk.read(sites="sites.ods")) == [-300]


def test_bc_above_the_header_counts_unless_it_is_part_of_a_title(desk):
    rows = [[*HEADER, "to"], ["West", 10, 36, 300, ""], ["East", 10.4, 36, 200, ""]]
    desk.save("sites.csv", csv([["", "", "", "Years BC", ""], *rows]))
    assert "'300' would be a year AD" in desk.refusal()
    desk.save("sites.csv", csv([["Towns founded since 27 BC", "", "", "", ""], *rows]))
    assert years(desk.read()) == [300, 200]


def test_a_column_of_eras_is_known_by_its_cells(desk):
    rows = [["West", 10, 36, 50, "BC"], ["East", 10.4, 36, 20, "AD"]]
    desk.save("sites.csv", csv([[*HEADER, "Period"], *rows]))
    assert "'Period' says BC" in desk.refusal()
    desk.save("sites.csv", csv([[*HEADER, "Province"], rows[0]]))
    assert years(desk.read()) == [50]


def test_the_end_of_a_range_that_starts_bc_needs_its_era_if_it_could_be_either(desk):
    rows = [["A", 10, 36, "60 BC", 100], ["B", 10.4, 36, -60, 40], ["C", 10.2, 36, "60 BC", 40]]
    desk.save("sites.csv", csv([[*HEADER, "to"], *rows]))
    assert desk.refusal(sites={"date_to": "to"}).startswith(
        "/sites.csv, row 4, column 'to': '40' gives no era"
    )


def test_a_running_id_does_not_split_a_site_that_rose_in_rank(desk):
    rows = [[1, "West", 10, 36, -50, "civitas"], [2, "West", 10, 36, 150, "colonia"]]
    desk.save("sites.csv", csv([["ID", *HEADER, "rank"], *rows]))
    assert 'set id = ""' in desk.refusal(sites={"rank": "rank"})
    assert years(desk.read(sites={"rank": "rank", "id": ""})) == [-50]
    assert years(desk.read(sites={"rank": "rank", "id": "ID"})) == [-50, 150]


def test_an_undated_rank_is_not_dropped(desk):
    rows = [["West", 10, 36, -50, "civitas"], ["West", 10, 36, "", "colonia"]]
    desk.save("sites.csv", csv([[*HEADER, "rank"], *rows]))
    assert "row 3: This rank has no date" in desk.refusal(sites={"rank": "rank"}, model=WEIGHTS)


@pytest.mark.parametrize("where", ["year < 100", "100 >= year", "year BETWEEN -99 AND 99"])
def test_where_does_not_compare_a_phrase_with_a_number(desk, where):
    desk.dated(-50, "", "c. 80")
    assert desk.refusal(sites={"where": where}).startswith(
        "/sites.csv, row 4, column 'year': 'c. 80' is not a number"
    )


def test_census_columns_are_not_status_columns(desk):
    desk.save("sites.csv", csv([[*HEADER, 1871, 1881], *([*row, 200, 350] for row in TOWNS)]))
    assert years(desk.read()) == [-50, -20, 80]
    desk.save("sites.csv", csv([[*HEADER[:3], "seen", 1871, 1881], [*TOWNS[0], 200, 350]]))
    assert 'date = "..."' in desk.refusal()
