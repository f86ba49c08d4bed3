"""Synthetic provinces in which the truth is known, for testing the statistics."""

from dataclasses import dataclass, replace
from functools import cached_property

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from plain import grid_world

from chronovia.analysis.fit import Background
from chronovia.analysis.validation import validate
from chronovia.engine.cascades import choose_parents, sample_routes
from chronovia.engine.routes import distances
from chronovia.network.measure import Measure

MEASURE = Measure()
PERIODS = 6


def evidence_at(points, period):
    return gpd.GeoDataFrame(
        {"period": pd.array(period, "Int64")}, geometry=shapely.points(points), crs=4326
    )


@dataclass(frozen=True)
class Province:
    """A crooked lattice of roads about 17 km long, with sites at some of its junctions."""

    world: object
    lines: np.ndarray
    sites: np.ndarray

    @classmethod
    def random(cls, seed, side=16, n_sites=80):
        rng = np.random.default_rng([seed, 1])
        lattice = np.indices((side, side)).reshape(2, -1).T
        nodes = [10, 30] + (lattice + rng.uniform(-0.3, 0.3, lattice.shape)) * [0.18, 0.15]
        world = grid_world(side, n_sites, seed, PERIODS)
        lines = shapely.linestrings(nodes[world.ends])
        at = rng.choice(len(nodes), n_sites, replace=False)
        links = [(site, node, 0.0) for site, node in enumerate(at)]
        return cls(world.but(km=MEASURE.lengths(lines), links=links), lines, nodes[at])

    def dated(self, period):
        return replace(self, world=self.world.but(period=period))

    @cached_property
    def model(self):
        return self.world.model()

    def spread_dates(self, rng, rho, share=0.2):
        """Date the sites by the process that calibration assumes, reaching a share each period."""
        km = distances(self.model.routing, np.arange(len(self.sites)))
        period = np.full(len(km), PERIODS)
        period[rng.choice(len(km), len(km) // 20, replace=False)] = 0
        for now in range(1, PERIODS):
            waiting = np.flatnonzero(period == PERIODS)
            influence = np.exp(-rho * km[np.ix_(waiting, period < now)]).sum(axis=1)
            chance = -np.expm1(np.log1p(-share) * influence / influence.mean())
            period[waiting[rng.random(len(waiting)) < chance]] = now
        return self.dated(period)

    def on_roads(self, rng, segments):
        points = shapely.line_interpolate_point(
            self.lines[segments], rng.random(len(segments)), normalized=True
        )
        return shapely.get_coordinates(points)

    def scattered_evidence(self, rng, count=40):
        """Put finds anywhere on the roads, with any date."""
        km = self.world.km
        points = self.on_roads(rng, rng.choice(len(km), count, p=km / km.sum()))
        return evidence_at(points, rng.integers(1, PERIODS, count))

    def cascade_evidence(self, rng, count=40):
        """Put finds on the roads of one sampled cascade, dated to when each was first used."""
        model, first_used = self.model, np.full(self.model.routing.n_stretches, PERIODS)
        parent, child, *_ = choose_parents(model.routing, rng)
        for site, route in zip(
            child, sample_routes(model.routing, parent, child, rng), strict=True
        ):
            np.minimum.at(first_used, route, model.routing.period[site])
        period = first_used[model.routing.stretch_of]
        segments = rng.choice(np.flatnonzero(period < PERIODS), count)
        return evidence_at(self.on_roads(rng, segments), period[segments])

    def clustered_dates(self, rng):
        """Date the sites in equal numbers by their distance from a random one, give or take."""
        km = MEASURE.nearest(self.sites, rng.choice(self.sites, 1))[1]
        order = (km + rng.normal(0, 20, len(km))).argsort().argsort()
        return self.dated(order * PERIODS // len(km))

    def clustered_evidence(self, rng, count=40, clusters=3):
        """Put finds on the roads around a few random places, with one date for each place."""
        middles = shapely.get_coordinates(shapely.centroid(self.lines))
        cluster, km = MEASURE.nearest(middles, rng.choice(middles, clusters, replace=False))
        chance = np.exp(-0.5 * (km / 25) ** 2)
        segments = rng.choice(len(km), count, p=chance / chance.sum())
        period = rng.integers(1, PERIODS, clusters)[cluster[segments]]
        return evidence_at(self.on_roads(rng, segments), period)

    def background(self, evidence, points=2000):
        scored, _ = validate(
            evidence,
            self.model.alpha(),
            lines=self.lines,
            sites=self.sites,
            boundaries=tuple(range(PERIODS)),
            measure=MEASURE,
            radius_km=4,
        )
        return Background.prepare(scored, self.lines, MEASURE, 4, points)


def study_of(province):
    """Give roads, sites and evidence as a user would, for boundaries 100, 200, ..., 600."""
    rng = np.random.default_rng(0)
    finds = province.cascade_evidence(rng, 60)
    built = 650 - 100 * (province.model.alpha() > 0.5).sum(axis=1)

    def places(prefix, period, geometry):
        columns = {"id": [f"{prefix}{i}" for i in range(len(period))], "date": 50 + 100 * period}
        return gpd.GeoDataFrame(columns, geometry=geometry, crs=4326)

    return (
        gpd.GeoDataFrame({"built": built}, geometry=province.lines, crs=4326),
        places("town", province.world.period, shapely.points(province.sites)),
        places("find", finds["period"].to_numpy(int), finds.geometry),
    )
