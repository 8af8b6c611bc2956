#!/usr/bin/env bash
# Usage: seed_ptx.sh FOLDER
# Fills the folder with PTX that nvcc makes of the tests' device code, for fuzz_ptx.cpp to start from.
set -euo pipefail

root=$(realpath "$(dirname "$(realpath "$0")")/../..")
nvcc=${CUDACXX:-nvcc}
if ! command -v "$nvcc" >/dev/null; then
  echo "SKIPPED: seeding the corpus needs nvcc"
  exit 0
fi
corpus=$1
source=$(mktemp --suffix=.cu)
trap 'rm -f "$source"' EXIT

# seed NAME FLAGS... compiles its standard input, unless the corpus has that file already.
seed() {
  cat >"$source"
  [[ ! -e $corpus/$1.ptx ]] || return 0
  "$nvcc" -ptx -w -std=c++17 -arch=compute_90 -I "$root/src" -I "$root/tests/data/code" \
    "${@:2}" "$source" -o "$corpus/$1.ptx"
  # cuRAND's tables for skipping ahead take a megabyte, and nothing reads them.
  sed -i -E '/precalc_xorwow|mrg32k3aM|_cr_lgamma|^\/\/ |^$/d' "$corpus/$1.ptx"
}

# question HEADER EXPRESSION FLAGS...
question() {
  seed "${2%%[(<]*}" "${@:3}" <<END
#include "library/curand_marks.cuh"
#include "$1"
extern "C" __global__ void question() {
  rngcount_marks::Thread<curandState> thread({});
  curandState state;
  long i, t;
  const float* const weights = thread.table<float, 0>();
  do {
    thread.begin(state, i, t);
    thread.give<7>(static_cast<double>($2));
  } while (thread.end(state));
}
END
}

words='curand(&state), curand(&state)'
question pick.cuh 'pick(weights, 2, &state)' -lineinfo
question photon.cuh 'collisions(state, thread.parameter<float, 0>(), 0.9f)' --use_fast_math
question sampling.cuh 'alias_pick(&state)'
question sampling.cuh 'shuffled<short, 3>(&state)'
question graphics.cuh 'split_ray(&state, 3)' -lineinfo
question graphics.cuh 'traverse(&state)'
question graphics.cuh "dice_game($words)"
question states.cuh 'peek_by_value(state) + place_in_grid()'
for function in half_pair bfloat_step bit_counts products_and_shuffles packed_bytes interval_width \
  directed_conversions assembled; do
  question numerics.cuh "$function($words)"
done
seed function -rdc=true <<<'__device__ float mixed(float x, int k) { return x * k + 0.5f; }'
seed kernel <<<'__global__ void root(const double* x, double* y) { *y = sqrt(*x) / 3; }'
