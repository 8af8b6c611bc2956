"""rngcount's commands as functions, whose keywords are the commands' options."""

import warnings
from subprocess import TimeoutExpired
from typing import Any, Unpack

from rngcount._options import File, Options, Questions
from rngcount._program import run
from rngcount._results import Error as Error
from rngcount._results import Rows as Rows


def count(where: Questions | None = None, **options: Unpack[Options]) -> Rows:
    """Counts the samples for which an event holds."""
    return run("count", {"where": where, **options})


def draw(value: str | None = None, /, **options: Unpack[Options]) -> Rows:
    """Gives the values that a stream holds."""
    return run("draw", {"value": value, **options})


def exact(where: Questions | None = None, **options: Unpack[Options]) -> Rows:
    """Finds which of the generator's outputs satisfy an event, and with what chance."""
    return run("exact", {"where": where, **options})


def compare(where: Questions | None = None, **options: Unpack[Options]) -> Rows:
    """Sets the generators side by side on edge values, or on this event."""
    return run("compare", {"where": where, **options})


def find(where: str | None = None, **options: Unpack[Options]) -> Rows:
    """Locates the hits in a run. There may be none."""
    return run("find", {"where": where, **options}, may_find_nothing=True)


def force(where: str | None = None, **options: Unpack[Options]) -> Rows:
    """Finds a seed that makes a sample hit. If there is none, there is no row."""
    return run("force", {"where": where, **options}, may_find_nothing=True)


def tally(where: Questions | None = None, **options: Unpack[Options]) -> Rows:
    """Counts, sums and bounds a value by key."""
    return run("tally", {"where": where, **options})


def sample(weights: File, **options: Unpack[Options]) -> Rows:
    """Draws indices from a file of weights."""
    return run("sample", {"weights": weights, **options})


def integrate(integrand: str, /, **options: Unpack[Options]) -> Rows:
    """Integrates an expression in x, from `from_` to `to`."""
    return run("integrate", options, [integrand])


def merge(*files: File, **options: Unpack[Options]) -> Rows:
    """Adds up shards or checkpoints."""
    return run("merge", options, files)


def devices(**options: Unpack[Options]) -> Rows:
    """Tells which GPUs and CPU features are usable."""
    return run("devices", options)


def assert_never(where: str, *, search_seconds: float = 30, **options: Unpack[Options]) -> None:
    """Raises AssertionError unless `exact` proves that the event never holds.

    The error has the chance, a witness, and a seed if `force` finds one in `search_seconds`.
    """
    __tracebackhide__ = True  # pytest then points to the caller's line
    question = {"where": where, **options}
    try:
        run("exact", question | {"expect": 0})
        return
    except Error as error:
        if error.status != 1:
            raise
        lines = [str(error).replace("--expect 0: ", "")]
        hit = next((row for row in error.rows if row["witness"]), None)
    if hit:
        lines.append(f"  witness   {hit['witness']}, the raw words of a sample that hits")
        lines.append(f"  seed      {_seed_for(hit, question, search_seconds)}")
    raise AssertionError("\n".join(lines))


def _seed_for(row: dict[str, Any], options: dict[str, Any], seconds: float) -> str:
    """`force` does not sweep, so the row says which of a sweep's values to give it."""
    options |= {name: row[name] for name in ("gen", "layout", "backend") if options.get(name)}
    for option in ("define", "param"):
        names = options.get(option, ())
        options[option] = {name: row.get(f"D_{name}", row.get(name)) for name in names}
    try:
        with warnings.catch_warnings(action="ignore"):
            (found,) = run("force", options, seconds=seconds)
    except TimeoutExpired:
        return f"none was found in {seconds:g} s; rngcount.force searches with no limit"
    except Error as error:
        return f"none was found: {error}"
    return f"{found['seed']}, which hits with {found['line']}"
