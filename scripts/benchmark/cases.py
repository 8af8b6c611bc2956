"""What scripts/bench measures, by group. `needs` is the speed-up that the project holds itself to.

Sizes suit an H100 and a recent x86 core: each run takes from a tenth of a second to a second.
"""

import csv
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from . import jobs, timers
from .library_race import LibraryRace
from .machine import CORES
from .race import Race
from .timers import Memory, Versus, Within, faster, median, run_seconds, whole_process

Case = Race | LibraryRace | Versus | Within | Memory

GENERATORS = ("philox", "xorwow", "mrg32k3a")
DEGENERATE_SEED = 0xAAAAAAAA55555555
FULL_GRID = ("4096x256",)
PLAIN, UNROLLED, FUSED = ("plain",), ("unrolled",), ("fused",)
THRUST, CUB = ("cuRAND+Thrust",), ("cuRAND+CUB",)
RANDOM123, BUFFERED = ("Random123",), ("Random123-buffered",)
GPU, CPU = ("--backend", "gpu"), ("--backend", "cpu")
SHORT_COMMANDS = (
    ("--n 1000 --where 'z > 3'", 0.6),
    ("exact --where 'isinf(logf(1 - u))'", 0.6),
    ("force --where 'z > 5'", 0.6),
    ("tally --n 1e9 --value '-logf(u)'", 0.6),
    ("compare", 1.0),
    ("--n 1e6 --where 'logf(u) < -P' -D P=1..50", 0.6),
)


def scans() -> Iterator[Case]:
    """`u == 1` on the GPU at n = 1e12."""
    for gen, needs in zip(GENERATORS, (1.46, 2.15, 4.8), strict=True):
        race = partial(Race, gen, "gpu", jobs.EDGE, 1e12, gen=gen)
        best = PLAIN + UNROLLED + (() if gen == "mrg32k3a" else ("raw-words",))
        yield race(best, needs, grids=("192x64", "4096x256", "1x1"))
        if gen != "mrg32k3a":
            yield race(UNROLLED, peer_n=2e11)
        yield race(PLAIN, peer_n=2e10, same_grid=True)
        yield race(THRUST, peer_n=2e10)


def expressions() -> Iterator[Case]:
    """Other predicates on the GPU at n = 1e12."""
    for name, job, needs in (
        ("Gumbel noise", jobs.GUMBEL, 4),
        ("`half(u) == 1`", jobs.HALF, 1.3),
        ("table index", jobs.INDEX, 1.3),
        ("`z > 5`", jobs.TAIL, 2),
        ("circle", jobs.CIRCLE, 1.2),
    ):
        yield Race(name, "gpu", job, 1e12, UNROLLED, needs, peer_n=1e11)
    for name, job, gen, needs in (
        ("`half(u) == 1`", jobs.HALF, "xorwow", 1.3),
        ("`d == 1`", jobs.DOUBLE, "xorwow", 1.3),
        ("two rare values", jobs.WINDOWS, "mrg32k3a", 4.8),
    ):
        yield Race(f"{name}, {gen}", "gpu", job, 1e12, UNROLLED, needs, peer_n=1e11, gen=gen)


def tallies() -> Iterator[Case]:
    """`tally`, `sample` and `integrate` on the GPU."""
    for keys in (101, 4097):
        yield Race(
            f"{keys} keys", "gpu", jobs.histogram(keys), 2e11, FUSED, 1.2 if keys == 101 else 1.1
        )
        yield Race(f"{keys} keys", "gpu", jobs.histogram(keys), 2e11, CUB, 3, peer_n=2e10)
    yield Race("sums by 101 keys", "gpu", jobs.SUMS, 5e10, FUSED, 2)
    yield Race("one key", "gpu", jobs.histogram(1), 5e10, FUSED, 1)
    yield Race("a million keys", "gpu", jobs.histogram(10**6), 1e10, FUSED, 1.1)
    sample = partial(Race, gen="xorwow", methods=FUSED, backend="gpu")
    yield sample("sample, 100 weights", job=jobs.rejection(100), n=5e10, needs=1.5)
    for n in ("5e9", "5e10"):
        name = f"sample, a million weights, n = {n}"
        yield sample(name, job=jobs.rejection(10**6), n=float(n), needs=1.1, peer_n=5e9)
    yield Race("Simpson", "gpu", jobs.SIMPSON, 2e11, FUSED, 1.1)


