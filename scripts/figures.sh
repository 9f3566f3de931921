#!/usr/bin/env bash
# Records the public models' SRAM, estimated cycles and flash in figures.csv.
root=$(realpath "$(dirname "$0")/..")
export PYTHONPATH=$root/test/e2e
exec "$root/build/venv/bin/python" -P -m support.programs.figures
