set(schema ${CMAKE_CURRENT_SOURCE_DIR}/Schema.fbs)
add_custom_command(OUTPUT Schema_generated.h
  COMMAND flatbuffers::flatc --cpp --scoped-enums ${schema}
  DEPENDS ${schema})
add_custom_target(EthosUTosaSchemaGen DEPENDS Schema_generated.h)

ethosu_add_library(EthosUTosaImport MLIR
  Import.cpp
  Operators.cpp
  Registration.cpp
  Upgrade.cpp
  DEPENDS EthosUTosaSchemaGen
  LINK EthosUDialect EthosUSupport MLIRFuncDialect MLIRTosaDialect MLIRTranslateLib
       flatbuffers::flatbuffers)
target_include_directories(EthosUTosaImport SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
