# These decide how long a compilation or a simulation takes, in any build.
set(hot_sources
  Codec/Compress.cpp
  Codec/Decompress.cpp
  Codec/Plan.cpp
  U55/BlockSearch.cpp
  U55/Timing.cpp
  U55/Weights.cpp)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(Origin.cpp PROPERTIES
  COMPILE_DEFINITIONS ETHOSU_VERSION="${PROJECT_VERSION}")

ethosu_add_library(EthosUHardware
  ${hot_sources}
  Configuration.cpp
  Origin.cpp
  Payload.cpp
  System.cpp
  Target.cpp
  U55/Registers.cpp
  U55/Stream.cpp
  U55/U55Target.cpp
  U55/Verify.cpp)
