# shellcheck shell=bash
# What the scripts share: installing what is missing, configuring and building. Source it.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$root/build
# shellcheck disable=SC2034  # The scripts that source this use it.
cache_dir=$(realpath -m "${RNGCOUNT_CACHE:-$root/.cache}")

say() { echo "rngcount: $*" >&2; }

die() {
  say "$@"
  exit 3
}

# Whether a Debian package's contents are there. It looks for the thing itself, so that a conda
# environment or a module system serves as well as dpkg.
is_present() {
  case $1 in
    g++) has_program "${CXX:-c++}" ;;
    ninja-build) has_program ninja ;;
    g++-aarch64-linux-gnu) has_program aarch64-linux-gnu-g++ ;;
    qemu-user) has_program qemu-aarch64 ;;
    gnuplot-nox) has_program gnuplot ;;
    openmpi-bin) has_program mpirun ;;
    libopenmpi-dev) has_program mpicxx && has_header mpi.h ;;
    libboost-dev) has_header boost/math/special_functions/beta.hpp ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libfmt-dev) has_header fmt/format.h ;;
    libhwy-dev) has_header hwy/highway.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    librandom123-dev) has_header Random123/philox.h ;;
    catch2) has_header catch2/catch.hpp || has_header catch2/catch_all.hpp ;;
    libclang-rt-dev)
      has_program clang && compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.asan*" >/dev/null
      ;;
    python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    *) has_program "$1" ;;
  esac
}

has_program() { command -v "${1%% *}" >/dev/null; }

has_header() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CONDA_PREFIX:-}:${CMAKE_PREFIX_PATH:-}:/usr/local:/usr"
  for prefix in "${prefixes[@]}" /usr/lib/*/openmpi /usr/lib64/openmpi; do
    [[ -n $prefix && -e $prefix/include/$1 ]] && return
  done
  return 1
}

# Takes a version of CMake and a phrase that says whose it is, and stops if it is too old.
check_cmake_version() {
  local floor
  floor=$(sed -n 's/^cmake_minimum_required(VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
  [[ $1 != [0-9]* ]] || printf '%s\n' "$floor" "$1" | sort --version-sort --check=quiet ||
    die "the build needs CMake $floor or later, but $2 $1. Nothing was installed. Use conda:" \
      "conda env create -f $root/environment.yml && conda activate rngcount"
}

check_cmake() {
  if has_program cmake; then
    check_cmake_version "$(cmake --version | sed -n 's/^cmake version //p')" "$(command -v cmake) is"
  elif has_program apt-cache; then
    check_cmake_version "$(LC_ALL=C apt-cache policy cmake | sed -n 's/^ *Candidate: //p')" \
      "apt would install"
  fi
}

# Installs those of the named Debian packages that are missing.
require() {
  local package missing=() as_root=()
  [[ " $* " != *" cmake "* ]] || check_cmake
  for package; do is_present "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0

  local remedy="install ${missing[*]}, or use the conda environment in environment.yml"
  has_program apt-get || die "there is no apt-get here; $remedy"
  if ((EUID != 0)); then
    has_program sudo || die "there is no sudo here; as root, $remedy"
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, yet the packages may come from another.
  "${apt[@]}" update </dev/null >&2 || say "apt-get update failed; trying the lists as they are"
  # On a new system, apt knew no versions until now.
  [[ " ${missing[*]} " != *" cmake "* ]] || check_cmake
  say "installing ${missing[*]}"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2 ||
    die "apt-get failed; $remedy"
}

find_conda() {
  local conda
  for conda in micromamba mamba conda; do
    has_program $conda && echo $conda && return
  done
  die "this needs micromamba, mamba or conda; Miniforge has the last two"
}

# Takes `create` or `install`, the folder of an environment, and packages.
from_conda_forge() {
  local conda
  conda=$(find_conda) &&
    "$conda" "$1" --yes --prefix "$2" --override-channels --channel conda-forge "${@:3}"
}

require_for_program() {
  require g++ cmake ninja-build libboost-dev libcli11-dev libfmt-dev libhwy-dev \
    nlohmann-json3-dev "$@"
}

require_for_tests() {
  require_for_program catch2 libopenmpi-dev openmpi-bin jq gnuplot-nox python3 "$@"
}

# Holds the build folder until the calling shell ends, so that several scripts can start at once.
lock_build_dir() {
  mkdir -p "$build_dir"
  exec 9>"$build_dir/.lock"
  flock 9
}

# Prints the first nvcc of CUDA 12 or later, if there is one.
find_nvcc() { cmake -P "$root/cmake/find_nvcc.cmake"; }

knows_nvcc() { grep -qs '^CMAKE_CUDA_COMPILER:[A-Z]*=/' "$build_dir/CMakeCache.txt"; }

gpu_part_failed() { grep -qs '^RNGCOUNT_CUDA_FAILURE:[A-Z]*=.' "$build_dir/CMakeCache.txt"; }

# Takes CMake's options. It tries the toolkit anew if scripts/run had given up on it.
try_to_configure() {
  local options=() nvcc
  [[ -e $build_dir/CMakeCache.txt ]] || options+=(-G Ninja)
  if gpu_part_failed; then
    rm -f "$build_dir"/CMakeFiles/*/CMakeCUDACompiler.cmake
    options+=(-U 'CUDA*' -U '_cmake_CUDA*' -U CMAKE_CUDA_COMPILER -U RNGCOUNT_CUDA_FAILURE)
  fi
  if gpu_part_failed || ! knows_nvcc; then
    nvcc=$(find_nvcc)
    options+=("-DCMAKE_CUDA_COMPILER:FILEPATH=${nvcc:-NOTFOUND}")
    if [[ -z $nvcc ]] && has_program "${CUDACXX:-nvcc}"; then
      say "$(command -v "${CUDACXX:-nvcc}") is not of CUDA 12 or later, so the GPU is left out"
    elif [[ -z $nvcc ]] && has_program nvidia-smi; then
      say "to use this machine's GPU, install the CUDA Toolkit (12 or later) and run this again"
    fi
  fi
  cmake -S "$root" -B "$build_dir" "${options[@]}" "$@" >&2
}

configure() { try_to_configure "$@" || die "CMake could not configure $build_dir"; }

# Takes targets. It is silent when they are up to date.
try_to_build() {
  cmake --build "$build_dir" --parallel "$(nproc)" --target "$@" |
    sed -u '/^ninja: no work to do/d' >&2
}

build() { try_to_build "$@" || die "the build failed"; }

build_benchmarks() {
  lock_build_dir
  require_for_tests librandom123-dev
  configure -DBUILD_TESTING=ON
  build all benchmarks
}
