"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import typer

import chronovia
from chronovia.cli import app
from chronovia.study.settings import parse_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    chronovia.run(chronovia.write_demo(folder), out=folder / "results")
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run_in_the_demos_folder(page, demo, tmp_path, monkeypatch, recwarn):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "demo"))
    plt.switch_backend("agg")
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    plt.close("all")
    assert not [str(warning.message) for warning in recwarn]


def test_study_files_are_valid():
    examples = [tomllib.loads(block) for page in PAGES for block in blocks(page, "toml")]
    assert len(examples) > 5
    for settings in examples:
        files = {name: {"path": name, **settings.get(name, {})} for name in ("roads", "sites")}
        parse_study(settings | files)


def test_command_lines_are_understood():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    lines = re.findall(
        r"^(?:    )?chronovia ((?:run|check|init|demo|example|compare|when) [^#\n]*)", text, re.M
    )
    assert len(lines) > 5
    for name, *arguments in map(shlex.split, lines):
        typer.main.get_command(app).commands[name].make_context(name, arguments)


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "write_settings.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/write_settings.py"
