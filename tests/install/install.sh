#!/usr/bin/env bash
# Usage: install.sh CMAKE BUILD_DIR
# Installs into an empty prefix, and uses the program from there.
set -euo pipefail

prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
"$1" --install "$2" --prefix "$prefix" --component program >/dev/null
cd "$prefix"

bin/rngcount --n 1e9 --expect 33
bin/rngcount --n 1e7 --seed 3 --expect 1666039 \
  --where 'unsigned a = curand(); double b = curand_uniform_double(); float c = curand_uniform(); a % 3 == 0 && b < c'
bin/rngcount --version | grep -E '^rngcount [0-9.]+ \(.*CUDA.*; SIMD: '
for page in man/man1/rngcount.1 bash-completion/completions/rngcount zsh/site-functions/_rngcount; do
  grep -q checkpoint "share/$page"
done
