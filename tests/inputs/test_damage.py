"""Files that are cut short, corrupt, changed or too large."""

import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import openpyxl
import pandas as pd
import pytest
import rasterio
from inputs.desk import ENGINES, HEADER, TOWNS, roads
from PIL import Image

import chronovia
from chronovia.basics import limits
from chronovia.inputs.read import read_inputs

BOUNDS = [9.9, 35.9, 10.5, 36.3]
DAMAGED = [
    *("a.gpkg", "a.shp", "a.shx", "a.dbf", "a.prj", "a.geojson", "a.kml", "a.fgb", "a.zip"),
    *("a.png", "a.jpg", "a.tif", "a.xlsx", "a.ods"),
]


def save_sound(desk, name):
    """Save the file, with any that go with it, and give the tables of a study that reads it."""
    file, suffix = desk.folder / name, name[2:]
    cross = np.eye(40, dtype=np.uint8) * 255
    if suffix in ("xlsx", "ods"):
        pd.DataFrame(TOWNS, columns=HEADER).to_excel(file, index=False, engine=ENGINES[suffix])
        return {"sites": name}
    if suffix in ("png", "jpg"):
        Image.fromarray(cross).save(file)
        return {"roads": {"path": name, "bounds": BOUNDS}}
    if suffix == "tif":
        place = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.01, 0, 10, 0, -0.01, 36.3)}
        with rasterio.open(file, "w", "GTiff", 40, 40, 1, dtype="uint8", **place) as tiff:
            tiff.write(cross, 1)
    elif suffix == "zip":
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(desk.folder / "roads.geojson", "roads.geojson")
    else:
        name = "a.shp" if suffix in ("shx", "dbf", "prj") else name
        desk.save(name, roads(name=["Main", "Branch"]).to_crs(4326 if suffix == "kml" else 3395))
    return {"roads": name}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_file_cut_short_is_refused(desk, name):
    tables = save_sound(desk, name)
    desk.read(**tables)
    whole = (desk.folder / name).read_bytes()
    for length in (3, len(whole) // 4, len(whole) // 2, len(whole) * 3 // 4):
        desk.save(name, whole[:length])
        assert desk.refusal(**tables).startswith("/a.")


@pytest.mark.parametrize("name", DAMAGED)
def test_a_corrupt_file_gives_no_traceback(desk, name):
    tables, random = save_sound(desk, name), np.random.default_rng(0)
    whole = np.fromfile(desk.folder / name, np.uint8)
    for _ in range(8):
        broken = whole.copy()
        broken[random.integers(len(whole), size=4)] = random.integers(256, size=4)
        desk.save(name, broken.tobytes())
        try:
            assert len(desk.read(**tables).sites) == len(TOWNS)
        except chronovia.InputError as error:
            assert all(problem.file and problem.fix for problem in error.problems)  # noqa: PT017


def test_an_old_workbook_cut_short(desk, shared):
    whole = (shared / "data/tunisia/city_database.xls").read_bytes()
    for length in (100, 5000, len(whole) // 2):
        assert "as a workbook" in desk.refusal(sites=desk.save("a.xls", whole[:length]))


def test_files_that_are_absent_or_something_else(desk):
    assert "no such file" in desk.refusal(roads="absent.gpkg")
    assert "folder" in desk.refusal(roads=".")
    assert "empty" in desk.refusal(sites=desk.save("empty.csv", ""))
    assert "Save the table as CSV" in desk.refusal(sites=desk.save("towns.docx", "text"))
    assert "not plain text" in desk.refusal(sites=desk.save("a.csv", bytes(range(256))))
    desk.save("a.shp", roads())
    (desk.folder / "a.shx").unlink()
    assert ".shx file is missing" in desk.refusal(roads="a.shp")


@pytest.mark.parametrize("changed", ["a.shp", "a.dbf", "a.prj", "area.geojson", "sites.csv"])
def test_a_changed_input_is_noticed(desk, changed):
    area = desk.save("area.geojson", roads(roads().union_all().buffer(1)))
    study = desk.read(roads={"path": desk.save("a.shp", roads()), "area": area}).study
    assert read_inputs(study).study == study
    with (desk.folder / changed).open("ab") as file:
        file.write(b"\n")
    with pytest.raises(chronovia.InputError, match="has changed since its sha256"):
        read_inputs(study)


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        ("VERTICES", "a.geojson"),
        ("VERTICES", "a.gpkg"),
        ("UNPACKED_BYTES", "a.zip"),
        ("PIXELS", "a.tif"),
        ("ROAD_PIXELS", "a.png"),
        ("SITES", "a.xlsx"),
        ("SHEET_CELLS", "a.ods"),
        ("TABLE_BYTES", "a.xlsx"),
        ("TABLE_ROWS", "a.shp"),
        ("PERIODS", "a.shp"),
    ],
)
def test_each_limit(desk, monkeypatch, limit, name):
    tables = save_sound(desk, name)
    monkeypatch.setattr(limits, limit, 2)
    assert "limit" in desk.refusal(**tables)


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from chronovia.cli import main
main()
"""


def capped_check(*files):
    pytest.importorskip("resource")
    command = [sys.executable, "-c", CAPPED, "check", *files]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    return done.stderr.strip().splitlines()


@pytest.mark.slow
def test_a_huge_shapefile_is_refused_under_a_cap_on_memory_and_time(desk):
    desk.save("long.shp", roads())
    with (desk.folder / "long.shp").open("r+b") as file:
        file.seek(24)
        file.write((2**29).to_bytes(4))
        file.truncate(2**30)
    (message,) = capped_check(desk.folder / "long.shp", desk.folder / "sites.csv")
    assert "vertices, and the limit is" in message


def test_huge_inputs_are_refused_under_a_cap_on_memory_and_time(desk):
    Image.new("L", (1, 1)).save(desk.folder / "a.png")
    png = bytearray((desk.folder / "a.png").read_bytes())
    png[16:24] = struct.pack(">II", 100_000, 100_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    desk.save("a.png", bytes(png))

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "stray"
    book.save(desk.folder / "a.xlsx")

    pd.DataFrame({"stray": [1]}).to_excel(desk.folder / "small.ods", index=False, engine="odf")
    with (
        zipfile.ZipFile(desk.folder / "small.ods") as small,
        zipfile.ZipFile(desk.folder / "a.ods", "w") as large,
    ):
        for name in small.namelist():
            content = small.read(name)
            for tag, what in ((b"row", b"rows"), (b"cell", b"columns")):
                start = b"<table:table-" + tag
                content = content.replace(
                    start, start + b' table:number-%s-repeated="16000"' % what
                )
            large.writestr(name, content)

    with zipfile.ZipFile(desk.folder / "a.zip", "w") as archive:
        archive.writestr("a.geojson", "{}")
        archive.getinfo("a.geojson").file_size = 2**40

    desk.save(
        "study.toml",
        """
        roads = { path = "a.png", bounds = [10, 36, 11, 37] }
        waterways = [{ path = "a.zip" }]
        sites = { path = "a.xlsx" }
        evidence = { path = "a.ods" }
        """,
    )
    messages = capped_check(desk.folder / "study.toml")
    assert ["the limit is" in message for message in messages] == [True] * 4
