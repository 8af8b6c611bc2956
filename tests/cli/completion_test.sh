#!/usr/bin/env bash
# Usage: completion_test.sh FOLDER, where the folder holds the generated rngcount.bash.
set -eu
# shellcheck source=/dev/null
source "$1/rngcount.bash"

expect() {
  local expected=$1
  shift
  COMP_WORDS=(rngcount "$@")
  COMP_CWORD=$#
  _rngcount
  if [[ ${COMPREPLY[*]} != "$expected" ]]; then
    echo "rngcount $*: completed to '${COMPREPLY[*]}', not '$expected'" >&2
    exit 1
  fi
}

expect 'count compare' co
expect xorwow --gen xorw
expect --limit find --li
expect --list sample --li
expect raw draw --format r
expect '' count --format r
