import re
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chronovia.inputs.cells import CellError
from chronovia.inputs.dates import parse_date
from chronovia.inputs.periods import default_boundaries

SPELLINGS = {
    (-146, -146): [-146, -146.0, "−146", "146 BC", "146BC", "146 B.C.", "146 bce", "BC 146"],
    (14, 14): [
        "AD 14",
        "14 CE",
        "A.D. 14",
        "14 n. Chr.",
        "14 apr. J.-C.",
        "14 d.C.",
        "+14",
        "14,0",
    ],
    (50, 50): ["c. 50", "ca. 50", "c.50", "circa 50", "50?", "50 (?)", "c. AD 50", "~50", "um 50"],
    (-50, -50): ["50 av. J.-C.", "50 v. Chr.", "50 v.Chr", "c. 50 BC", "50 a.C.", "50 av. J.C."],
    (138, 161): ["138-161", "138 – 161", "138/161", "AD 138-161", "138-161 AD", "c. 138-161"],
    (293, 305): ["293 to 305", "from 293 to 305", "between 293 and 305", "293 bis 305 n. Chr."],
    (-60, -40): ["60-40 BC", "60 BC - 40 BC", "-60 to -40", "-60--40", "BC 60-40", "60–40 v. Chr."],
    (-27, 14): ["27 BC - AD 14", "27 BC-14 AD", "27 BCE to 14 CE", "-27 - 14", "-27/14"],
    (114, 115): ["114 AD — 115 AD"],
    (-50, 0): ["-50 - 0", "50 BC - 0", "50-0 BC"],
    (0, 50): ["0-50", "AD 0-50", "0-50 AD"],
    (101, 200): ["2nd century AD", "2nd c.", "second century CE", "2. Jh. n. Chr.", "IIe siècle"],
    (-200, -101): ["2nd century BC", "II sec. a.C.", "siglo II a. C.", "2nd cent. BCE"],
    (-200, -1): ["2nd-1st century BC", "2nd - 1st centuries BC"],
    (-100, 100): ["1st century BC - 1st century AD"],
    (-200, -151): ["first half of the 2nd century BC"],
    (1880, 1889): ["1880s", "188X", "188x~", "1880/1889", "1880-06/1889-02-03", "[1880..1889]"],
    (1850, 1850): ["1850-06", "1850~", "1850%", "1850-XX-XX", "+1850-00-00T00:00:00Z", "1850-06?"],
    (-206, -206): ["-0206", "-0206-11", "-0206-11-03", "-0206-11-03T00:00:00Z", "-000206-11-03"],
    (-100, -50): ["-0100/-0050", "-0100-01-01/-0050-12-31"],
    (98, 117): ["Trajan (98-117 CE)", "Trajan (r. 98–117)", "Traianus [AD 98-117]", "0098/0117"],
    (1905, 1906): ["1905-06"],
    (1905, 1905): ["1905-06-01", "1.6.1905", "6/13/1905", "1 June 1905", datetime(1905, 6, 1)],
}
REFUSED = {
    "backward": ["27-14", "14-27 BC", "138-61", "1850-55", "AD 14 - 27 BC", "2nd-1st century"],
    "unknown": [0, "0", "0 BC", 0.0, 9999, -9999, "100-9999", -999],
    "no era": ["27 BC - 14"],
    "era as well": ["-50 BC", "AD -5"],
    "could be a month": ["-206-11", "1901-12"],
    "future": [45000],
    "calendar": ["1905-13-45"],
    "not a date": [
        *("Hadrianic", "before 50", "after AD 70", "late 2nd century", "50 BP", "50.5", "1,905"),
        *("50 or 60", "10-20-30", "<50", "50 BC AD", "(27)", "27-", "Mar-50", "2nd", "1?5", True),
        *("before Trajan (98-117 CE)", "Phase (2)", "Nero (54-68) or Titus (79-81)", "../1850"),
    ],
}


@pytest.mark.parametrize(("span", "cells"), SPELLINGS.items(), ids=str)
def test_spellings(span, cells):
    assert {cell: parse_date(cell) for cell in cells} == dict.fromkeys(cells, span)


@pytest.mark.parametrize(("cause", "cells"), REFUSED.items())
def test_refusals(cause, cells):
    for cell in cells:
        with pytest.raises(CellError, match=cause):
            parse_date(cell)


BC = st.sampled_from(["BC", "B.C.", "BCE", "b.c.e.", "v. Chr.", "av. J.-C.", "a.C."])
AD = st.sampled_from(["AD", "A.D.", "CE", "n. Chr.", "apr. J.-C.", "d.C."])
SPACE = st.sampled_from(["", " ", "\u00a0", "  "])
TO = st.sampled_from(["-", " - ", "–", " — ", " to ", "/"])
YEARS = st.integers(-3000, 2100).filter(bool)


@given(YEARS, YEARS, st.data())
@settings(max_examples=200)
def test_a_range_reads_as_it_was_meant(a, b, data):
    def spell(year):
        era, space = data.draw(BC if year < 0 else AD), data.draw(SPACE)
        return data.draw(st.sampled_from([f"{abs(year)}{space}{era}", f"{era}{space}{abs(year)}"]))

    about, to = data.draw(st.sampled_from(["", "c. ", "ca. "])), data.draw(TO)
    assert parse_date(about + spell(a)) == (a, a)
    cells = [f"{about}{spell(a)}{to}{spell(b)}"]
    if a < 0 and b < 0:
        cells.append(f"{-a}{to}{-b} {data.draw(BC)}")
    for cell in cells:
        if a <= b:
            assert parse_date(cell) == (a, b)
        else:
            with pytest.raises(CellError, match="backward"):
                parse_date(cell)


