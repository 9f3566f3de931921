#!/usr/bin/env bash
# Installs what is missing, builds, then compiles and verifies a small example network.
source "$(dirname "$0")/common.sh"
set_up ethosu-compile ethosu-opt ethosu-run ethosu-translate EthosUSimulatorC

mkdir -p build/examples
PYTHONPATH=python:test/e2e python examples/small_cnn.py build/examples/small_cnn.tflite

set -x
build/bin/ethosu-compile build/examples/small_cnn.tflite --accelerator-config ethos-u55-128 \
  -o build/examples/small_cnn_npu.tflite
build/bin/ethosu-verify build/examples/small_cnn.tflite build/examples/small_cnn_npu.tflite
