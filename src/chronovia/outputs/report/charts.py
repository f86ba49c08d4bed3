"""The fit charts, which are the run's own figures."""

import base64
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from chronovia.results.result import Result

_COLOURS = 64  # enough for a chart, in a quarter of the bytes


def chart_address(result: Result, folder: Path | None, name: str) -> str:
    """Give a figure as a ``data:`` address. It is drawn only if ``folder`` has no PNG of it."""
    if folder and (file := folder / f"{name}.png").is_file():
        with Image.open(file) as picture, BytesIO() as small:
            picture.quantize(_COLOURS, Image.Quantize.FASTOCTREE).save(small, "png")
            return f"data:image/png;base64,{base64.b64encode(small.getvalue()).decode('ascii')}"
    from chronovia.outputs import figures  # matplotlib takes a while to import

    with TemporaryDirectory() as scratch:
        figures.write_figure(partial(getattr(figures, name), result), Path(scratch) / name)
        return chart_address(result, Path(scratch), name)
