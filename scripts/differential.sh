#!/usr/bin/env bash
# Compares random graphs with the references: differential.sh tflite|tosa FIRST_SEED COUNT
root=$(realpath "$(dirname "$0")/..")
export OPENBLAS_NUM_THREADS=1 PYTHONPATH=$root/python:$root/test/e2e
export ETHOSU_SIMULATOR_LIBRARY=${ETHOSU_BUILD_DIR:-$root/build}/lib/libEthosUSimulatorC.so
exec "$root/build/venv/bin/python" -P -m support.programs.differential "$@"
