ethosu_add_library(EthosUSimulator
  Arithmetic.cpp
  ByteSet.cpp
  Disassembler.cpp
  Elementwise.cpp
  Executor.cpp
  FeatureMaps.cpp
  Footprint.cpp
  Hazards.cpp
  OutputStage.cpp
  Program.cpp
  ProvenGround.cpp
  Rules.cpp
  Windowed.cpp
  LINK EthosUHardware)

# Every end-to-end test waits on these loops, so they vectorise in any build.
set_source_files_properties(Elementwise.cpp FeatureMaps.cpp OutputStage.cpp Windowed.cpp
  PROPERTIES COMPILE_OPTIONS -O3)

ethosu_add_library(EthosUProfile Profile.cpp LINK EthosUSimulator)
