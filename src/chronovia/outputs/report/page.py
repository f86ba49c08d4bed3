"""The page itself: the template filled in, with its style, script and data inside it."""

import base64
import hashlib
import re
from functools import partial
from graphlib import TopologicalSorter
from importlib.resources import files
from pathlib import Path

import jinja2

from chronovia.basics.words import WARNING, counted
from chronovia.basics.years import year_label
from chronovia.outputs import coast, theme
from chronovia.outputs.report.charts import chart_address
from chronovia.outputs.report.methods import REFERENCE, evidence_counts, methods
from chronovia.outputs.report.packing import pack
from chronovia.outputs.report.payload import gather
from chronovia.results import dating_words
from chronovia.results.describe import NOTHING_TO_DRAW, ensemble_sources
from chronovia.results.result import Result, in_segment_order

_STYLES = ("page", "map", "print")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


def write_report(result: Result, file: str | Path, *, figures: Path | None = None) -> None:
    """Write a result as one HTML file, which needs no server and makes no request.

    Parameters
    ----------
    result
        A fresh result, or one that was loaded from its folder.
    file
        Where to write the page, in a folder that exists.
    figures
        A folder with this result's figures, so that its charts need not be drawn again.
    """
    result = in_segment_order(result)
    data, simplified = gather(result)
    record = result.record
    opening = dating_words.headline(record.dating) if record.dating else []
    style = "".join(_asset(f"{name}.css") for name in _STYLES)
    script = _script()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"year": year_label, "count": "{:,.0f}".format}
    page = environment.get_template("page.html").render(
        theme=theme,
        counted=counted,
        words=result.model.words,
        opening=opening,
        verdict=[sentence for sentence in record.verdict if sentence not in opening],
        dating_details=dating_words.details(record.dating) if record.dating else (),
        warning=WARNING,
        layers=data["layers"],
        has_histories=bool(data.get("histories")),
        evidence_counts=evidence_counts(result),
        result=result,
        study=result.study,
        record=record,
        methods=methods(result),
        reference=REFERENCE,
        sources=ensemble_sources(result.study, record.ensemble),
        nothing_to_draw=NOTHING_TO_DRAW,
        simplified=simplified,
        chart_address=partial(chart_address, result, figures),
        coast=coast.CREDIT,
        policy=_policy(style, script),
        style=style,
        script=script,
        data=pack(data),
    )
    Path(file).write_text(page, encoding="utf-8", newline="\n")


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _script() -> str:
    """Join the modules into one, each after those that it imports.

    They then share one scope, in which a browser refuses a name that is declared twice.
    """
    names = sorted(file.name for file in (files(__package__) / "assets").iterdir())
    modules = {name: _asset(name) for name in names if name.endswith(".js")}
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in modules.items()})
    return "".join(_IMPORT.sub("", modules[name]) for name in order.static_order())


def _policy(style: str, script: str) -> str:
    """Allow exactly this style and this script, and no request at all."""
    style, script = (
        base64.b64encode(hashlib.sha256(text.encode("utf-8")).digest()).decode("ascii")
        for text in (style, script)
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
