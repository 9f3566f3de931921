set(schema ${CMAKE_CURRENT_SOURCE_DIR}/Schema.fbs)
set(headers Schema_bfbs_generated.h Schema_generated.h)
add_custom_command(OUTPUT ${headers} Schema.bfbs
  COMMAND flatbuffers::flatc --cpp --scoped-enums --bfbs-gen-embed --binary --schema ${schema}
  DEPENDS ${schema})
add_custom_target(EthosUTFLiteSchemaGen DEPENDS ${headers})

ethosu_add_library(EthosUTFLiteSchema
  Model.cpp
  DEPENDS EthosUTFLiteSchemaGen
  LINK EthosUSupport flatbuffers::flatbuffers)

ethosu_add_library(EthosUCompiledModel
  CheckModel.cpp
  CompiledModel.cpp
  CompiledModelInfo.cpp
  MicroArena.cpp
  MicroKernels.cpp
  MicroTime.cpp
  ModelRunner.cpp
  Regions.cpp
  LINK EthosUSimulator EthosUTFLiteSchema)

ethosu_add_library(EthosUTFLite MLIR
  Export.cpp
  Import.cpp
  ImportSubgraph.cpp
  Lifetimes.cpp
  Pack.cpp
  Reflection.cpp
  Registration.cpp
  Signatures.cpp
  TensorTable.cpp
  Variables.cpp
  LINK EthosUCommandStream EthosUTFLDialect EthosUTFLiteSchema MLIRFuncDialect
       EthosUZip MLIRTosaDialect MLIRTranslateLib)

# FlexBuffers would otherwise parse numbers with a locale from FlatBuffers'
# static library, which Debian builds so that no shared library can link it.
set_source_files_properties(MicroArena.cpp PROPERTIES
  COMPILE_DEFINITIONS FLATBUFFERS_LOCALE_INDEPENDENT=0)
