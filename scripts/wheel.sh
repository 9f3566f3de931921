#!/usr/bin/env bash
# Packs a finished build as a wheel, without compiling again, and prints its path.
# It goes in build/dist by default. With --manylinux, which needs micromamba, it runs on glibc 2.28.
is_portable=false
output=$(dirname "$0")/../build/dist
for argument; do
  case $argument in
    --manylinux) is_portable=true ;;
    -*) echo "usage: wheel.sh [--manylinux] [FOLDER]" >&2 && exit 2 ;;
    *) output=$argument ;;
  esac
done
output=$(realpath -m "$output")
source "$(dirname "$0")/common.sh"
build=$(realpath "${ETHOSU_BUILD_DIR:-build}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

pack() {
  pip wheel -q --disable-pip-version-check --no-deps -w "$2" . \
    --config-settings cmake.source-dir=python/wheel \
    --config-settings cmake.define.ETHOSU_BUILD_DIR="$1"
}

if $is_portable; then
  if [[ ! -f $build/sysroot/complete ]]; then
    command -v micromamba >/dev/null ||
      { echo "error: --manylinux needs micromamba, to install an old glibc" >&2 && exit 1; }
    micromamba create -qy -p "$build/sysroot" -c conda-forge \
      sysroot_linux-64=2.28 libgcc-devel_linux-64=14 libstdcxx-devel_linux-64=14 >&2
    touch "$build/sysroot/complete"
  fi
  cmake -B "$build" -DETHOSU_SYSROOT="$build/sysroot" >/dev/null
  ninja -C "$build" --quiet ethosu-portable >&2
  pack "$build/portable" "$work/plain"
  auditwheel repair --plat manylinux_2_28_x86_64 --only-plat -w "$work" "$work"/plain/*.whl
else
  pack "$build" "$work"
fi
mkdir -p "$output"
wheel=$(basename "$work"/*.whl)
mv "$work/$wheel" "$output"
echo "$output/$wheel"
