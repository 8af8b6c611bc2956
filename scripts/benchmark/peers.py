"""The client of the peer programs; tests/benchmarks/peer.hpp has the protocol."""

import subprocess
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from .process import CaseSkippedError, failure, time_limit


@dataclass(frozen=True)
class Request:
    job: str
    method: str
    gen: str
    n: int
    grid: str
    seed: int
    offset: int
    layout: str
    size: int


@dataclass(frozen=True)
class Answer:
    request: Request
    result: int | float
    seconds: float


class PeerProgram:
    """One process for many requests, so that CUDA starts once."""

    def __init__(self, path: Path, timeout: float) -> None:
        self.path = path
        self.timeout = timeout
        self.process: subprocess.Popen[bytes] | None = None
        self.greeting = ""

    def start(self) -> str:
        if self.process is None:
            if not self.path.exists():
                raise CaseSkippedError(f"{self.path.name} is not built")
            pipe = subprocess.PIPE
            self.process = subprocess.Popen([self.path], stdin=pipe, stdout=pipe, stderr=pipe)
            self.greeting = self.read_line()
        return self.greeting

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def read_line(self) -> str:
        process, self.process = self.process, None
        assert process
        assert process.stdout
        with time_limit(process, self.timeout):
            line: bytes = process.stdout.readline()
        if not line:
            errors = process.communicate()[1]
            raise failure([self.path.name], process.returncode, errors)
        self.process = process
        return line.decode().strip()

    def ask(self, request: Request) -> Answer:
        self.start()
        assert self.process
        assert self.process.stdin
        words = astuple(replace(request, grid=request.grid.replace("x", " ")))
        self.process.stdin.write(f"{' '.join(map(str, words))}\n".encode())
        self.process.stdin.flush()
        line = self.read_line()
        if line == "absent":
            raise CaseSkippedError(f"{self.path.name} was built without {request.method}")
        result, seconds = line.split()
        return Answer(request, int(result) if result.isdigit() else float(result), float(seconds))

    def fastest(self, requests: Sequence[Request]) -> Request:
        """Tries each on a part of its samples, weighing its set-up as the whole run would."""
        part = 32

        def forecast(request: Request) -> float:
            set_up = self.ask(replace(request, n=1)).seconds
            trial = self.ask(replace(request, n=request.n // part)).seconds
            return max(trial, set_up + (trial - set_up) * part)

        return requests[0] if len(requests) == 1 else min(requests, key=forecast)
