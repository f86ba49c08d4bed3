import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import chronovia
from chronovia.inputs.read import read_inputs


def activate(*inputs, **tables):
    return chronovia.run(*inputs, steps="activation", settings=tables)


@pytest.fixture(scope="module")
def study(shared):
    return shared / "data/empire/study.toml"


@pytest.fixture(scope="module")
def empire(study):
    return activate(study)


def test_the_empire_is_accounted_for(empire):
    assert (len(empire.sites), len(empire.evidence)) == (1388, 1057)
    assert empire.evidence["year"].count() == 989
    assert (empire.sites["role"] != "unattached").sum() == pytest.approx(1164, abs=3)
    assert empire.segments["length_km"].sum() == pytest.approx(190_600, abs=100)
    assert empire.sites["year_from"].equals(empire.sites["year_to"])


def test_check_lists_the_end_date_as_ignored(study):
    assert any("ignored" in line and "'End Date'" in line for line in chronovia.check(study))


def test_the_cp1252_csv_equals_the_workbook(study, empire):
    from_csv = activate(study, study.with_name("Hanson2016_Cities_OxREP.csv"))
    columns = ["id", "name", "year", "role"]
    pd.testing.assert_frame_equal(from_csv.sites[columns], empire.sites[columns])
    alphas = (result.segments.filter(regex="^p_") for result in (from_csv, empire))
    np.testing.assert_allclose(*alphas, atol=1e-7)


def test_the_zipped_roads_with_sea_routes(study):
    sea = {"path": study.with_name("orbis_routes.geojson"), "where": "t = 'coastal'", "cost": 0.2}
    settings = chronovia.read_study(study).model_dump(exclude_unset=True)
    settings |= {"roads": {"path": study.with_name("ba_roads.zip")}, "waterways": [sea]}
    inputs = read_inputs(chronovia.Study(**settings))
    assert len({*inputs.roads["road"], *inputs.dropped["road"]}) == 2739
    assert (
        inputs.waterways["road"].nunique() == (gpd.read_file(sea["path"])["t"] == "coastal").sum()
    )


def test_the_levant_is_measured_on_the_ground(shared):
    file = shared / "data/levant/south_case_roads.shp"
    lines = gpd.read_file(file)
    ends = lines.interpolate(0).force_2d()[:10]
    result = activate(file, gpd.GeoDataFrame({"year": range(10, 110, 10)}, geometry=ends))
    assert (result.sites["link_km"] < 0.001).all()
    roads = read_inputs(result.study, result.frames).roads
    assert roads["road"].nunique() == 60
    geodesic = roads.crs.get_geod().geometry_length
    assert sum(map(geodesic, roads.geometry)) / 1000 == pytest.approx(2809, abs=1)


def test_the_full_size_image_keeps_its_roads_whole(shared):
    study = shared / "data/tunisia/study.toml"
    table = {"path": study.with_name("roads_35.png"), "bounds": [8, 35, 11.5, 37.5], "cell_km": 3.5}
    result = activate(study, roads=table)
    assert result.summary["counts"]["components"] <= 3
    mask = read_inputs(result.study).roads.mask
    assert ndimage.label(mask, np.ones((3, 3)))[1] == 3  # two short roads are drawn on their own
