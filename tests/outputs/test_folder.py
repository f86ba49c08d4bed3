import dataclasses
import json
import re
import shutil
import subprocess
import sys
from datetime import date
from hashlib import sha256
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

import chronovia
from chronovia.basics.errors import InputError
from chronovia.folder.loading import load
from chronovia.folder.saving import CSV_TABLES, check_writable, save
from chronovia.results.summary import FORMAT
from chronovia.study.settings import read_study

ANALYSES = ["dating", "validation", "fit", "calibration", "sensitivity", "stability", "ensemble"]
FEW = {"fit": {"shuffles": 9}, "sensitivity": {"draws": 8}, "ensemble": {"draws": 4}}
IDS = ["007", "NA", "=1+1", "Ἀθῆναι"]


def save_data(result, folder):
    save(result, folder, figures=False, report=False)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_equal(a, b):
    assert type(a) is type(b)
    if isinstance(a, gpd.GeoDataFrame):
        assert_geodataframe_equal(a, b)
        assert_equal(a.to_wkb(), b.to_wkb())
    elif isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b, check_exact=True)
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, strict=True)
    elif isinstance(a, dict):
        assert a.keys() == b.keys()
        for key in a:
            assert_equal(a[key], b[key])
    elif hasattr(a, "to_arrays"):
        assert_equal(a.to_arrays(), b.to_arrays())
    elif dataclasses.is_dataclass(a):
        for field in dataclasses.fields(a):
            assert_equal(getattr(a, field.name), getattr(b, field.name))
    else:
        assert a == b


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project").resolve()
    study = chronovia.write_demo(folder)
    return chronovia.run(study, out=folder / "results", steps=ANALYSES, seed=5, **FEW)


@pytest.fixture
def project(original, tmp_path):
    """A copy, in another place, of the demo's inputs and results."""
    return shutil.copytree(original.study.roads.path.parent, tmp_path / "moved é").resolve()


@pytest.fixture
def roads():
    lines = [[(10, 36), (10.4, 36)], [(10.2, 36), (10.2, 36.2)], [(10.2, 36.2), (10.4, 36)]]
    return gpd.GeoDataFrame(geometry=shapely.linestrings(lines), index=[7, 0, 3], crs=4326)


@pytest.fixture
def sites():
    places = {"lon": [10, 10.4, 10.2, 10.3], "lat": [36, 36, 36.2, 36.1]}
    return pd.DataFrame({"id": IDS, **places, "date": ["50 BC", "20 BC", "AD 80", "120-160"]})


def test_load_gives_back_an_equal_result(original):
    loaded = load(original.study.roads.path.parent / "results")
    assert_equal(loaded, original)
    assert_equal(loaded.explain(0), original.explain(0))


def test_csv_holds_the_numbers_exactly(original, project):
    for name in CSV_TABLES:
        table = pd.read_csv(project / "results" / f"{name}.csv", dtype=object)
        wanted = getattr(original, name).drop(columns="geometry", errors="ignore")
        assert list(table) == list(wanted)
        numbers = wanted.select_dtypes("number").astype(float)
        np.testing.assert_array_equal(table[list(numbers)].to_numpy(float), numbers)


def test_the_folder_holds_the_names_that_users_rely_on(project):
    def each(*prefixes):
        return " ".join(f"{prefix}_{year}" for prefix in prefixes for year in range(0, 301, 50))

    wanted = {
        "segments": f"segment road lon0 lat0 lon1 lat1 length_km active_by informed {each('p')}",
        "parents": "parent child distance_km probability",
        "sites": "id name period role link_km",
        "evidence": f"id period probability {each('p')} percentile baseline_percentile",
        "sensitivity": f"segment {each('mse')}",
        "stability": "id max_squared_change squared_change_km",
        "ensemble": f"segment {each('mean', 'sd')}",
    }
    for name, columns in wanted.items():
        header = pd.read_csv(project / "results" / f"{name}.csv", nrows=0).columns
        assert [column for column in header if column in columns.split()] == columns.split()
    summary = json.loads((project / "results" / "summary.json").read_bytes())
    assert summary["counts"].keys() >= {"segments", "links", "sites", "evidence"}
    assert summary["fit"].keys() >= {"auc", "baseline_auc", "p_value"}
    assert summary["calibration"].keys() >= {"rho", "low", "high"}
    assert summary["seconds"].keys() >= {"read", "network", "activation", *ANALYSES}
    assert summary["inputs"]["sites"] == sha256((project / "towns.csv").read_bytes()).hexdigest()


