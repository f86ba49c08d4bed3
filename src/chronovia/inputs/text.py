"""Bytes as text."""

import re
from pathlib import Path

from bs4 import UnicodeDammit

from chronovia.basics.errors import refusal
from chronovia.inputs.table import Findings

_USUAL = {"utf-8": "UTF-8", "utf-16le": "UTF-16", "utf-16be": "UTF-16", "cp1252": "Windows-1252"}
_UTF_8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")


def choose_encoding(data: bytes, stated: str | None, file: Path, findings: Findings) -> str:
    """Give the encoding that the study states, or else the usual one that the bytes are in."""
    if stated:
        findings.note(file, f"text is in {stated}, as the study states.")
        return stated
    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).original_encoding or ""
    if found == "cp1252" and 4 * len(_UTF_8_LETTER.findall(data)) > len(
        re.findall(rb"[\x80-\xff]", data)
    ):
        cause = "The text is mostly UTF-8, but a part of it is not."
        raise refusal(cause, 'Set encoding = "utf-8" in the study, or save it again.', file)
    if found not in _USUAL:
        cause = "This is not plain text in UTF-8, UTF-16 or Windows-1252."
        raise refusal(cause, 'Save it as UTF-8, or set its encoding: encoding = "cp1250".', file)
    doubt = "; if names look wrong, set encoding" if found == "cp1252" else ""
    findings.note(file, f"text is in {_USUAL[found]}{doubt}.")
    return found
