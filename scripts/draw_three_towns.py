"""Draw docs/images/three-towns-*.png, from real runs of each model on one synthetic map."""

from pathlib import Path

import geopandas as gpd
import matplotlib.pyplot as plt
import numpy as np
import shapely

import chronovia
from chronovia.basics.years import year_label, year_span

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
CRS, ORIGIN = "EPSG:32633", np.array([500_000, 4_150_000])
TOWNS = {"Alba": (0, 0), "Bovia": (40, 0), "Cora": (13.75, 14.52)}  # in km
FOUNDED = {"Alba": -100, "Bovia": -100, "Cora": 50}
ROADS = [("Alba", "Bovia"), ("Alba", "Cora"), ("Bovia", "Cora")]
STONE, STONE_YEAR = (30, 0), -60
INK, GREY = "#1f5673", "#8a8a8a"


def layer(shapes: list[shapely.Geometry], **columns: list[object]) -> gpd.GeoDataFrame:
    """Place shapes, given in km, on the map."""
    placed = shapely.transform(shapes, lambda km: 1000 * km + ORIGIN)
    return gpd.GeoDataFrame(columns, geometry=placed, crs=CRS)


def run(kind: str) -> chronovia.Result:
    """Run one model of the spread, and the dating, on the three towns."""
    lines = [shapely.LineString([TOWNS[a], TOWNS[b]]) for a, b in ROADS]
    points = list(shapely.points(list(TOWNS.values())))
    return chronovia.run(
        layer(lines, pair=["".join(pair) for pair in ROADS]),
        layer(points, name=list(TOWNS), date=list(FOUNDED.values())),
        layer([shapely.Point(STONE)], date=[STONE_YEAR]),
        steps=["dating"],
        model={"kind": kind, "rho": 0.08},
        time={"earliest": -150, "latest": 200, "boundaries": [-100, 200]},
    )


def draw(name: str, result: chronovia.Result, labels: list[tuple[str, float | None]]) -> None:
    """Draw the roads, each with its segment's label and width. A road with no width is dotted."""
    figure, axes = plt.subplots(figsize=(6.4, 3.1), layout="constrained")
    of_road = dict(zip(result.segments["pair"], labels, strict=True))
    sides = [(0, -12, "center", "top"), (-10, 6, "right", "bottom"), (10, 6, "left", "bottom")]
    for (a, b), (dx, dy, across, up) in zip(ROADS, sides, strict=True):
        text, width = of_road[a + b]
        ends = np.array([TOWNS[a], TOWNS[b]])
        colour = GREY if width is None else INK
        axes.plot(*ends.T, ":" if width is None else "-", color=colour, linewidth=width or 1.5)
        where = {"xytext": (dx, dy), "textcoords": "offset points", "ha": across, "va": up}
        axes.annotate(text, ends.mean(axis=0), color=colour, size=11, **where)
    for town, (x, y) in TOWNS.items():
        axes.plot(x, y, "o", markersize=13, markerfacecolor="white", markeredgecolor="black")
        above = {"y": y + 1.3, "va": "bottom"} if y else {"y": -1.3, "va": "top"}
        axes.text(x, s=f"{town}, {year_label(FOUNDED[town])}", ha="center", weight="bold", **above)
    if name == "dating":
        axes.plot(*STONE, "^", markersize=10, color="#b5541c")
        axes.text(
            STONE[0] - 1, 1, f"milestone of {year_label(STONE_YEAR)}", color="#b5541c", ha="right"
        )
    axes.set(aspect="equal", xlim=(-9, 46), ylim=(-6, 19))
    axes.set_axis_off()
    figure.savefig(IMAGES / f"three-towns-{name}.png", dpi=130)


def main() -> None:
    """Draw the three diagrams."""
    for name, kind in (("paper", "cascade"), ("extended", "extended")):
        result = run(kind)
        values = zip(result.segments["p_200"], result.segments["informed"], strict=True)
        labels = [
            (f"{p:.2f}", 1 + 6 * p) if known else ("not informed", None) for p, known in values
        ]
        draw(name, result, labels)
    years = result.dates[["year", "year_early", "year_late"]].to_numpy(int)
    draw("dating", result, [(f"{year_label(x)}\n({year_span(a, b)})", 3) for x, a, b in years])


if __name__ == "__main__":
    main()
