"""A chart as a gnuplot script."""

import math
import statistics
from itertools import pairwise

from plotting.sweep import Chart, is_numeric, number

TERMINALS = {
    ".svg": 'svg size 900,500 background "white" font "sans,14" noenhanced',
    ".png": 'pngcairo size 900,500 font "sans,11" noenhanced',
}


def quoted(text: str) -> str:
    """gnuplot expands nothing between single quotes. It has no sound way to escape one, though."""
    shown = "".join(c if c.isprintable() else " " for c in text).replace("'", "\N{PRIME}")
    return f"'{shown if len(shown) <= 60 else shown[:57] + '...'}'"


def suits_log_scale(values: list[float]) -> bool:
    """Whether the values are positive, and a linear scale would crowd most of them at one end."""
    finite = [value for value in set(values) if math.isfinite(value)]
    return min(finite) > 0 and max(finite) >= max(30 * min(finite), 4 * statistics.median(finite))


class XAxis:
    """Numbers stand at their values, and other texts at 0, 1, 2 and so on."""

    def __init__(self, chart: Chart) -> None:
        texts = list(dict.fromkeys(x for points in chart.series.values() for x in points))
        # Seeds near 2^64 are distinct as texts, but not as doubles.
        self.numeric = is_numeric(texts) and len({number(x) for x in texts}) == len(texts)
        self.places = {x: number(x) if self.numeric else k for k, x in enumerate(texts)}
        self.log = self.numeric and suits_log_scale(list(self.places.values()))
        scaled = sorted(math.log(x) if self.log else x for x in self.places.values())
        self.gap = min((b - a for a, b in pairwise(scaled)), default=1)

    def place(self, x: str, aside: float) -> float:
        """`aside` is in parts of the gap between neighbouring values."""
        shift = aside * self.gap
        return self.places[x] * math.exp(shift) if self.log else self.places[x] + shift

    def settings(self) -> list[str]:
        if self.numeric:
            scale = ["set logscale x"] if self.log else []
            return [*scale, "set autoscale xfix", "set offsets graph 0.02, graph 0.02, 0, 0"]
        tics = ", ".join(f"{quoted(x.replace('%', '%%'))} {k}" for x, k in self.places.items())
        return [f"set xtics ({tics})", f"set xrange [-0.5:{len(self.places) - 0.5}]"]


def script_for(chart: Chart, suffix: str) -> str:
    axis = XAxis(chart)
    lines = [
        "set encoding utf8",
        f"set terminal {TERMINALS[suffix]}",
        "set format '%g'",
        "set grid linecolor '#dddddd' dashtype solid",
        f"set xlabel {quoted(chart.x_label)}",
        f"set ylabel {quoted(chart.y_label)}",
        "set key below height 1",
        *axis.settings(),
    ]
    if suits_log_scale([p.y for points in chart.series.values() for p in points.values()]):
        lines.append("set logscale y")

    theories: list[str] = []
    observed: list[str] = []
    for k, (name, points) in enumerate(chart.series.items()):
        # Each series stands a little aside, so that the intervals do not hide one another.
        aside = 0.4 * (k - (len(chart.series) - 1) / 2) / len(chart.series)
        lines.append(f"$series{k} << END")
        for x, p in sorted(points.items(), key=lambda item: axis.places[item[0]]):
            low, high = (end if math.isfinite(end) else p.y for end in (p.low, p.high))
            cells = (axis.place(x, aside), p.y, low, high, axis.place(x, 0), p.theory)
            lines.append(" ".join(repr(cell) if math.isfinite(cell) else "NaN" for cell in cells))
        lines.append("END")
        if any(math.isfinite(p.theory) for p in points.values()):
            style = "lines dashtype 2" if axis.numeric else "points pointtype 1 pointsize 2"
            title = "notitle" if theories else "title 'theory'"
            theories.append(f"$series{k} using 5:6 with {style} linecolor '#555555' {title}")
        observed.append(
            f"$series{k} using 1:2:3:4 with yerrorbars linetype {k + 1} "
            f"pointtype {(7, 5, 9)[k // 8]} pointsize 0.7 title {quoted(name)}"
        )
    return "\n".join([*lines, "plot " + ", ".join(theories + observed), ""])
