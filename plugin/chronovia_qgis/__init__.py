"""chronovia in QGIS: forms that run the command line as a separate process.

QGIS may have a Python as old as 3.9, and has none of chronovia's dependencies.
"""

from typing import Any


def classFactory(iface: Any) -> Any:
    """Give QGIS the plugin."""
    from .plugin import Plugin

    return Plugin(iface)
