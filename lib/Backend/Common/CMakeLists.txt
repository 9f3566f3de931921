ethosu_embed_text(Model/Boards.ini)
target_sources(EthosUHardware PRIVATE
  Codec/ByteSlices.cpp
  Codec/Compress.cpp
  Codec/Decompress.cpp
  Codec/Plan.cpp
  Model/Configuration.cpp
  Model/Origin.cpp
  Model/Payload.cpp
  Model/RegisterFile.cpp
  Model/System.cpp)
set_source_files_properties(Model/Origin.cpp TARGET_DIRECTORY EthosUHardware
  PROPERTIES COMPILE_DEFINITIONS ETHOSU_VERSION="${PROJECT_VERSION}")

target_sources(EthosUSimulator PRIVATE
  Simulator/Access.cpp
  Simulator/Activations.cpp
  Simulator/Blocks.cpp
  Simulator/ByteSet.cpp
  Simulator/CommandQueues.cpp
  Simulator/FeatureMaps.cpp
  Simulator/Printing.cpp
  Simulator/Profile.cpp
  Simulator/Profiler.cpp
  Simulator/Program.cpp
  Simulator/RegionTracker.cpp
  Simulator/Rules.cpp
  Simulator/Settings.cpp
  Simulator/SlidingWindow.cpp)
# Every end-to-end test waits on these loops, so they vectorise in any build.
set_source_files_properties(Simulator/FeatureMaps.cpp Simulator/SlidingWindow.cpp
  TARGET_DIRECTORY EthosUSimulator PROPERTIES COMPILE_OPTIONS -O3)

add_subdirectory(Lowering)
