"""The command line: a thin layer over the Python API.

Nothing here imports a numerical package until a command runs, so that ``--help`` is instant.
"""

import gc
import os
import signal
import sys

from chronovia.cli.commands import app

__all__ = ["app", "main"]

_INTERRUPTED = 130


def main() -> None:
    """Run the command line. Bad input gives a message and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up, as after Ctrl-C
    # The libraries make half a million objects that live to the end. By default the collector goes
    # through them again and again, and once more on exit, which takes a fifth of a short run.
    gc.set_threshold(200_000)
    try:
        app(prog_name="chronovia")
    except SystemExit as end:
        if end.code == _INTERRUPTED:  # all is tidied up, but Python would wait for busy threads
            sys.stdout.flush()
            os._exit(_INTERRUPTED)
        raise
    finally:
        gc.freeze()
