#!/usr/bin/env bash
# Usage: find_nvcc_test.sh CMAKE
# A build must find nvcc wherever a toolkit is usually named, and pass over one that is too old.
set -euo pipefail

cmake=$1
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for toolkit in 11.8 12.0 13.0; do
  mkdir -p "$work/$toolkit/bin"
  printf '#!/bin/sh\necho "release %s, V"\n' $toolkit >"$work/$toolkit/bin/nvcc"
  chmod +x "$work/$toolkit/bin/nvcc"
done

# Takes the version that is to be found, or nothing, and then the environment.
expect() {
  local found
  found=$(env -i "${@:2}" "$cmake" -P "$root/cmake/find_nvcc.cmake")
  [[ $found == "${1:+$work/$1/bin/nvcc}" ]] && return
  echo "FAILED: with ${*:2} it found '$found'"
  exit 1
}

expect 12.0 CUDA_HOME="$work/12.0"
expect 12.0 CUDA_PATH="$work/12.0"
expect 12.0 PATH="$work/12.0/bin" CUDA_HOME="$work/13.0"
expect 13.0 PATH="$work/11.8/bin" CUDA_HOME="$work/13.0"
expect 13.0 PATH="$work/12.0/bin" CUDACXX="$work/13.0/bin/nvcc"
expect '' PATH="$work/12.0/bin" CUDACXX="$work/11.8/bin/nvcc"
