#!/usr/bin/env bash
# Usage: settled_test.sh PROGRAM_WITH_MOCK_GPUS
# `auto` may do without a GPU's math library only where no library could change what it prints. The
# mock GPU is taken, so a row that asks for it runs with the host's library, and names that.
set -euo pipefail

program=$1
export MOCK_FIRST_GPU=2

# Takes the `math` of each row, with "gpu" for any library, and then the arguments.
expect() {
  local wanted=$1 got
  shift
  got=$({ "$program" "$@" --format json || [ $? = 1 ]; } | grep -o '"math": *"[^"]*"' |
    sed '/"exact"/c exact
         c gpu' | xargs)
  [ "$got" = "$wanted" ] && return
  printf 'FAILED: %s\n  wanted %s, but got %s\n' "$*" "$wanted" "$got"
  exit 1
}

# The value of a sample: its index, an expression, and further options.
value_of() {
  "$program" draw --backend cpu -q --n $(($1 + 1)) --value "$2" "${@:3}" | tail -n 1
}

# A threshold on the last sample of a run leaves it open, but not the run without that sample.
check_last_sample() {
  local index=$1 value=$2 where
  shift 2
  where="$value >= (float)$(value_of "$index" "$value" "$@")"
  expect exact --fields count,math --n "$index" --where "$where" "$@"
  expect gpu --fields count,math --n $((index + 1)) --where "$where" "$@"
}

check_last_sample 999 z
check_last_sample 700 z --grid 1x100 --gen xorwow # the second normal of a pair
check_last_sample 600 z --grid 1x100 --gen mrg32k3a
check_last_sample 500 'logf(u)'
check_last_sample 400 '__sinf(u + i) + t' --grid 3x7
check_last_sample 300 'curand_uniform() + curand_uniform() + expf(curand_uniform())'
check_last_sample 200 z --layout cupy

# Padding holds no sample, though it has words.
z=$(value_of 900 z --layout torch --grid 1x256)
expect exact --fields count,math --n 900 --where "z >= (float)$z" --layout torch --grid 1x256
expect gpu --fields count,math --n 901 --where "z >= (float)$z" --layout torch --grid 1x256

# What holds for every word holds for a run of any size. Theory that is shown is part of the answer.
expect exact --n 1e8 --where 'isinf(logf(1 - u))'
expect exact --n 1e8 --where 'z > 7'
expect 'gpu exact' --n 1000 --where 'logf(u) < -P' -D P=1,30
expect 'exact exact' --n 1000 --where 'logf(u) < -P' -D P=1,30 --fields count,math
expect exact exact --where 'isinf(logf(1 - u))'
expect gpu exact --where 'logf(u) < -1'
expect gpu exact --value 'logf(u)' --where 'u < 1e-7f'

# Values are part of it too, and a search covers only the samples up to its last hit.
expect exact force --where 'z > 5'
expect exact find --where 'logf(u) < -10' --value w
expect gpu find --where 'logf(u) < -10' --value 'logf(u)'
z=$(value_of 0 z --seed 666618)
expect gpu force --where "z >= (float)$z"
z=$(value_of 1 z --seed 5 --grid 1x1)
expect gpu force --element 1 --grid 1x1 --where "z == (float)$z"
expect exact draw --value 'z > 1'
expect gpu draw --value z
expect exact tally --n 1000 --key '(int)z'
expect gpu tally --n 1000 --key '(int)z' --value z
expect gpu tally --n 1000 --where 'u < 0.5f' --key 0 --value 'logf(u)'
expect gpu find --n 1000 --limit 1 --where 'u < 0.5f' --value 'logf(u)'
expect gpu integrate 'sinf(x) > 2' --from 0 --to 1 --n 10

# A stored run names its library, and keeps to it when a GPU has come free.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
expect gpu --n 1e8 --where 'z > 7' --checkpoint "$work/settled.json"
stored=(--n '1000,1e17' --where 'z > 1' --jobs 1 --checkpoint "$work/run.json")
"$program" "${stored[@]}" >/dev/null 2>&1 &
until grep -qs '"done":"1000"' "$work/run.json"; do sleep 0.1 && kill -0 $!; done
kill $!
wait $! || [ $? = 130 ]
export MOCK_FIRST_GPU=0
"$program" "${stored[@]}" --fields backend --no-header >"$work/rows" 2>"$work/said" &
until [ -s "$work/said" ]; do sleep 0.1; done
sleep 0.5
kill $!
wait $! || [ $? = 130 ]
grep -q 'stays on the CPU' "$work/said"
[ "$(xargs <"$work/rows")" = 'cpu cpu' ]

# A GPU has no reference kernel for these, so a sound one is passed over unless it is asked for.
for layout in triton jax jax-legacy numba; do
  for command in count find draw 'tally --value u' force; do
    read -ra words <<<"$command --layout $layout --n 100 --kernel reference"
    case $command in find | force) words+=(--where 'u < 0.05f') ;; esac
    got=$("$program" "${words[@]}" -q)
    [ "$got" = "$("$program" "${words[@]}" -q --backend cpu)" ]
  done
  for gpu in --backend=gpu --device=0; do
    { "$program" --layout "$layout" --kernel reference --n 100 "$gpu" 2>&1 || true; } |
      grep -q 'use --backend cpu'
  done
done
