from dataclasses import replace

import numpy as np
import pytest
import shapely
from drawing import (
    assert_classes,
    assert_tidy,
    boxes_of_texts,
    covered,
    drawn,
    marked,
    on_map,
    titles,
    with_dates,
    words,
)

from chronovia import InputError, figures
from chronovia.outputs import theme
from chronovia.outputs.figures import road_chart
from chronovia.outputs.figures.files import DATING_FIGURES, FIGURES


def test_colour_shows_the_year_and_a_thicker_line_a_narrower_range(dated):
    assert FIGURES[0] is figures.dates
    (ax,) = drawn(figures.dates, dated)
    table = dated.dates
    colour, width = np.full(len(table), "", dtype=object), np.zeros(len(table))
    for line in ax.lines:
        if line.get_label().startswith("_") and ", " in line.get_label():
            is_on = covered(ax, line.get_label(), dated.segments)
            assert not width[is_on].any()
            colour[is_on], width[is_on] = line.get_color(), line.get_linewidth()
    place = np.array([theme.TIME_COLOURS.index(each) for each in colour])
    assert len(set(place)) >= 4
    assert (np.diff(place[np.argsort(table["year"].to_numpy(int))]) >= 0).all()
    assert len(set(width)) >= 3
    ranges = (table["year_late"] - table["year_early"]).to_numpy(int)
    assert (np.diff(width[np.argsort(ranges)]) <= 0).all()


def test_a_named_road_has_its_name_beside_it(dated):
    (ax,) = drawn(figures.dates, dated)
    (box,) = (box for text, _, box in boxes_of_texts(ax.figure) if text == "Via Prima")
    road = shapely.transform(on_map(ax, dated.segments[:7]).union_all(), ax.transData.transform)
    assert 0 < box.distance(road) < 5 * ax.figure.dpi / 72


def test_with_no_anchor_only_the_order_is_drawn(result):
    ordered = with_dates(result, np.arange(len(result.segments)), names="Via", anchored=False)
    (ax,) = drawn(figures.dates, ordered)
    assert_classes(ax, theme.order_scale(), ordered.dates["order"], ordered.segments)
    assert "earliest" in words(ax)
    assert_tidy(ax.figure)
    assert_tidy(drawn(figures.survey, ordered)[0].figure)
    for function in (figures.network_by_period, figures.named_roads):
        with pytest.raises(figures.NothingToDrawError, match="earliest"):
            drawn(function, ordered)


@pytest.mark.parametrize("function", DATING_FIGURES)
def test_a_result_without_dates_has_nothing_to_draw(result, function):
    with pytest.raises(figures.NothingToDrawError, match="dating"):
        drawn(function, replace(result, dates=None, roads=None, survey=None))


def test_the_network_grows_and_then_shrinks(dated):
    axes, table = drawn(figures.network_by_period, dated), dated.dates
    assert titles(axes) == ["In 100 BC", "In 50 BC", "In 1 BC", "In AD 50"]
    scale = theme.probability_scale("")
    likelier = theme.Scale("", scale.styles[1:], scale.breaks[1:])
    for ax, column in zip(axes, table.filter(regex="^in_use_"), strict=True):
        assert_classes(ax, likelier, table[column], dated.segments, table[column] >= 0.1)
    assert len(marked(axes[1], theme.CLOSED.label)) == 0
    closed = on_map(axes[2], dated.segments[table["closing_year"].notna()]).union_all()
    dots = shapely.points(marked(axes[2], theme.CLOSED.label))
    assert len(dots) > 100
    assert shapely.dwithin(dots, closed, 0.01).all()


def test_without_closing_data_the_maps_say_so(result):
    growing = with_dates(result, np.arange(len(result.segments)) - 120)
    (ax,) = drawn(figures.network_by_period, growing, -50)
    assert covered(ax, theme.probability_scale("").styles[-1].label, growing.segments)[0]
    assert "not estimated" in words(ax)


def test_named_roads_stand_in_order_with_their_ranges_and_stages(dated):
    (ax,) = drawn(figures.named_roads, dated)
    roads = dated.roads.sort_values("year", kind="stable")
    boxes = {text: box for text, _, box in boxes_of_texts(ax.figure)}
    assert sorted(roads["name"], key=lambda name: -boxes[name].centroid.y) == list(roads["name"])
    np.testing.assert_array_equal(marked(ax, road_chart.YEAR.label).T, [roads["year"], [0, 1, 2]])
    bars = marked(ax, road_chart.RANGE.label)[:, 0].reshape(-1, 3)[:, :2]
    np.testing.assert_array_equal(bars, roads[["year_early", "year_late"]].to_numpy(int))
    staged = roads.loc[roads["in_stages"], ["first_year", "last_year"]].to_numpy(int)
    assert 0 < len(staged) < len(roads)
    stages = marked(ax, road_chart.STAGES.label)[:, 0].reshape(-1, 3)[:, :2]
    np.testing.assert_array_equal(stages, staged)


def test_named_roads_can_be_chosen_and_too_many_are_cut_to_the_longest(dated):
    assert (
        len(marked(drawn(figures.named_roads, dated, "Via Longa")[0], road_chart.YEAR.label)) == 1
    )
    with pytest.raises(InputError, match="Via Nulla"):
        drawn(figures.named_roads, dated, ["Via Nulla"])
    rows = np.arange(len(dated.segments))
    (ax,) = drawn(figures.named_roads, with_dates(dated, rows, names=[f"Via {n}" for n in rows]))
    assert f"50 longest of {len(rows)}" in words(ax)
    assert_tidy(ax.figure)


def test_the_places_to_look_are_marked_with_their_ranks(dated):
    (ax,) = drawn(figures.survey, dated)
    roads = on_map(ax, dated.segments.iloc[dated.survey["segment"]])
    spots = marked(ax, theme.SURVEY.label)
    assert shapely.dwithin(roads.to_numpy(), shapely.points(spots), 0.05).all()
    boxes = {text: box for text, _, box in boxes_of_texts(ax.figure)}
    for rank, spot in enumerate(ax.transData.transform(spots), 1):
        assert boxes[str(rank)].distance(shapely.Point(spot)) < 10 * ax.figure.dpi / 72


def test_a_period_that_hardly_changes_the_network_gets_no_map(result):
    years = np.full(len(result.segments), -400)
    years[0] = 20
    assert titles(drawn(figures.network_by_period, with_dates(result, years))) == ["By 100 BC"]
