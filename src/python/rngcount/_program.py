"""Runs the program, and reads its JSON."""

import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from rngcount._results import Error, Rows
from rngcount._triton import ptx_of

# These are given once for each item of a list. The others take items with commas between them.
# For `n`, "100,200" could be one number.
REPEATED = {"where", "name", "include", "I", "ptx", "n"}

# A longer range is passed as a range, since the system limits the length of an argument.
MOST_LISTED = 1000


def program() -> str:
    """pip puts it in the `bin` of a folder above this package."""
    folders = os.pathsep.join(str(folder / "bin") for folder in Path(__file__).parents[1:5])
    if path := shutil.which("rngcount", path=folders):
        return path
    raise Error(f"the program rngcount is not in {folders}; install the wheel again", 3)


def text_of(value: object) -> str:
    """The program reads whole numbers exactly, and `str(2.0**63)` is not 2^63."""
    if isinstance(value, float) and 2**53 < value < 2**64:
        return f"{value:.1f}"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def items_of(value: Any) -> list[str]:
    """An array of NumPy, PyTorch or JAX counts as a list, and so does a Threefry key of JAX."""
    if isinstance(value, range) and value.step > 0 and value[MOST_LISTED:]:
        return [f"{value[0]}..{value[-1]}:{value.step}"]
    if str(getattr(value, "dtype", "")) == "key<fry>":
        value = sys.modules["jax"].random.key_data(value)
    value = value.tolist() if hasattr(value, "tolist") else value
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return [text_of(item) for item in value] if is_list else [text_of(value)]


def arguments_of(keyword: str, value: object) -> Iterator[str]:
    """Each value is joined to its option, so that none can be taken for an option itself."""
    option = "-I" if keyword == "I" else "--" + keyword.rstrip("_").replace("_", "-")
    if value is True:
        yield option
    elif isinstance(value, Mapping):
        yield from (f"{option}={name}={','.join(items_of(each))}" for name, each in value.items())
    elif value is not None and value is not False:
        items = items_of(value)
        if keyword not in REPEATED or not items:
            items = [",".join(items)]
        yield from (f"{option}={item}" for item in items)


def finish(command: list[str], seconds: float | None) -> tuple[int, str, str]:
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=nothing, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace"
    ) as process:
        try:
            output, messages = process.communicate(timeout=seconds)
        except BaseException:
            # After Ctrl-C the program is asked to stop, and gets the time to save its checkpoint.
            process.terminate()
            process.communicate()
            raise
    return process.returncode, output, messages


def run(
    command: str,
    options: Mapping[str, Any],
    operands: Iterable[object] = (),
    *,
    may_find_nothing: bool = False,
    seconds: float | None = None,
) -> Rows:
    options = dict(options)
    if options.get("functions") and command != "integrate":
        # The program's default is cuRAND's u, which is never 0 where Triton's can be.
        options["layout"] = options.get("layout") or "triton"
    arguments = [program(), command, "--format=json"]
    with tempfile.TemporaryDirectory(prefix="rngcount-") as folder:
        for name, function in (options.pop("functions", None) or {}).items():
            Path(folder, f"{name}.ptx").write_text(ptx_of(name, function), encoding="utf-8")
            arguments.append(f"--ptx={folder}/{name}.ptx")
        for keyword, value in options.items():
            arguments += arguments_of(keyword, value)
        status, output, messages = finish([*arguments, "--", *map(text_of, operands)], seconds)
    message = "\n".join(line.removeprefix("rngcount: ") for line in messages.splitlines())
    if status != 0 and not (status == 1 and may_find_nothing):
        message = message or f"rngcount {command} ended with status {status}"
        raise Error(message, status, output if status == 1 else "")
    if message:
        warnings.warn(message, stacklevel=3)
    return Rows(output)
