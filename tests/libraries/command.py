"""Runs the program that the first argument names, and the lines of Python that it prints."""

import json
import subprocess
import sys
from typing import Any


def output(*args: object) -> bytes:
    return subprocess.check_output([sys.argv[1], *map(str, args)])


def rows(*args: object) -> list[dict[str, Any]]:
    results: list[dict[str, Any]] = json.loads(output(*args, "--format", "json"))["results"]
    return results


def raw_values(*args: object) -> bytes:
    return output("draw", *args, "--format", "raw")


def paste(line: str, **modules: object) -> Any:
    """The value of a line that the program printed, where these modules are imported."""
    *statements, expression = line.split("; ")
    exec("; ".join(statements), modules)
    return eval(expression, modules)
