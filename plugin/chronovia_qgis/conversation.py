"""What chronovia prints under ``--json``, shown in the form's log and progress bar."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingException

from .child import follow

_WHERE_TO_SET = (
    "Where a fix names a key of the study, pick its column in the form, or type it under Advanced "
    "Parameters, Other settings, with its table first: sites.missing = [0]"
)


def converse(command: list[str], names: dict[str, str], feedback: Any) -> dict[str, Any]:
    """Run a command, and give its ``done`` event. ``names`` has the layer behind each file."""
    problems: list[str] = []
    other: list[str] = []
    done: dict[str, Any] = {}
    steps = [""]

    def hear(line: str) -> None:
        if not line.startswith('{"event"'):
            other.append(line)
            feedback.pushConsoleInfo(line)
            return
        event = json.loads(line)
        text = _in_users_words(event.get("text", ""), names)
        if event["event"] == "progress":
            feedback.setProgress(100 * event["fraction"])
            if text != steps[-1]:
                steps.append(text)
                feedback.setProgressText(text)
        elif event["event"] == "problem":
            problems.append(text)
        elif event["event"] == "warning":
            feedback.pushWarning(text)
        elif event["event"] == "done":
            done.update(event)
            feedback.pushInfo(text)
        else:
            feedback.pushInfo(text)

    status = follow([*command, "--json"], feedback, hear)
    if problems:
        advice = [_WHERE_TO_SET] if names and any(" = " in text for text in problems) else []
        raise QgsProcessingException("\n".join([*problems, *advice]))
    if status or not done:
        raise QgsProcessingException(
            f"chronovia stopped unexpectedly, with status {status}. {' '.join(other[-1:])}"
        )
    return done


def _in_users_words(text: str, names: dict[str, str]) -> str:
    """Call each copied file by the name of its layer."""
    for file, name in names.items():
        text = text.replace(file, name).replace(Path(file).name, name)
    return text
