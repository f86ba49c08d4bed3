"""Default lengths follow the map, and default periods the dates that take part."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from inputs.desk import HEADER, TOWNS, roads

import chronovia
from chronovia.inputs.data import RoadImage
from chronovia.network.mesh import mesh_km

CRS, CORNER = 32633, np.array([400_000, 5_000_000])


def streets(metres, count=30, corner=CORNER):
    grid = np.stack(np.meshgrid(np.arange(count), np.arange(count)), -1) * metres + corner
    lines = [*shapely.linestrings(grid), *shapely.linestrings(grid.transpose(1, 0, 2))]
    return gpd.GeoDataFrame(geometry=lines, crs=CRS).to_crs(4326)


def houses(metres):
    points = shapely.points(CORNER + metres * np.array([[1, 1], [9, 4], [20, 20]]))
    return gpd.GeoDataFrame({"year": [1800, 1850, 1900]}, geometry=points, crs=CRS)


def lengths(study):
    return study.roads.gap_km, study.sites.reach_km, study.evidence.radius_km, study.model.rho


def run(*inputs, **options):
    return chronovia.run(*inputs, steps="activation", progress=False, **options)


@pytest.mark.parametrize(
    ("metres", "expected"),
    [(100, (0.01, 0.08, 0.04, 8)), (400, (0.05, 0.4, 0.2, 1.6)), (3000, (1, 8, 4, 0.08))],
)
def test_default_lengths_follow_the_mesh(metres, expected):
    result = run(streets(metres), houses(metres), houses(metres))
    assert lengths(result.study) == expected
    assert ("scaled to the map" in " ".join(result.summary["notes"])) == (metres < 2000)


def test_a_given_length_is_kept_and_a_saved_study_gives_them_all(tmp_path):
    given = {"roads": {"gap_km": 1}, "model": {"rho": 0.08}}
    result = run(streets(100), houses(100), houses(100), settings=given, out=tmp_path / "out")
    assert lengths(result.study) == (1, 0.08, 0.04, 0.08)
    assert lengths(run(tmp_path / "out" / "study.toml").study) == (1, 0.08, 0.04, 0.08)


def test_the_mesh_is_not_moved_by_the_land_between_towns():
    near, far = (
        mesh_km(pd.concat([streets(100, 60), streets(100, 60, CORNER + metres), roads()]))
        for metres in (20_000, 200_000)
    )
    assert far == pytest.approx(near, rel=0.05)
    assert 0.1 <= far < 0.1 * np.sqrt(2)  # circles at a town's edge are partly empty


def test_many_routes_along_one_road_are_no_town():
    assert mesh_km(pd.concat([roads()] * 200)) > 10


@pytest.mark.parametrize("thickness", [1, 4])
def test_the_mesh_of_an_image_does_not_depend_on_the_pen(thickness):
    ink = np.arange(1200) % 20 < thickness
    image = RoadImage(ink[:, None] | ink, (5, 0, CORNER[0], 0, -5, CORNER[1]), f"EPSG:{CRS}")
    assert 0.07 < mesh_km(image) < 0.2


def last_boundary(lines=None, finds=None, **settings):
    evidence = finds and pd.DataFrame(finds, columns=["lon", "lat", "year", "kind"])
    sites = pd.DataFrame([*TOWNS, ["Far", 20, 40, 900]], columns=HEADER)
    return run(roads() if lines is None else lines, sites, evidence, settings=settings).boundaries[
        -1
    ]


def test_default_periods_reach_the_dates_that_take_part_and_no_others():
    assert last_boundary() == 80
    assert last_boundary(finds=[[10.1, 36, 240, "in use"], [10.1, 36.15, 700, "in use"]]) == 250
    assert last_boundary(finds=[[10.1, 36, 200, "not yet"]]) == 250
    assert last_boundary(roads(made=[10, 330]), roads={"built": "made"}) == 350
    assert last_boundary(time={"latest": "AD 400"}) == 400


def test_a_closing_does_not_stretch_the_time_in_which_roads_were_built():
    finds = pd.DataFrame([[10.1, 36, 390, "closed"]], columns=["lon", "lat", "year", "kind"])
    result = run(roads(), pd.DataFrame(TOWNS, columns=HEADER), finds)
    assert (result.study.time.latest, result.boundaries[-1]) == (80, 400)


def test_ranks_follow_the_default_periods():
    rows = [["West", 10, 36, -50, "civitas"], ["West", 10, 36, 150, "colonia"]]
    sites = pd.DataFrame([*rows, ["East", 10.4, 36, 20, "civitas"]], columns=[*HEADER, "rank"])
    for latest, rank in ((30, "civitas"), (200, "colonia")):
        result = run(
            roads(), sites, settings={"sites": {"rank": "rank"}, "time": {"latest": latest}}
        )
        assert result.sites["rank"][0] == rank
