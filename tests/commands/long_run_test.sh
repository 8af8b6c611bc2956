#!/usr/bin/env bash
# Signals, kills and progress, which need processes of their own. Usage: long_run_test.sh PROGRAM
set -euo pipefail

program=$(realpath "$1")
folder=$(mktemp -d)
pid=
trap '[[ -z $pid ]] || kill -KILL "$pid"; rm -rf "$folder"' EXIT
cd "$folder"
RANDOM=1

fail() {
  echo "FAILED: $*" >&2
  tail -n 20 out err >&2
  exit 1
}

# stopped SIGNAL SECONDS TEST ARGS: signals a run until its JSON passes the jq test. A slow machine
# may not have begun by then, so each try waits longer.
stopped() {
  local factor status
  for factor in 1 2 4 8 16 32; do
    status=0
    timeout --preserve-status -s "$1" "$(jq -n "$2 * $factor")" "$program" "${@:4}" --format json \
      >out 2>err || status=$?
    [[ -s out ]] || continue
    ((status == 130)) || fail "${*:4}: exit status $status after SIG$1"
    jq -e .summary.partial out >/dev/null || fail "${*:4}: no valid partial result"
    jq -e "$3" out >/dev/null && return
  done
  fail "${*:4}: never $3"
}

echo "a signal gives a partial result"
printf '1\n0\n3\n' >weights
counted='.results[0] | .n_done > 0 and .n_done < .n and (.count / .expected - 1 | fabs) < 0.1'
added='.summary.n_done > 0 and ([.results[].count] | add) == .summary.n_done'
stopped INT 0.2 "$counted" count --n 1e18 --where 'u < 0.25f' --backend cpu
stopped TERM 0.2 '.results[0].n_done > 0' compare --n 1e18 --backend cpu
stopped TERM 0.2 "$added and .summary.p_value > 0" tally --n 1e18 --key 'w >> 30' --backend cpu
stopped HUP 0.2 "$counted" count --n 1e18 --where 'u < 0.25f' --backend cpu
stopped INT 0.2 "$added and .results[1].count == 0" sample --weights weights --n 1e15 --backend cpu
stopped INT 0.2 '.results[0] | .value == null and .n_done > 0' \
  integrate x --from 0 --to 1 --n 1e15 --backend cpu
stopped TERM 0.2 '.results[0] | .n_done > 0 and (.value - 0.5 | fabs) < 6 * .error' \
  integrate x --from 0 --to 1 --n 1e18 --method monte-carlo --backend cpu

echo "progress shows on a terminal only"
stopped INT 1.5 '.results[0].n_done > 0' count --n 1e18 --backend cpu --jobs 1
if grep -q $'[\r\e]' out err; then fail "progress in a file"; fi
if command -v script >/dev/null; then
  for seconds in 1.5 5 20; do
    script -qec "timeout --foreground $seconds ${program@Q} --n 1e18 --backend cpu --jobs 1 -q" \
      /dev/null >out 2>err </dev/null || true
    grep -q '%.*left' out && break
  done
  grep -q '%.*left' out || fail "no progress on a terminal"
else
  echo "skipped: script is not installed"
fi

echo "a run survives 50 kills"
job=(tally --gen xorwow --grid 7x99 --key 'w >> 28' --value 'w & 255' --backend cpu --jobs 2)
fields=(--format csv --fields 'key,count,expected,sum,min,max,n_done')
# About a second of work, on any machine.
job+=(--n "$("$program" "${job[@]}" --n 3e7 --format json | jq '.summary.samples_per_second | floor')")
"$program" "${job[@]}" "${fields[@]}" >whole

start() {
  "$program" "${job[@]}" "${fields[@]}" --checkpoint saved >out 2>err &
  pid=$!
}
signal() { kill "-$1" "$pid" 2>/dev/null || true; }
pause() { sleep "$(printf '0.%03d' $((RANDOM % $1)))"; }
saved_samples() { ("$program" merge saved --format json 2>/dev/null || true) | jq .summary.n_done; }

# A run that got to its end must be right, and the next starts afresh.
rounds=0 kills=0 progressed=0 before=0
reap() {
  local status=0 now
  wait "$pid" 2>/dev/null || status=$?
  pid=
  case $status in
    0)
      cmp -s out whole || fail "the result differs after $kills kills"
      rm saved
      ;;
    137) ((++kills)) ;;
    130 | 143) ;;
    *) fail "exit status $status after $kills kills" ;;
  esac
  now=$(saved_samples)
  ((status == 0 || ${now:-0} >= before)) || fail "saved work was lost"
  ((${now:-0} <= before)) || ((++progressed))
  before=${now:-0}
}

# Frozen for longer than the time between saves, the run saves with tiles in flight.
start
until [[ -e saved ]] || ! kill -0 "$pid"; do sleep 0.01; done
sleep 0.1
cp saved first
signal STOP
sleep 3.1
signal CONT
while cmp -s saved first && kill -0 "$pid"; do sleep 0.01; done
signal KILL
reap

# SIGTERM makes it save, so a kill soon after falls before, during or after a save.
while ((kills < 50 || progressed < 10)); do
  ((++rounds < 1000)) || fail "$kills kills and $progressed saves in 1000 rounds"
  start
  pause $((40 + rounds / 2))
  if ((RANDOM % 3 != 0)); then
    signal TERM
    pause $((60 + rounds / 2))
  fi
  signal KILL
  reap
done 2> >(grep -v Killed >&2)
"$program" "${job[@]}" "${fields[@]}" --checkpoint saved >out 2>err
cmp -s out whole || fail "the result differs after $kills kills"

if command -v "${CUDACXX:-nvcc}" >/dev/null; then
  echo "an interrupted walk resumes, with the normals that its streams had cached"
  job=(count --grid 3x11 --backend cpu --jobs 2
    --where 'int heads = 0; while (curand_uniform() < 0.5f) ++heads; heads + curand_normal() > 1')
  job+=(--n "$("$program" "${job[@]}" --n 1e7 --format json | jq '.results[0].samples_per_second * 2 | floor')")
  "$program" "${job[@]}" -q >whole
  # Each try waits longer, until one gets past the compilers.
  for tenths in {10..200..5}; do
    timeout -s TERM "${tenths}e-1" "$program" "${job[@]}" --checkpoint walked >out 2>err || true
    grep -qs '"done":"[1-9]' walked && break
  done
  grep -q partial out || echo "skipped: the walk ended before the signal"
  "$program" "${job[@]}" -q --checkpoint walked >out 2>err
  cmp -s out whole || fail "the resumed walk differs from a whole one"
else
  echo "skipped: a walk needs nvcc"
fi

if ! "$program" --n 1 --backend gpu >out 2>err; then
  echo "skipped: no GPU to begin a run on"
  exit 0
fi
echo "a run begun on the GPU ends on the CPU"
stopped INT 1.2 "$counted" count --n 1e18 --where 'u < 0.25f' --backend gpu
# One thread of the plain kernel is slow enough to leave work that a CPU can finish.
job=(count --n 2000000003 --grid 1x1 --where 'u < 0.25f')
stopped TERM 2.5 "$counted" "${job[@]}" --backend gpu --kernel reference --checkpoint mixed
"$program" "${job[@]}" --backend cpu -q >whole
"$program" "${job[@]}" --backend cpu -q --checkpoint mixed >out 2>err
cmp -s out whole || fail "the result differs after a change of back end"