def odd_streams(backend: str, n: float) -> Iterator[Race]:
    """Streams that nothing is tuned to, beside the plain kernel on the same ones."""
    grids = FULL_GRID if backend == "gpu" else ("192x64",)
    base = Race("", backend, jobs.EDGE, n, PLAIN, 1, grids=grids, same_grid=True)
    for gen in GENERATORS:
        yield replace(base, name=f"{gen}, offset 1000003", gen=gen, offset=1_000_003)
        yield replace(base, name=f"{gen}, seed-plus-id", gen=gen, layout="seed-plus-id")
    yield replace(base, name="degenerate seed", gen="mrg32k3a", seed=DEGENERATE_SEED)


def wide() -> Iterator[Case]:
    """Untuned inputs on the GPU: none may be slower than the plain kernel."""
    plain = partial(Race, backend="gpu", methods=PLAIN, needs=1, same_grid=True)
    edge = partial(plain, job=jobs.EDGE)
    for gen in GENERATORS:
        yield edge(f"{gen}, 7x33", gen=gen, grids=("7x33",), n=3e8)
        yield edge(f"{gen}, 100000x1024", gen=gen, grids=("100000x1024",), n=2e10)
    yield from odd_streams("gpu", 2e10)
    yield edge("torch", layout="torch", grids=("1056x256",), n=5e8)
    yield edge("cupy", layout="cupy", gen="xorwow", methods=THRUST, n=2e10)
    yield edge("curand-host", layout="curand-host", methods=THRUST, n=2e10)
    yield edge("n = 1e9", n=1e9)
    for name, job in jobs.UNTUNED.items():
        n = 1e10 if "draws" in name else 5e10
        yield Race(name, "gpu", job, n, UNROLLED, grids=FULL_GRID)
        yield plain(name, job=job, n=n, grids=FULL_GRID)


def libraries() -> Iterator[Case]:
    """Each library's edge value of `u`, on the GPU and on one core, where Python has it."""
    yield LibraryRace("triton", "gpu", 2e11, 2**32, 1.3)
    yield LibraryRace("jax", "gpu", 2e11, 2**32, 1.5)
    yield LibraryRace("numba", "gpu", 1e12, 2**36, 2)
    yield LibraryRace("jax", "cpu", 5e8, 2**20, 2)  # XLA is fastest while its arrays fit the cache
    yield LibraryRace("numba", "cpu", 2e9, 2**28, 2)


def sweeps() -> Iterator[Case]:
    """Work that rows share, and what `find` and checkpoints cost, on the GPU."""
    seeds = whole_process("--n", "1e9", "--seed", "1..100")
    loop = timers.plain_program(1e9, range(91, 101), scale=10)
    yield Versus("100 seeds", seeds, "a loop over the plain program (10 runs x 10)", loop, 70, True)

    edge = run_seconds(*GPU, "--n", "1e12")
    versus = partial(Versus, against="`u == 1` at n = 1e12", theirs=edge, gpu=True)
    yield versus("`--n 1e6..1e12:x10`", run_seconds(*GPU, "--n", "1e6..1e12:x10"), needs=1 / 1.1)
    rare = ("u < 1e-9f", "1.0f - u == 1.0f", "w == 12345", "isinf(logf(1.0f - u))", "u == 1")
    five = timers.after_setup(*GPU, "--n", "1e12", *(f"--where={where}" for where in rare))
    one = timers.after_setup(*GPU, "--n", "1e12")
    yield versus("five rare predicates", five, theirs=one, needs=1 / 1.3)
    yield versus("Gumbel noise", run_seconds(*jobs.GUMBEL.args, *GPU, "--n", "1e12"), needs=0.9)

    few = (*GPU, "--n", "1e12", "--where", "w == 0xffffffff")
    find = run_seconds("find", "--limit", "all", *few)
    yield Versus("`find`, few hits", find, "`count`", run_seconds(*few), 0.9, True)
    long = (*GPU, "--n", "7e12")
    saved = timers.watched_and_saved(*long)
    yield Versus("progress and checkpoints", saved, "neither", run_seconds(*long), 0.99, True)


