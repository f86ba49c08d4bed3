import os
from pathlib import Path

import pytest
from hypothesis import settings
from real_qgis import Qgis, find_qgis

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """Skip a test that lacks something, except in CI, where that is a failure."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared(require):
    folder = Path(__file__).resolve().parents[2] / "shared"
    require((folder / "data").is_dir(), "the reference data in ../shared is absent")
    return folder


@pytest.fixture(scope="module")
def qgis(require, tmp_path_factory):
    home = find_qgis()
    require(home, "QGIS is absent: put qgis_process on the path, or set QGIS_HOME")
    return Qgis(home, tmp_path_factory.mktemp("qgis"))
