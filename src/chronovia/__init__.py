"""Date road networks from dated settlements.

>>> import chronovia
>>> result = chronovia.run("study.toml", out="results")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chronovia.basics.errors import InputError
    from chronovia.basics.progress import Progress
    from chronovia.datasets.demo import write_demo
    from chronovia.datasets.example import fetch_tunisia
    from chronovia.folder.loading import load
    from chronovia.folder.saving import save
    from chronovia.outputs import figures
    from chronovia.pipeline.comparison import Comparison, compare
    from chronovia.pipeline.run import build_network, check, run
    from chronovia.results.result import Result
    from chronovia.study.settings import Study, read_study

__all__ = [
    "Comparison",
    "InputError",
    "Progress",
    "Result",
    "Study",
    "build_network",
    "check",
    "compare",
    "fetch_tunisia",
    "figures",
    "load",
    "read_study",
    "run",
    "save",
    "write_demo",
]

# Each name is imported on first use, so that the command line starts at once.
_HOMES = {
    "Comparison": "pipeline.comparison",
    "InputError": "basics.errors",
    "Progress": "basics.progress",
    "Result": "results.result",
    "Study": "study.settings",
    "build_network": "pipeline.run",
    "check": "pipeline.run",
    "compare": "pipeline.comparison",
    "fetch_tunisia": "datasets.example",
    "load": "folder.loading",
    "read_study": "study.settings",
    "run": "pipeline.run",
    "save": "folder.saving",
    "write_demo": "datasets.demo",
}


def __getattr__(name: str) -> Any:
    if name == "figures":
        return import_module("chronovia.outputs.figures")
    if name == "__version__":
        return import_module("importlib.metadata").version("chronovia")
    if name in _HOMES:
        return getattr(import_module(f"chronovia.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'chronovia' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
