"""The form: which of its fields stands for which key of a study file."""

from __future__ import annotations

import html
import json
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterString,
)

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
    Entry(
        "REGIONS",
        "Regions, each with its own earliest date",
        "time.earliest.path",
        _TYPES.TypeVectorPolygon,
        advanced=True,
    ),
    Entry("REGION_DATE", "Region's date", "time.earliest.date", of="REGIONS", advanced=True),
    Entry("LATEST", "Latest possible date", "time.latest", advanced=True),
    Entry("BOUNDARIES", "Periods end in (such as 27 BC, AD 100)", "time.boundaries", advanced=True),
    Entry("ROAD_CLOSED", "Year closed, where known", "roads.closed", of="ROADS", advanced=True),
    Entry("SITE_NAME", "Site's name", "sites.name", of="SITES", advanced=True),
    Entry(
        "SITE_DATE_TO", "Site's latest possible date", "sites.date_to", of="SITES", advanced=True
    ),
    Entry("SITE_ENDED", "Site's end", "sites.ended", of="SITES", advanced=True),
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
LAYERS = tuple(entry for entry in ENTRIES if entry.shape is not None)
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
        if not entry.advanced
    )


def setting(key: str, text: str) -> str:
    """Give the option that sets a key to text, which stays text even if it looks like a number."""
    return f"--set={key}={json.dumps(text, ensure_ascii=False)}"


def options(texts: dict[str, str], layers: set[str]) -> list[str]:
    """Turn what was typed and picked into the command's options."""
    found = []
    for entry in ENTRIES:
        if text := texts.get(entry.name, ""):
            if entry.of in layers:
                found.append(setting(entry.key, text))
            elif not entry.of and text.strip():
                found.append(f"--{entry.name.lower()}={text}")
    return found + [f"--set={line}" for line in texts["SETTINGS"].splitlines() if line.strip()]
