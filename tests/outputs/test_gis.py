import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import geopandas as gpd
import pandas as pd
import pyogrio
import pytest
import shapely

import chronovia
from chronovia.outputs import theme
from chronovia.outputs.gis import write_geopackage, write_layer
from chronovia.outputs.timeline import Animated, Calendar, timeline_style

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # how GDAL complains

ROADS = {
    "west": [(10, 36), (10.2, 36)],
    "east": [(10.2, 36), (10.4, 36)],
    "north": [(10.2, 36.001), (10.2, 36.2)],
    "far": [(10.4, 36), (11.4, 36)],
    "dead end": [(10, 36), (9.8, 36)],
}
CLASSES = theme.probability_scale("").styles
SITES = [("a", 10, 36, -150), ("b", 10.4, 36, -60), ("c", 10.2, 36.2, 70), ("d", 11.4, 36, -140)]


def write(folder, boundaries):
    lines = shapely.linestrings(list(ROADS.values()))
    roads = gpd.GeoDataFrame({"id": list(ROADS)}, geometry=lines, crs=4326)
    sites = pd.DataFrame(SITES, columns=["id", "lon", "lat", "date"])
    settings = {"roads": {"id": "id"}, "time": {"boundaries": boundaries}}
    result = chronovia.run(roads, sites, sites, steps=["validation"], settings=settings)
    write_geopackage(result, folder / "results.gpkg")
    return folder / "results.gpkg"


def query(file, sql):
    with closing(sqlite3.connect(file)) as database:
        return database.execute(sql).fetchall()


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return write(tmp_path_factory.mktemp("gis"), [-100, -50, 50, 100])


def test_every_table_is_a_listed_layer_of_one_geometry_type(file):
    layers = dict(pyogrio.list_layers(file))
    assert layers.keys() >= {"segments", "sites", "evidence", "repairs", "timeline"}
    assert layers.keys() == {
        name for (name,) in query(file, "SELECT table_name FROM gpkg_contents")
    }
    for name, shape in layers.items():
        if shape:
            layer = gpd.read_file(file, layer=name)
            assert (set(layer.geom_type), layer.crs) == ({shape}, "EPSG:4326")


def test_years_are_whole_numbers_even_bc(file):
    rows = query(file, "SELECT road, active_by, typeof(active_by) FROM segments")
    assert {("west", -50, "integer"), ("north", 100, "integer")} <= set(rows)
    assert ("dead end", None, "null") in rows


def test_the_default_style_draws_each_segment_once_and_not_informed_apart(file):
    sql = "SELECT styleQML FROM layer_styles WHERE f_table_name = 'segments' AND useAsDefault"
    ((qml,),) = query(file, sql)
    assert qml == file.with_name("segments.qml").read_text("utf-8")
    drawn = [
        (road, rule.get("label"))
        for rule in ElementTree.fromstring(qml).iterfind(".//rule[@filter]")
        for (road,) in query(file, f"SELECT road FROM segments WHERE {rule.get('filter')}")
    ]
    assert [(len(drawn),)] == query(file, "SELECT count(*) FROM segments")
    assert dict(drawn)["dead end"] == theme.NOT_INFORMED.label
    assert dict(drawn)["far"] == CLASSES[0].label
    assert dict(drawn)["north"] == CLASSES[-1].label


def test_the_timeline_dates_roads_bc_a_thousand_years_later(file):
    rows = query(file, "SELECT road, begins, ends FROM timeline JOIN segments USING (segment)")
    assert {road: (begins, ends) for road, begins, ends in rows if road} == {
        "west": ("0901-01-01", "1100-12-31"),
        "east": ("0901-01-01", "1100-12-31"),
        "north": ("1051-01-01", "1100-12-31"),
    }
    assert pyogrio.read_info(file, layer="timeline")["ogr_types"][:2] == ["OFTDate", "OFTDate"]


def test_a_frame_is_drawn_by_the_period_in_which_it_starts():
    years = [10, 20, 35, 50, 400]
    rules = list(
        ElementTree.fromstring(timeline_style(Calendar(years), Animated("", "p", "", ()))).iter(
            "rule"
        )
    )
    for certain in years:
        row = ", ".join(f"{int(year == certain)} AS p_{year}" for year in years)
        for start, period in {1: 10, 10: 10, 11: 20, 35: 35, 36: 50, 51: 400, "NULL": 400}.items():
            test = rules[-1].get("filter").replace("year(@map_start_time)", str(start))
            assert query(":memory:", f"SELECT {test} FROM (SELECT {row})") == [(period == certain,)]


@pytest.mark.parametrize(
    ("boundaries", "shift", "kept"),
    [
        ([1, 1900], 0, 2),
        ([-100, 0], 1_000, 2),
        ([0], 1_000, 1),
        ([-1_000, -999], 2_000, 2),
        ([-60_000, -55_000], 61_000, 2),
        ([-20_000, -5_000, 100], 6_000, 2),
        ([20_000, 20_500], -19_000, 2),
    ],
)
def test_any_periods_become_dates_that_qgis_can_hold(boundaries, shift, kept):
    calendar = Calendar(boundaries)
    ends = [day.year - shift for day in calendar.table()["ends"].to_pylist()]
    assert (calendar.shift, ends) == (shift, boundaries[-kept:])


def test_columns_may_have_the_names_that_a_geopackage_uses(tmp_path):
    layer = gpd.GeoDataFrame({"FID": ["a"], "geom": ["b"]}, geometry=[shapely.Point(1, 2)])
    write_layer(layer, tmp_path / "x.gpkg", "x")
    assert query(tmp_path / "x.gpkg", "SELECT FID, geom FROM x") == [("a", "b")]
