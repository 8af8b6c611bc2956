#!/usr/bin/env bash
# Usage: deb_test.sh CPACK BUILD_DIR
# The .deb must put its completions where Debian's shells look for them.
set -euo pipefail

if [[ ! -e /etc/debian_version ]]; then
  echo "SKIPPED: this needs Debian or a descendant"
  exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" -G DEB --config "$2/CPackConfig.cmake" -B "$work" -D CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF
files=$(dpkg-deb --contents "$work"/rngcount_*.deb)
for file in bin/rngcount share/zsh/vendor-completions/_rngcount share/bash-completion/completions/rngcount; do
  grep " \./usr/$file$" <<<"$files"
done
if grep -q '^fmt_DIR:PATH=/usr/lib/' "$2/CMakeCache.txt"; then
  for notice in fmt CLI11 hwy Boost nlohmann_json Apache-2.0; do
    grep " \./usr/share/doc/rngcount/licenses/$notice.txt$" <<<"$files"
  done
fi
[[ $files != *site-functions* && $files != *libfmt* ]]
