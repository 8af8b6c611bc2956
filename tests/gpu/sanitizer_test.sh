#!/usr/bin/env bash
# Usage: sanitizer_test.sh PROGRAM
# Runs every kind of kernel on odd grids under compute-sanitizer's memcheck, racecheck and initcheck.
set -euo pipefail

program=$1
if ! command -v compute-sanitizer >/dev/null || ! "$program" --backend gpu --n 1 -q >/dev/null; then
  echo "SKIPPED: this needs a GPU and compute-sanitizer"
  exit 77
fi

for tool in memcheck racecheck initcheck; do
  check() {
    echo "$tool: $*"
    compute-sanitizer --tool $tool --error-exitcode 9 "$program" "$@" --backend gpu -q | grep '^====='
  }
  check --gen all --grid 7x33,1x1,3x1000,1x5 --offset 3 --n 3000017 --kernel fast,reference
  check --gen all --grid 7x33 --offset 1 --n 300007 --where 'u < 0.3f' --where 'u > 0.9f' \
    --where 'w > 77 && w < 1e9' --where 'half(u) == 1'
  check --gen all --grid 7x33 --n 300007 --where 'u < 0.3f' --where 'z > 3'
  check --gen all --grid 9x32 --offset 2 --n 3000017 --where 'z > 5.1f' --where 'u < curand_uniform()'
  check tally --grid 7x33 --n 100003 --key 'w % 100003'
  seq 100 | check sample --weights - --n 100
  seq 2000 | check sample --weights - --n 200000 --grid 7x33
  check tally --grid 7x33 --n 100003 --key 'w % 7' --value u
  check tally --grid 7x33 --n 100003 --key '(long)w * w'
  walk='int k = 0; while (curand_uniform(&state) > 0.5f) ++k; k > 1'
  check tally --gen xorwow --grid 7x33 --n 100003 --where "$walk" --key k --kernel fast,reference
  check find --grid 7x33 --n 100 --where "$walk"
done
