ethosu_add_library(EthosURawModel
  RawModel.cpp
  LINK EthosUCompiledModel ${MINIZIP_ARCHIVE} ZLIB::ZLIB)

ethosu_add_library(EthosURaw MLIR
  Archive.cpp
  Export.cpp
  LINK EthosUCommandStream EthosUTFLDialect EthosUZip MLIRFuncDialect)
