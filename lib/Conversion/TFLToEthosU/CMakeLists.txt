ethosu_add_library(EthosUTFLToEthosU MLIR
  Activations.cpp
  Approximation.cpp
  ArgMax.cpp
  Binary.cpp
  Convolutions.cpp
  FixedPoint.cpp
  FixedTensor.cpp
  FloatIslands.cpp
  GroupBuilder.cpp
  Groups.cpp
  Island.cpp
  IslandArithmetic.cpp
  IslandMovement.cpp
  Lowering.cpp
  Logic.cpp
  LSTM.cpp
  Normalizations.cpp
  Placement.cpp
  Products.cpp
  RealConstants.cpp
  RealFunctions.cpp
  Rearrangements.cpp
  Reductions.cpp
  Resizes.cpp
  Slices.cpp
  Softmax.cpp
  SVDF.cpp
  Tables.cpp
  TFLToEthosU.cpp
  TopK.cpp
  Variables.cpp

  DEPENDS EthosUConversionIncGen
  LINK EthosUConversionCommon EthosUSupport EthosUTFLDialect MLIRAnalysis
       MLIRDialect MLIRFuncDialect MLIRPass MLIRQuantDialect)
