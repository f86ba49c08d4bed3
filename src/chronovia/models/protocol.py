"""What a model must be able to do, and what else it may offer."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

from scipy.sparse import csr_array

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.errors import NotApplicableError
from chronovia.basics.progress import Advance
from chronovia.engine import Routing
from chronovia.engine.influence import Draws
from chronovia.engine.trees import Trees
from chronovia.study.settings import Study


class Words(NamedTuple):
    """The phrases in which the report and the figures speak of a model."""

    name: str
    """Follows "using"."""
    uninformed: str
    """Precedes "such a road", to say why a road has no value."""
    route_note: str = ""
    """A caution for parents, cascades and calibration, if they are not the whole model."""
    never_reached: str = ""
    """What the sites that were never reached did, if they were not simply excluded."""


class Model(Protocol):
    """Gives each segment a probability in each period."""

    words: ClassVar[Words]
    needs_dead_ends: ClassVar[bool]
    """Whether its graph must keep the roads that no route can take."""

    @property
    def routing(self) -> Routing:
        """The sites and their routes, which give the roles, parents, cascades and calibration."""

    @classmethod
    def build(cls, routing: Routing, place: Ints, study: Study) -> Self:
        """Make the model of a study.

        ``place`` numbers the sites' spots from west to east. It is the number of sites for a site
        that is undated or unattached.
        """

    def alpha(self, off_route: Floats | None = None) -> Floats:
        """Give the (segments, periods) alpha. ``off_route`` is ``routing.inactive``, if at hand."""

    def methods(self, study: Study) -> list[str]:
        """Say how it works, in sentences for a paper."""

    def to_arrays(self) -> dict[str, Any]:
        """Give the model as named arrays, for storing."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """Make the model from what ``to_arrays`` gave, or raise ValueError."""


@runtime_checkable
class Explains(Model, Protocol):
    """A model that can say which sites stand behind a road."""

    def sites_using(self, stretch: int) -> Floats:
        """Give each site's chance of having been reached by one stretch."""

    def contributions(self, at_least: float, children: Ints | None = None) -> csr_array:
        """Give those chances per site and stretch, where they are at least that large."""


@runtime_checkable
class Redraws(Model, Protocol):
    """A model that can be computed again under other dates, weights, costs or rho."""

    @property
    def inactive(self) -> Floats:
        """One minus alpha, as a (periods, stretches) array."""

    def with_routing(self, routing: Routing) -> Self:
        """Give the same model on a changed routing."""

    def inactive_by_period(self, draws: Draws, stored: Trees | None = None) -> Iterator[Floats]:
        """Yield a batch's (stretches, lanes) 1 - alpha for each period, in one reused array."""


@runtime_checkable
class LeavesOut(Model, Protocol):
    """A model that can quickly score the loss of each site in turn (equation 12)."""

    def leave_out(self, length_km: Floats, most_steps: float, advance: Advance | None) -> Floats:
        """Give per site the largest squared change in alpha, and the sum of them times length."""


Ability = TypeVar("Ability")


def with_ability(model: Model, ability: type[Ability]) -> Ability:
    """Give a model as one that has an ability, or raise NotApplicableError."""
    if isinstance(model, ability):
        return model
    raise NotApplicableError(f"This cannot be done with {model.words.name}.")
