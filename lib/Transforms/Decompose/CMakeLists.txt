ethosu_add_library(EthosUDecompose MLIR
  ArgMax.cpp
  Elementwise.cpp
  Kernels.cpp
  MatMul.cpp
  Pad.cpp
  Pooling.cpp
  Reduce.cpp
  Resize.cpp
  Shapes.cpp
  Shuffles.cpp
  Softmax.cpp
  Strides.cpp
  TransposeConv.cpp
  WideSum.cpp
  Windows.cpp
  LINK EthosUTransformUtils)
