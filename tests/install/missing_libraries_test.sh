#!/usr/bin/env bash
# Usage: missing_libraries_test.sh CMAKE
# A build that lacks libraries, as under `pip install`, must name all of them and how to get them.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
message=$("$1" -S "$(dirname "$0")/../.." -B "$work" -G Ninja \
  -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON -DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON 2>&1) && exit 1
echo "$message"
grep -q 'apt-get install libfmt-dev libhwy-dev$' <<<"$message"
grep -q 'conda-forge fmt libhwy$' <<<"$message"

rm -r "${work:?}"/*
message=$(env -i "$1" -S "$(dirname "$0")/../.." -B "$work" -DSKBUILD=2 2>&1) && exit 1
grep 'apt-get install g++ ' <<<"$message"
