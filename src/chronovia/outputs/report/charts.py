"""The fit charts, which are the run's own figures."""

import base64
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from chronovia.results.result import Result


def chart_address(result: Result, folder: Path | None, name: str) -> str:
    """Give a figure as a ``data:`` address. It is drawn only if ``folder`` has no PNG of it."""
    if folder and (file := folder / f"{name}.png").is_file():
        return f"data:image/png;base64,{base64.b64encode(file.read_bytes()).decode('ascii')}"
    from chronovia.outputs import figures  # matplotlib takes a while to import

    with TemporaryDirectory() as scratch:
        figures.write_figure(partial(getattr(figures, name), result), Path(scratch) / name)
        return chart_address(result, Path(scratch), name)
