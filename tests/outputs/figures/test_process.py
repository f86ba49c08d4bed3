import os
import sys
import tempfile
from dataclasses import replace

import psutil
import pytest

from chronovia import figures
from chronovia.outputs import figure_process
from chronovia.outputs.figure_process import FigureProcess
from chronovia.outputs.figures import files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def _few_figures_on_two_cores(monkeypatch):
    monkeypatch.setattr(figure_process, "thread_count", lambda: 2)
    monkeypatch.setattr(files, "SPREAD_FIGURES", (figures.active_by, figures.least_stable))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def collected(early, finished, folder):
    reports = []
    with FigureProcess() as drawing:
        drawing.start(early)
        drawing.add_dates(finished)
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
        drawing.start(dated)
        assert len(psutil.Process().children()) == len(before) + 1
    assert psutil.Process().children() == before
    assert list(tmp_path.iterdir()) == []
