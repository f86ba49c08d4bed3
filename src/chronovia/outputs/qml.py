"""The theme's lines and markers as a QGIS style (QML)."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from chronovia.outputs.theme import INK, LAND, LineStyle, MarkerStyle, Scale

Rule = tuple[LineStyle | MarkerStyle, str]
"""A style, and the expression that selects its features."""

MM_PER_WIDTH, MARKER_MM = 0.5, 1.9
_SHAPES = {"plus": "cross_fill", "cross": "cross_fill"}
_AROUND_POINT, _OVER_POINT, _ALONG_LINE = "0", "1", "2"
_TOP_OF_MAP = (
    "transform(make_point(x(@map_extent_center), y_max(@map_extent) - 0.05 * @map_extent_height),"
    " @map_crs, @layer_crs)"
)


@dataclass(frozen=True)
class Labelling:
    """The labels of a layer.

    Attributes
    ----------
    text
        An expression.
    priority
        From 0 to 10. The label of higher priority gets a contested place.
    is_caption
        Whether the label stands at the top of the map, and not at its feature.
    """

    text: str
    size: float = 8
    colour: str = INK
    priority: int = 5
    is_caption: bool = False


def class_rules(scale: Scale, value: str, condition: str = "") -> list[Rule]:
    """Make a rule for each class of an expression's value."""
    lows = ["", *(f"{value} >= {low!r}" for low in scale.thresholds)]
    highs = [*(f"{value} < {high!r}" for high in scale.thresholds), ""]
    tests = (
        " AND ".join(filter(None, (condition, *ends))) for ends in zip(lows, highs, strict=True)
    )
    return list(zip(scale.styles, tests, strict=True))


def qml(
    rules: Sequence[Rule],
    labelling: Labelling | None = None,
    *,
    title: str = "",
    temporal: bool = False,
) -> str:
    """Write a layer's style. ``title`` stands above the rules in the legend."""
    root = Element("qgis", version="3.22.0", styleCategories="Symbology|Labeling|Temporal")
    if temporal:  # mode 2 takes a start and an end from two fields
        SubElement(root, "temporal", enabled="1", mode="2", startField="begins", endField="ends")
    kind = "RuleRenderer" if rules else "nullSymbol"
    renderer = SubElement(root, "renderer-v2", type=kind, symbollevels="0")
    listed, symbols = SubElement(renderer, "rules", key="rules"), SubElement(renderer, "symbols")
    if title:
        listed = SubElement(listed, "rule", key="title", label=title)
    widths = sorted(getattr(style, "width", 0) for style, _ in rules)
    for number, (style, test) in enumerate(rules):
        name = str(number)
        SubElement(listed, "rule", key=f"rule{name}", label=style.label, filter=test, symbol=name)
        _add_symbol(symbols, name, style, level=widths.index(getattr(style, "width", 0)))
    if labelling:
        _add_labels(root, labelling, any(isinstance(style, LineStyle) for style, _ in rules))
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _add_symbol(symbols: Element, name: str, style: LineStyle | MarkerStyle, level: int) -> None:
    """Add a symbol. One of a higher level is drawn on top."""
    if isinstance(style, LineStyle):
        kind = "line"
        properties = {
            "line_color": style.colour,
            "line_width": f"{MM_PER_WIDTH * style.width:g}",
            "line_style": style.pattern,
            "capstyle": "round",
            "joinstyle": "round",
        }
    else:
        kind = "marker"
        properties = {
            "name": _SHAPES.get(style.shape, style.shape),
            "angle": "45" if style.shape == "cross" else "0",
            "color": style.fill,
            "outline_color": style.edge,
            "size": f"{MARKER_MM * style.size:g}",
        }
    symbol = SubElement(symbols, "symbol", name=name, type=kind, alpha="1")
    drawing = {"class": f"Simple{kind.title()}", "enabled": "1", "pass": str(level)}
    options = SubElement(SubElement(symbol, "layer", drawing), "Option", type="Map")
    for key, value in properties.items():
        SubElement(options, "Option", name=key, type="QString", value=value)


def _add_labels(root: Element, labelling: Labelling, on_lines: bool) -> None:
    root.set("labelsEnabled", "1")
    settings = SubElement(SubElement(root, "labeling", type="simple"), "settings")
    text = SubElement(settings, "text-style", fieldName=labelling.text, isExpression="1")
    text.attrib |= {"fontSize": f"{labelling.size:g}", "textColor": labelling.colour}
    SubElement(text, "text-buffer", bufferDraw="1", bufferSize="0.8", bufferColor=LAND)
    place = SubElement(settings, "placement", priority=str(labelling.priority), dist="0.8")
    rendering = SubElement(settings, "rendering", drawLabels="1", obstacle="0")
    if labelling.is_caption:
        place.attrib |= {"placement": _OVER_POINT, "quadOffset": "4"}  # centred
        place.attrib |= {"geometryGeneratorEnabled": "1", "geometryGenerator": _TOP_OF_MAP}
        place.set("geometryGeneratorType", "PointGeometry")
    elif on_lines:
        place.attrib |= {"placement": _ALONG_LINE, "placementFlags": "14"}  # on either side
        rendering.attrib |= {"mergeLines": "1", "minFeatureSize": "25"}  # in mm
    else:
        place.set("placement", _AROUND_POINT)
