"""results.gpkg as a real QGIS draws it."""

import json
import shutil
import subprocess

import geopandas as gpd
import numpy as np
import pyogrio
import pytest
import shapely
from PIL import Image, ImageColor

from chronovia.outputs import theme
from chronovia.outputs.dated import opening
from chronovia.outputs.gis import write_geopackage

RENDER = """
import json
from qgis.PyQt.QtCore import QDate, QDateTime, QSize, Qt, QTime
labels = {}
for picture, (names, year) in json.loads(sys.argv[2]).items():
    layers = [QgsVectorLayer(f"{sys.argv[1]}|layername={name}", name) for name in names]
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setOutputSize(QSize(1200, 1200))
    settings.setDestinationCrs(layers[0].crs())
    settings.setExtent(QgsRectangle(9.7, 35.3, 11.2, 36.8))
    if year:
        ends = [QDateTime(QDate(y, 1, 1), QTime(0, 0), Qt.UTC) for y in (year, year + 50)]
        settings.setIsTemporal(True)
        settings.setTemporalRange(QgsDateTimeRange(*ends, True, False))
    scope = QgsExpressionContextUtils.mapSettingsScope(settings)
    settings.setExpressionContext(QgsExpressionContext([scope]))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(picture)
    labels[picture] = [label.labelText for label in job.takeLabelingResults().allLabels()]
print(json.dumps(labels))
"""
DROP = """
import os
from qgis.core import QgsMimeDataUtils, QgsProject, QgsTemporalUtils
from qgis.PyQt.QtCore import QPoint, QPointF, Qt, QTimer
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent
from qgis.PyQt.QtWidgets import QApplication
from qgis.utils import iface

def report(layer):
    span = QgsTemporalUtils.calculateTemporalRangeForProject(QgsProject.instance())
    years = [end.date().year() for end in (span.begin(), span.end())]
    os.write(1, f"dropped {layer.temporalProperties().isActive()} {years}".encode())
    os._exit(0)

QgsProject.instance().layerWasAdded.connect(lambda x: QTimer.singleShot(500, lambda: report(x)))
QTimer.singleShot(60_000, lambda: os._exit(1))
item = QgsMimeDataUtils.Uri()
item.layerType, item.providerKey, item.name, item.uri = "vector", "ogr", "x", os.environ["LAYER"]
data = QgsMimeDataUtils.encodeUriList([item])
drag = Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier
for event in (QDragEnterEvent(QPoint(9, 9), *drag), QDropEvent(QPointF(9, 9), *drag)):
    QApplication.sendEvent(iface.mainWindow(), event)
"""


@pytest.fixture(scope="module")
def file(dated, tmp_path_factory):
    file = tmp_path_factory.mktemp("dated") / "results.gpkg"
    write_geopackage(dated, file)
    return file


def render(qgis, file, **pictures):
    asked = {str(file.with_name(f"{name}.png")): each for name, each in pictures.items()}
    labels = json.loads(qgis.python(RENDER, file, json.dumps(asked)))
    return [(np.asarray(Image.open(name).convert("RGB")), labels[name]) for name in asked]


def share_in_colour(pixels, roads, colours):
    """The share of the roads that have their colour near their middle."""
    middles = shapely.get_coordinates(
        shapely.line_interpolate_point(roads.geometry, 0.5, normalized=True)
    )
    columns, rows = ((middles - (9.7, 36.8)) * (800, -800)).astype(int).T
    found = []
    for row, column, colour in zip(rows, columns, colours, strict=True):
        near = pixels[row - 2 : row + 3, column - 2 : column + 3].astype(int)
        off = np.abs(near - ImageColor.getrgb(colour)).max(axis=2)
        found.append(off.max() == 0 if colour == theme.WHITE else off.min() < 25)
    return np.mean(found)


def test_the_dates_are_the_first_layer_and_the_others_follow(dated, file):
    names = list(pyogrio.list_layers(file)[:, 0])
    assert names[:5] == ["dates", "roads", "survey", "contradictions", "segments"]
    layer = gpd.read_file(file, layer="dates")
    assert layer["year"].tolist() == dated.dates["year"].tolist()
    assert layer.geom_equals(dated.segments.geometry).all()
    road = gpd.read_file(file, layer="roads").set_index("name").geometry["Via Longa"]
    assert road.equals(dated.segments[7:14].union_all())


def test_qgis_colours_and_labels_the_dates(qgis, dated, file):
    (pixels, years), (_, names) = render(
        qgis, file, dates=(["dates"], None), others=(["survey", "contradictions", "roads"], None)
    )
    _, scale = opening(dated.dates)
    colours = [scale.styles[n].colour for n in scale.classify(dated.dates["year"])]
    assert share_in_colour(pixels, dated.segments, colours) > 0.95  # a label may hide a few
    assert len(years) > 20
    assert set(years) <= set(gpd.read_file(file, layer="dates")["label"])
    assert {"1", "30"} <= set(names)
    assert any(name.startswith("Via Prima, ") and "BC" in name for name in names)


def test_qgis_animates_the_years_bc_and_the_network_shrinks(qgis, dated, file):
    layers = ["timeline_periods", "timeline"]
    frames = render(qgis, file, a=(layers, 900), b=(layers, 950), c=(layers, 1000))
    scale = theme.probability_scale("")
    colours = np.array([theme.WHITE, *(style.colour for style in scale.styles[1:])])
    for (pixels, labels), caption, end in zip(
        frames, ("By 100 BC", "By 50 BC", "By 1 BC"), ("100bc", "50bc", "0"), strict=True
    ):
        assert labels == [caption]
        expected = colours[scale.classify(dated.dates[f"in_use_{end}"])]
        assert share_in_colour(pixels, dated.segments, expected) == 1
    assert ((dated.dates["in_use_50bc"] > 0.5) & (dated.dates["in_use_0"] == 0)).any()


def test_a_timeline_that_is_dropped_on_the_desktop_is_temporal(qgis, file, require, tmp_path):
    require(shutil.which("xvfb-run"), "Xvfb is absent")
    (tmp_path / "drop.py").write_text(DROP)
    desktop = [qgis.home / "bin" / "qgis", "--nologo", "--noplugins", "--noversioncheck"]
    done = subprocess.run(
        ["xvfb-run", "-a", *desktop, "--profiles-path", tmp_path, "--code", tmp_path / "drop.py"],
        env=qgis.environment | {"LAYER": f"{file}|layername=timeline"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert "dropped True [900, 1050]" in done.stdout, done.stderr
