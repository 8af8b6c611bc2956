"""Usage: library_peers.py LIBRARY gpu|cpu N

Counts an edge value of the library's uniform under seed 0, in one fused kernel of that library.
It tries several shapes of the kernel, and prints the fastest as JSON. The exit status is 77 if the
library is not installed or does not see the device.
"""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

SKIPPED = 77


@dataclass(frozen=True)
class Variant:
    shape: str
    options: list[str]  # those with which rngcount counts the same event in the same samples
    prepare: Callable[[], Callable[[], int]]  # sets up what is not timed, and gives the count


def module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as missing:
        print(missing, file=sys.stderr)
        sys.exit(SKIPPED)


def require(holds: bool) -> None:
    if not holds:
        print("it sees no GPU", file=sys.stderr)
        sys.exit(SKIPPED)


def triton_variants(_side: str, n: int) -> Iterator[Variant]:
    """`tl.rand < 1e-7`. Offsets of 32 bits are faster than wider ones, so n is at most 2^32."""
    global tl  # Triton looks a kernel's names up among the globals.
    torch, triton, tl = module("torch"), module("triton"), module("triton.language")
    require(torch.cuda.is_available())

    def zeros(
        total: "tl.tensor", seed: "tl.tensor", steps: "tl.tensor", block: "tl.constexpr"
    ) -> None:
        hits = tl.zeros((block,), tl.int32)
        at = (tl.program_id(0) * block + tl.arange(0, block)).to(tl.uint32)
        stride = (tl.num_programs(0) * block).to(tl.uint32)
        for _ in range(steps):
            hits += (tl.rand(seed, at) < 1e-7).to(tl.int32)
            at += stride
        tl.atomic_add(total, tl.sum(hits))

    kernel = triton.jit(zeros)

    def prepare(programs: int, block: int) -> Callable[[], int]:
        total = torch.zeros(1, dtype=torch.int32, device="cuda")

        def count() -> int:
            kernel[(programs,)](total, 0, n // (programs * block), block)
            return int(total.item())

        return count

    where = ["--where", "u < 1e-7f"]
    for block in (512, 1024, 2048):
        for programs in (8192, 32768):
            yield Variant(f"{programs} x {block}", where, partial(prepare, programs, block))


def jax_variants(side: str, n: int) -> Iterator[Variant]:
    """`uniform == 0`, which XLA fuses with the sum."""
    os.environ["JAX_PLATFORMS"] = "cpu" if side == "cpu" else ""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = module("jax")
    require(jax.default_backend() == side)
    jax.config.update("jax_threefry_partitionable", True)
    key = jax.random.key(0)

    def prepare(zeros: Any) -> Callable[[], int]:
        return lambda: int(zeros(key))

    for shape in ((n,), (n // 4096, 4096)):
        zeros = jax.jit(lambda key, shape=shape: (jax.random.uniform(key, shape) == 0).sum())
        yield Variant(" x ".join(map(str, shape)), [], partial(prepare, zeros))


def numba_variants(side: str, n: int) -> Iterator[Variant]:
    """`uniform_float32 == 1`, with the state kept local."""
    numpy = module("numpy")
    vars(numpy).setdefault("row_stack", numpy.vstack)  # numba-cuda wants it, and NumPy 2.5 has none
    numba, cuda = module("numba"), module("numba.cuda")
    random = module("numba.cuda.random")
    uniform, dtype = random.xoroshiro128p_uniform_float32, random.xoroshiro128p_dtype

    def on_cpu(states: Any, turns: int) -> int:
        hits = 0
        for _ in range(turns):
            hits += uniform(states, 0) == 1
        return hits

    def on_gpu(states: Any, turns: int, total: Any) -> None:
        own = cuda.local.array(1, dtype)
        own[0] = states[cuda.grid(1)]
        hits = numba.int32(0)
        for _ in range(turns):
            if uniform(own, 0) == 1:
                hits += 1
        cuda.atomic.add(total, 0, hits)

    def prepare_cpu(loop: Any) -> Callable[[], int]:
        states = numpy.empty(1, dtype)
        random.init_xoroshiro128p_states_cpu(states, 0, 0)
        return lambda: int(loop(states, n))

    def prepare_gpu(kernel: Any, states: Any, blocks: int) -> Callable[[], int]:
        total = cuda.to_device(numpy.zeros(1, numpy.int64))

        def count() -> int:
            kernel[blocks, 256](states, n // (blocks * 256), total)
            return int(total.copy_to_host()[0])

        return count

    if side == "cpu":
        yield Variant("one state", ["--grid", "1x1"], partial(prepare_cpu, numba.njit(on_cpu)))
        return
    require(cuda.is_available())
    kernel, states = cuda.jit(on_gpu), random.create_xoroshiro128p_states(8192 * 256, seed=0)
    for blocks in (1024, 4096, 8192):
        grid = f"{blocks}x256"
        yield Variant(grid, ["--grid", grid], partial(prepare_gpu, kernel, states, blocks))


def timed(variant: Variant) -> dict[str, Any]:
    """The best of three runs, after one that compiles."""
    runs = []
    for _ in range(4):
        count = variant.prepare()
        start = time.perf_counter()
        result = count()
        runs.append(time.perf_counter() - start)
    answer = {"shape": variant.shape, "options": variant.options}
    return answer | {"count": result, "seconds": min(runs[1:])}


def main() -> None:
    library, side, n = sys.argv[1:]
    if side == "cpu":
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    variants = {"triton": triton_variants, "jax": jax_variants, "numba": numba_variants}[library]
    answers = [timed(variant) for variant in variants(side, int(n))]
    print(json.dumps(min(answers, key=lambda answer: answer["seconds"])))


tl: Any = None

if __name__ == "__main__":
    main()
