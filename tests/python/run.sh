#!/usr/bin/env bash
# Usage: run.sh PROGRAM TEST_FILE
# Runs a test with the module and the program laid out as `pip install --target` would.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
target=$(mktemp -d)
trap 'rm -rf "$target"' EXIT
mkdir "$target/bin"
ln -s "$(realpath "$1")" "$target/bin/rngcount"
cp -r "$here/../../src/python/rngcount" "$target"
PYTHONPATH=$target python3 "$here/$2" "${@:3}"
