from dataclasses import replace

import numpy as np
import pytest
import shapely
from drawing import (
    ALWAYS,
    WITH_CHILDREN,
    assert_tidy,
    boxes_of_texts,
    drawn,
    study,
    tidy_figures,
    with_dates,
)
from matplotlib.figure import Figure

import chronovia
from chronovia import InputError, figures
from chronovia.outputs.figures.files import FIGURES


def test_every_figure_is_tidy_whatever_the_names(named):
    assert tidy_figures(named) == {function.__name__ for function in FIGURES}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        pytest.param({"boundaries": [50]}, ALWAYS, id="one period"),
        pytest.param({"date": -60}, ALWAYS, id="no children"),
        pytest.param({"boundaries": [-10_000, 1900]}, WITH_CHILDREN, id="two periods"),
        pytest.param({"step": 0.0005}, WITH_CHILDREN, id="400 metres wide"),
    ],
)
def test_a_bare_study_has_the_figures_that_it_supports(options, expected):
    assert tidy_figures(study(**options)) - {"calibration"} == expected


@pytest.mark.slow
@pytest.mark.parametrize("periods", [1, 2, 9, 16, 200])
def test_any_number_of_periods_is_tidy(periods):
    result = study(range(-1000, -1000 + 10 * periods, 10), full=True)
    years = np.linspace(-1010, result.boundaries[-1], len(result.segments))
    found = tidy_figures(with_dates(result, years, names="Via Longa"))
    assert found >= ALWAYS | {"evidence_curves", "ensemble_mean", "ensemble_dates"}
    if periods > 1:  # by the last period all is built and reached, so two leave nothing to judge
        unjudged = {"truth", "reliability", "calibration"} if periods == 2 else set()
        assert {function.__name__ for function in FIGURES} - found == unjudged


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tunisia", "saskatchewan", "empire", "dated/roman-italy"])
def test_real_studies_are_tidy(shared, name):
    real = chronovia.run(shared / "data" / name / "study.toml", fit={"shuffles": 19})
    assert tidy_figures(real) >= WITH_CHILDREN | {"calibration", "dates", "survey"}


def test_figures_go_on_the_axes_that_are_given(result):
    figure = Figure((8, 5), layout="constrained")
    left, right = figure.subplots(1, 2)
    assert figures.activation(result, ax=left) == [left]
    assert figures.fit(result, ax=right) is right
    assert left.get_title("left") == "By AD 50"
    assert figure.axes == [left, right]
    assert figure.get_size_inches().tolist() == [8, 5]
    assert_tidy(figure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: figures.activation(r, 25), "-100, -50, 0, 50"),
        (lambda r: figures.activation(r, [0, 50], ax=Figure().subplots()), "Pass 2 axes"),
        (lambda r: figures.site_routes(r, "Atlantis"), "Atlantis"),
        (lambda r: figures.site_routes(r, "t0"), "is a root"),
        (lambda r: figures.evidence_curves(r, ["f99"]), "f99"),
        (lambda r: figures.difference_map(r.segments, [1, 2]), "a row for each road"),
        (lambda r: figures.sensitivity(replace(r, sensitivity=None)), "sensitivity"),
        (lambda r: figures.map_crs(Figure().subplots()), "no map"),
    ],
)
def test_a_wrong_request_says_what_to_change(result, call, message):
    with pytest.raises(InputError, match=message):
        call(result)


def test_arabic_letters_are_joined_and_a_year_stays_after_them(named):
    (ax,) = drawn(figures.least_stable, named, "t4", -50)
    assert ax.get_title("left") == "Without \u200eقرطاج\u200e, by 50 BC"
    joined, apart = (ax.text(0, 0, x).get_window_extent().width for x in ("سسسس", "س"))
    assert joined < 3.3 * apart


def test_a_letter_that_no_font_has_is_replaced_without_a_warning(result):
    odd = replace(result, study=result.study.model_copy(update={"title": "a\x07\U000f1234\nb"}))
    (ax,) = drawn(figures.input_map, odd)
    assert ax.get_title("left") == "a\ufffd\ufffd b"
    assert_tidy(ax.figure)


def test_a_wide_key_does_not_squeeze_a_grid_that_is_given(result):
    figure = Figure((7, 7), layout="constrained")
    axes = figures.activation(result, ax=figure.subplots(2, 2))
    assert_tidy(figure)
    assert axes[0].get_position().width > 0.3


def test_a_notebook_that_crops_a_figure_keeps_all_of_its_key(named):
    figure = Figure(dpi=100)
    figures.cascade_on_roads(named, ax=figure)
    kept = shapely.box(*figure.get_tightbbox().transformed(figure.dpi_scale_trans).extents)
    assert all(kept.covers(box) or box.is_empty for _, _, box in boxes_of_texts(figure))
