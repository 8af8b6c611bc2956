"""Real @triton.jit functions in questions. It needs no GPU, and exits with 77 without Triton."""

import sys
import tempfile
import unittest
from pathlib import Path

import rngcount

try:
    import triton
    import triton.language as tl
except ImportError as missing:
    print(f"SKIPPED: {missing}")
    sys.exit(77)


@triton.jit
def gumbel(u):
    return -tl.log(-tl.log(u))


@triton.jit
def safe_gumbel(u):
    return gumbel(tl.maximum(u, 1e-10))


@triton.jit
def keep(u, p, scale: tl.constexpr = 2):
    return u * scale > p


@triton.jit
def index(u, n: tl.int32):
    return -(u * n).to(tl.int32)


@triton.jit
def mixed(w: tl.uint32):
    return w ^ (w >> 3)


@triton.jit
def narrow(u):
    return u.to(tl.bfloat16)


@triton.jit
def wide(u):
    return u.to(tl.float64) * 3


@triton.jit
def rand(offset: tl.int64):
    return tl.rand(0, offset)


@triton.jit
def unbound(u, scale: tl.constexpr):
    return u * scale


@triton.jit
def whole_kernel(out):
    tl.store(out, tl.rand(0, 0))


class Functions(unittest.TestCase):
    def test_a_fault_and_its_repair(self):
        with self.assertRaisesRegex(AssertionError, r"(?s)2 of 2\^32 words.*seed +1352247272,"):
            rngcount.assert_never("isinf(noise(u))", functions={"noise": gumbel}, layout="triton")
        rngcount.assert_never("isinf(noise(u))", functions={"noise": safe_gumbel}, layout="triton")

    def test_arguments_and_results_keep_their_types(self):
        for function, call, plain in (
            (keep, "f(u, 0.5)", "(int)(u * 2 > 0.5f)"),
            (index, "f(u, 1000)", "-(int)(u * 1000)"),
            (mixed, "f(w)", "w ^ (w >> 3)"),
            (narrow, "f(u)", "(float)bf16(u)"),
            (wide, "f(u)", "u * 3.0"),
            (rand, "f(i)", "u"),
        ):
            with self.subTest(plain):
                options = {"n": 200, "layout": "triton", "fields": ["value", "bits"]}
                called = rngcount.draw(call, functions={"f": function}, **options)
                self.assertEqual(called, rngcount.draw(plain, **options))

    def test_shards_of_separate_compilations_merge(self):
        options = {"functions": {"f": gumbel, "g": narrow}, "layout": "triton", "n": 1e5}
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{k}.json") for k in range(2)]
            for k, file in enumerate(files):
                with triton.knobs.cache.scope(), self.assertWarnsRegex(UserWarning, "partial"):
                    triton.knobs.cache.dir = f"{folder}/cache-{k}"
                    rngcount.count("f(g(u)) > 2", shard=f"{k}/2", checkpoint=file, **options)
            merged = rngcount.merge(*files)
        self.assertEqual(merged[0]["count"], rngcount.count("f(g(u)) > 2", **options)[0]["count"])

    def test_the_layout_is_tritons_unless_another_is_given(self):
        options = {"where": "isinf(f(u))", "functions": {"f": gumbel}}
        self.assertEqual(rngcount.exact(**options)[0]["words"], 2)
        self.assertEqual(rngcount.exact(**options, layout="jax")[0]["words"], 512)
        (row,) = rngcount.integrate("f(x)", functions={"f": wide}, from_=0, to=2, n=10)
        self.assertAlmostEqual(row["value"], 6, places=5)

    def test_a_whole_kernel_is_refused(self):
        with self.assertRaisesRegex(rngcount.Error, "must take numbers and return one"):
            rngcount.draw("f(u)", functions={"f": whole_kernel})

    def test_a_constant_needs_a_default(self):
        with self.assertRaisesRegex(rngcount.Error, "parameter scale.*give it a default"):
            rngcount.draw("f(u, 2)", functions={"f": unbound})


if __name__ == "__main__":
    unittest.main()
