"""Data as gazetteers and GIS programs publish it. Where a message advises a fix, it is applied."""

import json
import re
import shutil
import sqlite3
import tomllib
import zipfile
from contextlib import closing
from datetime import date
from pathlib import Path

import geopandas as gpd
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely
from inputs.desk import HEADER, TOWNS, assert_towns, csv, roads, towns

import chronovia

REPORTED = Path(__file__).parent / "reported"
CLEAN = csv([HEADER, *TOWNS])


def advised(message, key):
    """Give the setting that a message advises, read as a study file would read it."""
    value = re.search(rf"""\b{key} = ("(?:[^"\\]|\\.)*"|'[^']*'|\[[^]]*\])""", message)
    return tomllib.loads(f"{key} = {value[1]}")


def zipped(desk, name, *files):
    with zipfile.ZipFile(desk.folder / name, "w") as archive:
        for file in files:
            for part in file.iterdir() if file.is_dir() else [file]:
                archive.write(part, part.relative_to(file.parent.parent))
    return name


@pytest.mark.parametrize("position", ["NA,NA", "0,0", "10,", ",36", "NULL,36"])
@pytest.mark.parametrize("where", [None, "name <> 'Rome' OR year > 0"])
def test_rows_with_no_position(desk, position, where):
    desk.save("sites.csv", CLEAN + f"Lost,{position},20\n")
    assert_towns(desk.read(sites=advised(desk.refusal(sites={"where": where}), "where")).sites)


def test_features_with_no_position(desk):
    lost = gpd.GeoDataFrame({"year": [1, 2]}, geometry=[None, shapely.Point(0, 0)], crs=4326)
    name = desk.save("sites.gpkg", pd.concat([towns(), lost]))
    assert_towns(
        desk.read(sites={"path": name, **advised(desk.refusal(sites=name), "where")}).sites
    )


def test_all_codes_are_named_at_once_and_join_those_listed(desk):
    desk.dated(1880, 0, -99, -98, 9999, "lost", 1905)
    fix = advised(desk.refusal(sites={"missing": ["lost"]}), "missing")
    assert desk.read(sites=fix).sites["year"].dropna().tolist() == [1880, 1905]


@pytest.mark.parametrize("key", ["built", "closed"])
@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"YearBC": [312, 220]}, "header says"),
        ({"calBC": ["220-312", "100"]}, "header says"),
        ({"age_calBP": [2050, -20]}, "header says"),
        ({"year": [312, 109], "era": ["BC", "AD"]}, "'era' says BC"),
        ({"year": [-98, 1900]}, "missing = [-98]"),
    ],
)
def test_the_dates_of_roads_are_judged_like_any_other(desk, key, columns, said):
    desk.save("roads.geojson", roads(**columns).to_json())
    assert said in desk.refusal(roads={key: next(iter(columns))})


def test_years_that_end_before_they_start(desk):
    desk.save("roads.geojson", roads(a=[312, 220], b=[100, 50]).to_json())
    assert "seem to be years BC" in desk.refusal(roads={"built": "a", "closed": "b"})
    rows = [[*town, end] for town, end in zip(TOWNS, (300, 300, 70), strict=True)]
    desk.save("sites.csv", csv([[*HEADER, "to"], *rows, ["A", 10.1, 36, 5, 90]]))
    assert "'to' is earlier than 'year' in row 4" in desk.read().warnings[0]


def test_a_month_among_months_is_no_range(desk):
    desk.dated("1901-12", "1890")
    assert "could be a month, or a range" in desk.refusal()
    desk.dated("1901-12", "1890-03")
    assert desk.read().sites["year"].tolist() == [1901, 1890]


@pytest.mark.parametrize(
    ("people", "kept"),
    [
        (["950", "1,200", "1,200,000"], 2),
        (["950", "1 200", "NA"], 1),
        (["950,5", "1,200", "1200"], 1),
        (["950", "1,200", "20"], None),
        (["950", "1.200", "2000"], None),
    ],
)
def test_where_reads_thousands_or_refuses(desk, people, kept):
    rows = [[*town, count] for town, count in zip(TOWNS, people, strict=True)]
    desk.save("sites.csv", csv([[*HEADER, "people"], *rows], ";"))
    if kept:
        assert len(desk.read(sites={"where": "people > 1000"}).sites) == kept
    else:
        assert "could be in thousands" in desk.refusal(sites={"where": "people > 1000"})


def test_where_still_finds_a_word_that_can_mean_no_value(desk):
    desk.save("roads.geojson", roads(state=["unknown", "known"]).to_json())
    assert len(desk.read(roads={"where": "state = 'unknown'"}).roads) == 1
    (warning,) = desk.read(roads={"where": "state IN ('known', 'Known')"}).warnings
    assert "'Known', which no feature has" in warning


