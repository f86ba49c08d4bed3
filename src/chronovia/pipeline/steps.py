"""Running the steps that a study asks for, and keeping account of them."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from chronovia.basics.errors import NotApplicableError
from chronovia.basics.progress import Tracker
from chronovia.study.settings import STEPS, Study

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

_EXPECTED = ("calibration", "stability")
"""Every study has inputs for these, so the user is told if they do not run."""


def wanted_steps(study: Study) -> list[str]:
    """List the steps that a study names, or else all of them."""
    if study.steps is None:
        return list(STEPS)
    return [step for step in STEPS if step == "activation" or step in study.steps]


class Steps:
    """The steps of one run: those that ran, and why the others did not."""

    def __init__(self, study: Study, tracker: Tracker) -> None:
        self.ran = ["activation"]
        self.skipped: dict[str, str] = {}
        self.notes: list[str] = []
        self._study, self._tracker = study, tracker

    def run(
        self,
        name: str,
        step: Callable[Arguments, Outcome],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Outcome | None:
        """Give a step's outcome, or None if it is not wanted or raises NotApplicableError."""
        if name not in wanted_steps(self._study):
            return None
        try:
            with self._tracker.step(name):
                outcome = step(*args, **kwargs)
        except NotApplicableError as reason:
            self.skipped[name] = str(reason)
            if self._study.steps is not None or name in _EXPECTED:
                self.notes.append(f"The {name} step did not run. {reason}")
            return None
        self.ran.append(name)
        return outcome
