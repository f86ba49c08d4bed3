"""The questions about dates that a result answers."""

import numpy as np
import pandas as pd

from chronovia.basics.errors import refusal
from chronovia.results import questions
from chronovia.results.contents import Contents
from chronovia.results.dating_words import ASK_FOR_EARLIEST
from chronovia.results.history import History
from chronovia.results.look_up import matches, suggestion


class DateQuestions(Contents):
    """The methods of a `Result` that need the dating step."""

    def when(self, first: str, second: str | None = None) -> questions.When:
        """Say when a named road opened, or when a road first joined two sites (names or ids).

        The answer has ``year_early``, ``year``, ``year_late`` and ``segments``, and prints as
        sentences.
        """
        history = self._history(in_years=True)
        if second is None:
            return questions.named_road(history, self._road(str(first)))
        sites = self.model_sites
        start, end = self._positions([first, second])
        return questions.journey(history, start, end, sites["name"].fillna(sites["id"]))

    def chance_older(self, first: str | int, second: str | int) -> float:
        """Give the chance that one road opened before another. Each is a name or a segment.

        A named road counts from when half of it was open. The same year is not before.
        """
        history = self._history(in_years=False)
        a, b = (
            history.half_open(
                history.stretches_of(self._road(road))
                if isinstance(road, str)
                else history.of_segment[[self._segment(road)]]
            )
            for road in (first, second)
        )
        return float(np.mean(a < b))

    def answer(self, first: str, second: str | None = None) -> list[str]:
        """Give the sentences of ``chronovia when``, which also takes two roads to compare."""
        roads = self._history(in_years=True).names.tolist()
        if second is not None and len(matches(f"{first} {second}", roads)):  # typed without quotes
            first, second = f"{first} {second}", None
        if second is None or self._is_site(first) or not len(matches(first, roads)):
            return list(self.when(first, second).sentences)
        if self._road(first) == self._road(second):
            return list(self.when(first).sentences)
        older, younger = self.chance_older(first, second), self.chance_older(second, first)
        return [
            *(self.when(road).sentences[0] for road in (first, second)),
            f"The chance that {first} is the older is {older:.0%}.",
            f"The chance that {second} is the older is {younger:.0%}.",
        ]

    def why(self, segment: int) -> pd.DataFrame:
        """List what moved a segment's year, and by how many ``years``; negative is earlier.

        The first row is where a road of which nothing is known starts. The column adds up to the
        segment's likely year.
        """
        history = self._history(in_years=True)
        stretch = history.of_segment[[self._segment(segment)]]
        start = {"reason": ["A road of which nothing is known"], "years": history.start[stretch]}
        moves = history.reasons(stretch).drop(columns="stretch")
        return pd.concat([pd.DataFrame(start), moves], ignore_index=True).round(1)

    def _history(self, *, in_years: bool) -> History:
        if self.history is None:
            raise refusal(
                "These results have no dates.", "Run the study again, with the dating step."
            )
        if in_years and not self.history.is_anchored:
            raise refusal(ASK_FOR_EARLIEST, "Then run the study again.")
        return self.history

    def _is_site(self, name: str) -> bool:
        sites = self.model_sites
        return len(matches(name, [*sites["id"], *sites["name"].dropna()])) > 0

    def _road(self, name: str) -> int:
        names = self._history(in_years=False).names.tolist()
        if len(found := matches(name, names)):
            return int(found[0])
        if self._is_site(name):
            raise refusal(f"'{name}' is a site, not a road.", "Name a second site to join it to.")
        otherwise = "roads.csv lists them." if names else "Give their column as name under [roads]."
        raise refusal(f"No road is named '{name}'.", suggestion(name, names, otherwise))