def process() -> Iterator[Case]:
    """Whole processes: wall time, start-up included, and memory."""
    main_job = median(whole_process("--n", "1e9", "--gen", "philox"), 0.5)
    plain = median(timers.plain_program(1e9), 1.5)
    yield Versus("`--n 1e9`", main_job, "the plain program", plain, 7, gpu=True)
    yield Within("`--n 1e5`", median(whole_process("--n", "1e5"), 0.5), 0.015)
    for command, seconds in SHORT_COMMANDS:
        first = median(timers.first_run(*shlex.split(command)), 1)
        yield Within(f"`{command}`", first, seconds, gpu=True)
    yield Memory("memory, `--n 1e10`", (*CPU, "--n", "1e10"), 100)
    huge = (*CPU, "--n", "2e8", "--grid", "100000x1024", "--gen", "all")
    yield Memory("memory, 100000x1024", huge, 100)

    two_cores = (*CPU, "--jobs", "2")
    for name, job, seconds in (("table index", jobs.INDEX, 1), ("Gumbel noise", jobs.GUMBEL, 3)):
        exact = whole_process("exact", *job.args[1:], *two_cores)
        yield Within(f"`exact`, {name}, two cores", exact, seconds)
    exact = whole_process("exact", *GPU, "--where", "sinf(w % 1000003u) * logf(u) > 3")
    yield Within("`exact` over all words, GPU", exact, 1, gpu=True)
    for gen in GENERATORS:
        force = whole_process("force", "--where", "u == 1", "--gen", gen, *two_cores)
        yield Within(f"`force`, {gen}, two cores", force, 1)
    for gen in GENERATORS:
        ours, theirs = timers.raw_draws(gen, 5e7), timers.host_generator(gen, 5e7)
        yield Versus(f"`draw --format raw`, {gen}", ours, "cuRAND's host generator", theirs, 2)


def auto() -> Iterator[Case]:
    """`--backend auto` beside the better back end, as whole processes."""
    for name, job, sizes in (
        ("`u == 1`", jobs.EDGE, ("1e7", "5e9", "3e10")),
        ("circle", jobs.CIRCLE, ("1e8", "5e9")),
    ):
        for n in sizes:
            chosen, cpu, gpu = (
                median(whole_process(*job.args, "--n", n, "--backend", backend), 0.3)
                for backend in ("auto", "cpu", "gpu")
            )
            yield Versus(f"{name}, n = {n}", chosen, "the better", faster(cpu, gpu), 1 / 1.3, True)


def cpu() -> Iterator[Case]:
    """One CPU core."""
    edge = partial(Race, backend="cpu", job=jobs.EDGE)
    yield edge("philox", n=5e8, methods=RANDOM123 + BUFFERED, needs=4, peer_n=1e8)
    yield edge("philox", n=5e8, methods=("MKL",), needs=1.7, peer_n=1e8)
    yield edge("philox", n=5e8, methods=PLAIN, peer_n=2e7)
    yield edge("xorwow", gen="xorwow", n=2e9, methods=PLAIN, needs=15, peer_n=5e7)
    yield edge("mrg32k3a", gen="mrg32k3a", n=5e8, methods=PLAIN, needs=30, peer_n=1e7)
    yield edge("mrg32k3a", gen="mrg32k3a", n=5e8, methods=("MKL",), needs=6, peer_n=1e8)
    yield Race("circle", "cpu", jobs.CIRCLE, 1e8, RANDOM123 + BUFFERED, 2, peer_n=5e7)
    yield Race("101 keys", "cpu", jobs.histogram(101), 1e8, RANDOM123, 1, peer_n=5e7)
    yield Race("sums by 101 keys", "cpu", jobs.SUMS, 5e7, RANDOM123, 1)
    yield Race("sample, 100 weights", "cpu", jobs.rejection(100), 3e7, RANDOM123, 1)
    yield Race("Simpson", "cpu", jobs.SIMPSON, 1e8, ("loop",), 1)
    yield Race("Simpson", "cpu", jobs.SIMPSON, 1e8, ("omp-simd",))
    yield Race("Simpson, n = 2e10", "cpu", jobs.SIMPSON, 2e10, ("omp-simd",), 1, peer_n=2e8)


