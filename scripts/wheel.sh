#!/usr/bin/env bash
# Packs a finished build as a wheel in build/dist, or in the folder given, without compiling again.
output=$(realpath -m "${1:-$(dirname "$0")/../build/dist}")
source "$(dirname "$0")/common.sh"

pip wheel -q --disable-pip-version-check --no-deps -w "$output" . \
  --config-settings cmake.source-dir=python/wheel \
  --config-settings cmake.define.ETHOSU_BUILD_DIR="$(realpath "${ETHOSU_BUILD_DIR:-build}")"
ls "$output"/*.whl
