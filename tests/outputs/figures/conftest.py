import warnings

import pytest
from matplotlib import MatplotlibDeprecationWarning

pytest.register_assert_rewrite("drawing")
from drawing import NAMES, study  # noqa: E402


@pytest.fixture(scope="session")
def result():
    return study(full=True)


@pytest.fixture(scope="session")
def named():
    return study(full=True, names=NAMES * 4, title=NAMES[1] + NAMES[2])


@pytest.fixture(autouse=True)
def _no_warnings():
    with warnings.catch_warnings():
        for kind in (UserWarning, RuntimeWarning, MatplotlibDeprecationWarning):
            warnings.simplefilter("error", kind)
        yield
