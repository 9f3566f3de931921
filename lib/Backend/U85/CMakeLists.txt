target_sources(EthosUHardware PRIVATE
  Model/BlockRules.cpp
  Model/BlockSearch.cpp
  Model/FastCodec.cpp
  Model/Orientation.cpp
  Model/Registers.cpp
  Model/Stream.cpp
  Model/Timing.cpp
  Model/Traffic.cpp
  Model/U85Target.cpp
  Model/Verify.cpp
  Model/Weights.cpp)

ethosu_add_library(EthosUU85Kernels Model/U85Kernels.cpp LINK EthosUCascader)

ethosu_embed_text(Simulator/ProvenSettings.txt)
target_sources(EthosUSimulator PRIVATE
  Simulator/Disassembler.cpp
  Simulator/Elementwise.cpp
  Simulator/Executor.cpp
  Simulator/Extensions.cpp
  Simulator/Footprint.cpp
  Simulator/Hazards.cpp
  Simulator/OutputStage.cpp
  Simulator/Profiler.cpp
  Simulator/ProvenGround.cpp
  Simulator/Resize.cpp
  Simulator/Rules.cpp
  Simulator/Sequence.cpp
  Simulator/U85Stream.cpp
  Simulator/Windowed.cpp)
# Every end-to-end test waits on these loops, so they vectorise in any build.
set_source_files_properties(
  Simulator/Elementwise.cpp Simulator/OutputStage.cpp Simulator/Resize.cpp Simulator/Windowed.cpp
  TARGET_DIRECTORY EthosUSimulator PROPERTIES COMPILE_OPTIONS -O3)

add_subdirectory(Dialect)
add_subdirectory(Lowering)
target_link_libraries(EthosUBackends PUBLIC EthosUU85Lowering)
