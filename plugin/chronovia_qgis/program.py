"""Find the chronovia command, or install the plugin's own copy in a private environment."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingException

from .child import answer, follow

_SUITABLE = (
    "import sys, ensurepip, sqlite3, ssl, venv; assert sys.version_info >= (3, 11); print(1)"
)
_NO_PYTHON = (
    "chronovia needs Python 3.11 or later with its venv module, and none was found. Install Python "
    "from python.org (on Debian or Ubuntu, the package python3-venv), and press Run again."
)


def home() -> Path:
    """Give the private environment's folder: in the QGIS profile, unless Windows roams that."""
    parent = os.environ.get("LOCALAPPDATA") or QgsApplication.qgisSettingsDirPath()
    return Path(parent) / "chronovia-environment"


def find() -> list[str] | None:
    """Give the command that starts chronovia, or None if it has yet to be installed."""
    found = shutil.which("chronovia")
    if found and "--json" in answer([found, "run", "--help"]):  # the first release has no --json
        return [found]
    if _receipt().exists() and answer([*_private(), "--version"]):
        return _private()
    return None


def install(feedback: Any) -> list[str]:
    """Make the private environment anew, and give its command."""
    python = next((x for x in _pythons() if answer([x, "-I", "-c", _SUITABLE])), None)
    if python is None:
        raise QgsProcessingException(_NO_PYTHON)
    feedback.setProgressText("Installing chronovia. This takes a few minutes, once only.")
    feedback.pushInfo(f"It goes into {home()}, and uses {python}.")
    pip = [_private()[0], "-I", "-m", "pip", "install", "--no-user", "--no-input"]
    commands: list[list[str | Path]] = [
        [python, "-I", "-m", "venv", "--clear", home()],
        [*pip, "--only-binary", ":all:", "--disable-pip-version-check", _wheel()],
    ]
    said: list[str] = []

    def hear(line: str) -> None:
        said.append(line)
        feedback.pushConsoleInfo(line)

    for command in commands:
        if follow(command, feedback, hear):
            reason = " ".join(line for line in said if line.lower().startswith("error"))
            raise QgsProcessingException(
                f"chronovia could not be installed. {reason or ' '.join(said[-3:])}\n"
                "It needs the internet and about 1 GB of disk space. Press Run to try again."
            )
    _receipt().touch()
    feedback.pushInfo("chronovia is installed.")
    return _private()


def _private() -> list[str]:
    python = home() / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    return [str(python), "-I", "-m", "chronovia"]


def _wheel() -> Path:
    return next(Path(__file__).parent.glob("chronovia-*.whl"))


def _receipt() -> Path:
    """Name the file that marks a finished install of this plugin's very wheel."""
    return home() / f"installed-{hashlib.sha256(_wheel().read_bytes()).hexdigest()[:16]}"


def _pythons() -> Iterator[str]:
    """Give QGIS's own Python first. On Windows and macOS, ``sys.executable`` is QGIS itself."""
    prefix, beside = Path(sys.base_exec_prefix), Path(sys.executable).parent
    # A program that is started from the macOS Dock has neither of the last two on its path.
    folders = prefix, prefix / "bin", beside, beside / "bin", *map(Path, os.get_exec_path())
    for folder in (*folders, Path("/usr/local/bin"), Path("/opt/homebrew/bin")):
        for name in ("python3", "python", "py"):
            if found := shutil.which(str(Path(folder, f"{name}.exe" if os.name == "nt" else name))):
                yield found
