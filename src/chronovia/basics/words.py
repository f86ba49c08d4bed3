"""Small pieces of text that many packages write."""

from collections.abc import Iterable

WARNING = "Warning: "
"""A sentence from ``check``, or a note of a run, starts so if it is a warning."""


def counted(number: int, one: str, many: str = "") -> str:
    """Write ``1 site`` or ``1,388 sites``."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listing(parts: Iterable[str]) -> str:
    """Write ``a, b and c``."""
    *most, last = parts
    return f"{', '.join(most)} and {last}" if most else last


def distinct(names: Iterable[str], pattern: str = "{} ({})") -> list[str]:
    """Add a number to each name that repeats an earlier one in any letter case."""
    names = list(names)
    taken = {name.casefold() for name in names}
    counts: dict[str, int] = {}
    for position, name in enumerate(names):
        key = name.casefold()
        if key in counts:
            while names[position].casefold() in taken:
                counts[key] += 1
                names[position] = pattern.format(name, counts[key])
            taken.add(names[position].casefold())
        counts.setdefault(key, 1)
    return names
