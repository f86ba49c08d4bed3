"""QGIS styles (QML) for the layers of results.gpkg."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from chronovia.basics.years import period_columns, year_label

Symbol = tuple[str, dict[str, str]]
Rule = tuple[str, str, Symbol]
"""A label, the expression that selects its features, and how they are drawn."""

UNLIKELY = 0.1
"""The probability under which a road is drawn as unlikely, and is absent from the timeline."""
DIGITS = 8
"""Probabilities are rounded before they are classed: two equal routes may give 0.4999..."""


def _line(colour: str, mm: float, style: str = "solid") -> Symbol:
    shape = {"line_width": str(mm), "line_style": style, "capstyle": "round", "joinstyle": "round"}
    return "line", {"line_color": colour, **shape}


def _marker(shape: str, colour: str, mm: float) -> Symbol:
    return "marker", {"name": shape, "color": colour, "outline_color": "#222222", "size": str(mm)}


def _classes(value: str, suffix: str = "") -> list[Rule]:
    classes = [
        (UNLIKELY, 0.5, _line("#f2933a", 0.55)),
        (0.5, 0.9, _line("#c43c4e", 0.8)),
        (0.9, 1, _line("#4a0c6b", 1.1)),
    ]
    return [
        (
            f"{low} to {high}{suffix}",
            f"{value} >= {low}" + (f" AND {value} < {high}" if high < 1 else ""),
            symbol,
        )
        for low, high, symbol in classes
    ]


def segments_style(boundaries: Sequence[int]) -> str:
    """Draw the last period's probability, with "not informed" apart from unlikely."""
    last = f'round("{period_columns("p", boundaries)[-1]}", {DIGITS})'
    when = f" by {year_label(boundaries[-1])}"
    unlikely = f'"informed" AND {last} < {UNLIKELY}'
    rules = [
        ("Not informed", 'NOT "informed"', _line("#8c8c8c", 0.3, "dot")),
        (f"Unlikely: under {UNLIKELY}{when}", unlikely, _line("#edc948", 0.4)),
        *_classes(last, when),
    ]
    return _qml(rules)


def timeline_style(boundaries: Sequence[int]) -> str:
    """Draw the probability in the period in which the temporal controller's frame starts."""
    return _qml(_classes(f"round({_in_frame(boundaries)}, {DIGITS})"), temporal=True)


def _in_frame(boundaries: Sequence[int]) -> str:
    """Pick the frame's column by halving, as QGIS does it for every feature. No frame: the last."""
    if not (half := len(boundaries) // 2):
        return f'"{period_columns("p", boundaries)[0]}"'
    early, late = _in_frame(boundaries[:half]), _in_frame(boundaries[half:])
    return f"CASE WHEN year(@map_start_time) <= {boundaries[half - 1]} THEN {early} ELSE {late} END"


def sites_style() -> str:
    """Draw sites by their role."""
    return _qml(
        [
            ("Root", "\"role\" = 'root'", _marker("square", "#222222", 1.8)),
            ("Child", "\"role\" = 'child'", _marker("circle", "#ffffff", 1.8)),
            ("Takes no part", "\"role\" NOT IN ('root', 'child')", _marker("cross2", "#888", 1.8)),
        ]
    )


def evidence_style() -> str:
    """Draw evidence so that it cannot be taken for sites."""
    return _qml([("Evidence", "", _marker("triangle", "#2a9d8f", 2.2))])


def repairs_style() -> str:
    """Draw repairs thickly, since most are too short to see otherwise."""
    return _qml(
        [
            ("Join", "\"kind\" = 'join'", _line("#00a0e0", 1.8)),
            ("Component", "\"kind\" = 'component'", _line("#1b9e50", 0.6, "dash")),
            ("Other", "\"kind\" NOT IN ('join', 'component')", _line("#ff00c8", 1.4)),
        ]
    )


def waterways_style() -> str:
    """Draw waterways so that they cannot be taken for roads."""
    return _qml([("Waterway", "", _line("#4a90c4", 0.4, "dash"))])


def _qml(rules: Sequence[Rule], *, temporal: bool = False) -> str:
    root = Element("qgis", version="3.22.0", styleCategories="Symbology|Temporal")
    if temporal:  # mode 2 takes a start and an end from two fields
        SubElement(root, "temporal", enabled="1", mode="2", startField="begins", endField="ends")
    renderer = SubElement(root, "renderer-v2", type="RuleRenderer", symbollevels="0")
    listed, symbols = SubElement(renderer, "rules", key="rules"), SubElement(renderer, "symbols")
    for number, (label, expression, (kind, properties)) in enumerate(rules):
        name = str(number)
        SubElement(listed, "rule", key=f"rule{name}", label=label, filter=expression, symbol=name)
        symbol = SubElement(symbols, "symbol", name=name, type=kind, alpha="1")
        drawing = {"class": f"Simple{kind.title()}", "enabled": "1", "pass": name}
        options = SubElement(SubElement(symbol, "layer", drawing), "Option", type="Map")
        for key, value in properties.items():
            SubElement(options, "Option", name=key, type="QString", value=value)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"
