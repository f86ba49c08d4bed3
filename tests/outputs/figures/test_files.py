import gc
import subprocess
import sys
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from drawing import (
    ALWAYS,
    NAMES,
    drawn,
    study,
    words,
)
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageColor
from scipy.ndimage import uniform_filter

import chronovia
from chronovia import figures
from chronovia.outputs import theme
from chronovia.outputs.figures import (
    canvas,
    panels,
)
from chronovia.outputs.figures.files import FIGURES


def test_crowded_maps_get_a_page_for_each_period(result, monkeypatch, tmp_path):
    monkeypatch.setattr(panels, "CROWDED_SITES", 10)
    monkeypatch.setattr(panels, "PANELS_OF_CROWDED", 2)
    monkeypatch.setattr("chronovia.outputs.figures.files.SPREAD_FIGURES", ())
    monkeypatch.setattr("chronovia.outputs.figures.files.FIRST_FIGURES", ())
    monkeypatch.setattr("chronovia.outputs.figures.files.DATING_FIGURES", ())
    files = figures.write_figures(result, tmp_path, ["svg"])
    assert [file.stem for file in files] == [f"activation_{y}" for y in ("100bc", "50bc", 0, 50)]
    assert "By 50 BC" in files[1].read_text(encoding="utf-8")


def test_a_loaded_result_draws_the_same(dated, tmp_path):
    result = dated
    chronovia.save(result, tmp_path, figures=False, report=False)
    loaded = chronovia.load(tmp_path)
    for function in FIGURES:
        before, after = (drawn(function, each)[-1] for each in (result, loaded))
        assert words(before) == words(after)
        for one, other in zip(before.lines, after.lines, strict=True):
            np.testing.assert_array_equal(one.get_xydata(), other.get_xydata())


def test_names_stay_text_in_every_format(named, tmp_path):
    files = figures.write_figure(
        partial(figures.evidence_curves, named, ["f2", "f3", "f4", "f5", "f6"]),
        tmp_path / "names",
        ["png", "pdf", "svg"],
    )
    assert [file.name for file in files] == ["names.png", "names.pdf", "names.svg"]
    svg = ElementTree.parse(files[2])
    written = {node.text.strip("\u200e") for node in svg.iterfind(".//{*}text")}
    assert written >= {*NAMES[:2], *NAMES[3:]}
    assert any(text.startswith("</script><img src=x") for text in written)
    assert svg.find(".//{*}img") is None
    assert b"/Type3" not in files[1].read_bytes()  # which journals refuse
    with Image.open(files[0]) as picture:
        assert (picture.mode, round(picture.info["dpi"][0])) == ("RGB", 300)
        colours = {colour for _, colour in picture.getcolors(1 << 20)}
    assert colours >= {ImageColor.getrgb(name) for name in ("white", theme.BLUE, theme.ORANGE)}


def test_files_neither_depend_on_the_users_settings_nor_change_them(result, tmp_path):
    draw, formats = partial(figures.fit, result), ["png", "pdf", "svg"]
    plain = figures.write_figure(draw, tmp_path / "plain", formats)
    odd = {"text.usetex": True, "font.size": 30, "axes.grid": True, "savefig.bbox": "tight"}
    with mpl.rc_context(odd):
        before = dict(mpl.rcParams.copy().find_all("^(?!backend)"))
        styled = figures.write_figure(draw, tmp_path / "styled", formats)
        drawn(figures.activation, result)
        assert dict(mpl.rcParams.find_all("^(?!backend)")) == before
    assert [file.read_bytes() for file in styled] == [file.read_bytes() for file in plain]
    assert gc.isenabled()


def test_a_file_that_cannot_be_written_is_an_error(result, tmp_path):
    with pytest.raises(FileNotFoundError):
        figures.write_figure(partial(figures.network, result), tmp_path / "absent" / "map")


def test_a_run_writes_only_png_and_never_loads_pyplot(tmp_path):
    chronovia.save(study([50]), tmp_path, figures=False, report=False)
    code = (
        "import sys, chronovia as c; c.figures.write_figures(c.load('.'), 'drawn');"
        "assert not {'matplotlib.pyplot', 'matplotlib.backends.backend_pdf'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert {file.name for file in (tmp_path / "drawn").iterdir()} == {f"{n}.png" for n in ALWAYS}


def test_a_gif_has_a_frame_for_each_period(dated, tmp_path):
    files = figures.write_figures(dated, tmp_path, ["gif"])
    assert [file.name for file in files] == [
        "activation.gif",
        "cascade_growth.gif",
        "network_by_period.gif",
    ]
    for file in files:
        with Image.open(file) as animation:
            assert animation.n_frames == len(dated.boundaries)


def test_a_png_holds_exactly_the_pixels_that_were_drawn(tmp_path):
    for height in (1, 32, 70):
        pixels = np.random.default_rng(0).integers(0, 256, (height, 50, 4), np.uint8)[:, :37]
        canvas.write_png(pixels, tmp_path / "noise.png")
        with Image.open(tmp_path / "noise.png") as picture:
            np.testing.assert_array_equal(picture, pixels[..., :3])
        with Image.open(tmp_path / "noise.png") as picture:
            picture.verify()


def test_the_quick_canvas_draws_what_matplotlib_draws(result):
    shared = canvas.Canvas()
    for function in (figures.cascade_growth, figures.activation, figures.sensitivity, figures.fit):
        quick = shared.paint(drawn(function, result)[0].figure).astype(float)
        plain = Figure(dpi=canvas.DPI)
        function(result, ax=plain)
        with mpl.rc_context({"text.hinting": "no_hinting"}):
            pixels, size = FigureCanvasAgg(plain).print_to_buffer()
        expected = np.frombuffer(pixels, np.uint8).reshape(size[1], size[0], 4)
        assert quick.shape == expected.shape
        # Letters may lie a pixel or two apart.
        assert np.abs(uniform_filter(quick - expected, (32, 32, 1))).max() < 25
        for ax in plain.axes[1:]:
            left, bottom, right, top = ax.bbox.padded(-3).extents.round().astype(int)
            inside = slice(size[1] - top, size[1] - bottom), slice(left, right)
            assert np.abs(quick[inside] - expected[inside]).max() <= 8


def test_tables_that_the_user_has_sorted_draw_the_same(dated):
    names = ("segments", "dates", "sensitivity", "ensemble")
    shuffled = replace(
        dated, **{n: getattr(dated, n).sample(frac=1, random_state=0) for n in names}
    )
    for function in FIGURES:
        before, after = (drawn(function, each)[-1] for each in (dated, shuffled))
        for one, other in zip(before.lines, after.lines, strict=True):
            vertices = (np.unique(line.get_xydata()) for line in (one, other))
            np.testing.assert_array_equal(*vertices, function.__name__)