@pytest.mark.parametrize(
    ("encoding", "page", "stated"),
    [
        ("utf-8", None, None),
        ("utf-8", "65001", None),
        ("utf-8", "System", None),
        ("cp1250", "ANSI 1250", None),
        ("iso8859-2", "88592", None),
        ("cp1250", None, "cp1250"),
        ("cp1250", "UTF-8", "windows-1250"),
    ],
)
def test_a_shapefiles_encoding(desk, encoding, page, stated):
    roads(třída=["Łódź", "Győr"]).to_file(desk.folder / "a.shp", encoding=encoding)
    (desk.folder / "a.cpg").unlink()
    if page:
        desk.save("a.cpg", page)
    inputs = desk.read(roads={"path": "a.shp", "where": "třída = 'Łódź'", "encoding": stated})
    assert inputs.roads["třída"].tolist() == ["Łódź"]
    assert any(said.startswith("a.shp: text is in") for said in inputs.understood)


def test_a_tables_encoding(desk):
    desk.save("sites.csv", CLEAN.replace("West", "Łódź"), "cp1250")
    assert "sites.csv: text is in Windows-1252; if names look" in " ".join(desk.read().understood)
    assert desk.read(sites={"encoding": "cp1250"}).sites["name"][0] == "Łódź"
    desk.save("sites.csv", CLEAN.replace("West", "Béja").encode().replace(b"North", b"N\xc3"))
    assert desk.read(sites=advised(desk.refusal(), "encoding")).sites["name"][0] == "Béja"


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "fgb", "geojson"])
def test_a_damaged_or_bc_value_in_a_column_that_is_not_used(desk, suffix):
    seen = pd.array([date(1777, 1, 2)] * 3, "date32[pyarrow]")
    file = desk.folder / f"a.{suffix}"
    towns().assign(note="QQQQ", seen=seen).to_file(file, use_arrow=True)
    file = file.with_suffix(".dbf") if suffix == "shp" else file
    damaged = file.read_bytes().replace(b"QQQQ", b"QQQ\xc3").replace(b"1777", b"-077", 1)
    file.write_bytes(damaged.replace(b"1777", b"0000", 1))
    assert_towns(desk.read(sites=f"a.{suffix}").sites.sort_values("year"))


def test_a_shapefiles_days(desk):
    days = pd.array([date(1777, 1, 2), None, date(1905, 6, 1)], "date32[pyarrow]")
    towns().assign(year=days).to_file(desk.folder / "a.shp", use_arrow=True)
    assert desk.read(sites="a.shp").sites["year"].tolist() == [1777, pd.NA, 1905]


def test_a_bc_day_in_a_geopackages_date_field(desk):
    name = desk.save("a.gpkg", towns().drop(columns="year"))
    with closing(sqlite3.connect(desk.folder / name)) as database:
        for (trigger,) in database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            database.execute(f"DROP TRIGGER {trigger}")
        database.execute("ALTER TABLE a ADD COLUMN date DATE")
        days = [["-0050-03-15", 1], ["-0020-01-01", 2], ["0080-12-31", 3]]
        database.executemany("UPDATE a SET date = ? WHERE fid = ?", days)
        database.commit()
    assert_towns(desk.read(sites=name).sites)


@pytest.mark.parametrize("form", ["POINT ({} {})", "Point({} {})", "SRID=4326;POINT Z ({} {} 5)"])
def test_points_as_wkt(desk, form):
    rows = [[name, form.format(lon, lat), year] for name, lon, lat, year in TOWNS]
    desk.save("sites.csv", "Towns\n" + csv([["name", "coord", "year"], *rows]))
    assert_towns(desk.read().sites)


def test_a_geopackage_table_with_coordinates_in_columns(desk):
    pyogrio.write_dataframe(pd.DataFrame(TOWNS, columns=HEADER), desk.folder / "a.gpkg")
    assert_towns(desk.read(sites="a.gpkg").sites)


def test_one_file_of_roads_and_towns(desk):
    name = desk.save("both.geojson", pd.concat([roads(), towns()], ignore_index=True).to_json())
    inputs = desk.read(roads=name, sites=name)
    assert_towns(inputs.sites)
    assert len(inputs.roads) == 2


def test_a_zipped_geodatabase(desk):
    name = zipped(desk, "a.zip", REPORTED / "gdb" / "roads.gdb")
    assert len(desk.read(roads=name).roads) == 2


