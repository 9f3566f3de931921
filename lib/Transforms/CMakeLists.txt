ethosu_add_library(EthosUTransforms MLIR
  Annotate.cpp
  AttachSystem.cpp
  Cascade.cpp
  Copies.cpp
  EncodeWeights.cpp
  Network.cpp
  Order.cpp
  Outline.cpp
  Overlap.cpp
  Prefetch.cpp
  PlaceEdges.cpp
  Prototype.cpp
  ResolveMovement.cpp
  Restructure.cpp
  Stages.cpp
  Storage.cpp
  Synchronize.cpp
  Fit/ArgMax.cpp
  Fit/Elementwise.cpp
  Fit/Fit.cpp
  Fit/Kernels.cpp
  Fit/Legality.cpp
  Fit/MatMul.cpp
  Fit/Pad.cpp
  Fit/Pooling.cpp
  Fit/Reduce.cpp
  Fit/Resize.cpp
  Fit/Shapes.cpp
  Fit/Softmax.cpp
  Fit/Strides.cpp
  Fit/TransposeConv.cpp
  Fit/WideSum.cpp
  Fit/Windows.cpp
  Rewrite.cpp
  Simplify/Chains.cpp
  Simplify/Channels.cpp
  Simplify/Identities.cpp
  Simplify/Movement.cpp
  Simplify/Pads.cpp
  Simplify/Simplify.cpp
  Simplify/Sums.cpp
  Simplify/Transposes.cpp
  Tiling.cpp
  WindowCall.cpp

  DEPENDS EthosUTransformsIncGen
  LINK EthosUCascader EthosUNPUDialect MLIRQuantDialect MLIRFuncDialect MLIRPass MLIRTransformUtils)
