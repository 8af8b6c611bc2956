#!/usr/bin/env python3
"""Usage: real_libraries.py PROGRAM

Checks the `torch` and `cupy` layouts, and the expressions of docs/streams.md, against the real
libraries. It needs both of them and a GPU, and exits with 77 otherwise.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

try:
    import cupy
    import torch
except ImportError as missing:
    print(f"SKIPPED: {missing}")
    sys.exit(77)

PROGRAM = sys.argv[1]
MANUAL = Path(__file__).parents[2] / "docs" / "streams.md"
SEED = 2_718_281_828_459


def rows(*args: object) -> list[dict[str, Any]]:
    command = [PROGRAM, *map(str, args), "--format", "json"]
    results: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["results"]
    return results


def paste(line: str) -> float:
    """The value of a line that the program printed."""
    *statements, expression = line.split("; ")
    names = {"torch": torch, "cupy": cupy}
    exec("; ".join(statements), names)
    return float(eval(expression, names))


def real_zeros(layout: str, n: int, calls: int) -> list[tuple[int, int]]:
    torch.manual_seed(SEED)
    cupy.random.seed(SEED)
    zeros = []
    for call in range(calls):
        if layout == "torch":
            found = (torch.rand(n, device="cuda") == 0).nonzero().flatten()
        else:
            found = cupy.flatnonzero(cupy.random.random(n, dtype="float32") == 0)
        zeros += [(call, element) for element in found.tolist()]
    return zeros


def check_find(layout: str, n: int, calls: int) -> None:
    job = ("--layout", layout, "--seed", SEED, "--n", n, "--calls", calls)
    hits = rows("find", *job, "--limit", "all")
    assert [(hit["call"], hit["element"]) for hit in hits] == real_zeros(layout, n, calls)
    assert paste(hits[-1]["line"]) == 0
    print(f"find {layout}, {calls} x {n}: {len(hits)} zeros")


def check_force(layout: str) -> None:
    (answer,) = rows("force", "--layout", layout, "--seed", SEED)
    assert paste(answer["line"]) == 0
    print(f"force {layout}: {answer['line']}")


def check_expressions() -> None:
    """Each row of the manual's table, bit for bit, over a stretch that holds a uniform of 1."""
    n = 50_000_000
    table = re.findall(r"^\| `(torch\..*?)` \| `(.*?)` \|", MANUAL.read_text(), re.MULTILINE)
    assert len(table) >= 3
    for call, expression in table:
        torch.manual_seed(0)
        real = eval(call, {"torch": torch, "n": n}).float().cpu()
        job = ("--layout", "torch", "--n", str(n), "--value", expression, "--format", "raw")
        ours = subprocess.check_output([PROGRAM, "draw", *job])
        assert ours == real.numpy().tobytes(), call
        print(f"{call} is {expression}")


def main() -> int:
    if not torch.cuda.is_available():
        print("SKIPPED: PyTorch sees no GPU")
        return 77
    for layout in ("torch", "cupy"):
        for n, calls in ((2**29, 2), (1_234_567, 200), (100_003, 2000)):
            check_find(layout, n, calls)
        check_force(layout)
    check_expressions()
    return 0


if __name__ == "__main__":
    sys.exit(main())
