# Static, like everything else that the tools link: it keeps start-up short.
find_library(MINIZIP_ARCHIVE libminizip.a REQUIRED)

ethosu_add_library(EthosURawModel
  RawModel.cpp
  LINK EthosUCompiledModel ${MINIZIP_ARCHIVE} ZLIB::ZLIB)

ethosu_add_library(EthosURaw MLIR
  Archive.cpp
  Export.cpp
  LINK EthosUCommandStream EthosUTFLDialect MLIRFuncDialect ${MINIZIP_ARCHIVE} ZLIB::ZLIB)
