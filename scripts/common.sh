# What the scripts share. They source this file.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/trigon

die() {
  echo "$0: $*" >&2
  exit 2
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo --preserve-env "$@"; fi
}

# Installs those of the Debian packages that are missing.
need() {
  local package missing=()
  command -v dpkg-query >/dev/null || { echo "This is not Debian. Make sure that you have: $*" >&2; return; }
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# shellcheck disable=SC2034
adapter_packages=(g++ cmake ninja-build ccache git trilinos-all-dev libopenmpi-dev openmpi-bin libopenblas-openmp-dev
  libscotch-dev libptscotch-dev libarchive-dev libfast-float-dev libqhull-dev libcli11-dev nlohmann-json3-dev
  libgtest-dev)

# Puts nvcc on the PATH. Debian has no CUDA 13, so a machine without a toolkit gets NVIDIA's wheels in the cache.
need_cuda() {
  local toolkit=$cache/cuda/nvidia/cu13 library
  PATH=$PATH:/usr/local/cuda/bin:$toolkit/bin
  command -v nvcc >/dev/null && return
  echo "Installing the CUDA toolkit in $cache/cuda"
  need python3-pip
  rm -rf "$cache/cuda.part"
  python3 -m pip install --quiet --target "$cache/cuda.part" \
    'cuda-toolkit[nvcc,nvvm,crt,cccl,cudart,culibos,cublas,cusolver,cusparse,nvjitlink,nvtx]==13.0.*'
  for library in "$cache"/cuda.part/nvidia/cu13/lib/*.so.*; do ln -sf "${library##*/}" "${library%.so.*}.so"; done
  ln -s lib "$cache/cuda.part/nvidia/cu13/lib64"
  mv "$cache/cuda.part" "$cache/cuda"
}

export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
