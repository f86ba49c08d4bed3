"""The manual's walk-through in the QGIS desktop: a new profile, the zip, and no chronovia."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

WALKTHROUGH = Path(__file__).with_name("walkthrough.py")
NO_NEWS = """\
[core]
NewsFeed\\httpsfeedqgisorg\\disabled=true
httpsfeedqgisorg\\disabled=true
[plugins]
automatically-check-for-updates=false
"""


@pytest.fixture(scope="module")
def display(require):
    require(shutil.which("Xvfb"), "Xvfb is absent")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture(scope="module")
def seen(qgis, plugin_zip, display):
    settings = qgis.folder / "profiles" / "default" / "QGIS" / "QGIS3.ini"
    settings.parent.mkdir(parents=True)
    settings.write_text(NO_NEWS)
    assert not shutil.which("chronovia", path=os.defpath)
    done = qgis.call(
        *("qgis", "--nologo", "--noversioncheck", "--code", WALKTHROUGH),
        DISPLAY=display,
        QT_QPA_PLATFORM="xcb",
        PLUGIN=str(plugin_zip),
        OUT=str(qgis.folder),
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads((qgis.folder / "seen.json").read_bytes())
    assert "error" not in seen, seen["error"]
    return seen


def test_the_walkthrough(seen, qgis):
    offline, install, again = seen["offline"], seen["install"], seen["again"]
    assert seen["evidence at first"] is None
    assert "Install it now?" in offline["question"]
    assert "could not be installed" in offline["log"]
    assert "No matching distribution" in offline["log"]
    assert "Traceback" not in offline["log"]
    assert len(offline["layers"]) == 3

    assert "Install it now?" in install["question"]
    assert ["When each road came into use", True] in install["layers"]
    assert ["Routes by which the towns' status spread", False] in install["layers"]
    assert (qgis.folder / "results" / "report.html").stat().st_size > 50_000
    assert seen["active"] == ["When each road came into use", "RuleRenderer", True]
    assert seen["temporal"]

    assert "earlier results" in again["question"]
    assert again["layers"] == install["layers"]
    assert "The results are in" in again["log"]
    assert not list(qgis.home.glob("lib/python*/site-packages/chronovia*"))
