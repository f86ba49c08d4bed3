import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def plugin_zip(tmp_path_factory):
    file = tmp_path_factory.mktemp("plugin") / "chronovia_qgis.zip"
    script = Path(__file__).parents[2] / "scripts" / "build_plugin.py"
    subprocess.run([sys.executable, script, "--out", file], check=True)
    return file
