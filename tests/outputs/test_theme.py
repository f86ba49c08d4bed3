from itertools import pairwise

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from chronovia.basics.years import year_label, year_span
from chronovia.outputs import theme


def tones(styles):
    return np.array([np.dot(to_rgb(style.colour), (0.299, 0.587, 0.114)) for style in styles])


def labels(scale):
    return [style.label for style in scale.styles]


@pytest.mark.parametrize(
    "styles",
    [
        theme.probability_scale("").styles,
        theme.size_scale("", np.ones(1)).styles,
        theme.period_scale("", range(1, 10)).styles[::-1],
        theme.range_scale(range(100)).styles[::-1],
    ],
)
def test_scales_can_be_read_without_colour(styles):
    assert (np.diff(tones(styles)) < -0.04).all()
    assert (np.diff([style.width for style in styles]) > 0).all()


def test_falls_are_darker_than_rises_and_classed_alike():
    scale = theme.signed_scale("", np.ones(1))
    assert tones(scale.styles[:3]).max() + 0.15 < tones(scale.styles[4:]).min()
    sizes = np.array([0, 0.029, 0.03, 0.1, 0.29, 0.3, 1])
    assert (scale.classify(sizes) - 3).tolist() == [0, 0, 1, 2, 2, 3, 3]
    assert (3 - scale.classify(-sizes)).tolist() == [0, 0, 1, 2, 2, 3, 3]


def test_neighbouring_periods_differ_clearly_in_colour():
    for one, other in pairwise(theme.TIME_COLOURS):
        assert np.linalg.norm(np.subtract(to_rgb(one), to_rgb(other))) > 0.28


def test_only_periods_that_occur_get_a_class():
    scale = theme.period_scale("", [-50, np.nan, 200, 0, 200])
    assert labels(scale) == ["50 BC", "1 BC", "AD 200"]
    assert scale.classify([-50, 0, 200, np.nan]).tolist() == [0, 1, 2, -1]


def test_years_are_classed_in_round_steps_with_no_year_0():
    scale = theme.year_scale(np.arange(-140, 90))
    assert labels(scale) == ["Before 100 BC", "100–51 BC", "50–1 BC", "AD 1–49", "AD 50 or later"]
    assert scale.classify([-101, -100, -1, 0, 1, 49, 50]).tolist() == [0, 1, 2, 2, 3, 3, 4]


@pytest.mark.parametrize("values", [[], [np.nan], [0], [7, 7], [0, 1], [-1, 0], [3, 90_000]])
def test_any_years_have_a_scale(values):
    for scale in (theme.year_scale(values), theme.range_scale(np.abs(values))):
        assert len(set(labels(scale))) == len(scale.breaks) + 1 <= len(theme.TIME_COLOURS)


def test_an_even_split_is_in_the_class_of_a_half():
    assert theme.probability_scale("").classify([0.49, 0.5 - 1e-12]).tolist() == [2, 3]


def test_years_are_written_as_historians_do():
    assert list(map(year_label, (-146, 0, 14, 1905))) == ["146 BC", "1 BC", "AD 14", "1905"]
    spans = [year_span(*ends) for ends in ((-200, -151), (-27, 14), (50, 99), (1850, 1859), (9, 9))]
    assert spans == ["200–151 BC", "27 BC–AD 14", "AD 50–99", "1850–1859", "AD 9"]


def test_roads_of_known_year_have_a_class_of_their_own():
    scale = theme.range_scale([0, 0, *range(10, 300)], most_classes=4)
    assert scale.classify([0, 1, 99, 100, 200]).tolist() == [0, 1, 1, 2, 3]
