"""Refusals of maps and settings whose work would grow with the square of their size."""

from chronovia.basics import limits
from chronovia.basics.errors import InputError, refusal

_SIMPLIFY = "Keep only the main roads with [roads] where, or a smaller [roads] area."


def check_crossings(crossings: int) -> None:
    """Refuse lines that cross too often."""
    if crossings > limits.CROSSINGS:
        cause = f"The lines cross more than {limits.CROSSINGS:,} times, which is the limit."
        fix = f"Check that the layer holds roads, with their vertices in order. {_SIMPLIFY}"
        raise refusal(cause, fix, place="[roads] path")


def check_close_pairs(pairs: int, pieces: int) -> None:
    """Refuse lines of which too many pairs of pieces come close enough to need testing."""
    if pairs > limits.NEAR_PAIRS + 20 * pieces:
        cause = "Too many lines run through the same places to work out where they meet."
        fix = f"Merge the lines that follow one road. {_SIMPLIFY}"
        raise refusal(cause, fix, place="[roads] path")


def too_wide_a_gap() -> InputError:
    """Make the error for a ``gap_km`` that spans too much of the map."""
    cause = "So many lines lie within this distance of the loose ends that they cannot be joined."
    fix = "Lower it to the widest gap that is a slip of the pen, such as 0.05; 0 joins nothing."
    return refusal(cause, fix, place="[roads] gap_km")


def check_gaps(pairs: float, loose_ends: int) -> None:
    """Refuse too many candidates for joins."""
    if pairs > limits.GAP_PAIRS + 30 * loose_ends:
        raise too_wide_a_gap()


def check_port_links(links: int, key: str) -> None:
    """Refuse a distance, set by ``key``, within which too many ends of waterways lie."""
    if links > limits.WATERWAY_LINKS:
        cause = (
            f"This makes {links:,} connections to the ends of waterways, "
            f"and the limit is {limits.WATERWAY_LINKS:,}."
        )
        raise refusal(cause, "Lower it, or merge the waterways into longer lines.", place=key)


def check_segments(segments: float, fix: str) -> None:
    """Refuse to make too many segments."""
    if segments > limits.SEGMENTS:
        cause = f"The roads make {segments:,.0f} segments, and the limit is {limits.SEGMENTS:,}."
        raise refusal(cause, fix)
