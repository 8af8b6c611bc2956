"""The questions as rngcount takes them. tests/benchmarks/jobs.hpp has them compiled in."""

from .race import Job


def count(name: str, where: str) -> Job:
    return Job(name, ("count", "--where", where))


def of_draws(names: str, test: str) -> str:
    return "".join(f"float {name} = curand_uniform(); " for name in names) + test


def histogram(keys: int) -> Job:
    fields = ("--fields", "key,count") if keys > 10_000 else ()
    return Job("histogram", ("tally", "--key", f"(int)(u * {keys - 1}.0f)", *fields), keys)


def rejection(weights: int) -> Job:
    fields = ("--fields", "count") if weights > 10_000 else ()
    return Job("rejection", ("sample", *fields), weights)


EDGE = Job("edge", ("count",))  # each layout's default question
GUMBEL = count("gumbel", "isinf(-logf(-logf(u)))")
HALF = count("half", "half(u) == 1")
INDEX = count("index", "(int)(u * (100 + 0.999999)) >= 100")
TAIL = count("tail", "z > 5")
CIRCLE = count("circle", of_draws("xy", "x*x + y*y <= 1"))
COIN = count("coin", "u < 0.5f")
SUMS = Job("sums", (*histogram(101).args, "--value", "u"), 101)
SIMPSON = Job("simpson", ("integrate", "(1+x)*(x+10)", "--from", "0", "--to", "10"))

UNTUNED = {
    "probability 1/2": COIN,
    "probability 1e-3": count("thousandth", "u < 1e-3f"),
    "probability 1e-9": count("billionth", "u < 1e-9f"),
    "101 ranges": count("ranges", "(int)(u * 1000.0f) % 10 == 0"),
    "`w & 1`": count("odd", "w & 1"),
    "three draws": count("sphere", of_draws("abc", "a*a + b*b + c*c <= 1")),
    "ten draws": count("ten", of_draws("abcefghjkl", "a+b+c+e+f+g+h+j+k+l > 7")),
}
