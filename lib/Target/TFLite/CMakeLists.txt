ethosu_add_library(EthosUTFLiteSchema
  Model.cpp
  DEPENDS EthosUTFLiteSchemaGen
  LINK flatbuffers::flatbuffers)
