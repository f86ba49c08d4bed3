"""A folder in which a test saves files as a user would, around a synthetic T-junction."""

import geopandas as gpd
import numpy as np
import pytest
import shapely

import chronovia
from chronovia.inputs.read import read_inputs
from chronovia.study.settings import parse_study

MAIN, BRANCH = [(10.0, 36.0), (10.4, 36.0)], [(10.2, 36.0), (10.2, 36.2)]
ENGINES = {"xlsx": "openpyxl", "ods": "odf"}
HEADER = ["name", "lon", "lat", "year"]
TOWNS = [["West", 10.0, 36.0, -50], ["East", 10.4, 36.0, -20], ["North", 10.2, 36.2, 80]]
PROBES = [(10.1, 36.0, [0, 0, 0.5]), (10.3, 36.0, [0, 0, 0.5]), (10.2, 36.1, [0, 0, 1])]


def roads(*shapes, **columns):
    shapes = shapes or [shapely.LineString(MAIN), shapely.LineString(BRANCH)]
    return gpd.GeoDataFrame(columns, geometry=list(shapes), crs=4326)


def towns():
    names, lon, lat, years = zip(*TOWNS, strict=True)
    points = gpd.points_from_xy(lon, lat)
    return gpd.GeoDataFrame({"name": names, "year": years}, geometry=points, crs=4326)


def csv(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def assert_probes(segments, probes=PROBES):
    for lon, lat, expected in probes:
        nearest = shapely.distance(segments.geometry.to_numpy(), shapely.Point(lon, lat)).argmin()
        alpha = segments.filter(regex="^p_").iloc[nearest]
        np.testing.assert_allclose(alpha, expected, atol=0.01)


def assert_towns(sites):
    found = zip(sites["name"], sites.geometry.x, sites.geometry.y, sites["year"], strict=True)
    assert [[name, round(x, 6), round(y, 6), year] for name, x, y, year in found] == TOWNS


class Desk:
    """Each method takes tables of a study file, and a file's name alone for its table."""

    def __init__(self, folder):
        self.folder = folder
        self.save("roads.geojson", roads().to_json())
        self.save("sites.csv", csv([HEADER, *TOWNS]))

    def save(self, name, content, encoding="utf-8"):
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        if isinstance(content, gpd.GeoDataFrame):
            content.to_file(file, driver="KML" if name.endswith(".kml") else None)
        else:
            file.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return name

    def dated(self, *dates, header="year"):
        """Save one town for each date."""
        rows = [[f"T{n}", 10 + n / 100, 36, date] for n, date in enumerate(dates)]
        return self.save("sites.csv", csv([["name", "lon", "lat", header], *rows], ";"))

    def study(self, **tables):
        settings = {"roads": {"path": "roads.geojson"}, "sites": {"path": "sites.csv"}}
        for name, table in tables.items():
            table = {"path": table} if isinstance(table, str) else table
            settings[name] = settings[name] | table if name in settings else table
        return parse_study(settings, self.folder / "study.toml")

    def read(self, **tables):
        return read_inputs(self.study(**tables))

    def run(self, **tables):
        study = self.study(time={"boundaries": [0, 50, 100]}, **tables)
        return chronovia.run(study, steps="activation", progress=False)

    def refusal(self, **tables):
        with pytest.raises(chronovia.InputError) as caught:
            self.read(**tables)
        return str(caught.value).replace(str(self.folder), "")
