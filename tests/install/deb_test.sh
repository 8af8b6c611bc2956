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
[[ $files != *site-functions* && $files != *libfmt* ]]
