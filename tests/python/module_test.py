"""The module, against the real program."""

import importlib.util
import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import typing
import unittest
import warnings
from pathlib import Path

import rngcount
from rngcount._program import program

EXAMPLES = Path(__file__).parents[2] / "docs/examples"

# The first adds 1. The second takes apart the bits of a product, as the inlined `logf` does.
PTX = """.version 8.4
.target sm_90
.address_size 64
.visible .entry _Z4nextPfPf(.param .u64 in, .param .u64 out) {
  .reg .b32 %r<3>; .reg .b64 %rd<3>;
  ld.param.b64 %rd1, [in]; ld.param.b64 %rd2, [out]; ld.global.b32 %r1, [%rd1];
  add.f32 %r2, %r1, 0f3F800000;
  st.global.b32 [%rd2], %r2; ret;
}
.visible .entry _Z8fractionPfPf(.param .u64 in, .param .u64 out) {
  .reg .b32 %r<7>; .reg .b64 %rd<3>;
  ld.param.b64 %rd1, [in]; ld.param.b64 %rd2, [out]; ld.global.b32 %r1, [%rd1];
  mul.f32 %r2, %r1, 0f40400000;
  and.b32 %r3, %r2, 0x7F800000; add.s32 %r4, %r3, -0x3F800000; sub.s32 %r5, %r2, %r4;
  add.f32 %r6, %r5, 0fBF800000;
  st.global.b32 [%rd2], %r6; ret;
}
"""


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings(action="error"))

    def failure_of(self, *arguments, **options):
        with self.assertRaises(AssertionError) as caught:
            rngcount.assert_never(*arguments, **options)
        return str(caught.exception)


