#!/usr/bin/env bash
# Fuzzes a reader: fuzz.sh TFLite|Tosa|CommandStream|Weights SECONDS [LIBFUZZER_FLAG...]
source "$(dirname "$0")/common.sh"
reader=${1:?name a reader} seconds=${2:?give the seconds}
use_sanitizers "${reader}Fuzzer" ethosu-compile ethosu-opt EthosUSimulatorC

corpus=build/sanitize/corpus/$reader
[[ -d $corpus ]] ||
  ETHOSU_SIMULATOR_LIBRARY=$ETHOSU_BUILD_DIR/lib/libEthosUSimulatorC.so PYTHONPATH=python \
    python test/e2e/fuzz_seeds.py "$reader" "$corpus"
exec "build/sanitize/test/fuzz/${reader}Fuzzer" "$corpus" -max_total_time="$seconds" \
  -max_len=16384 -timeout=10 -artifact_prefix="$corpus-" "${@:3}"
