#!/usr/bin/env bash
# Runs the formatters' checks, the linters and the type checker on a finished build.
source "$(dirname "$0")/common.sh"
install_packages clang-format-22 clang-tidy-22 git

status=0
git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror || status=1
ruff check || status=1
ruff format --check || status=1
mypy || status=1
run-clang-tidy-22 -p build -quiet -hide-progress -j "$(nproc)" '\.cpp$' || status=1
exit $status
