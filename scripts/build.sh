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
if [[ ! -f build/build.ninja ]]; then
  cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS=-fuse-ld=lld
fi
ninja -C build -j "$(nproc)" "$@"
