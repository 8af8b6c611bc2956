#!/usr/bin/env bash
# Usage: plot_test.sh PROGRAM
# Draws a sweep of each command with scripts/plot, and reads the pictures as text.
set -euo pipefail

if ! command -v gnuplot >/dev/null || ! command -v python3 >/dev/null; then
  echo "skipped: scripts/plot needs gnuplot and python3"
  exit 77
fi
program=$(realpath "$1")
plot=$(realpath "$(dirname "$0")/../../scripts/plot")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}
sweep() { "$program" "$@" --backend cpu --format csv >sweep.csv; }

# shows PLACES 'OPTIONS' TEXT...: the picture has points at so many x positions, and these texts.
shows() {
  local options places text
  read -ra options <<<"$2"
  "$plot" "${options[@]}" - picture.svg <sweep.csv
  # The key adds a few, so this is a lower limit.
  places=$(grep -oP "#gpPt6' transform='translate\(\K[0-9.]+" picture.svg | sort -u | wc -l)
  ((places >= $1)) || fail "$*: points at $places places"
  for text in "${@:3}"; do
    grep -qF -e ">$text<" picture.svg || fail "$*: no text '$text'"
  done
}

# refuses 'OPTIONS' TEXT
refuses() {
  local options status=0
  read -ra options <<<"$1"
  "$plot" "${options[@]}" sweep.csv refused.svg 2>err || status=$?
  if ((status != 2)) || [[ -e refused.svg ]] || ! grep -qF -e "$2" err; then
    fail "$*: status $status, $(cat err)"
  fi
}

sweep --gen all --n 1e3..1e6:x10 --where 'u < 0.1f'
shows 12 '' samples theory philox xorwow mrg32k3a
shows 12 '--x gen' 'n = 1000' mrg32k3a
refuses '--x seed' 'these do: gen, n'
refuses '--x size' "no field 'size'"
refuses '--y gen' 'numeric field'
"$plot" sweep.csv picture.png
[[ $(head -c 4 picture.png) == *PNG ]] || fail "no PNG"

sweep --n 1e4 -D P=0.1f..0.9f:0.1f --where 'u < P'
shows 9 '' P theory
sweep exact --gen philox,mrg32k3a -D n=10..50:10 --where 'u * n < 1'
shows 10 '--x n' 'chance, with its proved bounds' mrg32k3a
sweep tally --n 1e4 -D X=1..5 --value 'u * X'
shows 5 '' X 'mean, with its standard error'
sweep tally --n 1e4 --seed 1,2 --key 'w % 6'
shows 12 '' key 'seed = 2' theory
sweep integrate 'pow(x, K)' --from 0 --to 1 --n 100 -D K=1..4
shows 4 '--y evaluations' evaluations
shows 4 '' 'integral, with its error'

# A question is text, whatever it holds.
sweep --n 1e2,2e2 --where 'w % 2' --where "u < 0.5f /* '\`touch ran\`' @x */"
shows 4 '' 'w % 2'
shows 4 '--x where' 'w % 2'
[[ ! -e ran ]] || fail "a question ran as a command"

sweep --n 1e2,2e2 -D N=2,3 --where 'w % N' --fields n,n_done,count
refuses '' 'no field tells them apart'
sweep --n 100
refuses '' 'no option varies'
: >sweep.csv
refuses '' '--format csv'
echo "all passed"
