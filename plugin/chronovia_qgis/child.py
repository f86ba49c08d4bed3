"""Other programs, run apart from QGIS's own libraries and stopped by Cancel."""

from __future__ import annotations

import os
import queue
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingException

# These would point a child at QGIS's Python, PROJ, GDAL and Qt, or make pip install elsewhere.
_WITHHELD = (
    *("PYTHON", "__PYVENV", "PROJ_", "GDAL_", "OGR_", "CPL_", "GEOTIFF_", "QGIS_", "QT_"),
    *("LD_LIBRARY_PATH", "DYLD_", "MPLBACKEND", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT"),
)
_SECONDS_TO_STOP = 5


def _start(command: Sequence[str | Path]) -> subprocess.Popen[str]:
    environment = {k: v for k, v in os.environ.items() if not k.upper().startswith(_WITHHELD)}
    return subprocess.Popen(
        list(map(str, command)),
        env=environment | {"PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def answer(command: Sequence[str | Path]) -> str:
    """Give what a quick command prints, or nothing if it cannot be run or fails."""
    with suppress(OSError), _start(command) as process:
        try:
            said = process.communicate(timeout=30)[0]
        except subprocess.TimeoutExpired:
            process.kill()
        else:
            return "" if process.returncode else said
    return ""


def follow(command: Sequence[str | Path], feedback: Any, hear: Callable[[str], None]) -> int:
    """Run a command, hand each line that it prints to ``hear``, and give its exit status."""
    lines: queue.Queue[str | None] = queue.Queue()

    def listen() -> None:
        assert process.stdout
        with process.stdout as stream:
            for line in stream:
                lines.put(line.rstrip())
        lines.put(None)

    process = _start(command)
    threading.Thread(target=listen, daemon=True).start()
    try:
        while not feedback.isCanceled():
            with suppress(queue.Empty):
                if (line := lines.get(timeout=0.1)) is None:
                    return process.wait()
                hear(line)
    finally:
        _stop(process)
    raise QgsProcessingException("Cancelled.")


def _stop(process: subprocess.Popen[str]) -> None:
    process.terminate()
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
