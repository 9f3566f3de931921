#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test.
source "$(dirname "$0")/common.sh"
set_up
install_packages "${TEST_PACKAGES[@]}"

# One suite's failure should not hide another's.
status=0
lit -sv build/test || status=1
ctest --test-dir build -j "$(nproc)" --output-on-failure --no-tests=error || status=1
OPENBLAS_NUM_THREADS=1 pytest -q -n "$(nproc)" --dist worksteal || status=1
pytest -q -n 2 --dist loadfile test/package || status=1
exit $status
