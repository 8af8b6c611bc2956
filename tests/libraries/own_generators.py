#!/usr/bin/env python3
"""Usage: own_generators.py PROGRAM jax|triton|numba

Checks a layout's values, and the lines that replay its hits, against the real library. None of
them needs a GPU. It exits with 77 if the library is not installed.
"""

import importlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from command import paste, raw_values, rows

os.environ |= {"JAX_PLATFORMS": "cpu", "TRITON_INTERPRET": "1"}
LIBRARY = sys.argv[2]
try:
    import numpy

    library = importlib.import_module(LIBRARY)
except ImportError as missing:
    print(f"SKIPPED: {missing}")
    sys.exit(77)

SEEDS = (42, 2**63 + 2**32 + 5)
TYPES = {"u": "float32", "w": "uint32", "d": "float64", "z": "float32"}
EVENTS = {"u": "u < 0.01f", "w": "w < 1 << 25", "d": "d < 0.01", "z": "z > 2"}
N = 4097


def check_same(value: str, ours: Any, real: Any, what: object) -> None:
    """Bit for bit, except for normals, whose math functions are the library's own."""
    ours, real = (numpy.asarray(each).astype(TYPES[value]) for each in (ours, real))
    if value == "z":
        assert numpy.allclose(ours, real, rtol=0, atol=1e-5), what
    else:
        assert ours.tobytes() == real.tobytes(), what


def check(value: str, job: tuple[object, ...], real: Any, replay: Callable[[str], Any]) -> None:
    ours = raw_values(*job, "--n", len(real), "--value", value)
    check_same(value, numpy.frombuffer(ours, TYPES[value]), real, (value, job))
    hit = rows("find", *job, "--n", len(real), "--where", EVENTS[value], "--limit", "all")[-1]
    check_same(value, replay(hit["line"]), real[hit["index"]], hit["line"])
    print(f"{value} under {' '.join(map(str, job))}")


def check_force(layout: str, where: str, expected: float, replay: Callable[[str], Any]) -> None:
    (answer,) = rows("force", "--layout", layout, "--where", where)
    assert replay(answer["line"]) == expected, answer["line"]
    print(f"force {layout}: {answer['line']}")


def check_jax() -> None:
    jax = library
    calls = {"w": jax.random.bits, "z": jax.random.normal}

    def replay(line: str) -> Any:
        jax.config.update("jax_enable_x64", False)
        return paste(line, jax=jax)

    for layout in ("jax", "jax-legacy"):
        for seed, n in zip(SEEDS, (N, N + 1), strict=True):
            for value, dtype in TYPES.items():
                jax.config.update("jax_threefry_partitionable", layout == "jax")
                jax.config.update("jax_enable_x64", True)
                key = jax.random.key(numpy.uint64(seed))
                real = numpy.asarray(calls.get(value, jax.random.uniform)(key, (n,), dtype))
                check(value, ("--layout", layout, "--seed", seed), real, replay)
        check_force(layout, "u == 0", 0, replay)


def in_triton_kernel(expression: str) -> Any:
    """Triton reads a kernel's source from its file. Its interpreter then runs it on the host."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "kernel.py"), Path(folder, "result.npy")
        source.write_text(
            "import numpy, triton, triton.language as tl\n@triton.jit\ndef kernel():\n"
            f"    numpy.save({str(result)!r}, ({expression}).handle.data)\nkernel[(1,)]()\n"
        )
        subprocess.run([sys.executable, source], check=True)
        return numpy.load(result).squeeze()


def check_triton() -> None:
    for seed, offset in zip(SEEDS, (0, 2**32 - 1000), strict=True):
        offsets = f"tl.full((1,), {offset}, tl.int64) + tl.arange(0, 4096)"
        for value, call in (("u", "rand"), ("w", "randint"), ("z", "randn")):
            real = in_triton_kernel(f"tl.{call}({seed}, {offsets})")
            job = ("--layout", "triton", "--seed", seed, "--offset", offset)
            check(value, job, real, in_triton_kernel)
    (answer,) = rows("force", "--layout", "triton", "--offset", 7, "--where", "u < 1e-6f")
    assert in_triton_kernel(answer["line"]) < 1e-6


def check_numba() -> None:
    random = importlib.import_module("numba.cuda.random")
    calls = {"u": "uniform_float32", "d": "uniform_float64", "z": "normal_float32"}
    threads = 21
    for seed, first in zip(SEEDS, (0, 1000), strict=True):
        for value, name in calls.items():
            states = numpy.empty(threads, random.xoroshiro128p_dtype)
            random.init_xoroshiro128p_states_cpu(states, numpy.uint64(seed), first)
            call = getattr(random, f"xoroshiro128p_{name}")
            real = [call(states, k % threads) for k in range(N)]
            job = ("--layout", "numba", "--grid", "3x7", "--seed", seed, "--subsequence", first)
            check(value, job, real, paste)
    check_force("numba", "u == 1", 1, paste)


if __name__ == "__main__":
    {"jax": check_jax, "triton": check_triton, "numba": check_numba}[LIBRARY]()
