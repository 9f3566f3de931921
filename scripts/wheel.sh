#!/usr/bin/env bash
# Packs a finished build as a wheel, without compiling again: wheel.sh [--manylinux] [FOLDER]
# It goes in build/dist by default. With --manylinux, which needs micromamba, it runs on glibc 2.28.
is_portable=false
[[ ${1:-} == --manylinux ]] && is_portable=true && shift
output=$(realpath -m "${1:-$(dirname "$0")/../build/dist}")
source "$(dirname "$0")/common.sh"
build=$(realpath "${ETHOSU_BUILD_DIR:-build}")

pack() {
  pip wheel -q --disable-pip-version-check --no-deps -w "$2" . \
    --config-settings cmake.source-dir=python/wheel \
    --config-settings cmake.define.ETHOSU_BUILD_DIR="$1"
}

mkdir -p "$output"
rm -f "$output"/ethosu_mlir-*.whl
if $is_portable; then
  if [[ ! -d $build/sysroot/conda-meta ]]; then
    command -v micromamba >/dev/null ||
      { echo "error: --manylinux needs micromamba, to install an old glibc" >&2 && exit 1; }
    micromamba create -qy -p "$build/sysroot" -c conda-forge \
      sysroot_linux-64=2.28 libgcc-devel_linux-64=14 libstdcxx-devel_linux-64=14
  fi
  cmake -B "$build" -DETHOSU_SYSROOT="$build/sysroot" --log-level=ERROR >/dev/null
  ninja -C "$build" --quiet ethosu-portable >&2
  rm -f "$build"/portable/*.whl
  pack "$build/portable" "$build/portable"
  auditwheel repair --plat manylinux_2_28_x86_64 --only-plat -w "$output" "$build"/portable/*.whl
else
  pack "$build" "$output"
fi
ls "$output"/ethosu_mlir-*.whl
