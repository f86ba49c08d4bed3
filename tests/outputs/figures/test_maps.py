from dataclasses import replace
from functools import partial

import geopandas as gpd
import numpy as np
import pytest
import shapely
from drawing import (
    assert_at,
    assert_classes,
    colour_of,
    covered,
    drawn,
    key_of,
    marked,
    on_map,
    strokes,
    study,
    titles,
    words,
)

from chronovia import figures
from chronovia.outputs import theme
from chronovia.outputs.figures import cascades, frame, map_page, maps, periods


def test_each_road_is_drawn_in_the_class_of_its_probability(result):
    axes, roads = drawn(figures.activation, result), result.segments
    assert titles(axes) == ["By 100 BC", "By 50 BC", "By 1 BC", "By AD 50"]
    sites = result.sites
    for period, (ax, column) in enumerate(zip(axes, roads.filter(regex="^p_"), strict=True)):
        assert_classes(ax, periods.SPREAD, roads[column], roads, roads["informed"])
        assert_at(ax, periods.NEW_SITE.label, sites[sites["period"] == period])
        assert_at(ax, periods.EARLIER_SITE.label, sites[sites["period"] < period])


@pytest.mark.parametrize("function", [figures.activation, figures.active_by, figures.sensitivity])
def test_roads_that_nothing_informs_are_dots_and_not_lines(result, function):
    ax = drawn(function, result)[-1]
    roads, dots = on_map(ax, result.segments), shapely.points(marked(ax, theme.NOT_INFORMED.label))
    unknown = roads[~result.segments["informed"]]
    assert shapely.dwithin(dots, unknown.union_all(), 0.01).all()
    assert shapely.dwithin(dots, roads.iloc[-1], 0.01).sum() > 5  # the dead end
    assert {line.get_ls() for line in ax.lines if line.get_label() == theme.NOT_INFORMED.label} == {
        "None"
    }


def test_the_inputs_and_roles_are_marked(result):
    river = shapely.LineString([(10, 35.6), (10.5, 36)])
    wet = replace(result, waterways=gpd.GeoDataFrame(geometry=[river], crs=4326))
    (ax,) = drawn(figures.input_map, wet)
    assert_at(ax, maps.TOWN.label, result.sites)
    assert_at(ax, theme.EVIDENCE.label, result.evidence)
    assert covered(ax, theme.ROAD.label, result.segments).all()
    for function in (figures.input_map, figures.cascade_on_roads, figures.site_routes):
        assert covered(drawn(function, wet)[-1], theme.WATERWAY.label, wet.waterways).all()
    (ax,) = drawn(figures.network, result)
    assert_at(ax, theme.ROLES["root"].label, result.sites[result.sites["role"] == "root"])
    assert_at(ax, theme.ROLES["child"].label, result.sites[result.sites["role"] == "child"])


def test_a_cascade_grows_and_takes_its_roads(result):
    cascade = result.most_probable_cascade()
    for period, ax in enumerate(drawn(figures.cascade_growth, result, cascade=cascade)):
        at = on_map(ax, result.sites.set_index("id"))
        new = cascade[cascade["period"] == period]
        links = [(at[p], at[c]) for p, c in zip(new["parent"], new["child"], strict=True)]
        expected = shapely.MultiLineString([shapely.LineString(link) for link in links])
        assert strokes(ax, cascades.NEW_LINK.label).equals_exact(expected, 1e-6)
        assert (
            len(strokes(ax, cascades.EARLIER_LINK.label).geoms)
            == (cascade["period"] < period).sum()
        )
    ax = drawn(figures.cascade_on_roads, result, cascade=cascade)[1]
    first = result.project(cascade)["period"].reindex(result.segments.index)
    for period, label in enumerate(["50 BC", "1 BC", "AD 50"], 1):
        np.testing.assert_array_equal(covered(ax, label, result.segments), first == period)


def test_a_site_shows_its_routes_and_names_its_parents(result):
    (ax,) = drawn(figures.site_routes, result, "t19")
    phi = result.site_routes("t19")
    assert ax.get_title("left") == "Routes to t19, reached by AD 50"
    likelier = theme.Scale("", periods.SPREAD.styles[1:], periods.SPREAD.breaks[1:])
    assert_classes(ax, likelier, phi, result.segments, phi >= 0.1)
    for row in result.parents.query("child == 't19' and probability > 0.05").itertuples():
        assert f"{row.parent} ({row.probability:.2f})" in words(ax)


