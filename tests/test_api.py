"""The Python interface, on a road whose answers can be worked out on paper.

A ---- 10 km ---- C ------ 20 km ------ B ---- 10 km ---- D        A and B come first.
"""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from numpy.testing import assert_allclose

import chronovia

CRS = "EPSG:32632"
X = {"A": 500_000, "C": 510_000, "B": 530_000, "D": 540_000}
NEAR = 1 / (1 + np.exp(-0.8))  # theta(A, C)
TO_D = np.exp(-0.08 * np.array([40, 30, 10]))  # from A, C and B
TO_D /= TO_D.sum()


def run(years=(0, 50, 0, 100), **options):
    line = shapely.LineString([(x, 4e6) for x in X.values()])
    sites = gpd.GeoDataFrame(
        {"name": list(X), "date": [year or -10 for year in years], "size": [1, 1, 3, 1]},
        geometry=gpd.points_from_xy(list(X.values()), [4e6] * 4),
        crs=CRS,
    )
    options = {"steps": [], "time": {"boundaries": [0, 50, 100]}, **options}
    roads = gpd.GeoDataFrame(geometry=[line], crs=CRS)
    return chronovia.run(roads, sites, roads={"measure_crs": CRS}, **options)


@pytest.fixture(scope="module")
def result():
    return run()


def west_first(result, values):
    return values.iloc[np.argsort(result.segments["lon0"] + result.segments["lon1"])]


def alpha(result):
    return west_first(result, result.segments)[["p_0", "p_50", "p_100"]].to_numpy()


def middle(result):
    return int(west_first(result, result.segments["segment"]).iloc[1])


def test_alpha_and_active_by(result):
    last = [1 - (1 - NEAR) * (1 - TO_D[0]), 1 - NEAR * TO_D[2], 1]
    assert_allclose(alpha(result).T, [[0, 0, 0], [NEAR, 1 - NEAR, 0], last], atol=1e-6)
    assert west_first(result, result.segments["active_by"]).tolist() == [50, pd.NA, 100]


def test_expected_children_and_descendants(result):
    sites = result.sites.set_index("id")
    assert sites["role"].tolist() == ["root", "child", "root", "child"]
    assert sites.loc["A", "expected_children"] == pytest.approx(NEAR + TO_D[0], abs=1e-6)
    descendants = NEAR * (1 + TO_D[1]) + TO_D[0]
    assert sites.loc["A", "expected_descendants"] == pytest.approx(descendants, abs=1e-6)


def test_explain_lists_the_sites_that_use_a_segment(result):
    table = result.explain(middle(result))
    assert table["site"].tolist() == ["C", "D"]
    assert_allclose(table["probability"], [1 - NEAR, 1 - TO_D[2]], atol=1e-6)
    listed = result.contributions().query(f"segment == {middle(result)}")
    assert_allclose(listed["probability"], table["probability"])
    assert_allclose(west_first(result, result.site_routes("C")), [NEAR, 1 - NEAR, 0], atol=1e-6)


def test_cascades(result):
    best = result.most_probable_cascade()
    assert best[["parent", "child"]].to_numpy().tolist() == [["A", "C"], ["B", "D"]]
    assert result.cascade_probability(best) == pytest.approx(NEAR * TO_D[2], abs=1e-6)
    assert result.cascade_probability(best[:1]) == 0
    assert sorted(result.project(best)["period"]) == [1, 2]
    assert result.routes(best)["share"].tolist() == [1, 1]
    from_a = [result.sample_cascade(seed)["parent"][0] == "A" for seed in range(150)]
    assert np.mean(from_a) == pytest.approx(NEAR, abs=0.12)


def test_without_a_site(result):
    assert west_first(result, result.without("A"))["p_50"].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("ask", "message"),
    [(lambda r: r.without("Z"), "No site has the id 'Z'"), (lambda r: r.explain(3), "0 to 2")],
)
def test_unknown_names_are_refused(result, ask, message):
    with pytest.raises(chronovia.InputError, match=message):
        ask(result)


def test_a_site_may_be_given_by_name(tmp_path):
    result = chronovia.run(chronovia.write_demo(tmp_path), steps=[])
    site = result.sites.iloc[9]
    pd.testing.assert_frame_equal(result.without(site["name"]), result.without(site["id"]))


