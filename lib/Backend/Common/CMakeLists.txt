target_sources(EthosUHardware PRIVATE
  Codec/Compress.cpp
  Codec/Decompress.cpp
  Codec/Plan.cpp
  Model/Configuration.cpp
  Model/Origin.cpp
  Model/Payload.cpp
  Model/System.cpp)
set_source_files_properties(Model/Origin.cpp TARGET_DIRECTORY EthosUHardware
  PROPERTIES COMPILE_DEFINITIONS ETHOSU_VERSION="${PROJECT_VERSION}")

target_sources(EthosUSimulator PRIVATE
  Simulator/ByteSet.cpp
  Simulator/Profile.cpp
  Simulator/Program.cpp
  Simulator/Rules.cpp)
