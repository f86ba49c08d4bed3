import warnings

import numpy as np
import pytest
from matplotlib import MatplotlibDeprecationWarning

pytest.register_assert_rewrite("drawing")
from drawing import NAMES, study, with_dates  # noqa: E402


@pytest.fixture(scope="session")
def result():
    return study(full=True)


@pytest.fixture(scope="session")
def dated(result):
    """The lattice opens from west to east, its first rows have names, and its north closes."""
    roads = result.segments
    year = np.interp(roads["lon0"], (9.9, 11), (-140, 20))
    names = ["Via Prima"] * 7 + ["Via Altera; Via Longa"] * 2 + ["Via Longa"] * 5
    names += [""] * (len(roads) - len(names))
    closing = np.where((roads["lat0"] > 36.1) & (year < -70), -10, np.nan)
    return with_dates(result, year, names=names, closing=closing)


@pytest.fixture(scope="session")
def named():
    result = study(full=True, names=NAMES * 4, title=NAMES[1] + NAMES[2])
    rows = np.arange(len(result.segments))
    return with_dates(result, rows - 120, names=np.array(NAMES)[rows // 7 % 5])


@pytest.fixture(autouse=True)
def _no_warnings():
    with warnings.catch_warnings():
        for kind in (UserWarning, RuntimeWarning, MatplotlibDeprecationWarning):
            warnings.simplefilter("error", kind)
        yield
