"""Times rngcount, through its command line, beside its peers, and prints a Markdown table.

The exit status is 1 if a case fails or two results differ; a missed ratio is only marked.
"""

import argparse
import os
import platform
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .cases import GROUPS, Case
from .machine import CORES, Machine
from .process import CaseFailedError, CaseSkippedError
from .table import HEADER, Line

SCRIPTS = Path(__file__).resolve().parent.parent


def parse_arguments() -> argparse.Namespace:
    groups = "".join(f"\n  {name:12} {group.__doc__}" for name, group in GROUPS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"groups:{groups}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="default: all")
    parser.add_argument("--only", default="", metavar="TEXT", help="cases whose name has this text")
    parser.add_argument("--build", type=Path, metavar="DIR", help="use these programs as they are")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each command (60)")
    arguments = parser.parse_args()
    for name in arguments.groups:
        if name not in GROUPS:
            parser.error(f"no group '{name}'; choose from {', '.join(GROUPS)}")
    if arguments.build and not os.access(arguments.build / "rngcount", os.X_OK):
        parser.error(f"there is no rngcount in {arguments.build}")
    return arguments


def build() -> Path:
    script = 'source "$0/common.sh" && build_benchmarks'
    if subprocess.run(["bash", "-c", script, SCRIPTS], check=False).returncode != 0:
        raise SystemExit("bench: the build failed")
    return SCRIPTS.parent / "build"


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def lines_of(case: Case, machine: Machine) -> Iterator[Line]:
    try:
        yield from case.lines(machine)
    except CaseSkippedError as reason:
        yield Line(case.name, result=f"skipped: {reason}")
    except CaseFailedError as error:
        yield Line(case.name, result=str(error), failed=True)
    except (OSError, ValueError, LookupError, TypeError, ArithmeticError) as error:
        yield Line(case.name, result=f"unusable answer: {error!r}", failed=True)


def run_groups(machine: Machine, groups: list[str], only: str) -> list[Line]:
    lines = []
    for group in groups:
        start = time.perf_counter()
        print(f"\n### {group}\n\n{GROUPS[group].__doc__}\n\n{HEADER}", flush=True)
        for case in GROUPS[group]():
            for line in lines_of(case, machine) if only in case.name else ():
                print(line, flush=True)
                lines.append(line)
        print(f"\nMeasured in {time.perf_counter() - start:.0f} s.")
    return lines


def main() -> int:
    arguments = parse_arguments()
    programs = arguments.build.resolve() if arguments.build else build()
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(programs, Path(scratch), arguments.timeout)
        try:
            lines = run_groups(machine, arguments.groups or list(GROUPS), arguments.only)
        finally:
            machine.stop_peers()

    gpu = machine.why_no_gpu or machine.peers["gpu"].greeting or "not timed against peers"
    peers = machine.peers["cpu"].greeting or "not used"
    print(f"\nCPU: {processor()}, {CORES} cores; peers {peers}.\nGPU: {gpu}")
    failed, missed = sum(line.failed for line in lines), sum(line.missed for line in lines)
    print(f"{len(lines)} rows: {failed} failed, {missed} short of what they need.")
    return 1 if failed else 0
