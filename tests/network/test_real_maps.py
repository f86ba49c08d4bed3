import geopandas as gpd
import numpy as np
import pytest
import shapely
from network.sketch import build, features, repairs

import chronovia
from chronovia.inputs.read import read_inputs
from chronovia.network import build_network
from chronovia.study.settings import read_study

DARMC, BARRINGTON = "darmc/roman_roads_v2008.shp", "ba_roads.zip"


@pytest.fixture(scope="module")
def empire(shared):
    return shared / "data" / "empire"


def activate(empire, **changes):
    return chronovia.run(empire / "study.toml", steps=["activation"], progress=False, **changes)


@pytest.fixture(scope="module")
def results(empire):
    return {name: activate(empire, roads={"path": empire / name}) for name in (DARMC, BARRINGTON)}


def test_the_empire_has_its_length_and_its_cities(results):
    result = results[DARMC]
    assert result.segments["length_km"].sum() == pytest.approx(190_600, abs=50)
    assert len(result.sites) == 1388
    assert (result.sites["role"] != "unattached").sum() == 1164


def test_the_barrington_roads_are_mended(results):
    result = results[BARRINGTON]
    assert len(repairs(result, "join")) == pytest.approx(1436, rel=0.005)
    assert len(repairs(result, "component")) == pytest.approx(60, abs=3)
    assert (result.sites["role"] == "child").sum() == 612
    pair = result.parents[["parent", "child"]].isin(["Hanson2016_649", "Hanson2016_632"])
    (km,) = result.parents["distance_km"][pair.all(axis=1)]
    assert km == pytest.approx(29, abs=0.5)


def assert_same_alpha(a, b, tolerance):
    """Compare at the middle of every segment of each, since a cut may move by a centimetre."""
    for one, other in ((a.segments, b.segments), (b.segments, a.segments)):
        one = one[one["length_km"] > 1e-3]
        middles = shapely.line_interpolate_point(one.geometry.to_numpy(), 0.5, normalized=True)
        nearest = other.sindex.nearest(middles, return_all=False)[1]
        alpha, others = one.filter(regex="^p_").to_numpy(), other.filter(regex="^p_").to_numpy()
        assert alpha.max() > 0.99
        assert np.abs(alpha - others[nearest]).max() < tolerance


@pytest.mark.parametrize("name", [DARMC, BARRINGTON])
def test_order_and_direction_leave_alpha_unchanged(empire, results, name, tmp_path):
    roads = gpd.read_file(empire / name).sample(frac=1, random_state=0)
    roads.geometry = roads.geometry.reverse().where(np.arange(len(roads)) % 3 > 0, roads.geometry)
    roads[["geometry"]].to_file(tmp_path / "roads.gpkg", index=False)
    header, *rows = (empire / "Hanson2016_Cities_OxREP.csv").read_bytes().splitlines()
    np.random.default_rng(0).shuffle(rows)
    (tmp_path / "sites.csv").write_bytes(b"\n".join([header, *rows]))
    sites = {"sites": {"path": tmp_path / "sites.csv", "sheet": None}}
    other = activate(empire, roads={"path": tmp_path / "roads.gpkg"}, settings=sites)
    a, b = (each.segments.filter(regex="^p_|^l(on|at)[01]$") for each in (results[name], other))
    assert np.abs(a.to_numpy() - b.to_numpy()).max() < 1e-7


@pytest.mark.parametrize("name", [DARMC, BARRINGTON])
@pytest.mark.parametrize("crs", [3395, pytest.param(3035, marks=pytest.mark.slow)])
def test_another_crs_leaves_alpha_unchanged(empire, results, name, crs, tmp_path):
    roads = gpd.read_file(empire / name)[["geometry"]].to_crs(4326).to_crs(crs)
    roads.to_file(tmp_path / "roads.gpkg")
    other = activate(empire, roads={"path": tmp_path / "roads.gpkg"})
    assert_same_alpha(results[name], other, 1e-5)


def test_sea_routes_give_roots_parents_and_add_no_road(empire, results):
    sea = {"path": empire / "orbis_routes.geojson", "where": "t = 'coastal'", "cost": 0.2}
    land, both = results[DARMC], activate(empire, waterways=[sea])
    before, after = land.sites["role"], both.sites["role"]
    assert set(after[before == "child"]) == {"child"}
    assert set(after[before == "root"]) == {"root", "child"}
    assert (after == "unattached").sum() < 1388 - 1164
    lengths = [each.segments["length_km"].sum() for each in (land, both)]
    assert lengths[0] == pytest.approx(lengths[1], abs=0.1)
    assert repairs(both, "waterway join")["length_km"].max() <= 8


def test_tunisia_has_the_papers_graph(shared):
    network = build_network(read_inputs(read_study(shared / "data/tunisia/study.toml")))
    assert (network.n_nodes, len(network.segments), len(network.link_km)) == (1426, 2796, 336)


def test_the_levants_length_is_true_and_all_accounted_for(shared):
    drawn = gpd.read_file(shared / "data/levant/south_case_roads.shp").to_crs(4326)
    lines = drawn.geometry.force_2d().explode().tolist()
    network = build(features(lines), [lines[0].coords[0]])
    once = network.segments.dropna(subset="road")["length_km"].sum()
    twice = network.repairs.query("kind in ('overlap', 'dropped')")["length_km"].sum()
    assert once + twice == pytest.approx(2809, abs=1)
