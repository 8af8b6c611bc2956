"""The programs under test, and the ways to time rngcount."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from . import process
from .peers import PeerProgram
from .process import CaseFailedError, CaseSkippedError

CORES = len(os.sched_getaffinity(0))

Args = Sequence[str]
Row = dict[str, Any]
Timed = TypeVar("Timed")


@dataclass(frozen=True)
class Timing:
    seconds: float
    result: int | float | None = None  # what the other side must also get


def median_run(
    once: Callable[[], Timed], budget: float, seconds: Callable[[Timed], float]
) -> Timed:
    """The median of up to nine runs: as many as start within `budget` seconds."""
    deadline = time.perf_counter() + budget
    runs = [once()]
    while len(runs) < 9 and time.perf_counter() < deadline:
        runs.append(once())
    return sorted(runs, key=seconds)[(len(runs) - 1) // 2]


def rows_of(output: bytes) -> list[Row]:
    """The rows of a JSON result, the first with the summary's fields behind its own."""
    document = json.loads(output)
    first, *others = document["results"]
    return [document["summary"] | first, *others]


class Machine:
    def __init__(self, build: Path, scratch: Path, timeout: float) -> None:
        self.build = build
        self.scratch = scratch
        self.timeout = timeout
        self.peers = {side: PeerProgram(build / f"peer_{side}", timeout) for side in ("gpu", "cpu")}
        self.timings: dict[tuple[Args, str], Timing] = {}  # by arguments and grid

    def program(self, name: str) -> str:
        if not (self.build / name).exists():
            raise CaseSkippedError(f"{name} is not built")
        return str(self.build / name)

    def command(self, args: Args) -> list[str]:
        return [str(self.build / "rngcount"), *args]

    def run(self, args: Args, stdout: int = subprocess.PIPE) -> process.Finished:
        return process.run(self.command(args), self.timeout, stdout)

    def rows(self, args: Args) -> list[Row]:
        return rows_of(self.run([*args, "--format", "json"]).output)

    @cached_property
    def why_no_gpu(self) -> str | None:
        try:
            self.run(["--backend", "gpu", "--n", "1"])
        except CaseFailedError as error:
            return str(error)
        return None

    def require_gpu(self) -> None:
        if self.why_no_gpu:
            raise CaseSkippedError("no GPU")

    def stop_peers(self) -> None:
        for peer in self.peers.values():
            peer.stop()

    def weights_file(self, size: int) -> str:
        """The weights of make_weights in tests/benchmarks/peer.cpp."""
        path = self.scratch / f"weights-{size}"
        path.write_text("".join(f"{(j * 37 % 100 + 1) / 100}\n" for j in range(size)))
        return str(path)
