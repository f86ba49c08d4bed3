"""The numba settings of every kernel."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: Any = {"_nrt": False, "forceinline": True}

plain_int = cast("Callable[[int], int]", np.int64)
"""Keeps a part from being compiled again for a literal or a narrower integer."""


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function on its first call, cache the code, and let threads run it side by side."""
    compiled = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # with no writable folder for the cache, each run compiles
        compiled.enable_caching()
    return cast("Function", compiled)


def tight_kernel(function: Function) -> Function:
    """Make a kernel that allocates nothing, and so need not count references to its arrays."""
    return kernel(function, _nrt=False)


def part(function: Function, **options: Any) -> Function:
    """Make a piece of a tight kernel, which only other kernels call."""
    options |= _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True}
    return cast("Function", numba.njit(**options)(function))


def evaluate(equation: Callable[..., float], *arguments: float) -> float:
    """Call a named tuple that has a ``__call__`` method, from inside a kernel.

    This is how a model hands its own equation to the engine. Numba could not cache a kernel that
    took a plain function.
    """
    return equation(*arguments)


@overload(evaluate, jit_options=_INLINED, strict=False)
def _compile_evaluate(equation: Any, *arguments: Any) -> Callable[..., Any]:
    method = part(equation.instance_class.__call__, **_INLINED)
    return lambda equation, *arguments: method(equation, *arguments)


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call ``notify`` once if a kernel is not in the cache and has to be compiled."""
    pending = [notify]

    class Listener(event.Listener):
        def on_start(self, event: Any) -> None:
            while pending:
                pending.pop()()

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
