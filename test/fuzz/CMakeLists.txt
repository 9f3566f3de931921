# Without ETHOSU_SANITIZE a fuzzer has no coverage to follow, but still replays files.
function(ethosu_add_fuzzer name)
  ethosu_add_test_program(${name} ${name}.cpp Fuzzer.cpp ${ARGN})
  # A shared C++ library would be loaded before ASan's runtime, which must come first.
  target_link_options(${name} PRIVATE -fsanitize=fuzzer -static-libstdc++)
endfunction()

ethosu_add_fuzzer(CommandStreamFuzzer LINK EthosUSimulator)
ethosu_add_fuzzer(TFLiteFuzzer MLIR LINK EthosUCompiledModel EthosUTFLite)
ethosu_add_fuzzer(TosaFuzzer MLIR LINK EthosUTosaImport)
ethosu_add_fuzzer(WeightsFuzzer LINK EthosUHardware)

if(ETHOSU_SANITIZE)
  foreach(reader CompiledModel Hardware Simulator TFLDialect TFLite TFLiteSchema TosaImport)
    target_compile_options(EthosU${reader} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
  endforeach()
endif()
