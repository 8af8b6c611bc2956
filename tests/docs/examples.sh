#!/usr/bin/env bash
# Usage: examples.sh PROGRAM
# Runs every `$ command` in the ```console blocks of the docs, and compares what it prints with the
# lines below it. Blank lines, and those that say where and how fast it ran, are left out.
set -uo pipefail

PATH=$(dirname "$(realpath "$1")"):$PATH
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$root"/docs/examples/* "$work"
cd "$work" || exit

steady() { grep -Ev '^(  (ran on|no GPU|math|compiled) .*)?$'; }

ran=0 failed=0 command='' expected=''
check() {
  [[ -n $command ]] || return 0
  if [[ $command == *--include* ]] && ! command -v "${CUDACXX:-nvcc}" >/dev/null; then
    echo "SKIPPED, for want of nvcc: $command"
  elif ((++ran)) && ! diff <(steady <<<"$expected") <(bash -c "$command" 2>&1 </dev/null | steady); then
    echo "FAILED in $page: $command"
    ((++failed))
  fi
  command='' expected=''
}

for page in "$root/README.md" "$root"/docs/*.md; do
  inside=false
  while IFS= read -r line; do
    # A block in a list is indented.
    $inside || indent=${line%%[! ]*}
    line=${line#"$indent"}
    case $inside,$line in
      false,'```console') inside=true ;;
      true,'```') check && inside=false ;;
      true,'$ '*) check && command=${line#'$ '} ;;
      true,*) expected+=$line$'\n' ;;
    esac
  done <"$page"
done

echo "$((ran - failed)) passed, $failed failed"
((ran > 0 && failed == 0))