def test_changes_are_drawn_with_their_sign_and_size(result):
    site, roads = result.stability["id"][0], result.segments
    squared = (result.without(site) - roads.filter(regex="^p_")) ** 2
    known = roads["informed"].to_numpy()
    for function, table, make_scale, among in (
        (figures.rank_shift, result.rank_shift(), theme.signed_scale, True),
        (figures.sensitivity, result.sensitivity.filter(regex="^mse_"), theme.size_scale, known),
        (partial(figures.least_stable, sites=site), squared, theme.size_scale, True),
    ):
        (ax,) = drawn(function, result, years=50)
        scale = make_scale("", table.to_numpy())
        assert len(set(scale.classify(table.iloc[:, -1]))) >= 3
        if function is not figures.rank_shift:  # the roads that hardly change are only a backdrop
            among = among & (table.iloc[:, -1] >= scale.breaks[0])
            scale = theme.Scale("", scale.styles[1:], scale.breaks[1:])
        assert_classes(ax, scale, table.iloc[:, -1], roads, among)
    assert site in ax.get_title("left")


def test_the_ensemble_is_drawn_by_its_mean_and_its_deviation(result):
    table, roads = result.ensemble, result.segments
    deviations = theme.size_scale("", table.filter(regex="^sd_").to_numpy())
    for function, scale, column in (
        (figures.ensemble_mean, periods.SPREAD, "mean_50"),
        (figures.ensemble_deviation, deviations, "sd_50"),
    ):
        (ax,) = drawn(function, result, years=50)
        upper = theme.Scale("", scale.styles[1:], scale.breaks[1:])
        assert_classes(ax, upper, table[column], roads, table[column] >= scale.breaks[0])


def test_roads_are_drawn_by_the_year_that_they_reach_a_level(result):
    axes = drawn(figures.active_by, result) + drawn(figures.ensemble_dates, result)
    columns = [
        result.segments["active_by"],
        *(result.ensemble[f"reaches_{n}"] for n in (10, 50, 90)),
    ]
    for ax, years in zip(axes, columns, strict=True):
        for year, label in ((-50, "50 BC"), (0, "1 BC"), (50, "AD 50")):
            np.testing.assert_array_equal(covered(ax, label, result.segments), years.isin([year]))
    assert "stress test" in words(axes[-1])


def test_no_map_is_shown_twice_unless_it_is_asked_for():
    idle = study((-100, -50, 0, 50, 100, 150), date=np.resize([-102, -52, 48], 20), steps=[])
    for function in (figures.activation, figures.cascade_growth):
        assert titles(drawn(function, idle)) == ["By 100 BC", "By 50 BC", "By AD 50"]
        assert titles(drawn(function, idle, [100, 150])) == ["By AD 100", "By AD 150"]


def test_a_key_lists_what_is_drawn_and_nothing_else(result):
    for function, years in ((figures.activation, -100), (figures.rank_shift, -50)):
        axes = drawn(function, result, years)
        plain = {frame.GRATICULE.label, frame.SCALE_BAR.label, map_page.NAMED_TOWN.label}
        shown = [x for x in axes[0].lines if x.get_label() not in plain and x.get_label()[0] != "_"]
        assert sorted(key_of(axes)) == sorted(map(colour_of, shown))


def test_of_many_periods_twelve_are_shown_up_to_the_last():
    long = study(range(-995, 1000, 10), steps=[])
    axes = drawn(figures.activation, long)
    assert titles(axes)[::11] == ["By 995 BC", "By AD 995"]
    assert "12 of the 200" in words(axes[0])


def test_the_extended_model_says_that_cascades_are_only_a_part_of_it(result):
    extended = study(steps=[], model={"kind": "extended"})
    roads = extended.segments
    (ax,) = drawn(figures.activation, extended, -100)
    assert_classes(ax, periods.SPREAD, roads["p_100bc"], roads, roads["informed"])
    for function in (figures.site_routes, figures.cascade_on_roads):
        assert "route part" in words(drawn(function, extended)[0])
        assert "route part" not in words(drawn(function, result)[0])


def test_a_vast_cascade_is_shown_in_part(result, monkeypatch):
    monkeypatch.setattr(cascades, "MOST_LINKS", 4)
    ax = drawn(figures.cascade_on_roads, result)[0]
    assert sum(len(strokes(ax, year).geoms) for year in ("50 BC", "1 BC", "AD 50")) == 4
    assert f"4 of {len(result.most_probable_cascade())} links" in words(ax)


def test_sites_too_many_to_mark_are_left_off_with_a_note(result, monkeypatch):
    monkeypatch.setattr(map_page, "SITE_ROOM", 1e9)
    (ax,) = drawn(figures.activation, result, 50)
    assert len(marked(ax, periods.NEW_SITE.label)) == 0
    assert "too many to mark" in words(ax)
    assert periods.NEW_SITE.label not in words(ax)
    assert_at(drawn(figures.input_map, result)[0], maps.TOWN.label, result.sites)
