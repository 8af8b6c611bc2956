"""A race: rngcount's rate beside that of the fastest of some peers, and both results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .machine import Args, Machine, Row, Timing, median_run
from .peers import Answer, Request
from .table import Line, comparison, rate

DEFAULT_GRID = "192x64"
LIBRARY_METHODS = ("cuRAND+Thrust", "cuRAND+CUB")  # these draw in the layout curand-host
GPU_SHAPES = ((8, 256), (32, 256), (64, 256), (32, 128), (4, 512))  # blocks per SM, and threads
CPU_GRID = "1x4"  # so few streams that their set-up costs a peer nothing
CPU_SECONDS = 0.25  # spent on repeats, since a CPU's timings are noisy


@dataclass(frozen=True)
class Job:
    name: str  # in tests/benchmarks/
    args: Args  # the same question to rngcount
    size: int = 1  # keys or weights
    tolerance: float = (
        0  # the share by which counts may differ on a CPU, whose peer has its own math
    )


@dataclass(frozen=True)
class Race:
    name: str
    backend: str
    job: Job
    n: float
    methods: tuple[str, ...]
    needs: float | None = None
    peer_n: float | None = None
    gen: str = "philox"
    peer_gen: str | None = None
    grids: tuple[str, ...] = (DEFAULT_GRID,)
    same_grid: bool = False  # the peer runs at rngcount's grid, not at its own best
    layout: str = "subsequence"
    offset: int = 0
    seed: int = 0

    @property
    def command(self) -> str:
        return self.job.args[0]

    def lines(self, machine: Machine) -> Iterator[Line]:
        if self.backend == "gpu":
            machine.require_gpu()
        answer = self.time_peer(machine)
        peer = answer.request
        twin = self.twin_of(peer)
        # One process serves the speed and the check when only the grid sets them apart.
        together = self.command == "count" and replace(twin, grids=self.grids) == self
        timings = self.time_rngcount(machine, self.grids + (twin.grids if together else ()))
        ours = None
        if self.command != "sample":  # whose peers accept by a rule of their own
            ours = twin.time_rngcount(machine, twin.grids)[0].result

        theirs = peer.n / answer.seconds
        tolerance = self.job.tolerance if self.backend == "cpu" else 0
        tuned = self.backend == "gpu" and peer.method not in LIBRARY_METHODS
        against = f"{peer.method} {peer.grid}" if tuned else peer.method
        for grid, timing in zip(self.grids, timings, strict=False):
            name = f"{self.name}, {grid}" if len(self.grids) > 1 else self.name
            speed = self.n / timing.seconds
            # A single stream need only keep up with the peer at its best.
            needs = 1 if grid == "1x1" else self.needs
            cells = (name, rate(speed), against, rate(theirs))
            yield comparison(cells, speed / theirs, needs, (ours, answer.result), tolerance)

    def twin_of(self, peer: Request) -> "Race":
        """The run of rngcount that draws the peer's very samples."""
        if self.command == "integrate":
            return self
        if peer.method in LIBRARY_METHODS:
            layout = "cupy" if self.layout == "cupy" else "curand-host"
            return replace(self, n=peer.n, layout=layout, grids=(DEFAULT_GRID,))
        return replace(self, n=peer.n, grids=(peer.grid,))

    def peer_grids(self, machine: Machine) -> list[str]:
        if self.same_grid or self.methods[0] in LIBRARY_METHODS:
            return [self.grids[0]]
        if self.backend == "cpu":
            return [CPU_GRID]
        sms = int(machine.peers["gpu"].start().split()[0])
        return [f"{sms * blocks}x{threads}" for blocks, threads in GPU_SHAPES]

    def time_peer(self, machine: Machine) -> Answer:
        program = machine.peers[self.backend]
        gen, n = self.peer_gen or self.gen, int(self.peer_n or self.n)
        stream = (self.seed, self.offset, self.layout)
        best = program.fastest(
            [
                Request(self.job.name, method, gen, n, grid, *stream, self.job.size)
                for method in self.methods
                for grid in self.peer_grids(machine)
            ]
        )
        return median_run(lambda: program.ask(best), self.repeat_seconds(), lambda a: a.seconds)

    def repeat_seconds(self) -> float:
        return CPU_SECONDS if self.backend == "cpu" else 0

    def arguments(self, machine: Machine) -> Args:
        args = [*self.job.args, "--backend", self.backend, "--n", str(int(self.n))]
        if self.backend == "cpu":
            args += ["--jobs", "1"]
        if self.command == "sample":
            args += ["--weights", machine.weights_file(self.job.size)]
        elif self.command == "count" and self.job.size > 1:
            args += ["--table", f"weights:float={machine.weights_file(self.job.size)}"]
        if self.command != "integrate":
            args += ["--gen", self.gen, "--layout", self.layout, "--seed", str(self.seed)]
        if self.offset:
            args += ["--offset", str(self.offset)]
        return tuple(args)

    def time_rngcount(self, machine: Machine, grids: tuple[str, ...]) -> list[Timing]:
        args = self.arguments(machine)
        missing = [grid for grid in dict.fromkeys(grids) if (args, grid) not in machine.timings]
        if missing:
            chosen = [] if missing == [DEFAULT_GRID] else ["--grid", ",".join(missing)]
            timings = self.time_process(machine, [*args, *chosen])
            machine.timings.update(zip([(args, grid) for grid in missing], timings, strict=True))
        return [machine.timings[args, grid] for grid in grids]

    def time_process(self, machine: Machine, args: Args) -> list[Timing]:
        def once() -> list[Timing]:
            return self.timings_of(machine.rows(args))

        return median_run(once, self.repeat_seconds(), lambda timings: timings[0].seconds)

    def timings_of(self, rows: list[Row]) -> list[Timing]:
        if self.command == "count":
            return [Timing(row["run_seconds"], row["count"]) for row in rows]
        result = rows[0].get("value")
        if self.command == "tally":  # `checksum` in tests/benchmarks/peer.cpp
            result = sum((row["key"] + 1) * row["count"] for row in rows) % 2**64
        return [Timing(rows[0]["run_seconds"], result)]
