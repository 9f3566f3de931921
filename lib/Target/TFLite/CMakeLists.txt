ethosu_add_library(EthosUTFLiteSchema
  Model.cpp
  DEPENDS EthosUTFLiteSchemaGen
  LINK flatbuffers::flatbuffers)

ethosu_add_library(EthosUCompiledModel
  CompiledModel.cpp
  CompiledModelInfo.cpp
  ModelRunner.cpp
  LINK EthosUSimulator EthosUTFLiteSchema)
