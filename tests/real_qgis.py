"""A real QGIS, run as a separate process with a profile of its own."""

import os
import shutil
import subprocess
from pathlib import Path

# QGIS can crash while Python tears it down, so a script leaves without that.
_SCRIPT = """\
import os, sys
from qgis.core import *
application = QgsApplication([], True)
application.initQgis()
exec(compile(sys.argv.pop(1), "script", "exec"))
sys.stdout.flush()
os._exit(0)
"""


def find_qgis():
    """Give the folder that holds bin/qgis_process: QGIS_HOME, or else the one on the path."""
    if home := os.environ.get("QGIS_HOME"):
        return Path(home)
    program = shutil.which("qgis_process")
    return program and Path(program).resolve().parents[1]


class Qgis:
    def __init__(self, home, folder):
        self.home, self.folder = home, folder
        python, share = home / "share" / "qgis" / "python", home / "share"
        self.environment = os.environ | {
            "PATH": os.defpath,
            "PYTHONHOME": str(home),
            "PYTHONPATH": os.pathsep.join([str(python), str(python / "plugins")]),
            "PROJ_DATA": str(share / "proj"),
            "GDAL_DATA": str(share / "gdal"),
            "QGIS_PREFIX_PATH": str(home),
            "QGIS_CUSTOM_CONFIG_PATH": str(folder),
            "QT_QPA_PLATFORM": "offscreen",
        }

    def call(self, program, *arguments, **environment):
        """Run one of QGIS's programs, and give the finished process."""
        return subprocess.run(
            [self.home / "bin" / program, *map(str, arguments)],
            env=self.environment | environment,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )

    def python(self, script, *arguments, **environment):
        """Run Python with all of qgis.core imported, and give what it printed."""
        done = self.call("python3", "-c", _SCRIPT, script, *arguments, **environment)
        assert done.returncode == 0, done.stderr
        return done.stdout
