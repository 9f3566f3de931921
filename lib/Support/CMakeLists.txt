ethosu_add_library(EthosUSupport
  ByteCount.cpp CpuTime.cpp Limits.cpp Nesting.cpp PatternLog.cpp WrongFile.cpp)
# Every build of LLVM has the functions for debug types, but NDEBUG hides them.
set_source_files_properties(PatternLog.cpp PROPERTIES COMPILE_OPTIONS -UNDEBUG)

# Static, like everything else that the tools link: it keeps start-up short.
find_library(MINIZIP_ARCHIVE libminizip.a REQUIRED)
ethosu_add_library(EthosUZip Zip.cpp LINK ${MINIZIP_ARCHIVE} ZLIB::ZLIB)
