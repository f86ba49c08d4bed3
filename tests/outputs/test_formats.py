"""Folders that earlier releases wrote, of synthetic data. They are never written again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import chronovia

TABLES = ("segments", "sites", "parents", "evidence", "sensitivity", "stability", "ensemble")


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*.zip")), ids=lambda x: x.stem)
def folder(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path / "results"


def test_a_stored_folder_opens_whole_is_saved_again_and_its_study_repeats(folder):
    loaded, copy = chronovia.load(folder), folder.with_name("copy")
    chronovia.save(loaded, copy, figures=False, report=False)
    repeats = [chronovia.run(each / "study.toml") for each in (folder, copy)]
    for result in (loaded, chronovia.load(copy), *repeats):
        for name in TABLES:
            numbers = pd.read_csv(folder / f"{name}.csv").select_dtypes("number").dropna(axis=1)
            numbers = numbers.drop(columns="row", errors="ignore")  # frames are numbered anew
            found = getattr(result, name)[list(numbers)].astype(float)
            assert_allclose(found, numbers, atol=1e-7)
        assert_allclose(result.model.alpha(), loaded.segments.filter(regex="^p_"), atol=1e-7)
        pd.testing.assert_frame_equal(result.without("West"), loaded.without("West"))


def test_the_summary_loses_nothing(folder):
    stored, summary = (
        pd.json_normalize(each).iloc[0].to_dict()
        for each in (
            json.loads((folder / "summary.json").read_bytes()),
            chronovia.load(folder).summary,
        )
    )
    assert {key: summary[key] for key in stored} == stored


def test_figures_and_report_are_drawn_from_it(folder):
    chronovia.save(chronovia.load(folder), folder)
    assert (folder / "report.html").is_file()


def test_stored_dates_answer_questions(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-2.zip"), tmp_path)
    loaded = chronovia.load(tmp_path / "results")
    for name in ("dates", "roads", "survey", "contradictions"):
        numbers = pd.read_csv(tmp_path / "results" / f"{name}.csv").select_dtypes("number")
        assert len(numbers)
        assert_allclose(getattr(loaded, name)[list(numbers)].astype(float), numbers, atol=1e-7)
    assert loaded.when("Via Recta").year == loaded.when("West", "Middle").year == 20
    assert loaded.why(3).years.sum() == pytest.approx(loaded.dates.year[3], abs=0.6)
