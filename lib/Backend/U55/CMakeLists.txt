target_sources(EthosUHardware PRIVATE
  Model/BlockSearch.cpp
  Model/Registers.cpp
  Model/Stream.cpp
  Model/Timing.cpp
  Model/U55Target.cpp
  Model/Verify.cpp
  Model/Weights.cpp)
ethosu_add_library(EthosUU55Kernels Model/U55Kernels.cpp LINK EthosUCascader)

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
  Simulator/Rules.cpp
  Simulator/U55Stream.cpp
  Simulator/Windowed.cpp)
# Every end-to-end test waits on these loops, so they vectorise in any build.
set_source_files_properties(
  Simulator/Elementwise.cpp Simulator/OutputStage.cpp Simulator/Windowed.cpp
  TARGET_DIRECTORY EthosUSimulator PROPERTIES COMPILE_OPTIONS -O3)

add_subdirectory(Dialect)
add_subdirectory(Lowering)
target_link_libraries(EthosUBackends PUBLIC EthosUU55Lowering)