def test_a_rate_per_km_is_never_taken_for_an_exponent(tmp_path):
    study = chronovia.write_demo(tmp_path)
    with pytest.raises(chronovia.InputError, match="needs its exponent"):
        chronovia.check(study, model={"decay": "power"})
    with pytest.raises(chronovia.InputError, match=r"\[ensemble\].*range of exponents"):
        chronovia.check(study, model={"decay": "power", "rho": 2})
    assert chronovia.check(study, model={"decay": "power", "rho": 2}, ensemble={"rho": [1, 3]})


def test_power_decay_and_the_spacing_rule():
    assert alpha(run(model={"decay": "power", "rho": 2}))[0, 1] == pytest.approx(0.8, abs=1e-6)
    assert run(model={"rho": "spacing"}).summary["model"]["rho"] == pytest.approx(0.1, abs=1e-6)


def test_an_own_influence_function_serves_every_step():
    steps = ["sensitivity", "stability"]
    own, built_in = run(influence=lambda km: np.exp(-0.08 * km), steps=steps), run(steps=steps)
    assert_allclose(alpha(own), alpha(built_in), atol=1e-9)
    pd.testing.assert_frame_equal(own.sensitivity, built_in.sensitivity, atol=1e-9)
    pd.testing.assert_frame_equal(own.stability, built_in.stability, atol=1e-9)


def test_an_own_influence_function_may_look_at_the_sites():
    size = {"A": 1, "B": 3, "C": 1, "D": 1}
    result = run(influence=lambda km, parent: parent["id"].map(size) / km)
    assert alpha(result)[0, 1] == pytest.approx(0.4, abs=1e-6)


@pytest.mark.parametrize(
    ("influence", "message"),
    [(np.negative, "0 or more"), (lambda km: km[:2], "one number"), (np.zeros_like, "gives 0")],
)
def test_a_faulty_influence_function_is_refused(influence, message):
    with pytest.raises(chronovia.InputError, match=message):
        run(influence=influence)


def test_with_no_children_every_step_still_runs():
    result = run(years=(50, 50, 50, 50), steps=None, ensemble={})
    assert not alpha(result).any()
    assert result.parents.empty
    assert result.most_probable_cascade().empty
    assert not result.stability["squared_change_km"].any()
    assert "No site is a child" in result.summary["calibration"]["reason"]


def test_the_ensemble_draws_dates_from_their_ranges():
    result = run(years=(0, "26-125", 0, 500), steps=["ensemble"], ensemble={"draws": 4000})
    row = west_first(result, result.ensemble).iloc[0]
    assert [row["mean_50"], row["mean_100"]] == pytest.approx([NEAR / 4, NEAR * 3 / 4], abs=0.02)
    assert row["se_50"] == pytest.approx(NEAR * np.sqrt(3 / 16 / 4000), rel=0.05)
    assert [row["reaches_10"], row["reaches_50"]] == [50, 100]
    assert pd.isna(row["reaches_90"])


def test_the_extended_model_dates_roads_that_no_route_takes(tmp_path):
    steps = ["sensitivity", "stability", "ensemble"]
    result = run(model={"kind": "extended"}, steps=steps, ensemble={}, out=tmp_path)
    assert (alpha(result)[:, 0] > 0).all()
    assert (np.diff(alpha(result)) > 0).all()
    pd.testing.assert_frame_equal(result.parents, run().parents)
    assert_allclose(chronovia.load(tmp_path).without("A"), result.without("A"))


def test_roads_may_be_a_geoseries_and_a_frame_is_not_named_as_a_file():
    roads = gpd.GeoSeries([shapely.LineString([(10, 36), (10.2, 36)])], crs=4326)
    sites = pd.DataFrame({"lon": [10, 10.2], "lat": 36, "date": ["AD 10", "AD 90"]})
    assert chronovia.run(roads, sites, steps=[]).segments["active_by"].tolist() == [90]
    river = gpd.GeoSeries([shapely.LineString([(10, 36), (10.1, 36.01), (10.2, 36)])], crs=4326)
    assert len(chronovia.run(roads=roads, sites=sites, waterways=river, steps=[]).waterways) == 1
    with pytest.raises(chronovia.InputError, match=r"^sites, row 1"):
        chronovia.run(roads, sites.assign(date=["AD 10", "soon"]))