def test_every_file_column_and_key_is_documented(project):
    roads = gpd.read_file(project / "roads.geojson")[["id", "name", "geometry"]]
    roads["year"] = np.random.default_rng(0).integers(1, 300, len(roads))
    folder = project / "dated"
    settings = {"roads": {"path": roads, "built": "year"}}
    result = chronovia.run(project / "study.toml", steps=ANALYSES, settings=settings, **FEW)
    save_data(result, folder)
    names = {path.name + "/" * path.is_dir() for path in folder.iterdir()}
    for file in folder.rglob("*.csv"):
        names |= {file.name, *pd.read_csv(file, nrows=0)}
    for key, value in result.summary.items():
        is_listed = isinstance(value, dict) and key not in ("versions", "inputs", "seconds")
        names |= {key, *(value if is_listed else ())}
    manual = (Path(__file__).parents[2] / "docs" / "results.md").read_text("utf-8")
    names = {re.sub(r"^(opened|p|mse|mean|sd|se)_\d+$", r"\1_*", name) for name in names}
    assert {name for name in names if f"`{name}`" not in manual} == set()


def test_every_input_row_is_listed(roads, sites, tmp_path):
    idle = pd.DataFrame(
        [("far", 10.2, 36.5, "10"), ("late", 10, 36.01, "900"), ("vague", 10.1, 36, None)],
        columns=sites.columns,
    )
    rows = pd.concat([sites, idle, sites[:1].assign(date="AD 20")], ignore_index=True)
    finds = rows[:-1]
    time = {"boundaries": [0, 100, 200]}
    chronovia.run(roads, rows, finds, time=time, steps=["validation"], out=tmp_path)
    roles = ["root", "root", "child", "child", "unattached", "never", "undated", "root"]
    assert list(pd.read_csv(tmp_path / "sites.csv")["role"]) == roles
    scores = pd.read_csv(tmp_path / "evidence.csv")
    assert list(scores["probability"].isna()) == [False] * 4 + [True] * 3
    assert list(scores["reason"].isna()) == [True] * 4 + [False] * 3
    for layer, table in {"sites": rows, "evidence": finds}.items():
        assert len(gpd.read_file(tmp_path / "results.gpkg", layer=layer)) == len(table)


def test_the_study_file_repeats_the_run_from_a_moved_project(original, project):
    study = read_study(project / "results" / "study.toml")
    assert (study.seed, study.steps) == (5, ("activation", *ANALYSES))
    assert load(project / "results").study.sites.path == project / "towns.csv"
    again = chronovia.run(project / "results" / "study.toml", out=project / "results")
    for name in ("segments", "evidence", "sensitivity", "stability", "ensemble", "tables"):
        assert_equal(getattr(again, name), getattr(original, name))


def test_a_changed_input_is_noticed(project):
    towns = project / "towns.csv"
    towns.write_bytes(towns.read_bytes().replace(b"civitas", b"colonia", 1))
    with pytest.raises(InputError, match=r"towns\.csv.*changed"):
        chronovia.run(project / "results" / "study.toml")


def test_a_rerun_with_fewer_steps_removes_what_is_stale(project):
    results = project / "results"
    (results / "notes.txt").touch()
    chronovia.run(project / "study.toml", out=results, steps=["activation"])
    assert {path.name for path in results.glob("[!.]*")} == {
        *("segments.csv", "parents.csv", "sites.csv", "evidence.csv", "summary.json", "model"),
        *("results.gpkg", "segments.qml", "study.toml", "notes.txt"),
    }
    assert load(results).ensemble is None


