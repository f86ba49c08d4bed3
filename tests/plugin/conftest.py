import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def plugin_zip(qgis):
    file = qgis.folder / "chronovia_qgis.zip"
    script = Path(__file__).parents[2] / "scripts" / "build_plugin.py"
    subprocess.run([sys.executable, script, "--out", file], check=True)
    return file
