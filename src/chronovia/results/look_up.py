"""Finding a site or a road by the name that a user types."""

import difflib
import unicodedata
from collections.abc import Iterable

import numpy as np

from chronovia.basics.arrays import Ints


def _plain(name: str) -> str:
    """Drop letter case, accents and spare spaces."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def matches(wanted: str, names: Iterable[str]) -> Ints:
    """Give the positions of a name as it is written or, failing that, in any case and accents."""
    names = list(names)
    exact = np.flatnonzero([name == wanted for name in names])
    return (
        exact if len(exact) else np.flatnonzero([_plain(name) == _plain(wanted) for name in names])
    )


def suggestion(wanted: str, names: Iterable[str], otherwise: str) -> str:
    """Ask whether one of the most similar names was meant."""
    spelled = {_plain(name): name for name in names if name}
    holding = sorted((key for key in spelled if _plain(wanted) in key), key=len)
    similar = dict.fromkeys([*holding[:3], *difflib.get_close_matches(_plain(wanted), spelled)])
    quoted = [f"'{spelled[key]}'" for key in similar][:3]
    return f"Did you mean {' or '.join(quoted)}?" if quoted else otherwise
