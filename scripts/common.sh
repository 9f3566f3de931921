# What the scripts share. Sourcing it moves to the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export PATH=$PWD/build/bin:$PWD/build/venv/bin:/usr/lib/llvm-22/bin:$PATH
# Without these, ccache misses on every file that uses the precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

BUILD_PACKAGES=(
  ccache clang-22 cmake flatbuffers-compiler flatbuffers-compiler-dev libclang-rt-22-dev
  libflatbuffers-dev libgmock-dev libgtest-dev libminizip-dev libmlir-22-dev libsimpleini-dev
  libzstd-dev lld-22 llvm-22-dev llvm-22-tools mlir-22-tools ninja-build python3-venv zlib1g-dev
)
TEST_PACKAGES=(chromium g++ gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm)

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "${missing[@]}"
}

# Takes a fresh machine to a finished build. Arguments go to build.sh.
set_up() {
  install_packages "${BUILD_PACKAGES[@]}"
  scripts/build.sh "$@"
}

# Builds the preset `sanitize`, or the named targets of it, and makes the tests use that build.
use_sanitizers() {
  set_up ethosu-headers
  [[ -f build/sanitize/build.ninja ]] || cmake --preset sanitize
  ninja -C build/sanitize -j "$(nproc)" "$@"
  export ETHOSU_BUILD_DIR=$PWD/build/sanitize
  # MLIR's libraries are not instrumented, so they reuse memory that our code has poisoned.
  export ASAN_OPTIONS=allow_user_poisoning=0:abort_on_error=1
  export UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1
}
