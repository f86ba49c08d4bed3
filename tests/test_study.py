import re
from pathlib import Path

import pytest
import tomli_w

from chronovia import InputError, read_study
from chronovia.basics import limits
from chronovia.inputs.dates import parse_date

REFERENCE = Path(__file__).parents[1] / "docs" / "study-file.md"
LEAST = '[roads]\npath = "gis/roads.gpkg"\n[sites]\npath = "towns.csv"\n'


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        (tmp_path / "study.toml").write_bytes(content.encode(encoding))
        return read_study(tmp_path / "study.toml")

    return read


def test_only_paths_are_needed_and_they_start_from_the_study(read, tmp_path):
    study = read(LEAST.replace("/", "\\\\").replace("\n", "\r\n"), "utf-8-sig")
    assert study.roads.path == tmp_path / "gis" / "roads.gpkg"
    assert (study.roads.gap_km, study.sites.reach_km, study.model.rho) == (1, 8, 0.08)


def test_a_lone_value_is_a_list_of_one(read):
    study = read(f'steps = "fit"\n{LEAST}missing = 0\n[waterways]\npath = "sea.shp"')
    assert (study.steps, study.sites.missing, len(study.waterways)) == (("fit",), (0,), 1)


def test_a_study_with_every_default_filled_in_reads_the_same(read):
    study = read(LEAST + "[ensemble]\nrho = [0.04, 0.16]")
    assert read(tomli_w.dumps(study.model_dump(mode="json", exclude_none=True))) == study


@pytest.mark.parametrize(
    ("addition", "said"),
    [
        ("reach = 5", "[sites] reach: This key is unknown. Did you mean 'reach_km'?"),
        ("rho = 0.1", "It belongs under [model]"),
        ("seed = 1", "It belongs at the top"),
        ("[evidense]", "Did you mean 'evidence'?"),
        ("[evidence]", "[evidence] path: This is required."),
        ("reach_km = -1", "greater than 0"),
        ("reach_km = true", "true is not allowed. It must be a number"),
        ('ranks = ["town", "Town"]', "only once"),
        ("[time]\nboundaries = [100, 50, 0]", "must rise"),
        ("[time]\nboundaries = [0.5]", "0.5 is not allowed"),
        (f"[time]\nboundaries = {list(range(limits.PERIODS + 1))}", f"most {limits.PERIODS}"),
        (f"[sensitivity]\ndraws = {limits.DRAWS + 1}", f"at most {limits.DRAWS}"),
        ('[model]\ndecay = "power"', "needs its exponent"),
        ("[model]\nrho = nan", "nan is not allowed"),
        ('[model]\nrho = "0.08"', "'0.08' is not allowed"),
        ("[ensemble]\nrho = [0.2, 0.1]", "lower end first"),
        ('[[waterways]]\npath = "a.shp"\ncost = 0', "[waterways] cost"),
        ('[evidence]\npath = "data\\towns.csv"', "Write paths with /"),
        ('[evidence]\npath = "C:\\Users\\towns.csv"', "write paths with /"),
        ("name = “Latin”", "straight quotes"),
        ("[sites]", "line 5: This key or table is given twice"),
        ('[model]\nkind = "paper"', "It must be 'cascade' or 'extended'"),
        ('[time]\nearliest = { path = "a.gpkg" }', "[time] earliest.date: This is required"),
        ('[time]\nearliest = { path = "a", date = "b", wher = "c" }', "Did you mean 'where'?"),
        ('encoding = "klingon"', "This encoding is not known"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes(read, addition, said):
    with pytest.raises(InputError) as caught:
        read(LEAST + addition)
    assert said in str(caught.value)
    assert "study.toml" in str(caught.value)
    assert len(caught.value.problems) == 1
    assert not re.search("Input should|valid|Tuple|instance", str(caught.value.problems[0].fix))


def test_every_mistake_is_listed_at_once(read):
    with pytest.raises(InputError) as caught:
        read('[roads]\npth = "a.png"\nbounds = [11, 34, 8, 37]')
    places = {problem.place for problem in caught.value.problems}
    assert places == {"[roads] pth", "[roads] path", "[roads] bounds", "[sites]"}


def test_the_reference_spells_dates_as_they_are_read():
    page = REFERENCE.read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*`) \| (-?\d+)(?: to (-?\d+))? \|$", page, re.MULTILINE)
    assert len(rows) >= 10
    for cells, first, last in rows:
        spans = {parse_date(cell) for cell in re.findall("`(.*?)`", cells)}
        assert spans == {(int(first), int(last or first))}


def test_the_reference_names_every_limit():
    page = REFERENCE.read_text(encoding="utf-8")
    for name, limit in vars(limits).items():
        if name.isupper():
            assert (f"{limit // 2**20:,} MB" if "BYTES" in name else f"| {limit:,} |") in page, name
