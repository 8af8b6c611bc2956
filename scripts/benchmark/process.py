"""Runs commands under a time limit, and times them."""

import os
import pty
import shlex
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path


class CaseFailedError(Exception):
    """A case could not be measured."""


class CaseSkippedError(Exception):
    """This machine or build lacks something that a case needs."""


@dataclass(frozen=True)
class Finished:
    output: bytes
    seconds: float


@contextmanager
def time_limit(process: "subprocess.Popen[bytes]", seconds: float) -> Iterator[None]:
    """Kills an overdue process. The timeouts of `subprocess` poll, which would blur the times."""
    overdue = threading.Event()

    def kill() -> None:
        overdue.set()
        process.kill()

    timer = threading.Timer(seconds, kill)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
    if overdue.is_set():
        raise CaseFailedError(f"no answer within {seconds:g} s")


def failure(command: Sequence[str], status: int, errors: bytes | None) -> CaseFailedError:
    message = " ".join((errors or b"").decode(errors="replace").split())[:300]
    return CaseFailedError(f"`{shlex.join(command)}` ended with status {status}: {message}")


@contextmanager
def terminal() -> Iterator[int]:
    """A terminal that discards what is written to it."""
    ours, theirs = pty.openpty()

    def drain() -> None:
        with suppress(OSError):
            while os.read(ours, 4096):
                pass
        os.close(ours)

    threading.Thread(target=drain, daemon=True).start()
    try:
        yield theirs
    finally:
        os.close(theirs)


def run(
    command: Sequence[str],
    timeout: float,
    stdout: int = subprocess.PIPE,
    stderr: int = subprocess.PIPE,
) -> Finished:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
    with process, time_limit(process, timeout):
        output, errors = process.communicate()
        seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise failure(command, process.returncode, errors)
    return Finished(output or b"", seconds)


def peak_bytes(command: Sequence[str], timeout: float) -> int:
    """Read from /proc while the command runs: getrusage would count this interpreter's too."""
    peak = 0
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    with process, time_limit(process, timeout):
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1]) * 1024
            time.sleep(0.002)
    if process.returncode != 0:
        raise failure(command, process.returncode, None)
    return peak
