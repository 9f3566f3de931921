#!/usr/bin/env bash
# Builds everything, or the named targets, and leaves the tools in build/bin.
# It installs no system package: quickstart.sh and test.sh do.
source "$(dirname "$0")/common.sh"

if ! cmp -s requirements.txt build/venv/requirements.txt; then
  [[ -x build/venv/bin/pip ]] || /usr/bin/python3 -m venv build/venv
  build/venv/bin/pip install -q --disable-pip-version-check --no-deps -r requirements.txt
  cp requirements.txt build/venv/
fi

# An existing build keeps its settings, and Ninja reconfigures it when it must.
[[ -f build/build.ninja ]] || cmake --preset release
ninja -C build -j "$(nproc)" "$@"
