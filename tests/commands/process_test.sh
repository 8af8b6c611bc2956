#!/usr/bin/env bash
# What only a real process shows: a full disk, a closed pipe, and the memory that it takes.
set -u
rngcount=$1
errors=$(mktemp)
trap 'rm -f "$errors"' EXIT
failures=0

check() {
  [[ $2 == "$3" ]] && return
  echo "FAILED: $1: expected '$3', got '$2'" >&2
  failures=$((failures + 1))
}

for line in '--n 1000' 'exact' 'draw --format raw' 'find --where true --limit all' 'devices'; do
  read -ra words <<<"$line"
  "$rngcount" "${words[@]}" >/dev/full 2>"$errors"
  check "status of '$line' on a full disk" $? 3
  check "message of '$line' on a full disk" "$(grep -c 'standard output' "$errors")" 1
done

for line in 'draw --format raw' 'draw --n 1e18' 'find --where true --limit all --n 1e18 -q'; do
  read -ra words <<<"$line"
  bytes=$("$rngcount" "${words[@]}" --backend cpu 2>"$errors" | head -c 100000 | wc -c)
  check "output of '$line' into a pipe that closes" "$bytes" 100000
  check "message of '$line' into a pipe that closes" "$(cat "$errors")" ''
done

"$rngcount" draw --format raw --gen mrg32k3a --layout seed-plus-id --seed 0xAAAAAAAA55555554 \
  2>"$errors" | head -c 4 >/dev/null
check 'a degenerate seed in endless output' "$(grep -c degenerate "$errors")" 1

# Sanitizers bring their own memory.
if [[ ${2:-} != sanitized ]]; then
  # No thread's stack fits.
  (ulimit -S -s 4000000 -v 2000000 && exec "$rngcount" --n 1e6 --backend cpu) 2>"$errors"
  check 'status when a thread cannot start' $? 3
  check 'message when a thread cannot start' "$(grep -c 'lower --jobs' "$errors")" 1
fi
if [[ ${2:-} != sanitized && -x /usr/bin/time ]]; then
  for line in '--n 1e7 --grid 2147483647x1024 --gen xorwow' '--n 1e6 --where w&1' \
    'find --where u<0.5f' 'find --where u<0.5f --n 4e6 --limit all -q' 'draw --format raw --n 1e8'; do
    read -ra words <<<"$line"
    /usr/bin/time -o "$errors" -f %M "$rngcount" "${words[@]}" --backend cpu --jobs 16 >/dev/null
    check "'$line' stays under 100 MB" $(($(tail -n 1 "$errors") < 100000)) 1
  done
fi
exit $((failures != 0))
