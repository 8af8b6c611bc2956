"""From the rows of a sweep to the series of a chart."""

import csv
import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

Row = dict[str, str]

# The fields that a sweep may vary, apart from the names of -D and --param. A series is named by
# the first of them that tell it from the others.
OPTIONS = ("where", "layout", "gen", "n", "key", "seed", "offset", "grid", "kernel", "backend")

# Those names stand between the field fmad and one of these.
AFTER_DEFINES = ("n_done", "words", "shared_draws", "chi_square", "where")

MOST_SERIES = 24


class PlotError(Exception):
    """Its message names the cause and the remedy."""


@dataclass
class Point:
    y: float
    low: float
    high: float
    theory: float = math.nan


@dataclass
class Chart:
    x_label: str
    y_label: str
    series: dict[str, dict[str, Point]]  # by name, and then by the text of x


def number(text: str | None) -> float:
    """The value of a cell, which may be a C literal. It is NaN if the cell holds no number."""
    text = (text or "").lower()
    is_hex = text.lstrip("-").startswith("0x")
    try:
        if is_hex:
            return float.fromhex(text.rstrip("ful" if "p" in text else "ul"))
        return float(text if text.endswith("inf") else text.rstrip("ful"))
    except ValueError:
        return math.nan


def read_rows(text: str) -> list[Row]:
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    if not rows or any(None in row or None in row.values() for row in rows):
        raise PlotError("this is not the rows of a sweep; make it with `rngcount --format csv`")
    return rows


def rate(row: Row) -> Point:
    y = number(row["count"]) / (number(row["n_done"]) or math.nan)
    low, high = number(row.get("rate_low")), number(row.get("rate_high"))
    return Point(y, low, high, number(row.get("probability")))


def chance(row: Row) -> Point:
    low, high = number(row["probability_low"]), number(row["probability_high"])
    return Point(
        number(row["probability"]) if row.get("probability") else (low + high) / 2, low, high
    )


def field(name: str, error: str = "", theory: str = "") -> Callable[[Row], Point]:
    def point(row: Row) -> Point:
        y, spread = number(row[name]), number(row.get(error))
        return Point(y, y - spread, y + spread, number(row.get(theory)))

    return point


def result_of(rows: list[Row]) -> tuple[str, Callable[[Row], Point]]:
    """The label and the points of the result of whichever command made the rows."""

    def filled(*names: str) -> bool:
        return any(all(row.get(name) for name in names) for row in rows)

    if filled("mean"):
        label = "mean, with its standard error" if filled("standard_error") else "mean"
        return label, field("mean", error="standard_error")
    if filled("key", "count"):
        return "count", field("count", theory="expected")
    if filled("count", "n_done"):
        return "rate, with its 95% interval" if filled("rate_low") else "rate", rate
    if filled("max"):
        return "greatest finite value", field("max")
    if filled("probability_low", "probability_high"):
        return "chance, with its proved bounds", chance
    if filled("value", "evaluations"):
        return "integral, with its error", field("value", error="error")
    raise PlotError("these fields hold no result that is known here; name one with --y")


def swept_fields(rows: list[Row]) -> list[str]:
    names = list(rows[0])
    after_fmad = names[names.index("fmad") + 1 :] if "fmad" in names else []
    defines = takewhile(lambda name: name not in AFTER_DEFINES, after_fmad)
    return [name for name in (*defines, *OPTIONS) if name in names and distinct(rows, [name]) > 1]


def distinct(rows: list[Row], names: list[str]) -> int:
    return len({tuple(row[name] for name in names) for row in rows})


def is_numeric(texts: list[str]) -> bool:
    return all(math.isfinite(number(text)) for text in texts)


def default_x(rows: list[Row], swept: list[str]) -> str:
    if not swept:
        raise PlotError("no option varies in these rows; sweep one, or name a field with --x")
    return max(
        swept, key=lambda name: (is_numeric([row[name] for row in rows]), distinct(rows, [name]))
    )


def column_for(name: str, rows: list[Row]) -> str:
    """A -D name that another field has too is the field D_name."""
    for column in (f"D_{name}", name):
        if column in rows[0]:
            return column
    raise PlotError(f"there is no field '{name}'; the fields are {', '.join(rows[0])}")


def series_fields(rows: list[Row], x: str, swept: list[str]) -> list[str]:
    """Leaves out what follows from the fields before it, as a layout's generator does."""
    chosen: list[str] = []
    for name in swept:
        if distinct(rows, [x, *chosen, name]) > distinct(rows, [x, *chosen]):
            chosen.append(name)
    return chosen


def chart_of(rows: list[Row], x: str | None, y: str | None) -> Chart:
    swept = swept_fields(rows)
    x = column_for(x, rows) if x else default_x(rows, swept)
    if len(rows) > 1 and distinct(rows, [x]) == 1:
        hint = f"these do: {', '.join(swept)}" if swept else "name one that does"
        raise PlotError(f"{x} does not vary in this sweep; {hint}")
    y_label, point_of = (y, field(column_for(y, rows))) if y else result_of(rows)
    names = series_fields(rows, x, swept)

    chart = Chart("samples" if x == "n" else x, y_label, {})
    for row in rows:
        parts = (
            row[name] if name in ("where", "layout", "gen") else f"{name} = {row[name]}"
            for name in names
        )
        points = chart.series.setdefault(", ".join(parts), {})
        if row[x] in points:
            raise PlotError(
                f"several rows have {x} = {row[x]}, and no field tells them apart; "
                "drop repeated values, and leave out --fields"
            )
        points[row[x]] = point_of(row)
    if len(chart.series) > MOST_SERIES:
        raise PlotError(
            f"{' and '.join(names)} would make {len(chart.series)} series, and {MOST_SERIES} fit; "
            "sweep fewer values, or choose another --x"
        )
    if not any(math.isfinite(p.y) for points in chart.series.values() for p in points.values()):
        raise PlotError(f"no row has a finite {y or 'result'}; name a numeric field with --y")
    return chart
