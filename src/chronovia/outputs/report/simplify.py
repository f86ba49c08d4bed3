"""What the page shows of a result that is too large for a browser. No value is ever averaged."""

import numpy as np

from chronovia.basics.arrays import Ints

LINES = 60_000
VERTICES = 400_000
VALUES = 6_000_000
"""The most values of all layers together, over the lines and periods shown."""
ROUTE_STEPS = 1_000_000
PARENT_SEARCH = 20_000
"""The most sites for which each parent's own route is searched."""
DRAWN_YEARS = 320_000
"""The most years, over all stretches and histories, from which a journey's way is chosen."""
JOURNEY_SITES = 5_000


def choose_periods(n_periods: int, values_per_period: int) -> Ints:
    """Choose as many periods as there is room for, evenly spread from the first to the last."""
    count = min(n_periods, max(2, VALUES // values_per_period))
    return np.linspace(0, n_periods - 1, count).round().astype(np.int64)
