# shellcheck shell=bash
# What the scripts share: installing what is missing, configuring and building. Source it.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$root/build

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

# Installs those of the named Debian packages that are missing.
require() {
  local package missing=() as_root=()
  for package; do is_present "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0

  local remedy="install ${missing[*]}, or use the conda environment in environment.yml"
  has_program apt-get || die "there is no apt-get here; $remedy"
  if ((EUID != 0)); then
    has_program sudo || die "there is no sudo here; as root, $remedy"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, yet the packages may come from another.
  "${apt[@]}" update </dev/null >&2 || say "apt-get update failed; trying the lists as they are"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2 ||
    die "apt-get failed; $remedy"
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
find_nvcc() {
  local nvcc
  for nvcc in "${CUDACXX:-nvcc}" /usr/local/cuda/bin/nvcc; do
    if [[ $("$nvcc" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)); then
      command -v "$nvcc"
      return
    fi
  done
}

knows_nvcc() { grep -qs '^CMAKE_CUDA_COMPILER:[A-Z]*=/' "$build_dir/CMakeCache.txt"; }

is_configured() {
  [[ -e $build_dir/build.ninja || -e $build_dir/Makefile ]] && { knows_nvcc || [[ -z $(find_nvcc) ]]; }
}

# Takes CMake's options.
configure() {
  local options=() nvcc
  [[ -e $build_dir/CMakeCache.txt ]] || options+=(-G Ninja)
  if ! knows_nvcc; then
    nvcc=$(find_nvcc)
    options+=("-DCMAKE_CUDA_COMPILER:FILEPATH=${nvcc:-NOTFOUND}")
    if [[ -z $nvcc ]] && has_program nvidia-smi; then
      say "to use this machine's GPU, install the CUDA Toolkit (12 or later) and run this again"
    fi
  fi
  cmake -S "$root" -B "$build_dir" "${options[@]}" "$@" >&2 || die "CMake could not configure $build_dir"
}

# Takes targets. It is silent when they are up to date.
build() {
  cmake --build "$build_dir" --parallel "$(nproc)" --target "$@" |
    sed -u '/^ninja: no work to do/d' >&2 || die "the build failed"
}

build_benchmarks() {
  lock_build_dir
  require_for_tests librandom123-dev
  configure -DBUILD_TESTING=ON
  build all benchmarks
}
