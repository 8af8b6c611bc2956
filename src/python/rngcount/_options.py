"""The options as keywords. `rngcount COMMAND --help` says which of them a command takes."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TypedDict

File = str | PathLike[str]
Questions = str | Sequence[str]
Number = float | str  # Text is spelt as on the command line, such as "2^40" or "0.5f".
Numbers = Number | Iterable[Number]
Names = str | Iterable[str]


class Options(TypedDict, total=False):
    key: str
    value: str
    define: Mapping[str, Numbers]
    param: Mapping[str, Numbers]
    table: Mapping[str, File]
    column: int | str
    no_fmad: bool
    include: File | Sequence[File]
    I: File | Sequence[File]  # noqa: E741
    nvcc: bool
    nvcc_flags: str
    ptx: File | Sequence[File]
    name: Questions
    functions: Mapping[str, object]  # Each is a @triton.jit function.
    n: Numbers
    calls: Number
    gen: Names
    layout: Names
    seed: Numbers
    jax_key: object  # A key, or its two words.
    grid: Names
    blocks: Numbers
    threads: Numbers
    card: str
    subsequence: Number
    offset: Numbers
    init: str
    element: Number
    words: Numbers
    limit: Number
    list: bool
    from_: Number
    to: Number
    step: Number
    method: str
    backend: Names
    kernel: Names
    device: Numbers
    jobs: int
    effort: Number
    checkpoint: File
    shard: str
    probability: Number
    expect: Number
    expect_below: Number
    fields: Names
