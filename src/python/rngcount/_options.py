"""The keywords that each command takes. `rngcount COMMAND --help` says what they mean."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TypedDict

File = str | PathLike[str]
Questions = str | Sequence[str]
Number = float | str  # Text is spelt as on the command line, such as "2^40" or "0.5f".
Numbers = Number | Iterable[Number]
Names = str | Iterable[str]


class Output(TypedDict, total=False):
    fields: Names


class Computing(TypedDict, total=False):
    n: Numbers
    gen: Names
    layout: Names
    column: int | str
    backend: Names
    device: Numbers
    jobs: int


class Question(Computing, total=False):
    define: Mapping[str, Numbers]
    param: Mapping[str, Numbers]
    table: Mapping[str, File]
    no_fmad: bool
    include: File | Sequence[File]
    I: File | Sequence[File]  # noqa: E741
    nvcc: bool
    nvcc_flags: str
    ptx: File | Sequence[File]
    name: Questions
    functions: Mapping[str, object]  # Each is a @triton.jit function.


class Stream(Output, total=False):
    seed: Numbers
    jax_key: object  # A key, or its two words.
    grid: Names
    blocks: Numbers
    threads: Numbers
    card: str
    subsequence: Number
    offset: Numbers
    init: str
    kernel: Names


class Run(Stream, total=False):
    calls: Number


class Resumable(Question, Run, total=False):
    checkpoint: File
    shard: str


class Count(Resumable, total=False):
    probability: Number
    expect: Number


class Draw(Question, Run):
    pass


class Proof(Question, total=False):
    effort: Number


class Exact(Proof, Output, total=False):
    value: str
    calls: Number
    expect: Number
    expect_below: Number


class Find(Question, Run, total=False):
    value: str
    limit: Number


class Force(Proof, Stream, total=False):
    element: Number
    words: Numbers


class Tally(Resumable, total=False):
    key: str
    value: str


class Sample(Computing, Run, total=False):
    list: bool


class Integrate(Question, Run, total=False):
    from_: Number
    to: Number
    step: Number
    method: str