def test_a_layer_in_one_of_several_files_in_a_zip(desk):
    for layer in ("old", "new"):
        roads().to_file(desk.folder / "a.gpkg", layer=layer)
    shutil.copy(desk.folder / "a.gpkg", desk.folder / "b.gpkg")
    source = {"path": zipped(desk, "a.zip", desk.folder / "a.gpkg", desk.folder / "b.gpkg")}
    for _ in ("the file", "its layer"):
        source |= advised(desk.refusal(roads=source), "layer")
    study = desk.read(roads=source).study
    assert study.roads.layer.endswith("a.gpkg/old")


def test_layer_is_never_ignored(desk):
    assert "not called 'rivers'" in desk.refusal(roads={"layer": "rivers"})
    assert len(desk.read(roads={"layer": "roads"}).roads) == 2
    assert "has no layers" in desk.refusal(sites={"layer": "towns"})
    name = zipped(desk, "a.zip", desk.folder / "roads.geojson")
    assert "'rivers' is not one" in desk.refusal(roads={"path": name, "layer": "rivers"})


def test_fid_serves_in_where(desk):
    name = desk.save("a.gpkg", roads())
    assert desk.read(roads={"path": name, "where": "fid = 2"}).roads["road"].tolist() == ["2"]


def test_several_files_are_one_input_and_a_saved_study_finds_them(desk):
    lines = [desk.save("a.shp", roads()[:1].to_crs(3395)), desk.save("b.gpkg", roads()[1:])]
    desk.save("a.csv", csv([HEADER, *TOWNS[:2]]))
    desk.save("b.csv", csv([[name.upper() for name in HEADER], TOWNS[2]], ";"))
    study = desk.study(roads={"path": lines}, sites={"path": ["a.csv", "b.csv"]})
    result = chronovia.run(study, steps="report", out=desk.folder / "out", progress=False)
    assert_towns(result.sites)
    assert set(result.segments["road"]) == {"0 of a.shp", "1 of b.gpkg"}
    assert result.segments["length_km"].sum() == pytest.approx(58.26, abs=0.01)
    assert chronovia.check(desk.folder / "out" / "study.toml", progress=False)
    desk.save("b.csv", csv([HEADER, ["North", 10.2, 36.2, "Roman"]]))
    assert desk.refusal(sites={"path": ["a.csv", "b.csv"]}).startswith("/b.csv, row 2")


def test_a_file_of_a_list_that_lacks_a_column_is_named(desk):
    desk.save("b.csv", "name,lon,lat,founded by\nSouth,10.1,36,5\n")
    warnings = desk.read(sites={"path": ["sites.csv", "b.csv"]}).warnings
    assert "b.csv: unlike another file of the list, it has no 'year'." in warnings


def test_one_province_as_the_area(desk):
    boxes = [shapely.box(9, 35, 10.1, 37), shapely.box(10.1, 35, 11, 37)]
    name = desk.save("provinces.geojson", roads(*boxes, name=["Numidia", "Africa"]).to_json())
    study = desk.study(roads={"area": {"path": name, "where": "name = 'Africa'"}})
    result = chronovia.run(study, steps="activation", out=desk.folder / "out", progress=False)
    assert result.segments.total_bounds[0] == pytest.approx(10.1)
    assert chronovia.check(desk.folder / "out" / "study.toml", progress=False)


def test_keys_that_differ_in_case_and_disagree_stay_apart(desk):
    content = json.loads(roads(Year=[20, 30], year=[80, None]).to_json())
    desk.save("roads.geojson", json.dumps(content))
    assert desk.read(roads={"built": "Year"}).roads["built"].tolist() == [20, 30]


def test_boundaries_may_be_written_with_their_eras(desk):
    assert desk.read(time={"boundaries": ["50 BC", 0, "AD 50"]}).boundaries == (-50, 0, 50)
    assert "must rise" in desk.refusal(time={"boundaries": [100, "50 BC"]})


def test_the_callers_paths_start_from_the_working_folder(desk, monkeypatch):
    files = '[roads]\npath = "../roads.geojson"\n[sites]\npath = "../sites.csv"\n'
    desk.save("finds.csv", "lon,lat,year\n10.1,36,60\n")
    desk.save("project/finds.csv", "lon,lat,year\n10.1,36,70\n")
    monkeypatch.chdir(desk.folder)
    for evidence in ("", '[evidence]\npath = "finds.csv"'):
        study = desk.save("project/a.toml", files + evidence)
        result = chronovia.run(study, evidence="finds.csv", steps="activation", progress=False)
        assert result.evidence["year"].tolist() == [60]


