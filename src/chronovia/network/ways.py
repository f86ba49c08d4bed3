"""Lines that remember which feature they came from, as they are cut and sorted."""

from dataclasses import dataclass, replace
from typing import Self

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.basics.arrays import Floats, Ints
from chronovia.network.antimeridian import unbroken
from chronovia.network.paths import Paths, changes, place_key


@dataclass(frozen=True)
class Ways:
    """Lines, each with its row in the source (or -1), its cost and its building year (or NaN).

    ``original`` is a number that a line shares with its copies and with the parts that it is cut
    into. It is -1 until ``without_duplicates`` has found the copies.
    """

    paths: Paths
    source: Ints
    cost: Floats
    built: Floats
    original: Ints

    @classmethod
    def plain(cls, paths: Paths) -> Self:
        """Make ways of cost 1 that come from no feature."""
        count = len(paths)
        return cls(
            paths, np.full(count, -1), np.ones(count), np.full(count, np.nan), np.full(count, -1)
        )

    @classmethod
    def drawn(cls, features: gpd.GeoDataFrame) -> Self:
        """Take the lines of roads or waterways."""
        built = features.get("built", pd.Series(np.nan, features.index))
        return cls(
            unbroken(Paths.of(features.geometry.to_numpy())),
            np.arange(len(features)),
            features["cost"].to_numpy(float),
            built.to_numpy(float, na_value=np.nan),
            np.full(len(features), -1),
        )

    def __add__(self, other: "Ways") -> "Ways":
        return Ways(
            self.paths + other.paths,
            np.concatenate([self.source, other.source]),
            np.concatenate([self.cost, other.cost]),
            np.concatenate([self.built, other.built]),
            np.concatenate([self.original, other.original]),
        )

    def with_paths(self, paths: Paths, parent: Ints) -> "Ways":
        """Hand on what is known of each line to the ``paths`` that were made from it."""
        return Ways(
            paths, self.source[parent], self.cost[parent], self.built[parent], self.original[parent]
        )

    def take(self, lines: Ints) -> "Ways":
        """Pick lines."""
        return self.with_paths(self.paths.take(lines), lines)

    def cut(self, piece: Ints, share: Floats) -> "Ways":
        """Split the lines at places along their pieces."""
        return self.with_paths(*self.paths.cut(piece, share)) if len(piece) else self

    def canonical(self) -> "Ways":
        """Sort and turn the lines by where they lie."""
        return self.with_paths(*self.paths.canonical())

    def without_duplicates(self, names: pd.Series) -> tuple["Ways", "Ways"]:
        """Keep one of each set of equal lines, with their lowest cost and earliest year.

        The one kept is the cheapest, then the oldest, then the first by its source's name. Returns
        those in canonical order, and their duplicates. ``original`` is a position among the kept.
        """
        ways = self.canonical()
        paths, order = ways.paths, np.arange(len(self.paths))
        new = changes(place_key(paths[paths.first]), paths.fingerprint)
        group = np.cumsum(new) - 1
        copied = np.bincount(group)[group] > 1
        copies = order[copied]
        name = pd.factorize(names.iloc[ways.source[copies]], sort=True)[0]
        order[copied] = copies[
            np.lexsort((name, ways.built[copies], ways.cost[copies], group[copied]))
        ]
        earliest = np.fmin.reduceat(ways.built, np.flatnonzero(new))
        ways = replace(ways, original=group)
        return replace(ways.take(order[new]), built=earliest), ways.take(order[~new])