def cpu_wide() -> Iterator[Case]:
    """Untuned inputs on one CPU core."""
    edge = partial(Race, backend="cpu", job=jobs.EDGE, methods=PLAIN, needs=1, same_grid=True)
    for gen in GENERATORS:
        for grid in ("1x1", "7x33"):
            yield edge(f"{gen}, {grid}", gen=gen, grids=(grid,), n=2e8, peer_n=1e7)
        yield edge(f"{gen}, 100000x1024", gen=gen, grids=("100000x1024",), n=1e7, peer_n=3e4)
    yield from odd_streams("cpu", 2e7)
    for name, job in jobs.UNTUNED.items():
        several = "draws" in name
        methods = BUFFERED if several else RANDOM123 + BUFFERED
        yield Race(name, "cpu", job, 1e7 if several else 1e8, methods, 1)


def code() -> Iterator[Case]:
    """Users' own code on the GPU, beside the same file in a plain kernel."""
    rare = run_seconds(*jobs.CODE_GUMBEL.args, *GPU, "--n", "1e12")
    yield Versus("Gumbel noise", rare, "`u == 1`", run_seconds(*GPU, "--n", "1e12"), 0.9, True)
    for name, (job, gen, n) in jobs.FIXED_CODE.items():
        yield Race(name, "gpu", job, 1000 * n, PLAIN, 1.1, gen=gen)
    for name, (job, gen, n) in jobs.WALKED_CODE.items():
        for grid, scale in (("192x64", 50), ("4096x256", 200)):
            walked = partial(Race, gen=gen, grids=(grid,), same_grid=True)
            yield walked(f"{name}, {grid}", "gpu", job, scale * n, PLAIN, 0.8)


def cpu_code() -> Iterator[Case]:
    """Users' own code on one core, beside the same file on cuRAND's host functions; its proofs."""
    yield Race("Gumbel noise", "cpu", jobs.CODE_GUMBEL, 5e8, PLAIN, 2, peer_n=2e7)
    for needs, questions in ((2, jobs.FIXED_CODE), (1, jobs.WALKED_CODE)):
        for name, (job, gen, n) in questions.items():
            yield Race(name, "cpu", job, n / 2, PLAIN, needs, peer_n=n / 4, gen=gen)
    with (jobs.DATA / "code.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if not row["n"]]
    for row in rows:
        args = ["exact", *CPU, "--jobs", "2", "--where", row["where"]]
        args += [
            "--include",
            str(jobs.DATA / "code" / row["include"]),
            "--nvcc-flags",
            row["flags"],
        ]
        if row["param"]:
            args += ["--param", row["param"]]
        if "weights" in row["where"]:
            args += ["--table", f"weights:float={jobs.DATA / 'code' / 'weights.txt'}"]
        yield Within(f"`exact`, `{row['where']}` {row['flags']}", whole_process(*args), 5)


def scaling() -> Iterator[Case]:
    """All CPU cores, as threads and as MPI ranks."""
    threads = median(run_seconds(*CPU, "--n", f"{CORES}e9"), 1)
    apart = median(timers.separately(*CPU, "--n", "1e9"), 1)
    yield Versus(f"{CORES} threads", threads, f"{CORES} one-thread processes", apart, 0.9)
    ranks = min(4, CORES)
    job = (*CPU, "--n", f"{4 * CORES}e9", "--jobs")
    mpi = timers.on_ranks(ranks, *job, str(CORES // ranks))
    one = run_seconds(*job, str(CORES // ranks * ranks))
    yield Versus(f"{ranks} MPI ranks", mpi, "one process", one, 0.9)


GROUPS: dict[str, Callable[[], Iterator[Case]]] = {
    group.__name__.replace("_", "-"): group
    for group in (
        scans,
        expressions,
        tallies,
        wide,
        libraries,
        sweeps,
        process,
        auto,
        cpu,
        cpu_wide,
        code,
        cpu_code,
        scaling,
    )
}
