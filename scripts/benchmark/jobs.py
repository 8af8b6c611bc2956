"""The questions as rngcount takes them. tests/benchmarks/jobs.hpp has them compiled in."""

from pathlib import Path

from .race import Job

DATA = Path(__file__).resolve().parents[2] / "tests" / "data"


def count(name: str, where: str) -> Job:
    return Job(name, ("count", "--where", where))


def code(name: str, file: str, where: str, weights: int = 1) -> Job:
    """A question of tests/benchmarks/user_code.hpp."""
    source = ("--include", str(DATA / "code" / file)) if file else ("--nvcc",)
    return Job(f"code-{name}", ("count", *source, "--where", where), weights, tolerance=0.002)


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
DOUBLE = count("double", "d == 1")
WINDOWS = count("windows", "u == 0.25f || u == 0.75f")
INDEX = count("index", "(int)(u * (100 + 0.999999)) >= 100")
TAIL = count("tail", "z > 5")
CIRCLE = count("circle", of_draws("xy", "x*x + y*y <= 1"))
COIN = count("coin", "u < 0.5f")
SUMS = Job("sums", (*histogram(101).args, "--value", "u"), 101)
SIMPSON = Job("simpson", ("integrate", "(1+x)*(x+10)", "--from", "0", "--to", "10"))

CODE_GUMBEL = code("gumbel", "noise.cuh", "isinf(noise::gumbel<float, false>(u))")

# By name: the job, its generator, and how many samples a core takes about a second for.
FIXED_CODE = {
    "best of four": (
        code("best", "noise.cuh", "noise::best_of_four(&state, 3.0f) != 0"),
        "philox",
        2e7,
    ),
    "log-normal": (
        code("log-normal", "", "curand_log_normal(&state, 0.0f, 1.0f) > 50"),
        "philox",
        1e8,
    ),
    "path of 100 normals": (
        code("path", "option.cuh", "mean_price<double>(&state, 100, 40.0, 0.03, 0.2) > 50"),
        "xorwow",
        4e5,
    ),
}
WALKED_CODE = {
    "pick": (code("pick", "pick.cuh", "pick(weights, 100, &state) == 100", 101), "xorwow", 4e7),
    "ball": (code("ball", "ball.cuh", "in_ball(&state).e[2] > 0.99f"), "philox", 3e7),
    "photon": (code("photon", "photon.cuh", "collisions(state, 5.0f, 0.9f) > 40"), "xorwow", 2e7),
    "Poisson": (code("poisson", "", "curand_poisson(&state, 20.0) > 35"), "mrg32k3a", 4e6),
}

UNTUNED = {
    "probability 1/2": COIN,
    "probability 1e-3": count("thousandth", "u < 1e-3f"),
    "probability 1e-9": count("billionth", "u < 1e-9f"),
    "101 ranges": count("ranges", "(int)(u * 1000.0f) % 10 == 0"),
    "`w & 1`": count("odd", "w & 1"),
    "three draws": count("sphere", of_draws("abc", "a*a + b*b + c*c <= 1")),
    "ten draws": count("ten", of_draws("abcefghjkl", "a+b+c+e+f+g+h+j+k+l > 7")),
}
