"""A synthetic province with known years, laid down by other rules than the dating model's."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

import chronovia

FIRST, LAST, STEP = 100, 500, 0.2
TIME = {"earliest": FIRST, "latest": LAST, "boundaries": [150, 200, 300, 400, 500]}


def province(seed=0, side=12):
    """Give roads and towns. Straight runs of the lattice share a year, which rises to the east."""
    rng = np.random.default_rng(seed)
    node = STEP * (
        np.stack(np.indices((side, side)), -1) + rng.uniform(-0.15, 0.15, (side, side, 2))
    )
    rows = []
    for number, road in enumerate([*node, *node.swapaxes(0, 1)]):
        for step in range(side - 1):
            if step == 0 or rng.random() < 0.2:
                share = 0.2 + 0.4 * road[step, 0] / STEP / side + rng.normal(0.1, 0.2)
                year = int(FIRST + (LAST - FIRST) * np.clip(share, 0, 1))
            rows.append((f"Via {number}", year, shapely.linestrings(road[step : step + 2])))
    roads = gpd.GeoDataFrame(rows, columns=["straight", "truth", "geometry"], crs=4326)
    lon, lat = rng.choice(node.reshape(-1, 2), 3 * side, replace=False).T
    date = (100 + 100 * lon + rng.uniform(0, 100, len(lon))).astype(int)
    names = [f"Town {number}" for number in range(len(lon))]
    return roads, pd.DataFrame({"name": names, "lon": lon, "lat": lat, "date": date})


def items_on(roads, lines, years, kind="in use"):
    """Put an item at the middle of each of some lines."""
    at = shapely.line_interpolate_point(roads.geometry.to_numpy()[lines], 0.5, normalized=True)
    return pd.DataFrame(
        {"lon": shapely.get_x(at), "lat": shapely.get_y(at), "date": years, "kind": kind}
    )


def date(roads, towns, evidence=None, /, time=TIME, **settings):
    settings = {"time": time} | settings
    return chronovia.run(roads, towns, evidence, steps="dating", settings=settings, progress=False)


def dates_at(result, roads, lines=slice(None)):
    """Give the dates of the segments a third of the way along some lines."""
    at = shapely.line_interpolate_point(roads.geometry.to_numpy()[lines], 0.33, normalized=True)
    segment = shapely.STRtree(result.segments.geometry.to_numpy()).nearest(at)
    return result.dates.iloc[segment].reset_index(drop=True)


def coverage(result, roads):
    dates = dates_at(result, roads)
    return ((dates.year_early <= roads.truth) & (roads.truth <= dates.year_late)).mean()


def years_off(result, roads):
    return (dates_at(result, roads).year - roads.truth).abs().mean()
