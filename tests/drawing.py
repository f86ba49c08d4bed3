"""A synthetic study to draw, and ways to read a figure back."""

import re
from dataclasses import replace
from itertools import combinations

import geopandas as gpd
import matplotlib as mpl
import numpy as np
import pandas as pd
import pyproj
import shapely
import shapely.affinity
from matplotlib.backends.backend_agg import FigureCanvasAgg
from scipy.special import expit

import chronovia
from chronovia import figures
from chronovia.basics.years import period_columns, year_label
from chronovia.outputs.figures.canvas import FileFigure
from chronovia.outputs.figures.files import FIGURES

NAMES = ["=1+1", "$x^$", "</script><img src=x onerror=alert(1)>", "Ἀθῆναι", "قرطاج"]
ALWAYS = {"input_map", "network", "activation", "sensitivity", "active_by"}
WITH_CHILDREN = ALWAYS | {"cascade_growth", "cascade_on_roads", "site_routes", "least_stable"}
WITH_CHILDREN |= {"rho_sweep"}
GEOD = pyproj.Geod(ellps="WGS84")


def study(boundaries=(-100, -50, 0, 50), *, at=(9.9, 35.5), step=0.15, full=False, **options):
    """Run a synthetic lattice of 8 by 8 junctions, with a dead end in the north-east."""
    rng = np.random.default_rng(1)
    grid = np.stack(np.meshgrid(np.arange(8.0), np.arange(8.0)), axis=-1)
    grid = (grid + rng.uniform(-0.2, 0.2, grid.shape)) * step + at
    grid[..., 0] = (grid[..., 0] + 180) % 360 - 180
    ends = [pair for rows in (grid, grid.swapaxes(0, 1)) for row in rows for pair in pairs(row)]
    ends.append([grid[-1, -1], grid[-1, -1] + step])
    roads = gpd.GeoDataFrame(geometry=shapely.linestrings(ends), crs=4326)
    roads["year"] = rng.choice(boundaries, len(roads)) - 2
    towns = grid.reshape(-1, 2)[rng.choice(64, 20, replace=False)]
    dates = np.array(boundaries)[np.linspace(0, len(boundaries) - 1, 20).round().astype(int)] - 2
    sites = pd.DataFrame(
        {"id": [f"t{n}" for n in range(20)], "lon": towns[:, 0], "lat": towns[:, 1]}
    )
    sites = sites.assign(name=options.pop("names", sites["id"]), date=options.pop("date", dates))
    settings = {"time": {"boundaries": list(boundaries)}, "sensitivity": {"draws": 16}}
    settings["roads"] = {"gap_km": 0}
    finds = None
    if full:
        sites["rank"] = rng.choice(["civitas", "colonia"], 20)
        spots = np.mean(ends, axis=1)[[0, 0, *range(5, 110, 9)]]
        finds = pd.DataFrame({"lon": spots[:, 0], "lat": spots[:, 1], "date": boundaries[-1] - 2})
        finds = finds.assign(id=[f"f{n}" for n in range(len(finds))])
        finds["name"] = np.resize(sites["name"].to_numpy(), len(finds))
        finds.loc[::2, "date"] = boundaries[len(boundaries) // 2] - 2
        finds["date"] = finds["date"].map(year_label)  # a bare -2 could be a code for "unknown"
        settings["roads"]["built"] = "year"
        settings |= {"sites": {"rank": "rank"}, "fit": {"shuffles": 19}}
        settings["ensemble"] = {"draws": 8, "rho": [0.01, 0.3], "site_loss": 0.1}
    result = chronovia.run(roads, sites, finds, settings=settings, progress=False, **options)
    return replace(result, dates=None, roads=None, survey=None, contradictions=None)


def pairs(row):
    return np.stack([row[:-1], row[1:]], axis=1)


def drawn(function, *arguments, **options):
    return np.ravel(function(*arguments, ax=FileFigure(dpi=300), **options)).tolist()


def marked(ax, label):
    """The vertices of all that has a label."""
    found = [line.get_xydata() for line in ax.lines if line.get_label() == label]
    return np.vstack([np.empty((0, 2)), *found])


def strokes(ax, label):
    xy = marked(ax, label)
    parts = np.split(xy, np.flatnonzero(np.isnan(xy[:, 0])) + 1)[:-1]
    return shapely.MultiLineString([part[:-1] for part in parts])


def on_map(ax, frame):
    return frame.geometry.to_crs(figures.map_crs(ax))


def covered(ax, label, roads):
    """Which roads have their middle on a line with this label."""
    middles = on_map(ax, roads).interpolate(0.5, normalized=True)
    return middles.dwithin(strokes(ax, label), 0.01).to_numpy()


def assert_at(ax, label, frame):
    expected = on_map(ax, frame).get_coordinates().to_numpy()
    np.testing.assert_allclose(marked(ax, label), expected, atol=1e-6)


def assert_classes(ax, scale, values, roads, among=True):
    """Each road is drawn in the style of the class that holds its value, and in no other."""
    values = pd.Series(values).astype(float).round(10).to_numpy()
    edges = [-np.inf, *scale.breaks, np.inf]
    for style, low, high in zip(scale.styles, edges, edges[1:], strict=False):
        expected = (values >= low) & (values < high) & among
        np.testing.assert_array_equal(covered(ax, style.label, roads), expected)
        for line in ax.lines:
            assert line.get_label() != style.label or line.get_color() == style.colour


def key_of(axes):
    """The colours of the samples in the keys."""
    return [colour_of(line) for ax in axes for line in ax.lines if line.get_label() == "_key"]


def colour_of(line):
    return line.get_color() if line.get_marker() == "" else line.get_markerfacecolor()


def texts(figure):
    return [
        text for text in figure.findobj(mpl.text.Text) if text.get_text() and text.get_visible()
    ]


def words(ax):
    return " ".join(text.get_text() for text in texts(ax.figure))


def titles(axes):
    return [ax.get_title("left") for ax in axes]


def boxes_of_texts(figure):
    """Each text that is drawn, with the outline of its letters in pixels."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    found = []

    def record(gc, x, y, text, font, angle, **_):
        width, height, descent = renderer.get_text_width_height_descent(text, font, False)
        box = shapely.affinity.rotate(
            shapely.box(0, -descent, width, height - descent), angle, (0, 0)
        )
        box = shapely.affinity.translate(box, x, renderer.height - y).buffer(-1)
        found.append((text, font.get_size_in_points(), box))

    renderer.draw_text = record
    figure.draw(renderer)
    return found


def assert_tidy(figure):
    """All lettering is on the page, large enough, and clear of other lettering."""
    found = boxes_of_texts(figure)
    assert min(size for _, size, _ in found) >= 6.5
    page = shapely.box(*figure.bbox.extents)
    assert [text for text, _, box in found if not box.is_empty and not page.covers(box)] == []
    assert [(a[0], b[0]) for a, b in combinations(found, 2) if a[2].intersects(b[2])] == []
    for text, _, _ in found:
        assert not re.search(r"year 0|\b(By|by|AD) 0(?![.\d])|\b1 periods", text)


def tidy_figures(result):
    """Check each figure that can be drawn, and name them."""
    names = set()
    for function in FIGURES:
        try:
            figure = drawn(function, result)[0].figure
        except figures.NothingToDrawError:
            continue
        assert_tidy(figure)
        assert (figure.get_size_inches() * 25.4 <= (180.5, 247)).all()
        names.add(function.__name__)
    return names


def with_dates(result, year, *, names="", closing=None, anchored=True):
    """Give a result made-up tables of the dating step, in which each segment has this year."""
    roads, count = result.segments, len(result.segments)
    year, doubt = np.asarray(year, dtype=int), 5 + np.arange(count) // 10 * 7 % 60
    dates = pd.DataFrame({"segment": roads["segment"], "name": names})
    dates["order"] = pd.Series(year).rank(pct=True)
    for column, values in (
        ("year_early", year - doubt),
        ("year", year),
        ("year_late", year + doubt),
    ):
        dates[column] = pd.array(values if anchored else [None] * count, "Int64")
    ends = np.array(result.boundaries)
    opened = expit(2.2 * (ends - year[:, None]) / doubt[:, None])
    dates[period_columns("opened", ends)] = opened if anchored else np.nan
    if closing is not None:
        dates["closing_year"] = pd.array(closing, "Int64")
        is_closed = np.asarray(closing, dtype=float)[:, None] <= ends
        dates[period_columns("in_use", ends)] = opened * ~is_closed
    parts = dates.assign(name=dates["name"].str.split("; "), km=roads["length_km"]).explode("name")
    dates = dates.drop(columns="name")
    groups = parts[parts["name"] != ""].groupby("name")
    named = pd.DataFrame({"length_km": groups["km"].sum()})
    for end in ("early", "year", "late"):
        column = "year" if end == "year" else f"year_{end}"
        named[column] = groups[column].median().round().astype("Int64")
        named[f"first_{end}"], named[f"last_{end}"] = groups[column].min(), groups[column].max()
    named["in_stages"] = (named["first_late"] < named["last_early"]).fillna(False)
    chosen = np.random.default_rng(0).choice(count, min(count, 30), replace=False)
    middles = shapely.line_interpolate_point(
        roads.geometry.to_numpy()[chosen], 0.5, normalized=True
    )
    survey = pd.DataFrame(shapely.get_coordinates(middles), columns=["lon", "lat"])
    survey = survey.assign(rank=survey.index + 1, segment=chosen, gain=0.01)
    tables = {"dates": dates, "roads": named.reset_index(), "survey": survey}
    tables["road_names"] = parts.loc[parts["name"] != "", ["segment", "name"]]
    return replace(result, **tables, contradictions=survey[:2].drop(columns=["rank", "gain"]))
