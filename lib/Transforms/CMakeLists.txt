ethosu_add_library(EthosUTransforms MLIR
  AttachSystem.cpp
  Budget.cpp
  Cascade/Annotate.cpp
  Cascade/Cascade.cpp
  Cascade/Network.cpp
  Cascade/Pieces.cpp
  Cascade/Prototype.cpp
  Cascade/Rehearsal.cpp
  Cascade/Restructure.cpp
  CheckLimits.cpp
  Copies.cpp
  EncodeWeights.cpp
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
  Fit/Shallow.cpp
  Fit/Shapes.cpp
  Fit/Shuffles.cpp
  Fit/Softmax.cpp
  Fit/Strides.cpp
  Fit/Sums.cpp
  Fit/TransposeConv.cpp
  Fit/WideSum.cpp
  Fit/Windows.cpp
  Order.cpp
  Outline.cpp
  Overlap.cpp
  PlaceEdges.cpp
  Prefetch.cpp
  ResolveMovement.cpp
  Rewrite.cpp
  Simplify/Chains.cpp
  Simplify/Channels.cpp
  Simplify/Identities.cpp
  Simplify/Movement.cpp
  Simplify/Pads.cpp
  Simplify/Simplify.cpp
  Simplify/Sums.cpp
  Simplify/Transposes.cpp
  Stages.cpp
  Storage.cpp
  Synchronize.cpp
  Tiling.cpp
  WindowCall.cpp

  DEPENDS EthosUTransformsIncGen
  LINK EthosUCascader EthosUNPUDialect EthosUProfile EthosUSupport
       MLIRQuantDialect MLIRFuncDialect MLIRPass MLIRTransformUtils)
