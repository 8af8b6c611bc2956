#!/usr/bin/env bash
# Usage: mpi_test.sh BUILD_FOLDER [MPIEXEC]
# Runs three ranks on this machine, and compares them with one process.
set -euo pipefail

build=$(realpath "$1")
if [[ ! -x ${2:-} ]]; then
  echo "skipped: this build has no MPI, or no mpiexec"
  exit 77
fi
launch=(timeout -s KILL 100 "$2" -n 3)

# Open MPI's settings for a small machine with no network; other launchers ignore them. MPI
# libraries do not free all that they allocate.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader \
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_plm_rsh_agent=false \
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
  ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
  echo "FAILED: $*" >&2
  tail -n 20 out err >&2
  exit 1
}

# ends STATUS TEXT PROGRAM ARGS: the ranks end with the status, and print the text.
ends() {
  local wanted=$1 text=$2 status=0
  "${launch[@]}" "$build/$3" "${@:4}" >out 2>err </dev/null || status=$?
  ((status == wanted)) || fail "${*:3}: exit status $status, not $wanted"
  grep -qF -e "$text" out err || fail "${*:3}: no '$text'"
}

# same ARGS: three ranks print what one process does.
same() {
  ends 0 '' "${program:-rngcount-mpi}" "$@" --backend cpu
  "$build/rngcount" "$@" --backend cpu >alone
  cmp -s out alone || fail "$*: the ranks differ from one process"
}

# await WHAT COMMAND: waits until the command succeeds.
await() {
  for _ in {1..1200}; do
    "${@:2}" && return
    sleep 0.05
  done
  fail "waited in vain for $1"
}

echo "results"
printf '%s\n' 0.25 0.5 0.125 >k.txt
same --gen all --n 0,5,100000007 --grid 37x33 --where 'u < 0.3f' --where 'u == 1' -q
same --gen all --n 20000003 --table k=k.txt --where 'u < k[i % 3] && z > 0' -q
same --gen all --n 20000003 --init 'seed + blockIdx.x, threadIdx.x, t % 7' --where 'u < 0.3f' -q
same --layout torch --grid 7x256 --n 1000003 --calls 50 --where 'u < 1e-6f' -q
same tally --n 20000003 --key 'w % 5000' --value 'w % 7' --format csv --fields key,count,sum,min,max
same find --n 300000007 --where 'u < 1e-5f' --limit all --format csv
same draw --n 3000001 --value 'w' -q
if command -v "${CUDACXX:-nvcc}" >/dev/null; then
  walk='int heads = 0; while (curand_uniform() < 0.5f) ++heads; heads + z > 3'
  same --gen xorwow --n 5,20000003 --grid 3x11 --where "$walk" -q
  same find --n 3000017 --grid 3x11 --where "$walk + 12" --limit all --format csv
else
  echo "skipped: a walk needs nvcc"
fi
ends 0 '3 x 2 threads' rngcount-mpi --n 1000 --backend cpu --jobs 2

echo "errors"
ends 0 Usage rngcount-mpi --help
[[ $(grep -c Usage out) == 1 ]] || fail "several ranks print the help"
ends 2 philx rngcount-mpi --gen philx
ends 1 'counted 33' rngcount-mpi --backend cpu --expect 34
ends 2 'at sample 40000000 ' rngcount-mpi --backend cpu --n 1e8 --where 'w / (i - 40000000) > 3'

echo "another build of the same version"
ends 2 'start one build on all ranks' rngcount-mpi --backend cpu : -n 1 "$build/faulty_mpi"
grep -q 'rank 3 on' err || fail "the rank with another build is not named"

echo "faults of one rank"
job=(--n 2000000011 --where 'u < 0.3f')
endless=(--backend cpu --n 1e17)
FAULT=device program=faulty_mpi same "${job[@]}" -q
grep -q 'rank 1 on .*fell off the bus' err || fail "no warning of the failed device"
FAULT=open ends 3 'the driver is missing' faulty_mpi "${endless[@]}"
FAULT=compile ends 3 'the compiler is missing' faulty_mpi "${endless[@]}"
FAULT=usage ends 2 'a bad question' faulty_mpi "${endless[@]}"
FAULT=memory ends 3 'out of memory' faulty_mpi "${endless[@]}"
FAULT=math ends 2 'glibc 1.1' faulty_mpi "${endless[@]}" --where 'z > u'
FAULT=math program=faulty_mpi same --n 1e7 --where 'u * u < 0.3f' -q
FAULT=crash "${launch[@]}" "$build/faulty_mpi" "${endless[@]}" --checkpoint crash.json >out 2>err </dev/null &&
  fail "a rank was killed, and the job succeeded"
"$build/rngcount" merge crash.json >out 2>err || grep -q unfinished out || fail "no checkpoint after a crash"

echo "interruption"
FAULT=signal ends 130 partial faulty_mpi --backend cpu "${job[@]}" --checkpoint resumed.json
same "${job[@]}" --checkpoint resumed.json -q
"$build/rngcount" "${job[@]}" -q | cmp -s - out || fail "the resumed run differs from a whole one"

# Launchers differ in the status that they give once they are signalled themselves, and Open
# MPI 5 relays no output from then on, so the ranks write the file.
: >out
"${launch[@]}" sh -c 'exec "$@" >>out' rank "$build/rngcount-mpi" "${endless[@]}" \
  --checkpoint endless.json >err 2>&1 </dev/null &
await "a save" grep -qs '"done":"[1-9]' endless.json
saved=$(cksum <endless.json)
kill -TERM "$(pgrep -P $!)"
wait $! || true
grep -q partial out || fail "no partial result after SIGTERM"
[[ $(cksum <endless.json) != "$saved" ]] || fail "no save after SIGTERM"
[[ ! -e .endless.json.lock ]] || fail "rank 0 did not end in good order"
