#!/usr/bin/env python3
"""Usage: real_libraries.py PROGRAM

Checks the `torch` and `cupy` layouts, and the expressions of docs/streams.md, against the real
libraries. It needs both of them and a GPU, and exits with 77 otherwise.
"""

import re
import sys
from pathlib import Path

import command
from command import raw_values, rows

try:
    import cupy
    import torch
except ImportError as missing:
    print(f"SKIPPED: {missing}")
    sys.exit(77)

MANUAL = Path(__file__).parents[2] / "docs" / "streams.md"
SEED = 2_718_281_828_459


def paste(line: str) -> float:
    return float(command.paste(line, torch=torch, cupy=cupy))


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


def real_values(layout: str, value: str, n: int, calls: int, offset: int) -> "torch.Tensor":
    dtype = "float64" if value == "d" else "float32"
    if layout == "torch":
        torch.manual_seed(SEED)
        torch.cuda.default_generators[0].set_offset(offset)
        draw = torch.randn if value == "z" else torch.rand
        arrays = [draw(n, device="cuda", dtype=getattr(torch, dtype)) for _ in range(calls)]
    else:
        cupy.random.seed(SEED)
        cupy.cuda.curand.setGeneratorOffset(cupy.random.get_random_state()._generator, offset)
        draw = cupy.random.standard_normal if value == "z" else cupy.random.random
        arrays = [torch.from_dlpack(draw(n, dtype=dtype)) for _ in range(calls)]
    return torch.cat(arrays)


def check_values(layout: str, value: str, offset: int) -> None:
    """Several calls from an offset, bit for bit, and the line of a hit in the last of them."""
    n, calls = 1_234_566, 3
    job = ("--layout", layout, "--seed", SEED, "--n", n, "--calls", calls, "--offset", offset)
    real = real_values(layout, value, n, calls, offset).cpu()
    assert raw_values(*job, "--value", value, "--backend", "gpu") == real.numpy().tobytes()
    hit = rows("find", *job, "--where", f"{value} > 0.5f && i >= {2 * n + 5000}", "--limit", 1)[0]
    assert paste(hit["line"]) == real[hit["index"]], hit["line"]
    print(f"{value} under {layout}, from offset {offset}")


def check_split(value: str, n: int) -> None:
    """Two tensors that PyTorch cuts into several launches each."""
    real = real_values("torch", value, n, 2, 8)
    where = "z > 5.25f" if value == "z" else f"{value} < 0x1p-24f"
    found = real > 5.25 if value == "z" else real < 2**-24
    job = ("--layout", "torch", "--seed", SEED, "--n", n, "--calls", 2, "--offset", 8)
    hits = rows("find", *job, "--where", where, "--limit", "all")
    halves = [found[:n].nonzero().flatten(), found[n:].nonzero().flatten() + n]
    assert [hit["index"] for hit in hits] == torch.cat(halves).tolist()
    assert paste(hits[-1]["line"]) == real[hits[-1]["index"]]
    print(f"{value} in two tensors of {n}: {len(hits)} hits")


def check_expressions() -> None:
    """Each row of the manual's table, bit for bit, over a stretch that holds a uniform of 1."""
    n = 50_000_000
    table = re.findall(r"^\| `(torch\..*?)` \| `(.*?)` \|", MANUAL.read_text(), re.MULTILINE)
    assert len(table) >= 3
    for call, expression in table:
        torch.manual_seed(0)
        real = eval(call, {"torch": torch, "n": n}).float().cpu()
        ours = raw_values("--layout", "torch", "--n", n, "--value", expression)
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
        for value in "udz":
            check_values(layout, value, 10_004 if layout == "torch" else 10_003)
    for value, n in (("u", 2**30 + 1), ("d", 700_000_003), ("z", 2**29 + 1)):
        check_split(value, n)
    check_expressions()
    return 0


if __name__ == "__main__":
    sys.exit(main())
