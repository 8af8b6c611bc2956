"""The cases that are no race: two timings side by side, or one figure against a limit."""

import os
import shutil
import subprocess
import tempfile
from array import array
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from . import process
from .machine import CORES, Args, Machine, Timing, median_run, rows_of
from .peers import Request
from .process import CaseSkippedError
from .table import Line, comparison, duration, figure

Timer = Callable[[Machine], Timing]


@dataclass(frozen=True)
class Versus:
    name: str
    ours: Timer
    against: str
    theirs: Timer
    needs: float | None
    gpu: bool = False
    same_result: bool = True

    def lines(self, machine: Machine) -> Iterator[Line]:
        if self.gpu:
            machine.require_gpu()
        theirs, ours = self.theirs(machine), self.ours(machine)
        cells = (self.name, duration(ours.seconds), self.against, duration(theirs.seconds))
        results = (ours.result if self.same_result else None, theirs.result)
        yield comparison(cells, theirs.seconds / ours.seconds, self.needs, results)


@dataclass(frozen=True)
class Within:
    name: str
    timer: Timer
    seconds: float
    gpu: bool = False

    def lines(self, machine: Machine) -> Iterator[Line]:
        if self.gpu:
            machine.require_gpu()
        taken = self.timer(machine).seconds
        needs = f"under {duration(self.seconds)}"
        yield Line(self.name, duration(taken), needs=needs, missed=taken >= self.seconds)


@dataclass(frozen=True)
class Memory:
    name: str
    args: Args
    megabytes: int

    def lines(self, machine: Machine) -> Iterator[Line]:
        peak = process.peak_bytes(machine.command(self.args), machine.timeout) / 1e6
        needs = f"under {self.megabytes} MB"
        yield Line(self.name, f"{figure(peak)} MB", needs=needs, missed=peak >= self.megabytes)


def median(timer: Timer, budget: float) -> Timer:
    return lambda machine: median_run(lambda: timer(machine), budget, lambda run: run.seconds)


def faster(*timers: Timer) -> Timer:
    return lambda machine: min((timer(machine) for timer in timers), key=lambda run: run.seconds)


def whole_process(*args: str) -> Timer:
    """Wall time. The result is the last line of what `-q` prints, if that is a number."""

    def timer(machine: Machine) -> Timing:
        machine.stop_peers()  # a live CUDA context would shorten the next one's start
        finished = machine.run([*args, "-q"])
        last = finished.output.splitlines()[-1]
        return Timing(finished.seconds, int(last) if last.isdigit() else None)

    return timer


def first_run(*args: str) -> Timer:
    """Wall time with the default output, and with nothing in the cache that CUDA keeps."""

    def timer(machine: Machine) -> Timing:
        machine.stop_peers()
        cache = tempfile.mkdtemp(dir=machine.scratch)
        command = ["env", f"CUDA_CACHE_PATH={cache}", *machine.command(args)]
        return Timing(process.run(command, machine.timeout).seconds)

    return timer


def timing_of(output: bytes) -> Timing:
    """The longest run_seconds, which is the whole of a single pass, and the last count."""
    rows = rows_of(output)
    return Timing(max(row.get("run_seconds", 0) for row in rows), rows[-1].get("count"))


def after_setup(*args: str) -> Timer:
    """Wall time less start-up: unlike run_seconds, it shows rows that fail to share a pass."""

    def timer(machine: Machine) -> Timing:
        finished = machine.run([*args, "--format", "json"])
        rows = rows_of(finished.output)
        setup = max(row["setup_seconds"] for row in rows)
        return Timing(finished.seconds - setup, rows[-1]["count"])

    return timer


def run_seconds(*args: str) -> Timer:
    return lambda machine: timing_of(machine.run([*args, "--format", "json"]).output)


def plain_program(n: float, seeds: range = range(1), scale: int = 1) -> Timer:
    def timer(machine: Machine) -> Timing:
        machine.stop_peers()
        command = [machine.program("plain_program"), str(int(n))]
        runs = [process.run([*command, str(seed)], machine.timeout) for seed in seeds]
        return Timing(scale * sum(run.seconds for run in runs), int(runs[-1].output))

    return timer


def separately(*args: str) -> Timer:
    """One process on each core, all at once: how long their work takes at their summed rate."""

    def timer(machine: Machine) -> Timing:
        with ThreadPoolExecutor(CORES) as pool:
            runs = list(pool.map(run_seconds(*args, "--jobs", "1"), [machine] * CORES))
        return Timing(CORES / sum(1 / run.seconds for run in runs))

    return timer


def on_ranks(ranks: int, *args: str) -> Timer:
    def timer(machine: Machine) -> Timing:
        if not shutil.which("mpirun"):
            raise CaseSkippedError("no mpirun")
        # Open MPI wants leave to run in a container, and would pin each rank to one core.
        settings = [
            "OMPI_MCA_hwloc_base_binding_policy=none",
            "OMPI_MCA_rmaps_base_oversubscribe=1",
        ]
        if os.geteuid() == 0:
            settings += ["OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"]
        launch = ["env", *settings, "mpirun", "-n", str(ranks), machine.program("rngcount-mpi")]
        return timing_of(process.run([*launch, *args, "--format", "json"], machine.timeout).output)

    return timer


def watched_and_saved(*args: str) -> Timer:
    """With a checkpoint, and progress on a terminal."""

    def timer(machine: Machine) -> Timing:
        checkpoint = machine.scratch / "checkpoint.json"
        checkpoint.unlink(missing_ok=True)
        command = machine.command([*args, "--checkpoint", str(checkpoint), "--format", "json"])
        with process.terminal() as terminal:
            return timing_of(process.run(command, machine.timeout, stderr=terminal).output)

    return timer


def raw_draws(gen: str, n: float) -> Timer:
    """Wall time into /dev/null. The result is that of write_floats in tests/benchmarks/."""

    def timer(machine: Machine) -> Timing:
        args = ["draw", "--gen", gen, "--format", "raw"]
        first = machine.run([*args, "--layout", "curand-host", "--n", "2^20"]).output
        seconds = machine.run([*args, "--n", str(int(n))], subprocess.DEVNULL).seconds
        return Timing(seconds, sum(array("I", first)))

    return timer


def host_generator(gen: str, n: float) -> Timer:
    def timer(machine: Machine) -> Timing:
        request = Request("floats", "host-generator", gen, int(n), "1x1", 0, 0, "curand-host", 1)
        answer = machine.peers["cpu"].ask(request)
        return Timing(answer.seconds, answer.result)

    return timer
