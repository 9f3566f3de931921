# Apart from the passes, because a back end reads plans too.
ethosu_add_library(EthosUNetwork MLIR
  Annotate.cpp
  Network.cpp
  Stages.cpp
  Storage.cpp
  LINK EthosUCascader EthosUTransformUtils MLIRFuncDialect)

target_sources(EthosUTransforms PRIVATE
  Cascade.cpp
  Chain.cpp
  Copies.cpp
  FastForm.cpp
  Forms.cpp
  Order.cpp
  Outline.cpp
  Pieces.cpp
  PlaceEdges.cpp
  ResolveMovement.cpp
  Restructure.cpp
  SlidingState.cpp
  StreamEdges.cpp)
