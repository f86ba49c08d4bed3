import os
import sys
import tempfile
from dataclasses import replace

import psutil
import pytest
from drawing import study

import chronovia
from chronovia import figures
from chronovia.outputs import figure_process
from chronovia.outputs.figure_process import FigureProcess, Stage
from chronovia.outputs.figures import files
from chronovia.outputs.report.charts import chart_address

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def _few_figures_on_two_cores(monkeypatch):
    monkeypatch.setattr(figure_process, "thread_count", lambda: 2)
    monkeypatch.setattr(files, "FIRST_FIGURES", (figures.active_by,))
    monkeypatch.setattr(files, "SPREAD_FIGURES", (figures.least_stable,))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def collected(early, finished, folder):
    reports = []
    with FigureProcess() as drawing:
        drawing.offer(replace(early, stability=None), Stage.ACTIVATED)
        drawing.offer(early, Stage.JUDGED)
        drawing.offer(finished, Stage.DATED)
        drawing.collect(finished, folder, lambda *progress: reports.append(progress))
    assert reports[-1] == (6, 6)
    return contents(folder)


def test_the_second_process_draws_the_same_files(dated, tmp_path, monkeypatch):
    figures.write_figures(dated, tmp_path / "plain")
    ours, write_png = os.getpid(), files.write_png

    def write_elsewhere(*arguments):
        assert os.getpid() != ours
        write_png(*arguments)

    monkeypatch.setattr(files, "write_png", write_elsewhere)
    early = replace(dated, dates=None, roads=None, survey=None)
    assert collected(early, dated, tmp_path / "forked") == contents(tmp_path / "plain")
    assert early.dates is None


def test_if_it_dies_the_first_process_draws_them(dated, tmp_path, monkeypatch):
    monkeypatch.setattr(figure_process, "_draw", lambda *_: os._exit(1))
    assert len(collected(dated, dated, tmp_path / "figures")) == 6


def test_a_cancelled_run_leaves_no_process_and_no_file(dated, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = psutil.Process().children()
    with FigureProcess() as drawing:
        drawing.offer(dated, Stage.ACTIVATED)
        assert len(psutil.Process().children()) == len(before) + 1
    assert psutil.Process().children() == before
    assert list(tmp_path.iterdir()) == []


def test_a_run_writes_the_figures_that_its_result_gives(tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(figure_process, "thread_count", lambda: 2)
    study(full=True, out=tmp_path / "run")
    figures.write_figures(chronovia.load(tmp_path / "run"), tmp_path / "again")
    written = contents(tmp_path / "run" / "figures")
    missing = {f"{figure.__name__}.png" for figure in files.FIGURES} - set(written)
    assert missing == {"named_roads.png", "survey.png"}  # no road has a name, and each has a year
    assert written == contents(tmp_path / "again")
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    for chart in ("fit", "truth", "reliability", "calibration", "rho_sweep"):
        assert chart_address(None, tmp_path / "again", chart) in page