def test_two_equal_routes_are_active_in_every_table():
    road = gpd.GeoSeries([shapely.LineString([(10, 36), (10.2, 36), (10.4, 36)])], crs=4326)
    sites = pd.DataFrame({"lon": [10, 10.4, 10.2], "lat": 36, "date": [10, 10, 90]})
    result = chronovia.run(road, sites, ensemble={"draws": 2}, time={"boundaries": [50, 100]})
    assert result.segments["p_100"].tolist() == result.ensemble["mean_100"].tolist() == [0.5, 0.5]
    assert result.ensemble["reaches_50"].tolist() == [100, 100]
    assert_allclose(
        result.tables["sweep"].query("rho == 0.08")["active_km"], result.segments["length_km"].sum()
    )


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_sorting_the_tables_in_place_mislabels_nothing(result, tmp_path):
    shuffled = run()
    shuffled.sites.sort_values("id", ascending=False, inplace=True, ignore_index=True)
    shuffled.segments.sort_values("segment", ascending=False, inplace=True)
    chronovia.save(shuffled, tmp_path, figures=False, report=False)
    best = result.most_probable_cascade()
    for other in (shuffled, chronovia.load(tmp_path)):
        pd.testing.assert_frame_equal(other.most_probable_cascade(), best)
        pd.testing.assert_frame_equal(other.explain(1), result.explain(1))
        pd.testing.assert_frame_equal(other.without("A"), result.without("A"))
        pd.testing.assert_series_equal(other.site_routes("C"), result.site_routes("C"))
        pd.testing.assert_frame_equal(other.project(best).sort_index(), result.project(best))


def test_parents_have_names_and_an_unattached_site_its_distance_to_a_road():
    road = gpd.GeoSeries([shapely.LineString([(5e5, 4e6), (6e5, 4e6)])], crs=CRS).segmentize(15_000)
    sites = gpd.GeoDataFrame(
        {"id": [1, 2, 3, 4], "name": ["Old", "New", "Far", "Beyond"], "date": [10, 90, 90, 90]},
        geometry=gpd.points_from_xy([5e5, 6e5, 5.5e5, 9e5], [4e6, 4.001e6, 4.02e6, 4.4e6]),
        crs=CRS,
    )
    settings = {"roads": {"measure_crs": CRS}, "sites": {"reach_km": 8}}
    result = chronovia.run(road, sites, steps=[], settings=settings)
    assert result.parents[["parent_name", "child_name"]].to_numpy().tolist() == [["Old", "New"]]
    assert_allclose(result.sites["nearest_road_km"], [0, 1, 20, 500], atol=0.06)
    assert result.sites["link_km"].isna().tolist() == [False, False, True, True]
    assert result.site_id("New") == result.site_id(2) == "2"
    network = chronovia.build_network(road, sites, settings=settings)
    assert network.segments["length_km"].tolist() == result.segments["length_km"].tolist()
    assert network.link_site.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("year", "ensemble", "varied"),
    [
        (50, {}, []),
        ("10-40", {"rho": [0.08, 0.08]}, []),
        ("40-60", {}, ["dates"]),
        (50, {"rho": [0.04, 0.16], "site_loss": 0.1}, ["rho", "site_loss"]),
    ],
)
def test_an_ensemble_says_what_it_had_to_draw(year, ensemble, varied):
    result = run(years=(0, year, 0, 100), steps=["ensemble"], ensemble={"draws": 30, **ensemble})
    assert result.summary["ensemble"]["varied"] == varied
    assert (result.summary["ensemble"]["max_se"] > 0) == bool(varied)
    assert ("nothing to draw" in repr(result)) == (not varied)


@pytest.mark.parametrize(("rho", "distance"), [(0.08, "8.7 km"), (8, "87 m")])
def test_the_half_distance_is_given_in_a_unit_that_suits_it(rho, distance):
    assert f"halves every {distance}" in repr(run(model={"rho": rho}))
