"""A line of the Markdown table."""

import math
from dataclasses import dataclass

HEADER = "| Case | rngcount | Against | Its figure | Ratio | Needs | Result |\n" + "|---" * 7 + "|"

Result = int | float | None


@dataclass(frozen=True)
class Line:
    case: str
    ours: str = ""
    against: str = ""
    theirs: str = ""
    ratio: str = ""
    needs: str = ""
    result: str = ""
    missed: bool = False
    failed: bool = False

    def __str__(self) -> str:
        needs = self.needs + (" **missed**" if self.missed else "")
        result = ("**FAILED** " if self.failed else "") + self.result
        cells = (self.case, self.ours, self.against, self.theirs, self.ratio, needs, result)
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 99.5 else f"{value:#.3g}"


def rate(per_second: float) -> str:
    return f"{figure(per_second / 1e9)} G/s"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1e3)} ms"


def agree(ours: Result, theirs: Result, tolerance: float) -> bool:
    if ours is None or theirs is None:
        return True
    if isinstance(ours, float) or isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-9)
    return abs(ours - theirs) <= tolerance * theirs


def comparison(
    cells: tuple[str, str, str, str],
    ratio: float,
    needs: float | None,
    results: tuple[Result, Result],
    tolerance: float = 0,
) -> Line:
    """`cells` are the first four columns; a ratio above 1 is in rngcount's favour."""
    same = agree(*results, tolerance)
    sign = "=" if agree(*results, 0) else f"{'≈' if same else '≠'} {results[1]}"
    result = "" if None in results else f"{results[0]} {sign}"
    return Line(
        *cells,
        ratio=f"{figure(ratio)}x",
        needs="" if needs is None else f"{needs:.3g}x",
        result=result,
        missed=needs is not None and ratio < needs,
        failed=not same,
    )
