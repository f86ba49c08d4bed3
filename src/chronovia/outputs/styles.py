"""How QGIS draws each layer of results.gpkg."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from chronovia.basics.years import period_columns, year_label
from chronovia.outputs import theme
from chronovia.outputs.dated import opening
from chronovia.outputs.qml import Labelling, Rule, class_rules, qml


def _used_classes(table: pd.DataFrame, column: str, scale: theme.Scale) -> list[Rule]:
    used = np.unique(scale.classify(table[column].to_numpy(float, na_value=np.nan)))
    return [rule for n, rule in enumerate(class_rules(scale, f'"{column}"')) if n in used]


def dates_style(dates: pd.DataFrame) -> str:
    """Draw each segment by its likely year, and write that year and its range along it."""
    column, scale = opening(dates)
    labelling = Labelling('"label"', size=7.5, priority=2)
    return qml(_used_classes(dates, column, scale), labelling, title=scale.title)


def roads_style() -> str:
    """Name each road and give its years. Its line lets the colours of its segments through."""
    band = theme.LineStyle("Named road", f"#40{theme.ROAD_NAME[1:]}", 4)  # Qt puts opacity first
    text = 'concat("name", \', \' || "label")'
    return qml([(band, "")], Labelling(text, size=9, colour=theme.ROAD_NAME, priority=8))


def survey_style() -> str:
    """Draw the places where a new date would tell the most, with their ranks."""
    return qml([(theme.SURVEY, "")], Labelling('"rank"', size=10, priority=10))


def contradictions_style() -> str:
    """Draw the dates that disagree with those around them."""
    return qml([(theme.CONTRADICTION, "")])


def segments_style(boundaries: Sequence[int]) -> str:
    """Draw the last period's probability of spread, with the roads on no route apart."""
    last = f'"{period_columns("p", boundaries)[-1]}"'
    scale = theme.probability_scale(f"{theme.SPREAD} by {year_label(boundaries[-1])}")
    rules = [(theme.NOT_INFORMED, 'NOT "informed"'), *class_rules(scale, last, '"informed"')]
    return qml(rules, title=scale.title)


def sites_style() -> str:
    """Draw sites by their role, with their names."""
    rules = [(style, f"\"role\" = '{role}'") for role, style in theme.ROLES.items()]
    return qml(rules[::-1], Labelling('"name"'))


def evidence_style() -> str:
    """Draw evidence so that it cannot be taken for sites."""
    return qml([(theme.EVIDENCE, "")])


def repairs_style() -> str:
    """Draw repairs thickly, since most are too short to see otherwise."""
    join = replace(theme.REPAIR, label="Gap closed", width=3.6)
    other = replace(join, label="Other repair", colour=theme.ORANGE)
    return qml(
        [
            (join, "\"kind\" = 'join'"),
            (theme.COMPONENT, "\"kind\" = 'component'"),
            (other, "\"kind\" NOT IN ('join', 'component')"),
        ]
    )


def waterways_style() -> str:
    """Draw waterways so that they cannot be taken for roads."""
    return qml([(theme.WATERWAY, "")])