class Commands(Case):
    def test_keywords_are_the_options(self):
        def printed(*words):
            return subprocess.check_output([program(), *words, "--help"], text=True)

        renamed = {"from": "from_", "D": "define"}
        for_text = {"format", "no_header", "q", "help", "version"}
        options, taken = set(), set()
        for command in re.findall(r"(?m)^  (\w+)  +\w", printed().split("Usage:")[0]):
            names = re.findall(r"(?m)^  --?([\w-]+)", printed(command))
            own = {renamed.get(name, name.replace("-", "_")) for name in names} - for_text
            hints = typing.get_type_hints(getattr(rngcount, command))
            (keywords,) = typing.get_args(hints.pop("options"))
            self.assertLessEqual(own, {*hints, *keywords.__annotations__}, command)
            options |= own
            taken |= {*hints, *keywords.__annotations__}
        self.assertEqual(taken - {"return", "functions", "integrand", "files"}, options)
        with self.assertRaisesRegex(rngcount.Error, "--seed"):
            rngcount.exact("u == 1", seed=1)

    def test_each_command(self):
        self.assertEqual(rngcount.count("half(u) == 1", n=1e6, seed=9)[0]["n"], 10**6)
        self.assertEqual(rngcount.exact("u == 1")[0]["words"], 128)
        self.assertEqual(rngcount.draw("w", n=1)[0]["value"], 0x6627E8D5)
        self.assertEqual(rngcount.draw(value="w", n=1)[0]["value"], 0x6627E8D5)
        self.assertEqual(rngcount.force("u == 1", gen="xorwow")[0]["seed"], "7681983")
        self.assertEqual([row["index"] for row in rngcount.find("i % 4 == 1", n=8)], [1, 5])
        self.assertEqual([row["count"] for row in rngcount.tally(key="i % 2", n=5)], [3, 2])
        self.assertEqual(len(rngcount.sample(EXAMPLES / "weights.txt", n=7, list=True)), 7)
        self.assertEqual(len(rngcount.compare("u < 0.5f", n=1000).summary["generators"]), 3)
        self.assertIn("cpu", [row["kind"] for row in rngcount.devices()])

    def test_lists_and_mappings(self):
        rows = rngcount.count(
            ["i < A + B", "i < A * B"], n=100, seed=range(2), define={"A": [2, 3]}, param={"B": 5}
        )
        found = {(row["where"][6], row["seed"], row["count"]) for row in rows}
        counts = (("+", 7), ("+", 8), ("*", 10), ("*", 15))
        self.assertEqual(found, {(sign, seed, n) for sign, n in counts for seed in "01"})
        self.assertEqual([row["n"] for row in rngcount.count(n=[100, 200])], [100, 200])
        self.assertEqual(
            rngcount.draw("w", layout="jax", jax_key=(1, 2), fields=["value"], no_fmad=False),
            rngcount.draw("w", layout="jax", seed=2**32 + 2, fields="value", no_fmad=True),
        )

    def test_a_long_range(self):
        seeds = range(2**63, 2**63 + 20_000, 3)  # too long for one argument as a list
        rows = rngcount.count(n=0, seed=seeds, fields="seed", jobs=1)
        self.assertEqual([int(row["seed"]) for row in rows], list(seeds))
        rows = rngcount.count("i < A", n=0, define={"A": range(-9, 1000)}, fields="A", jobs=1)
        self.assertEqual([row["A"] for row in rows], list(range(-9, 1000)))

    def test_a_large_float_keeps_its_value(self):
        rows = rngcount.count(n=1, seed=[2.0**63, 1e19])
        self.assertEqual([int(row["seed"]) for row in rows], [2**63, 10**19])
        (row,) = rngcount.draw("A / 3", n=1, define={"A": 2.0**63})
        self.assertEqual(row["value"], 2.0**63 / 3)

    @unittest.skipUnless(importlib.util.find_spec("jax"), "it needs JAX")
    def test_a_jax_key(self):
        jax = importlib.import_module("jax")
        key = jax.random.split(jax.random.key(7))[1]
        for given in (key, jax.random.key_data(key)):
            rows = rngcount.draw("w", layout="jax", jax_key=given, n=5)
            self.assertEqual([row["value"] for row in rows], jax.random.bits(key, 5).tolist())

    def test_text_stays_text(self):
        self.assertEqual(rngcount.exact("-u <= -1")[0]["words"], 128)
        (row,) = rngcount.integrate("-x", from_=-2, to=0, n=10)
        self.assertAlmostEqual(row["value"], 2)
        for name in ("--help", "$(echo a); 'b' > c"):
            self.assertEqual(rngcount.exact("u == 1", name=name)[0]["where"], name)
        with self.assertRaisesRegex(rngcount.Error, "the integrand"):
            rngcount.integrate("--version", from_=0, to=1)

    def test_errors_have_the_programs_message(self):
        with self.assertRaisesRegex(rngcount.Error, "^unknown option --sed; did you mean") as bad:
            rngcount.count(sed=1)
        self.assertEqual((bad.exception.status, bad.exception.rows), (2, []))
        with self.assertRaisesRegex(rngcount.Error, "--expect 4") as no:
            rngcount.count("i < 3", n=10, expect=4)
        self.assertEqual((no.exception.status, no.exception.rows[0]["count"]), (1, 3))
        with self.assertRaisesRegex(rngcount.Error, "--where needs a value"):
            rngcount.exact([])

    def test_finding_nothing_is_an_answer(self):
        with self.assertWarnsRegex(UserWarning, "never holds"):
            self.assertEqual(rngcount.force("u > 1"), [])
        with warnings.catch_warnings(action="ignore"):
            self.assertEqual(rngcount.find("u > 1", n=10), [])

    def test_shards_merge(self):
        files = [self.folder / f"-{k}.json" for k in range(2)]
        with warnings.catch_warnings(action="ignore"):
            for k, file in enumerate(files):
                rngcount.count("i % 3 == 0", n=3e5, shard=f"{k}/2", checkpoint=file)
        self.assertEqual(rngcount.merge(*files, expect=10**5)[0]["count"], 10**5)

    def test_an_interrupt_stops_the_program_and_saves(self):
        file = self.folder / "run.json"
        script = f"import rngcount; rngcount.count(n=2**60, jobs=1, checkpoint={str(file)!r})"
        with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as python:
            while not file.exists() and python.poll() is None:
                time.sleep(0.02)
            time.sleep(0.3)
            before = file.read_text()
            python.send_signal(signal.SIGINT)
            self.assertIn(b"KeyboardInterrupt", python.communicate()[1])
        self.assertNotEqual(json.loads(file.read_text()), json.loads(before))


