ethosu_add_library(EthosUSupport ByteCount.cpp Limits.cpp Nesting.cpp WrongFile.cpp)

# Static, like everything else that the tools link: it keeps start-up short.
find_library(MINIZIP_ARCHIVE libminizip.a REQUIRED)
ethosu_add_library(EthosUZip Zip.cpp LINK ${MINIZIP_ARCHIVE} ZLIB::ZLIB)
