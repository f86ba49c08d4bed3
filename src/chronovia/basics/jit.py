"""The numba settings of every kernel, and the cache of their machine code."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, serialize
from numba.core.runtime.nrt import rtsys
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: Any = {"_nrt": False, "forceinline": True}

plain_int = cast("Callable[[int], int]", np.int64)
"""Keeps a part from being compiled again for a literal or a narrower integer."""

KERNELS: list[Any] = []
"""Those that have been imported."""


@cache
def _sources_checksum() -> int:
    """Sum up every file of compiled code, since a kernel holds parts from other files."""
    texts = (file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    return zlib.crc32(b"".join(text for text in texts if b"basics.jit" in text))


def _unpack(stored: tuple[int, bytes]) -> bytes:
    if stored[0] != _sources_checksum():
        raise ValueError("compiled from other sources")
    return zlib.decompress(stored[1])  # which checks every byte: damaged code would crash


class _Checked(caching.CompileResultCacheImpl):
    def reduce(self, cres: Any) -> tuple[int, bytes]:
        return _sources_checksum(), zlib.compress(serialize.dumps(super().reduce(cres)))

    def rebuild(self, target_context: Any, payload: tuple[int, bytes]) -> Any:
        return super().rebuild(target_context, pickle.loads(_unpack(payload)))


class _Cache(caching.FunctionCache):
    """Numba's cache, for which a damaged or outdated file is a missing one."""

    _impl_class: Any = _Checked

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # numba would import all of its compiler here
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk
            super().save_overload(sig, data)

    def is_filled(self, machine: Any) -> bool:
        """Say whether there is sound code for this kind of processor."""
        with suppress(Exception):
            keys = [key for key in self._cache_file._load_index() if key[1] == machine]
            return bool([_unpack(self._cache_file.load(key)) for key in keys])
        return False


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function on its first call, cache the code, and let threads run it side by side.

    Every kernel must be called in `chronovia.pipeline.compiling`, with the types that runs use.
    """
    compiled = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # with no writable folder for the cache, each run compiles
        compiled._cache = _Cache(function)
    KERNELS.append(compiled)
    return cast("Function", compiled)


def can_cache() -> bool:
    """Say whether there is a folder to keep compiled code in."""
    return all(isinstance(each._cache, _Cache) for each in KERNELS)


def all_compiled() -> bool:
    """Say whether every kernel is in memory or in the cache."""
    return all(
        each.signatures
        or (can_cache() and each._cache.is_filled(each.targetctx.codegen().magic_tuple()))
        for each in KERNELS
    )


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