class AssertNever(Case):
    def test_a_proof_passes(self):
        self.assertIsNone(rngcount.assert_never("u > 1", gen="all"))

    def test_a_failure_has_the_chance_a_witness_and_a_seed(self):
        message = self.failure_of("u == 1", gen="xorwow")
        self.assertRegex(message, r"1 in 33,554,432\n +witness +0xffffff80,.*\n +seed +7681983,")

    def test_the_seed_is_for_the_row_that_hits(self):
        sweep = {"gen": "all", "define": {"of": ["0.f", "1e-4f"]}, "backend": ["cpu"]}
        message = self.failure_of("u < of", name="low", **sweep)
        (row,) = rngcount.force("u < 1e-4f")
        self.assertIn(f"{row['seed']}, which hits with {row['line']}", message)

    def test_words_are_placed_where_no_seed_can_be_found(self):
        message = self.failure_of("curand_uniform() + curand_uniform() < 1e-9f")
        self.assertRegex(message, r"hits with curand_init\(0, \d+ULL, \d+ULL")

    def test_what_is_not_proved_fails(self):
        self.assertIn("may hold", self.failure_of("u * u - u * u != 0"))

    def test_the_search_for_a_seed_ends(self):
        message = self.failure_of("d == 0", layout="numba", search_seconds=0.3)
        self.assertRegex(message, r"witness.*\n.*none was found in 0.3 s")

    def test_a_bad_question_is_no_failed_proof(self):
        with self.assertRaisesRegex(rngcount.Error, "unknown function 'lgof'"):
            rngcount.assert_never("lgof(u) > 0")

    @unittest.skipUnless(shutil.which("nvcc"), "it needs nvcc")
    def test_a_header(self):
        (self.folder / "a b.cuh").write_text("#include <sampling.cuh>\n")
        options = {"include": self.folder / "a b.cuh", "I": EXAMPLES, "nvcc_flags": "-DA=1 -DB"}
        self.assertIn("16390493", self.failure_of("isinf(gumbel<float>(u * A))", **options))


class Kernels(Case):
    """What Triton's kernels need of --ptx, where Triton is not installed."""

    def setUp(self):
        super().setUp()
        self.ptx = self.folder / "kernels.ptx"
        self.ptx.write_text(PTX)

    def test_bits_that_a_compiler_has_left_hide_no_product(self):
        rngcount.assert_never("fraction(u) < 0", ptx=self.ptx)

    def test_the_product_inside_a_draw_may_fuse_with_a_sum_of_the_function(self):
        (called,) = rngcount.exact("next(u) == 1.3f", layout="triton", ptx=self.ptx)
        (inlined,) = rngcount.exact("u + 1 == 1.3f", layout="triton")
        for field in ("words", "words_least", "words_most"):
            self.assertEqual(called[field], inlined[field])
        self.assertLess(called["words_least"], called["words_most"])

    def test_an_integer_is_not_taken_for_a_real(self):
        with self.assertRaisesRegex(rngcount.Error, "uses argument 1 as a real"):
            rngcount.draw("next(w)", ptx=self.ptx)

    def test_only_triton_functions_are_compiled(self):
        with self.assertRaisesRegex(rngcount.Error, "decorate it with @triton.jit"):
            rngcount.draw("f(u)", functions={"f": abs})
        with self.assertRaisesRegex(rngcount.Error, "give it a C name"):
            rngcount.draw("f(u)", functions={"../f": abs})


if __name__ == "__main__":
    unittest.main()
