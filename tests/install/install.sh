#!/usr/bin/env bash
# Usage: install.sh CMAKE BUILD_DIR
# Installs into an empty prefix, and uses the program from there.
set -euo pipefail

prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
"$1" --install "$2" --prefix "$prefix" --component program >/dev/null
"$1" --install "$2" --prefix "$prefix" --component fmt >/dev/null
cd "$prefix"

# Every library is the C or C++ runtime's, or has a copy where the program looks. Conda has iconv
# apart from libc, and its compilers put their own folder first, so ldd would show that one.
dynamic=$(readelf -d bin/rngcount)
runtime='^(ld-|lib(c|m|dl|rt|pthread|iconv|stdc\+\+|gcc_s|[a-z]*san)\.so)'
while read -r library; do
  if [[ ! -f libexec/rngcount/$library || $dynamic != *"ORIGIN/../libexec/rngcount"* ]]; then
    echo "FAILED: the installed program needs the system's $library"
    exit 1
  fi
done < <(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$dynamic" | grep -Ev "$runtime")

bin/rngcount --n 1e9 --expect 33
bin/rngcount --n 1e7 --seed 3 --expect 1666039 \
  --where 'unsigned a = curand(); double b = curand_uniform_double(); float c = curand_uniform(); a % 3 == 0 && b < c'
bin/rngcount --version | grep -E '^rngcount [0-9.]+ \(.*CUDA.*; SIMD: '
for page in man/man1/rngcount.1 bash-completion/completions/rngcount zsh/site-functions/_rngcount; do
  grep -q checkpoint "share/$page"
done
