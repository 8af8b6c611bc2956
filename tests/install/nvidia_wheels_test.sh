#!/usr/bin/env bash
# Usage: nvidia_wheels_test.sh PROGRAM
# The program must find nvcc wherever pip puts NVIDIA's wheels. This one is a mock, which
# gives itself away by failing; scripts/test-wheel uses the real one, and NVRTC.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p bin toolkit/{bin,include}
cp "$1" bin/rngcount
printf '#!/bin/sh\necho the mock nvcc; exit 1\n' >toolkit/bin/nvcc
chmod +x toolkit/bin/nvcc
touch toolkit/include/curand_kernel.h

ask_nvcc() { env -i bin/rngcount exact -q --nvcc --where 'u == 1' 2>&1 || true; }

for packages in . lib/python3.11/site-packages lib/python3.13/dist-packages lib64/python3.12/site-packages; do
  mkdir -p "$packages/nvidia"
  ln -s "$work/toolkit" "$packages/nvidia/cu13"
  ask_nvcc | grep 'the mock nvcc'
  rm "$packages/nvidia/cu13"
done

# Another package may bring nvcc without cuRAND's headers, and that one is passed over.
ln -s "$work/toolkit" nvidia/cu13
rm toolkit/include/curand_kernel.h
[[ $(ask_nvcc) != *'the mock nvcc'* ]]
