set(schema ${CMAKE_CURRENT_SOURCE_DIR}/Program.fbs)
add_custom_command(OUTPUT Program_generated.h
  COMMAND flatbuffers::flatc --cpp --scoped-enums ${schema}
  DEPENDS ${schema})
add_custom_target(EthosUProgramSchemaGen DEPENDS Program_generated.h)

ethosu_add_library(EthosURawModel
  RawModel.cpp
  ReadArchive.cpp
  ReadDelegates.cpp
  DEPENDS EthosUProgramSchemaGen
  LINK EthosUCompiledModel ${MINIZIP_ARCHIVE} ZLIB::ZLIB)
target_include_directories(EthosURawModel SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

ethosu_add_library(EthosURaw MLIR
  Archive.cpp
  Export.cpp
  LINK EthosUCommandStream EthosUTFLDialect EthosUZip MLIRFuncDialect)