def test_a_range_of_exponents_does_not_become_one_of_rates(desk):
    study = desk.study(model={"decay": "power", "rho": 2}, ensemble={"rho": [1, 3]})
    change = {"model": {"decay": "exponential"}, "steps": "activation", "progress": False}
    with pytest.raises(chronovia.InputError, match="range of exponents"):
        chronovia.run(study, **change)
    assert chronovia.run(study, ensemble={"rho": [0.1, 1]}, **change).study.ensemble.rho == (0.1, 1)


def test_check_refuses_what_run_would(desk):
    with pytest.raises(chronovia.InputError, match="needs an"):
        chronovia.check(desk.study(), steps=["ensemble"])


def test_the_cleaned_bounds_of_an_inscription_outrank_its_raw_dating(desk):
    header = "longitude,latitude,dating from,dating to,date not before,date not after\n"
    evidence = desk.read(evidence=desk.save("a.csv", header + "10.1,36,a: 60,a: 70,60,70")).evidence
    assert evidence["year"].tolist() == [65]


def test_a_slip_in_a_published_file_can_be_taken_as_unknown(desk):
    slips = ["Byzantine", "Lepidus (189-187 CE)", "45000"]
    desk.dated("Trajan (98-117 CE)", *slips)
    assert desk.refusal().count("list the cell's text under missing") == 3
    assert desk.read(sites={"missing": slips}).sites["year"].dropna().tolist() == [107]


def test_a_days_number_among_days_is_no_year(desk):
    desk.dated("1850-03-14", 725)
    assert "number for a day" in desk.refusal()
    desk.dated("1850-03-14", "AD 725")
    assert desk.read().sites["year"].tolist() == [1850, 725]


def test_an_era_format_in_an_old_workbook(desk):
    assert_towns(desk.read(sites=str(REPORTED.parent / "era-format.xls")).sites)


def save_workbook(desk, extra, shown="General", sheets=1):
    book = openpyxl.Workbook()
    for row, cell in zip([HEADER, *TOWNS], ["extra", *extra], strict=True):
        book.active.append([*row, cell])
        book.active.cell(book.active.max_row, 5).number_format = shown
    for _ in range(sheets - 1):
        book.copy_worksheet(book.active)
    book.save(desk.folder / "a.xlsx")
    return "a.xlsx"


@pytest.mark.parametrize("shown", ["yyyy-mm-dd", "[h]:mm", '[>9]0" BC";0'])
def test_odd_values_in_a_workbooks_unused_column(desk, shown):
    assert_towns(desk.read(sites=save_workbook(desk, [-800_000, 1e15, "#REF!"], shown)).sites)


def test_where_trusts_a_workbooks_numbers_and_doubts_its_text(desk):
    where = {"path": save_workbook(desk, [950, 1.234, 2000]), "where": "extra > 900"}
    assert len(desk.read(sites=where).sites) == 2
    save_workbook(desk, [950, "1.234", 2000])
    assert "could be in thousands" in desk.refusal(sites=where)


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("name,lon,x,lat,year\nA,10,10,36,5\n", "x"),
        ("name,lon,lat,year,date\nA,10,36,5,5\n", "date"),
        ("id,lon,lat,year\nA,10,36,5\nA,10.2,36,6\n", "id"),
        ("name,lon,lat,year,Status 0-50,Status 50-100\nA,10,36,5,civitas,colonia\n", "date"),
        ("name,lon,lat,year,Status 0-50,Status 50-100\nA,10,36,5,civitas,colonia\n", "status"),
        ("name,lon,lat,Status 0-50,Status 50-99,Status now\nA,10,36,,colonia,colonia\n", "status"),
        ("name,easting,northing,year\nA,590000,3984000,5\n", "crs"),
        (None, "sheet"),
    ],
)
def test_the_setting_that_a_message_advises_works(desk, content, key):
    path = desk.save("a.csv", content) if content else save_workbook(desk, [1, 2, 3], sheets=2)
    assert len(desk.read(sites={"path": path, **advised(desk.refusal(sites=path), key)}).sites)


def test_named_roads_in_a_frame_keep_their_ids_when_the_run_is_repeated(desk):
    out, options = desk.folder / "out", {"steps": "activation", "progress": False}
    first = chronovia.run(roads(name=["a", "b"]), towns(), out=out, **options)
    assert (
        chronovia.run(out / "study.toml", **options).segments["road"].equals(first.segments["road"])
    )


def test_a_note_that_mentions_a_crs_is_only_text(desk):
    desk.save("roads.geojson", roads(note=["its 'crs': unknown", ""]).to_json())
    assert len(desk.read().roads) == 2
