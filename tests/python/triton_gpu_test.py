"""Answers for a Triton function, against a real kernel. It exits with 77 without a GPU."""

import re
import sys
import unittest

import rngcount

try:
    import torch
    import triton
    import triton.language as tl
except ImportError as missing:
    print(f"SKIPPED: {missing}")
    sys.exit(77)
if not torch.cuda.is_available():
    print("SKIPPED: PyTorch finds no GPU")
    sys.exit(77)

from triton_test import gumbel, safe_gumbel

N = 4096


@triton.jit
def kernel(seed, out, function: tl.constexpr, n: tl.constexpr):
    offsets = tl.arange(0, n)
    tl.store(out + offsets, function(tl.rand(seed, offsets)))


def on_gpu(function, seed):
    out = torch.empty(N, device="cuda")
    kernel[(1,)](seed, out, function, N)
    return out.cpu()


class RealKernel(unittest.TestCase):
    def test_the_reported_seed_hits(self):
        with self.assertRaisesRegex(AssertionError, r"2 of 2\^32 words") as caught:
            rngcount.assert_never("isinf(noise(u))", functions={"noise": gumbel}, layout="triton")
        print(caught.exception)
        seed = int(re.search(r"seed +(\d+)", str(caught.exception))[1])
        self.assertEqual(on_gpu(gumbel, seed).isinf().nonzero().tolist(), [[0]])
        self.assertTrue(on_gpu(safe_gumbel, seed).isfinite().all())

    def test_values_are_the_kernels_bit_for_bit(self):
        rows = rngcount.draw("f(u)", functions={"f": gumbel}, layout="triton", seed=5, n=N)
        real = [f"{bits & 0xFFFFFFFF:08x}" for bits in on_gpu(gumbel, 5).view(torch.int32).tolist()]
        self.assertEqual([row["bits"] for row in rows], real)


if __name__ == "__main__":
    unittest.main()
