"""Each study runs in a new process, with a cache of its own."""

import os
import subprocess
import sys

import pytest

import chronovia

pytestmark = pytest.mark.slow

EVERYTHING = """
import sys, chronovia
from chronovia.basics.jit import KERNELS
for kind in ("cascade", "extended"):
    result = chronovia.run(
        sys.argv[1], model={"kind": kind}, ensemble={"draws": 4, "route_noise": 0.1}
    )
    chronovia.save(result, sys.argv[2], figures=False)
    result = chronovia.load(sys.argv[2])
    result.explain(3), result.rank_shift(), result.routes(result.sample_cascade())
print([kernel.__name__ for kernel in KERNELS if kernel.stats.cache_misses])
"""


def test_all_is_compiled_once_and_again_only_after_damage(tmp_path):
    study, cache = chronovia.write_demo(tmp_path), tmp_path / "cache"

    def says_compiling(*arguments):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        assert arguments[0] != "-c" or done.stdout == "[]\n"
        return done.stderr.count("Compiling")

    everything = "-c", EVERYTHING, study, tmp_path / "results"
    assert says_compiling("-m", "chronovia", "check", study) == 1
    assert says_compiling(*everything) == 0

    next(cache.rglob("*count_earlier*.nbi")).write_bytes(b"")
    next(cache.rglob("*_count_wins*.nbc")).write_bytes(b"not a pickle")
    code = next(cache.rglob("*_travel*.nbc"))
    whole = code.read_bytes()
    code.write_bytes(whole[:2000] + bytes(500) + whole[2500:])
    assert says_compiling(*everything) == 1
    assert says_compiling("-m", "chronovia", "check", study) == 0
