"""Layers on their way out of the project, and results on their way into it."""

from __future__ import annotations

import re
import shutil
import zipfile
from pathlib import Path
from typing import Any, ClassVar

from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingLayerPostProcessorInterface,
    QgsProject,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QUrl
from qgis.utils import iface

# From the top of the Layers panel down: the name in results.gpkg, its title, and whether it shows.
_RESULTS = (
    ("survey", "Where a new date would help most", False),
    ("contradictions", "Dates that disagree with the rest", True),
    ("sites", "Sites", True),
    ("evidence", "Evidence", False),
    ("dates", "When each road came into use", True),
    ("roads", "Named roads", False),
    ("timeline_periods", "Timeline's caption", False),
    ("timeline", "Timeline, to animate", False),
    ("segments", "Routes by which the towns' status spread", False),
    ("spread_timeline", "Timeline of that spread, to animate", False),
    ("waterways", "Waterways", True),
    ("repairs", "Repairs to the map", False),
)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_ERA_FORMAT = re.compile(rb'([0#] ?(&quot;|["\\])|<number:text>)[\\ ]*B[\\.]*[CP]', re.IGNORECASE)


def copy(
    layer: Any, source: Any, stem: Path, context: Any, feedback: Any
) -> tuple[Path, str | None]:
    """Copy what the user chose of a layer to a file. Give that file, and any sheet to read."""
    if saved := _spreadsheet(layer, source):
        original, sheet = saved
        return shutil.copyfile(original, stem.with_suffix(original.suffix)), sheet
    _export(source, stem.with_suffix(".gpkg"), context, feedback)
    return stem.with_suffix(".gpkg"), None


def _spreadsheet(layer: Any, source: Any) -> tuple[Path, str | None] | None:
    """Give the file and sheet of a spreadsheet that is used whole and as it was saved.

    chronovia should read that itself. QGIS would take a cell that Excel shows as 300 BC for 300.
    """
    if layer is None or layer.providerType() != "ogr" or layer.isSpatial():
        return None
    parts = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    file = Path(parts["path"])
    whole = source.featureCount() == layer.featureCount() and not layer.subsetString()
    as_saved = not layer.isModified() and len(layer.fields()) == len(layer.dataProvider().fields())
    is_workbook = file.suffix.lower() in _WORKBOOKS
    if whole and as_saved and (is_workbook or file.suffix.lower() == ".csv"):
        return file, (is_workbook and parts.get("layerName")) or None
    if is_workbook and _has_era_format(file):
        raise QgsProcessingException(
            f"{file.name} shows years as BC only by their cell format, which QGIS cannot see. "
            "Use the whole sheet as it was saved, or write those years as -300 in plain cells."
        )
    return None


def _has_era_format(workbook: Path) -> bool:
    if not zipfile.is_zipfile(workbook):
        return bool(_ERA_FORMAT.search(workbook.read_bytes().replace(b"\0", b"")))
    with zipfile.ZipFile(workbook) as parts:
        styles = (name for name in parts.namelist() if name.endswith(("styles.xml", "content.xml")))
        return any(_ERA_FORMAT.search(parts.read(name)) for name in styles)


def _export(source: Any, file: Path, context: Any, feedback: Any) -> None:
    """Write features as QGIS shows them, under the ids that QGIS knows them by."""
    key = "qgis_feature"
    while source.fields().lookupField(key) >= 0:
        key += "_"
    fields = QgsVectorLayer(f"None?field={key}:long", "", "memory").fields()  # a key must be first
    fields.extend(source.fields())
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerOptions = "GPKG", [f"FID={key}", "SPATIAL_INDEX=NO"]
    shape, crs = source.wkbType(), source.sourceCrs()
    writer = QgsVectorFileWriter.create(
        str(file), fields, shape, crs, context.transformContext(), options
    )
    # Processing would drop or refuse an invalid line, which chronovia repairs or lists.
    unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    try:
        for feature in source.getFeatures(QgsFeatureRequest(), unchecked):
            if feedback.isCanceled():
                raise QgsProcessingException("Cancelled.")
            row = QgsFeature(fields)
            row.setGeometry(feature.geometry())
            row.setAttributes([feature.id(), *feature.attributes()])
            if writer.hasError() or not writer.addFeature(row):
                raise QgsProcessingException(
                    f"{source.sourceName()}, feature {feature.id()}: This could not be copied to "
                    f"{file}. {writer.errorMessage()}"
                )
    finally:
        del writer  # closes the file


def showing(file: Path, project: Any) -> list[str]:
    """Give the ids of a project's layers that read from a file."""
    return [
        layer.id()
        for layer in (project.mapLayers().values() if project else ())
        if Path(layer.source().split("|")[0]) == file
    ]


class _Styler(QgsProcessingLayerPostProcessorInterface):
    """Gives a layer the style that is stored with it, which Processing does not load."""

    alive: ClassVar[list[_Styler]] = []  # QGIS keeps no Python reference to these

    def __init__(self, *, shown: bool, main: bool) -> None:
        super().__init__()
        self.shown, self.main = shown, main
        self.alive.append(self)

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        layer.loadDefaultStyle()
        if node := context.project().layerTreeRoot().findLayer(layer.id()):
            node.setItemVisibilityChecked(self.shown)
            node.setExpanded(False)
            if self.main and iface:
                iface.setActiveLayer(layer)
                iface.layerTreeView().expandRecursively(iface.layerTreeView().node2index(node))
        self.alive.remove(self)


def add_results(file: Path, group: str, context: Any) -> dict[str, str]:
    """Have the results added to the project when the run ends, and give each layer's source."""
    sublayers = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(str(file))
    sources = {layer.name(): layer.uri() for layer in sublayers}
    main = "dates" if "dates" in sources else "segments"
    for place, (name, title, shown) in enumerate(_RESULTS):
        if name in sources and context.project():
            details = QgsProcessingContext.LayerDetails(title, context.project(), name.upper())
            details.forceName, details.groupName, details.layerSortKey = True, group, -place
            details.setPostProcessor(_Styler(shown=shown or name == main, main=name == main))
            context.addLayerToLoadOnCompletion(sources[name], details)
    return sources


def add_demo() -> None:
    """Add the synthetic province's roads, towns and milestones to the project."""
    folder = Path(__file__).with_name("demo")
    layers = [QgsVectorLayer(str(folder / "roads.geojson"), "Synthetic roads", "ogr")]
    for name in ("milestones", "towns"):
        address = QUrl.fromLocalFile(str(folder / f"{name}.csv")).toString()
        source = f"{address}?xField=lon&yField=lat&crs=EPSG:4326"
        layers.append(QgsVectorLayer(source, f"Synthetic {name}", "delimitedtext"))
    for layer in layers:
        QgsProject.instance().addMapLayer(layer)
