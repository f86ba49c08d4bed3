"""Which column holds what, judged by its header."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from chronovia.basics.errors import refusal
from chronovia.inputs.cells import fold
from chronovia.inputs.table import Table, quoted

_X = r"lon|long|lng|longitude|longitud|longitudine|lange|laenge|langengrad|easting|rechtswert"
_Y = r"lat|latitude|latitud|latitudine|breite|breitengrad|northing|hochwert"
_UNITS = r"( (dd|dms|dec|decimal|deg|degrees?|wgs ?84|epsg [0-9]+|m|utm|coord(s|inate)?))*"
_LEAD = r"(decimal ?|dec |repr ?|point |coord(inate)? ?|utm |gps |geo |site )?"
_OWNER = r"((site|town|city|place|settlement) ?)?"
_WHEN = r"(date|year|datum|jahr|annee|anno|fecha)"
_USUAL = {
    "x": rf"{_LEAD}(x|xcoord|(x )?({_X})( x| e)?){_UNITS}",
    "y": rf"{_LEAD}(y|ycoord|(y )?({_Y})( y| n)?){_UNITS}",
    "id": rf"{_OWNER}(id|key|identifier)|primary key",
    "name": rf"{_OWNER}name|site|town|city|place|settlement|toponym|title"
    r"|nom|nome|nombre|ort|ortsname|stadt|ville|citta|ciudad",
    "date": rf"({_WHEN}|dating|datierung|datation|datazione|founded|foundation|fondation|grundung"
    r"|from|start|not before|tpq"
    rf"|(start|begin|from|earliest|lower|min|foundation|founding) ?{_WHEN}"
    rf"|{_WHEN} ?(from|start|begin|min|founded|of foundation))( ad| ce| bc ad| bce ce)?",
    "date_to": rf"(to|end|not after|taq|(end|to|latest|upper|max) ?{_WHEN}|{_WHEN} ?(to|end|max))"
    r"( ad| ce| bc ad| bce ce)?",
    "kind": r"(evidence |date )?(kind|type)( of evidence| of date)?|evidence|says|event",
    "built": rf"({_WHEN} ?)?(built|opened|opening|constructed|construction)( ?{_WHEN})?|{_WHEN}",
    "closed": rf"({_WHEN} ?)?(closed|closing|closure|abandoned)( ?{_WHEN})?",
    "road_name": r"(road|route|street|railway|line|via) ?name|itinerary|strassenname",
    "label": r"name|nom|nome|nombre",
}
_POINT = r"(representative|repr|centroid|centre|center|findspot|location|position|coordinates?)"
_YEAR = rf"({_WHEN}|yr|dating|time)"
_BOUNDS = {
    "date": rf"({_YEAR} ?)?not ?before|year after which|terminus post quem",
    "date_to": rf"({_YEAR} ?)?not ?after|year before which|terminus ante quem",
}
"""Headers that count only where none of the usual ones fits."""
_RARER = {
    "x": rf"{_POINT} ?(x|{_X}){_UNITS}",
    "y": rf"{_POINT} ?(y|{_Y}){_UNITS}",
    "name": r"(ancient|latin)( name| toponym)?",
    "date": rf"({_YEAR} ?)?(from|start|begin|established|founded|earliest)( ?{_YEAR})?|inception",
    "date_to": rf"({_YEAR} ?)?(to|end|latest)( ?{_YEAR})?",
}
"""Headers that count only where no other fits."""
_MEANINGS = {"x": "longitude (x)", "y": "latitude (y)", "date_to": "latest date"}


def _words(header: object) -> str:
    plain = unicodedata.normalize("NFD", fold(header))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[\u0300-\u036f]", "", plain)))


def fitting(key: str, headers: Iterable[object]) -> list[str]:
    """Give the headers that usually mean ``key``. A repeated header fits as its first does."""
    words = {str(name): _words(re.sub(r" \([0-9]+\)$", "", str(name))) for name in headers}
    tiers = (
        [name for name in words if key in patterns and re.fullmatch(patterns[key], words[name])]
        for patterns in (_USUAL, _BOUNDS, _RARER)
    )
    return next(filter(None, tiers), [])


def recognise(table: Table, key: str, settled: Mapping[str, object], required: bool) -> str | None:
    """Find the one column that fits a key of the study, given those of the other keys."""
    # One column may be both the id and the name.
    taken = [name for other, name in settled.items() if other not in ("id", "name")]
    free = [header for header in table.cells if header not in taken]
    found = fitting(key, free)
    meaning = _MEANINGS.get(key, key)
    if key == "name":
        # "Name" outranks "Town", which outranks "Latin name", which outranks "Modern name".
        named = [header for header in free if {"name", "toponym"} & set(_words(header).split())]
        found = [header for header in found if header in named] or found or named
        if len(found) > 1 and "id" in settled:  # the name is then only a label
            return None
    if len(found) > 1:
        fix = f'Say which in the study, such as {key} = "{found[0]}".'
        raise refusal(f"The columns {quoted(found)} could each be the {meaning}.", fix, table.file)
    if required and not found:
        cause = f"No column is recognised as the {meaning} among {quoted(table.cells.columns)}."
        raise refusal(cause, f'Name it in the study: {key} = "...".', table.file)
    return found[0] if found else None
