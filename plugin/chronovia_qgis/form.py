"""The form: which of its fields stands for which key of a study file."""

from __future__ import annotations

import html
import json
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsProcessing,
    QgsProcessingException,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterString,
)

from . import layers

_TYPES = QgsProcessing.SourceType
_PLACES = _TYPES.TypeVector  # a spreadsheet that is open in QGIS has no geometry


class Entry(NamedTuple):
    """One field of the form: a layer of some ``shape``, a column ``of`` a layer, or text."""

    name: str
    label: str
    key: str
    shape: Any = None
    of: str = ""
    required: bool = False
    advanced: bool = False


ENTRIES = (
    Entry("ROADS", "Roads", "roads.path", _TYPES.TypeVectorLine, required=True),
    Entry("ROAD_NAME", "Road's name", "roads.name", of="ROADS"),
    Entry("ROAD_BUILT", "Year built, where known", "roads.built", of="ROADS"),
    Entry("SITES", "Dated sites", "sites.path", _PLACES, required=True),
    Entry("SITE_DATE", "Site's date", "sites.date", of="SITES"),
    Entry("EVIDENCE", "Evidence, such as milestones", "evidence.path", _PLACES),
    Entry("EVIDENCE_DATE", "Evidence's date", "evidence.date", of="EVIDENCE"),
    Entry("EARLIEST", "Earliest possible date (such as 350 BC)", "time.earliest"),
    Entry("LATEST", "Latest possible date (such as AD 400)", "time.latest"),
    Entry(
        "REGIONS",
        "Regions, each with its own earliest date",
        "time.earliest.path",
        _TYPES.TypeVectorPolygon,
        advanced=True,
    ),
    Entry("REGION_DATE", "Region's date", "time.earliest.date", of="REGIONS", advanced=True),
    Entry("BOUNDARIES", "Periods end in (such as 27 BC, AD 100)", "time.boundaries", advanced=True),
    Entry("ROAD_CLOSED", "Year closed, where known", "roads.closed", of="ROADS", advanced=True),
    Entry("SITE_NAME", "Site's name", "sites.name", of="SITES", advanced=True),
    Entry(
        "SITE_DATE_TO", "Site's latest possible date", "sites.date_to", of="SITES", advanced=True
    ),
    Entry("SITE_RANK", "Site's rank", "sites.rank", of="SITES", advanced=True),
    Entry(
        "EVIDENCE_DATE_TO",
        "Evidence's latest possible date",
        "evidence.date_to",
        of="EVIDENCE",
        advanced=True,
    ),
    Entry("EVIDENCE_KIND", "Kind of evidence", "evidence.kind", of="EVIDENCE", advanced=True),
)
OTHER_SETTINGS = "Other settings, one to a line (such as sites.reach_km = 5)"


def _description(key: str) -> str:
    """Give a setting's description. The build copies them from chronovia."""
    descriptions = json.loads(Path(__file__).with_name("descriptions.json").read_bytes())
    while key not in descriptions or key.endswith(".path"):
        key = key.rpartition(".")[0]
    return str(descriptions[key])


def _parameter(entry: Entry) -> Any:
    common = {"name": entry.name, "description": entry.label, "optional": not entry.required}
    if entry.shape is not None:
        parameter = QgsProcessingParameterFeatureSource(types=[entry.shape], **common)
    elif entry.of:
        parameter = QgsProcessingParameterField(parentLayerParameterName=entry.of, **common)
    else:
        parameter = QgsProcessingParameterString(**common)
    parameter.setHelp(html.escape(f"{_description(entry.key)} ({entry.key})", quote=False))
    return _advanced(parameter) if entry.advanced else parameter


def _advanced(parameter: Any) -> Any:
    parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return parameter


def parameters() -> list[Any]:
    """Make the form's fields."""
    other = QgsProcessingParameterString("SETTINGS", OTHER_SETTINGS, multiLine=True, optional=True)
    return [*map(_parameter, ENTRIES), _advanced(other)]


def help_text() -> str:
    """Describe the main fields, for the panel beside the form."""
    return "".join(
        f"<p><b>{html.escape(entry.label.split(' (')[0])}.</b> "
        f"{html.escape(_description(entry.key))}</p>"
        for entry in ENTRIES
        if entry.shape is None and not entry.advanced
    )


def read(
    algorithm: Any, values: dict[str, Any], folder: Path, context: Any, feedback: Any
) -> tuple[list[str], dict[str, str]]:
    """Copy the layers into a folder. Give the command's arguments, and each copy's layer's name."""
    feedback.setProgressText("Copying the layers")
    arguments, names, copied = [], {}, set()
    for entry in (entry for entry in ENTRIES if entry.shape is not None):
        source = algorithm.parameterAsSource(values, entry.name, context)
        if source is None:
            if entry.required or values.get(entry.name):
                raise QgsProcessingException(algorithm.invalidSourceError(values, entry.name))
            continue
        table = entry.name.lower()
        layer = algorithm.parameterAsVectorLayer(values, entry.name, context)
        file, sheet = layers.copy(layer, source, folder / f"input-{table}", context, feedback)
        is_argument = entry.key == f"{table}.path"  # the command takes these in the form's order
        arguments.append(str(file) if is_argument else _set(entry.key, str(file)))
        arguments += [_set(f"{table}.sheet", sheet)] if sheet else []
        names[str(file)] = source.sourceName() or entry.label
        copied.add(entry.name)
    for entry in (entry for entry in ENTRIES if entry.shape is None):
        text = algorithm.parameterAsString(values, entry.name, context)
        if text and entry.of in copied:
            arguments.append(_set(entry.key, text))
        elif text.strip() and not entry.of:
            arguments.append(f"--set={entry.key}={text}")
    other = algorithm.parameterAsString(values, "SETTINGS", context).splitlines()
    return arguments + [f"--set={line}" for line in other if line.strip()], names


def _set(key: str, text: str) -> str:
    """Give the option that sets a key to text, which stays text even if it looks like a number."""
    return f"--set={key}={json.dumps(text, ensure_ascii=False)}"