@given(
    st.dates(date(1000, 1, 1), date(2100, 1, 1)), st.sampled_from(["%F", "%d.%m.%Y", "%m/%d/%Y"])
)
def test_a_day_gives_its_year(day, form):
    assert parse_date(day.strftime(form.replace("%F", "%Y-%m-%d"))) == (day.year, day.year)


WORDS = ["BC", "AD", "c.", "-", "–", " ", " ", " to ", "/", "?", ".", ",", "nd", " century", "s"]
JUMBLES = st.lists(st.sampled_from([*WORDS, "0", "2", "14", "27", "138"]), max_size=7).map("".join)


@given(JUMBLES | st.text(max_size=12) | st.floats() | st.integers())
@settings(max_examples=1000)
def test_anything_gives_its_own_numbers_or_a_refusal(cell):
    try:
        first, last = parse_date(cell)
    except CellError as error:
        assert error.cause and error.fix  # noqa: PT017, PT018
        return
    written = str(cell)
    assert first <= last
    if not re.search("[csn]", written.lstrip("c. ")):
        assert {abs(first), abs(last)} <= set(map(int, re.findall(r"\d+", written)))
    assert (first < 0) <= bool(re.search("BC|[-–]", written))
    assert ("BC" in written) <= (first < 0)


@pytest.mark.parametrize("code", [0, 9999, -9999, -999, -99, -1, 999])
def test_a_stand_in_is_refused_until_it_is_listed(desk, code):
    desk.dated(1880, code, 1905)
    message = desk.refusal()
    assert "row 3, column 'year'" in message
    assert f"missing = [{code}]" in message
    assert desk.read(sites={"missing": code}).sites["year"].isna().tolist() == [False, True, False]


def test_a_code_is_a_year_among_years_like_it(desk):
    desk.dated(-146, -99, -1, 99)
    assert desk.read().sites["year"].tolist() == [-146, -99, -1, 99]


def test_a_code_for_dates_does_not_blank_a_coordinate(desk):
    desk.save("sites.csv", "name,lon,lat,year\nA,10,36,10\nB,10.2,36,5\n")
    assert desk.read(sites={"missing": [10]}).sites.geometry.x.tolist() == [10, 10.2]


def test_blanks_are_undated_and_a_range_counts_at_its_midpoint_rounded_down(desk):
    desk.dated("", "NULL", "n/a", "?", "138-161", "60-41 BC")
    assert desk.read().sites["year"].fillna(0).tolist() == [0, 0, 0, 0, 149, -51]


@pytest.mark.parametrize(
    "cells",
    [
        (-50, "20/03/1900"),
        (-50, "1898-05-09"),
        (20, "01.03.1950"),
        ("1900-03-20", "1901-02-04"),
        ("1905-03-04", "1905-02-27", "1905-03-24"),
    ],
)
def test_days_that_a_spreadsheet_made(desk, cells):
    desk.dated(*cells)
    assert re.search("row 3.*is a calendar day", desk.refusal())


def test_real_days(desk):
    desk.dated(1885, "1900-05-01", "1905-06-01")
    assert desk.read().sites["year"].tolist() == [1885, 1900, 1905]


@pytest.mark.parametrize(
    "header", ["Founded (BC)", "year_bce", "Jahr v. Chr.", "Age BP", "YEARBC", "calBP"]
)
def test_plain_numbers_under_a_header_that_counts_back(desk, header):
    desk.dated(146, 27, header=header)
    assert "'146' would be a year AD" in desk.refusal(sites={"date": header})
    desk.dated(-146, "AD 27" if "BP" in header else 27, header=header)
    assert desk.read(sites={"date": header}).sites["year"].tolist() == [-146, 27]


def test_eras_in_a_column_of_their_own(desk):
    desk.save("sites.csv", "name,lon,lat,year,Era\nA,10,36,146,BC\nB,10.2,36,14,AD\n")
    assert "row 2, column 'year': '146' would be a year AD, but 'Era' says BC" in desk.refusal()


def test_two_columns_make_a_range_for_evidence_and_only_on_request_for_sites(desk):
    desk.save("sites.csv", "name,lon,lat,Start Date,End Date\nA,10,36,-27,14\nB,10.2,36,50,\n")
    inputs = desk.read(evidence="sites.csv")
    assert inputs.sites["year"].tolist() == [-27, 50]
    assert inputs.evidence["year"].tolist() == [-7, 50]
    assert "sites.csv: ignored columns: 'End Date'." in inputs.understood
    assert desk.read(sites={"date_to": "End Date"}).sites["year_to"].tolist() == [14, 50]


def test_two_columns_that_disagree(desk):
    desk.save("finds.csv", "lon,lat,from,to\n10,36,27,14\n10,36,,14\n")
    message = desk.refusal(evidence="finds.csv")
    assert "row 2, column 'to': '14' is earlier" in message
    assert "row 3" not in message
    message = desk.refusal(sites={"path": "finds.csv", "date_to": "to"})
    assert "row 3, column 'to': '14' ends a range with no start" in message


def test_a_boundary_belongs_to_the_period_that_it_ends(desk):
    desk.dated(-500, -100, -99, "1 BC", 1, 30, 31)
    periods = desk.read(time={"boundaries": [-100, 0, 30]}).sites["period"]
    assert periods.tolist() == [0, 0, 1, 1, 2, 2, 3]


def test_default_boundaries():
    assert default_boundaries(-50, 80) == (-40, -20, 0, 20, 40, 60, 80)
    assert default_boundaries(1877, 1931) == tuple(range(1880, 1936, 5))
    assert default_boundaries(14, 14) == (14,)
