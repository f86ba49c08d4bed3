"""The networks with known building years, and runs of chronovia that see only part of the truth."""

import sys
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
from harness import DATA

import chronovia

sys.path += [str(DATA.parent / "tools"), str(Path(__file__).parents[1] / "scripts")]
import score_dating

FAMILIES = {
    "Canada": ["alberta", "maritimes", "ontario"],
    "Rome": ["roman-east", "roman-italy"],
    "US": ["us-east-cities"],
    "Japan": ["japan-railways"],
}
FOLDERS = {name: DATA / "dated" / name for names in FAMILIES.values() for name in names}


@dataclass
class Study:
    folder: Path

    @cached_property
    def roads(self):
        roads = gpd.read_file(self.folder / "roads.gpkg")
        return roads.assign(km=roads.to_crs(roads.estimate_utm_crs()).length)

    @cached_property
    def span(self):
        return int(self.roads.built.min()), int(self.roads.built.max())

    def reveal(self, trial, seed):
        """Draw the scorer's evidence for a trial."""
        return score_dating.reveal(self.roads, trial, np.random.default_rng(seed))

    def run(self, items=None, seed=0):
        """Date the bare lines. Give the result, and its segments with their true years."""
        time = tomllib.loads((self.folder / "study.toml").read_text())["time"]
        time |= dict(zip(("earliest", "latest"), self.span, strict=True))
        if items is not None:
            written = [
                f"{-year} BC" if year < 0 else f"AD {year or 1}" for year in items.year.astype(int)
            ]
            items = items[["lon", "lat", "kind"]].assign(date=written)
        lines = gpd.GeoDataFrame({"line": range(len(self.roads))}, geometry=self.roads.geometry)
        settings = {"roads": {"id": "line"}, "sites": {"date": "date"}, "time": time, "seed": seed}
        result = chronovia.run(
            lines,
            self.folder / "sites.csv",
            items,
            steps="dating",
            settings=settings,
            progress=False,
        )
        line = result.segments["road"].astype("Int64").fillna(-1).to_numpy(int)
        truth = np.append(self.roads.built.to_numpy(float), np.nan)[line]
        table = result.dates.assign(line=line, truth=truth, km=result.segments["length_km"])
        return result, table


def errors(table, without=()):
    """Give the mean error in years and the share that the ranges hold, leaving out some lines."""
    table = table[table.truth.notna() & ~table.line.isin(without)]
    held = (table.year_early <= table.truth) & (table.truth <= table.year_late)
    return tuple(
        np.average(score.astype(float), weights=table.km)
        for score in (abs(table.year - table.truth), held)
    )


def write_saskatchewan(folder):
    """Lay Saskatchewan out as the scorer expects. No weight or setting was chosen on it."""
    source = DATA / "saskatchewan"
    roads = gpd.read_file(source / "railways.geojson")
    roads.assign(built=roads.built.where(roads.built > 0)).to_file(folder / "roads.gpkg")
    towns = pd.read_csv(source / "towns.csv").rename(columns={"post_office": "date"})
    towns[["name", "lon", "lat", "date"]].to_csv(folder / "sites.csv", index=False)
    (folder / "study.toml").write_bytes((source / "study.toml").read_bytes())
    return folder
