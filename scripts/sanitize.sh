#!/usr/bin/env bash
# Runs the tests with assertions, ASan and UBSan. Arguments go to pytest.
source "$(dirname "$0")/common.sh"
use_sanitizers
install_packages "${TEST_PACKAGES[@]}"
runtime=$(clang-22 -print-file-name="libclang_rt.asan-$(uname -m).so")

status=0
lit -sv build/sanitize/test --param preload="$runtime" || status=1
ctest --test-dir build/sanitize -j "$(nproc)" --output-on-failure --no-tests=error || status=1
# Python loads our libraries, and never frees all its own memory.
LD_PRELOAD=$runtime ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 OPENBLAS_NUM_THREADS=1 \
  pytest -q -n "$(nproc)" --dist worksteal "$@" || status=1
exit $status
