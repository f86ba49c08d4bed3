import geopandas as gpd
import pytest
import shapely

import chronovia
from chronovia.datasets.demo import LAND

FILES = ["milestones.csv", "roads.geojson", "study.toml", "towns.csv"]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def study(tmp_path):
    return chronovia.write_demo(tmp_path / "new" / "démo")


def test_the_province_is_plausible_and_called_synthetic(study):
    result = chronovia.run(study, steps=["calibration"])
    counts, rho = result.summary["counts"], result.summary["calibration"]
    assert counts["components"] == 1
    assert {role for role, n in counts["roles"].items() if n} == {"root", "child", "never"}
    assert 0.5 * counts["road_km"] < counts["active_km"] < counts["informed_km"]
    assert counts["informed_km"] < 0.98 * counts["road_km"]
    assert rho["low"] < result.study.model.rho < rho["high"]
    roads = gpd.read_file(study.with_name("roads.geojson")).geometry
    assert shapely.covers(LAND.buffer(0.02), roads).all()
    assert all(b"synthetic" in text for text in contents(study.parent).values())


def test_a_second_run_restores_what_is_missing(study):
    before = contents(study.parent)
    assert sorted(before) == FILES
    study.with_name("towns.csv").unlink()
    chronovia.write_demo(study.parent)
    assert contents(study.parent) == before


@pytest.mark.parametrize("name", ["study.toml", "towns.csv"])
def test_a_second_run_leaves_edits_alone(study, name):
    study.with_name(name).write_bytes(b"mine")
    study.with_name("milestones.csv").unlink()
    before = contents(study.parent)
    with pytest.raises(chronovia.InputError, match=rf"{name}: .*left as it is"):
        chronovia.write_demo(study.parent)
    assert contents(study.parent) == before


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(chronovia.InputError, match="Cannot write here"):
        chronovia.write_demo(tmp_path / "file")
