#!/usr/bin/env bash
# Fuzzes a reader: fuzz.sh TFLite|Tosa|CommandStream|Weights SECONDS [LIBFUZZER_FLAG...]
source "$(dirname "$0")/common.sh"
reader=${1:?name a reader} seconds=${2:?give the seconds}

corpus=build/sanitize/corpus/$reader
if [[ ! -d $corpus ]]; then
  set_up ethosu-compile ethosu-opt EthosUSimulatorC
  PYTHONPATH=python:test/e2e ETHOSU_SIMULATOR_LIBRARY=build/lib/libEthosUSimulatorC.so \
    python -P -m support.programs.fuzz_seeds "$reader" "$corpus"
fi
use_sanitizers "${reader}Fuzzer"
# A context outlives an input, so leaks are looked for only at the exit.
exec "build/sanitize/test/fuzz/${reader}Fuzzer" "$corpus" -max_total_time="$seconds" \
  -max_len=16384 -timeout=10 -detect_leaks=0 -artifact_prefix="$corpus-" "${@:3}"
