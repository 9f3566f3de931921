ethosu_add_library(EthosUDecompose MLIR
  ArgMax.cpp
  Cast.cpp
  Compare.cpp
  Divide.cpp
  Elementwise.cpp
  Gather.cpp
  Kernels.cpp
  Logic.cpp
  Lookup.cpp
  MatMul.cpp
  PRelu.cpp
  Pad.cpp
  Pooling.cpp
  Reduce.cpp
  Rescale.cpp
  Resize.cpp
  ScaledAdd.cpp
  Select.cpp
  Shapes.cpp
  Shuffles.cpp
  Softmax.cpp
  Strides.cpp
  TransposeConv.cpp
  WideSum.cpp
  Windows.cpp
  Wrapping.cpp
  LINK EthosUTransformUtils)
