"""rngcount's rate under a library's layout, beside that library's own fused kernel."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import library_peers
from .machine import Machine, median_run
from .process import CaseFailedError, CaseSkippedError, failure
from .race import CPU_SECONDS
from .table import Line, comparison, rate


@dataclass(frozen=True)
class LibraryRace:
    name: str  # of the layout, and of the peer in library_peers.py
    backend: str
    n: float
    peer_n: int  # a power of two, so that every shape of the peer's kernel divides it
    needs: float

    def lines(self, machine: Machine) -> Iterator[Line]:
        if self.backend == "gpu":
            machine.require_gpu()
        command = [sys.executable, library_peers.__file__, self.name, self.backend]
        command.append(str(self.peer_n))
        try:
            run = subprocess.run(command, capture_output=True, timeout=machine.timeout, check=False)
        except subprocess.TimeoutExpired as error:
            raise CaseFailedError(f"no answer within {machine.timeout:g} s") from error
        if run.returncode == library_peers.SKIPPED:
            raise CaseSkippedError(run.stderr.decode().splitlines()[-1])
        if run.returncode != 0:
            raise failure([Path(command[1]).name, *command[2:]], run.returncode, run.stderr[-300:])
        peer = json.loads(run.stdout.splitlines()[-1])

        args = ["--layout", self.name, "--backend", self.backend, *peer["options"]]
        args += ["--jobs", "1"] if self.backend == "cpu" else []
        twin = machine.rows([*args, "--n", str(self.peer_n)])[0]
        seconds = median_run(
            lambda: float(machine.rows([*args, "--n", str(int(self.n))])[0]["run_seconds"]),
            CPU_SECONDS,
            float,
        )
        ours, theirs = self.n / seconds, self.peer_n / peer["seconds"]
        case = f"{self.name}, {'one core' if self.backend == 'cpu' else 'GPU'}"
        cells = (case, rate(ours), f"its fused kernel, {peer['shape']}", rate(theirs))
        yield comparison(cells, ours / theirs, self.needs, (twin["count"], peer["count"]))
