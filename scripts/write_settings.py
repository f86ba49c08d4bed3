"""Write docs/settings.md from the settings' own descriptions. A test checks that it is current."""

from pathlib import Path

from chronovia.study.reference import Key, tables
from chronovia.study.sources import Source

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"
OPENING = """\
<!-- Written by scripts/write_settings.py. Change the descriptions in src/chronovia/study/. -->
# Every setting

These are the keys of [a study file](study-file.md). Each also works on the command line, as
`--set sites.reach_km=5`, and under *Other settings* in QGIS, as `sites.reach_km = 5`.
"""


def section(heading: str, description: str, keys: list[Key]) -> str:
    """Write a heading and its table of keys."""
    rows = ["| Key | Meaning | Default |", "|---|---|---|"]
    for key in keys:
        default = "required" if key.required else key.default and f"`{key.default}`"
        rows.append(f"| `{key.name}` | {key.description} | {default} |")
    return "\n\n".join(filter(None, [f"## {heading}", description, "\n".join(rows)])) + "\n"


def page() -> str:
    """Give the page. A key that several inputs share is listed once."""
    top, *rest = tables()
    inputs = [table for table in rest if "path" in [key.name for key in table.keys]]
    common = [key for key in inputs[0].keys if key.name in Source.model_fields]
    named = ", ".join(f"`{table.name}`" for table in inputs)
    parts = [
        OPENING,
        section("Before the first table", "", list(top.keys)),
        section("Keys of every input", f"These go in any of the tables {named}.", common),
    ]
    for table in rest:
        heading = f"`[[{table.name}]]`" if table.repeats else f"`[{table.name}]`"
        parts.append(
            section(heading, table.description, [x for x in table.keys if x not in common])
        )
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
