"""What the dating step found and how it works, in plain sentences."""

from collections.abc import Iterator

from chronovia.analysis.held_out import FEWEST_ROADS
from chronovia.analysis.records import Dating
from chronovia.basics.words import counted, listing
from chronovia.basics.years import year_label
from chronovia.study.settings import Study

ASK_FOR_EARLIEST = (
    "The roads are put in order but have no years, because nothing anchors them in time: give the "
    'year before which there was no road, as in --earliest "350 BC" or earliest under [time].'
)
CLOSING = {
    "not estimated": "Closing was not estimated, since nothing says that a road fell out of use.",
    "known fates": "Closing was estimated from roads known to have closed or stayed open.",
    "closings alone": (
        "Closing was estimated from known closings alone. No road is known to have stayed open, so "
        "the share that closed is a guess of one half."
    ),
    "only sites ended": (
        "Closing was not estimated. The sites' ends are not used for it, since they did not tell "
        "when roads closed on the networks where that is known: give closed years or evidence."
    ),
}


def headline(dating: Dating) -> list[str]:
    """Say what the dates are and how far to trust them, in three or four sentences."""
    if dating.earliest is None or dating.latest is None or dating.median_year is None:
        return [ASK_FOR_EARLIEST]
    sources = ["the sites", "the map"]
    sources += [counted(dating.dated_roads, "road") + " of known date"] * bool(dating.dated_roads)
    sources += [counted(dating.bounds, "item") + " of evidence"] * bool(dating.bounds)
    width = counted(dating.median_range or 0, "year")
    return [
        f"Every road has a likely year from {year_label(dating.earliest)} to "
        f"{year_label(dating.latest)}, worked out from {listing(sources)}.",
        f"Half of the network was probably open by {year_label(dating.median_year)}. Each year has "
        "a range that should hold the truth four times in five"
        + (
            f"; where no date is known, it is typically {width} wide."
            if dating.median_range
            else "."
        ),
        *_trust(dating),
    ]


def _trust(dating: Dating) -> Iterator[str]:
    if dating.years_off is not None and dating.coverage is not None:
        yield (
            "Tested on your own dates, with whole roads held out, a year is typically "
            f"{counted(round(dating.years_off), 'year')} off (nearest dated road: "
            f"{dating.nearest_years_off:,.0f}); the 80% range held {dating.coverage:.0%} of them."
        )
    elif dating.dated_roads:
        yield (
            f"There are too few known dates to measure the error in years: that takes "
            f"{FEWEST_ROADS} separate roads, and this study has {dating.dated_roads}."
        )
    if dating.stones_open is not None:
        yield (
            f"With whole roads held out, {dating.stones_open:,} of {dating.stones_tested:,} stones "
            "and other finds stood on a road that was probably open by then. That cannot reveal "
            "dates that are too early."
        )
    elif not dating.dated_roads:
        few = f", and too few roads have evidence for a test (it takes {FEWEST_ROADS})"
        yield (
            "The error in years could not be measured, since no road has a known building "
            f"year{few if dating.stones_tested else ''}."
        )


def details(dating: Dating) -> Iterator[str]:
    """Say what else the user must know about the dates."""
    if dating.repeated_sites:
        yield (
            f"{counted(dating.repeated_sites, 'item')} of the evidence "
            f"{'has' if dating.repeated_sites == 1 else 'have'} the place and date of a site, "
            "and so cannot count as a test of the dates or of the routes of the spread."
        )
    if dating.contradictions:
        aside = f", of which {dating.set_aside:,} had to be set aside" * bool(dating.set_aside)
        yield f"Contradictions: {counted(dating.contradictions, 'item')} to check{aside}."
    if dating.earliest is not None:
        yield CLOSING[dating.closing]


def methods(dating: Dating, study: Study) -> list[str]:
    """Say how the roads were dated, in sentences for a paper."""
    first_guess = (
        "Each stretch of road was ranked by seven clues from the map and the dated sites, chiefly "
        "a simulated growth of the network, with weights fitted on networks of known date."
    )
    if dating.earliest is None or dating.latest is None:
        return [first_guess, "Nothing anchored that order in time, so no years were estimated."]
    origin = "estimated from the known dates" if study.time.earliest is None else "given"
    origin += "" if isinstance(study.time.earliest, int | str | None) else " by region"
    sentences = [
        first_guess,
        f"Roads were taken to have opened between {year_label(dating.earliest)} ({origin}) and "
        f"{year_label(dating.latest)}.",
    ]
    if dating.dated_roads:
        sentences.append(
            "Known building years corrected each stretch's chance of being open by each year "
            "through indicator kriging, chiefly along roads that run straight on or share a name."
        )
    if dating.bounds:
        sentences.append(
            "Evidence of use, or of absence, counted as a bound on the road beside it."
        )
    years = (
        "The likely year is the median, and the range runs from the 10th to the 90th percentile."
    )
    return [*sentences, years, CLOSING[dating.closing]]