@pytest.mark.parametrize("name", ["study.toml", "sites.csv", "figures/activation.png", "model"])
def test_a_users_file_with_one_of_our_names_is_refused_early(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    with pytest.raises(InputError, match="did not write it") as caught:
        check_writable(tmp_path)
    assert [problem.file for problem in caught.value.problems] == [tmp_path / name]


def test_our_own_file_is_not_replaced_when_it_is_an_input(project):
    before = contents(project)
    with pytest.raises(InputError, match=r"segments\.csv.*reads"):
        chronovia.run(
            project / "study.toml",
            evidence=project / "results" / "segments.csv",
            settings={"evidence": {"id": "segment", "x": "lon0", "y": "lat0", "date": "active_by"}},
            out=project / "results",
            steps=["activation"],
        )
    assert contents(project) == before


def test_figures_and_report_are_written_and_timed(roads, sites, tmp_path):
    result = chronovia.run(roads, sites, steps=["activation"])
    before = result.summary
    save(result, tmp_path)
    summary = load(tmp_path).summary
    assert result.summary == before
    assert summary["steps"] == ["activation", "figures", "report"]
    assert min(summary["seconds"][step] for step in ("writing", "figures", "report")) > 0
    assert (tmp_path / "report.html").is_file()
    assert (tmp_path / "figures" / "activation.png").is_file()
    save_data(result, tmp_path)
    assert not (tmp_path / "figures").exists()
    assert "report" not in load(tmp_path).summary["seconds"]


def test_an_interrupted_run_leaves_earlier_results(original, project, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("chronovia.folder.saving.write_store", interrupt)
    before = contents(project)
    with pytest.raises(KeyboardInterrupt):
        save_data(original, project / "results")
    assert contents(project) == before


def test_running_out_of_room_gives_a_message_and_leaves_earlier_results(project):
    pytest.importorskip("resource")
    script = """
import pathlib, resource, sys, chronovia
folder = pathlib.Path(sys.argv[1])
result = chronovia.load(folder)
for limit in range(1000, (folder / "results.gpkg").stat().st_size, 19000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    try:
        chronovia.save(result, folder, figures=False, report=False)
    except chronovia.InputError as error:
        assert "Cannot write here" in str(error)
    else:
        sys.exit(f"No error at {limit} bytes")
"""
    before = contents(project)
    subprocess.run([sys.executable, "-c", script, project / "results"], check=True)
    assert contents(project) == before


def test_users_text_comes_back_unchanged(roads, sites, tmp_path):
    result = chronovia.run(roads, sites, out=tmp_path, steps=["activation"])
    assert_equal(load(tmp_path), result)
    assert list(load(tmp_path).sites["id"]) == IDS
    assert list(gpd.read_file(tmp_path / "results.gpkg", layer="sites")["id"]) == IDS
    for file in tmp_path.rglob("*.csv"):
        assert '"=' not in file.read_text("utf-8")


FRAMES = {
    "plain": lambda roads, sites: (roads, sites),
    "projected": lambda roads, sites: (
        roads.to_crs(3395).rename_geometry("shape"),
        gpd.GeoDataFrame(sites[["id", "date"]], geometry=gpd.points_from_xy(sites.lon, sites.lat))
        .set_crs(4326)
        .to_crs(32632),
    ),
    "no crs": lambda roads, sites: (roads.set_crs(None, allow_override=True), sites),
    "no ids": lambda roads, sites: (roads, sites.drop(columns="id").set_axis([9, 2, 5, 0])),
    "ids in the index": lambda roads, sites: (roads, sites.set_index("id")),
    "mixed cells": lambda roads, sites: (
        roads.assign(fid="a", geom=[[1], {"a": 2}, None], seen=[date(14, 8, 19), None, None]),
        sites.assign(id=[1.0, "b", 3, "d"], date=[-50, "20 BC", 80.0, None]),
    ),
    "status table": lambda roads, sites: (
        roads,
        sites.drop(columns="date").join(
            pd.DataFrame({0: ["civitas", None, None, None], 50: pd.Categorical(["colonia"] * 4)})
        ),
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", FRAMES)
def test_frames_are_written_as_inputs_that_repeat_the_run(roads, sites, tmp_path, kind):
    first = chronovia.run(*FRAMES[kind](roads, sites), steps=["sensitivity"], **FEW)
    save_data(first, tmp_path / "first")
    save_data(load(tmp_path / "first"), tmp_path / "copy")
    for _ in range(2):  # a run into its own folder must keep the inputs there
        again = chronovia.run(tmp_path / "copy" / "study.toml", out=tmp_path / "copy")
    assert list(again.sites["id"]) == list(first.sites["id"])
    assert_equal(again.sensitivity, first.sensitivity)
    assert_equal(again.parents, first.parents)
    ours = first.segments.columns[: first.segments.columns.get_loc("built")]
    assert_equal(again.segments[ours], first.segments[ours])


def test_an_own_influence_function_is_not_passed_off_as_repeatable(roads, sites, tmp_path):
    result = chronovia.run(roads, sites, influence=lambda km: 1 / (1 + km), steps=[], out=tmp_path)
    with pytest.raises(InputError, match="influence function"):
        chronovia.run(tmp_path / "study.toml")
    assert_equal(load(tmp_path), result)


def test_odd_frames_are_loaded_as_they_were(roads, sites, tmp_path):
    roads = roads.assign(
        seen=pd.to_datetime(["2001-02-03", None, "1999-01-01"], utc=True).as_unit("ms"),
        day=[date(14, 8, 19), None, None],
        width=pd.array([2**60 + 1, None, 3], "Int64"),
        paved=pd.array([True, None, False], "boolean"),
        grade=pd.Categorical([2, None, 1], [3, 2, 1], ordered=True),
        mixed=[1, "1", [1]],
        blob=[b"\xff", None, b""],
        middle=shapely.centroid(roads.geometry.to_numpy()),
    ).astype({"middle": "geometry"})
    sites = sites.assign(date=[-50, "20 BC", 80.0, None], part=[1, "a", 1, 2])
    sites[7] = 0.5
    result = chronovia.run(roads, sites.set_index(["id", "part"]), steps=[], out=tmp_path)
    loaded = load(tmp_path)
    assert_equal(loaded, result)
    assert set(map(type, loaded.segments["mixed"])) == {int, str, list}


def test_a_figure_that_is_not_a_number_is_null_in_the_summary(project):
    result = load(project / "results")
    fit = result.record.fit.model_copy(update={"auc": np.float64("nan")})
    record = result.record.model_copy(update={"fit": fit})
    save_data(dataclasses.replace(result, record=record), project / "results")
    assert load(project / "results").summary["fit"]["auc"] is None


class Touch:
    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return self.file.touch, ()


def test_loading_never_unpickles(project):
    np.savez(project / "results" / "model" / "arrays.npz", rho=np.array(Touch(project / "ran")))
    with pytest.raises(InputError, match="damaged"):
        load(project / "results")
    assert not (project / "ran").exists()


def test_a_stored_table_cannot_name_a_file_elsewhere(project):
    store = project / "results" / "model"
    contents = json.loads((store / "contents.json").read_bytes())
    contents["tables"]["tables./elsewhere"] = contents["tables"]["parents"]
    (store / "contents.json").write_text(json.dumps(contents), encoding="utf-8")
    with pytest.raises(InputError, match="no table is called"):
        load(project / "results")


def test_one_changed_bit_in_a_stored_number_is_noticed(original, project):
    file = project / "results" / "model" / "stability.parquet"
    stored = bytearray(file.read_bytes())
    stored[stored.index(original.stability["squared_change_km"].iloc[5].tobytes())] ^= 1
    file.write_bytes(stored)
    with pytest.raises(InputError, match="damaged"):
        load(project / "results")


def test_a_later_format_is_refused(project):
    file = project / "results" / "summary.json"
    summary = json.loads(file.read_bytes())
    assert summary["format"] == FORMAT
    file.write_text(json.dumps(summary | {"format": FORMAT + 1}), encoding="utf-8")
    with pytest.raises(InputError, match=rf"format {FORMAT + 1}.*Upgrade"):
        load(file.parent)


@pytest.mark.parametrize(
    "name", ["summary.json", "model/contents.json", "model/arrays.npz", "model/sites.parquet"]
)
def test_a_damaged_folder_is_refused(project, name):
    file = project / "results" / name
    for damaged in (file.read_bytes()[:200], b"", b"[]"):
        file.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            load(project / "results")
    file.unlink()
    with pytest.raises(InputError, match=r"damaged|no results"):
        load(project / "results")
