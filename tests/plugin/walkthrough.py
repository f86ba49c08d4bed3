"""Follows the manual's walk-through inside the QGIS desktop, and saves a picture of each stage.

test_desktop.py runs it. `pytest -m slow tests/plugin --basetemp DIR` leaves the pictures under DIR,
and docs/images/qgis-*.png are copies of them. Each `yield` lets QGIS work for a moment.
"""

import json
import os
import traceback
from pathlib import Path

import pyplugin_installer
from qgis.core import QgsProject
from qgis.gui import QgsProcessingAlgorithmDialogBase
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import QApplication, QDockWidget, QMessageBox, QTextEdit
from qgis.utils import iface

OUT = Path(os.environ["OUT"])
seen = {}


def shown(kind):
    return next(
        (x for x in QApplication.allWidgets() if isinstance(x, kind) and x.isVisible()), None
    )


def until(condition):
    while not condition():
        yield


def picture(widget, name):
    yield from range(5)
    yield from until(lambda: not iface.mapCanvas().isDrawing())
    widget.grab().save(str(OUT / f"qgis-{name}.png"))


def choose(text):
    menu = next(x.menu() for x in iface.pluginMenu().actions() if x.text() == "chronovia")
    QTimer.singleShot(0, next(x for x in menu.actions() if x.text().startswith(text)).trigger)


def layer(name):
    return QgsProject.instance().mapLayersByName(name)[0]


def press_run(dialog, name):
    """Press Run, agree to what is asked, and wait for the end."""
    dialog.clearLog()
    QTimer.singleShot(0, dialog.runButton().click)
    yield from until(lambda: shown(QMessageBox))
    question = shown(QMessageBox)
    yield from picture(question, name)
    seen[name] = {"question": question.text()}
    question.button(QMessageBox.StandardButton.Yes).click()
    yield from range(5)
    yield from until(lambda: not dialog.cancelButton().isEnabled())
    yield from range(10)
    nodes = QgsProject.instance().layerTreeRoot().findLayers()
    seen[name]["layers"] = [[node.name(), node.isVisible()] for node in nodes]
    seen[name]["log"] = dialog.findChild(QTextEdit, "txtLog").toPlainText()


def tidy(window):
    iface.messageBar().clearWidgets()
    for dock in window.findChildren(QDockWidget):
        dock.setVisible(dock.objectName() == "Layers")
    window.resizeDocks([window.findChild(QDockWidget, "Layers")], [380], Qt.Orientation.Horizontal)
    QApplication.processEvents()
    iface.zoomFull()


def walk():
    window = iface.mainWindow()
    window.setGeometry(0, 0, 1400, 820)
    pyplugin_installer.instance().installFromZipFile(os.environ["PLUGIN"])
    choose("Add the demo")
    yield from range(5)
    tidy(window)
    yield from picture(window, "inputs")

    choose("Date roads")
    yield from until(lambda: shown(QgsProcessingAlgorithmDialogBase))
    dialog = shown(QgsProcessingAlgorithmDialogBase)
    dialog.resize(1000, 800)
    seen["evidence at first"] = dialog.mainWidget().wrappers["EVIDENCE"].parameterValue() or None
    form = {
        "ROADS": layer("Synthetic roads").id(),
        "ROAD_NAME": "name",
        "ROAD_BUILT": "built",
        "SITES": layer("Synthetic towns").id(),
        "SITE_DATE": "date",
        "EVIDENCE": layer("Synthetic milestones").id(),
        "EVIDENCE_DATE": "date",
        "EARLIEST": "100 BC",
        "LATEST": "AD 300",
        "OUTPUT": "results",
    }
    dialog.setParameters(form)
    yield from picture(dialog, "form")
    dialog.setParameters(form | {"OUTPUT": str(OUT / "results")})

    os.environ["PIP_NO_INDEX"] = "1"
    yield from press_run(dialog, "offline")
    del os.environ["PIP_NO_INDEX"]
    yield from press_run(dialog, "install")
    yield from picture(dialog, "log")
    yield from press_run(dialog, "again")

    dialog.close()
    root = QgsProject.instance().layerTreeRoot()
    for name in ("Synthetic roads", "Synthetic towns", "Synthetic milestones"):
        root.findLayer(layer(name)).setItemVisibilityChecked(False)
    tidy(window)
    yield from picture(window, "dates")
    dates = iface.activeLayer()
    seen["active"] = [dates.name(), dates.renderer().type(), layer("Sites").labelsEnabled()]
    timeline = layer("Timeline, to animate")
    seen["temporal"] = timeline.temporalProperties().isActive()


def advance(steps):
    try:
        next(steps)
        QTimer.singleShot(200, lambda: advance(steps))
        return
    except StopIteration:
        pass
    except Exception:
        seen["error"] = traceback.format_exc()
    (OUT / "seen.json").write_text(json.dumps(seen, indent=1), encoding="utf-8")
    os._exit(0)


QTimer.singleShot(1000, lambda: advance(walk()))
