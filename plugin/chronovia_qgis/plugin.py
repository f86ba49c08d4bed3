"""The plugin's entries in the Processing Toolbox and in the Plugins menu."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis import processing
from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .algorithms import Check, DateRoads, Install, RunStudy
from .layers import add_demo

ICON = str(Path(__file__).with_name("icon.svg"))


class Provider(QgsProcessingProvider):
    """The chronovia group of the Processing Toolbox."""

    def id(self) -> str:
        return "chronovia"

    def name(self) -> str:
        return "chronovia"

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def loadAlgorithms(self) -> None:
        for algorithm in (DateRoads, Check, RunStudy, Install):
            self.addAlgorithm(algorithm())


class Plugin:
    """What QGIS loads. ``qgis_process`` has no window, and calls only ``initProcessing``."""

    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider = Provider()
        self.menu: Any = None

    def initProcessing(self) -> None:
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()
        self.menu = self.iface.pluginMenu().addMenu(QIcon(ICON), "chronovia")
        self.menu.addAction("Date roads…", lambda: _open("date_roads"))
        self.menu.addAction("Check roads and sites…", lambda: _open("check"))
        self.menu.addAction("Run a study file…", lambda: _open("run_study"))
        self.menu.addSeparator()
        self.menu.addAction("Add the demo's layers", add_demo)

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)
        if self.menu:
            self.iface.pluginMenu().removeAction(self.menu.menuAction())


def _open(algorithm: str) -> None:
    processing.execAlgorithmDialog(f"chronovia:{algorithm}")
