"""Routes as the engine stores them."""

from typing import NamedTuple, Self

import numpy as np

from chronovia.basics.arrays import Floats, Ints


class Trees(NamedTuple):
    """The routes of several children, stored end to end.

    A child's routes are the sites found, nearest first, and *steps* that carry a share of the flow
    in one *slot* over a stretch into another slot, farthest first. The j-th site fills slot j.
    """

    span: Ints
    """Per child, five columns: where its sites start (0) and stop (1), where its steps start (2)
    and stop (3), and its number of slots (4)."""
    radius: Floats
    """Per child: no site that was left unfound is nearer. It is -inf for a child not stored."""
    site: Ints
    km: Floats
    step: Ints
    """Rows of source slot, target slot and stretch."""
    share: Floats

    @classmethod
    def empty(cls, n_sites: int, found: int = 0, steps: int = 0) -> Self:
        """Make room for that many found sites and steps."""
        return cls(
            np.zeros((n_sites, 5), np.int64),
            np.full(n_sites, -np.inf),
            np.empty(found, np.uint32),
            np.empty(found),
            np.empty((steps, 3), np.uint32),
            np.empty(steps),
        )

    @property
    def nbytes(self) -> int:
        """The memory that the sites and steps take."""
        return self.site.nbytes + self.km.nbytes + self.step.nbytes + self.share.nbytes

    def cut(self, found: int, steps: int) -> Self:
        """Leave out the room after that many found sites and steps."""
        site, km = self.site[:found], self.km[:found]
        return self._replace(site=site, km=km, step=self.step[:steps], share=self.share[:steps])
