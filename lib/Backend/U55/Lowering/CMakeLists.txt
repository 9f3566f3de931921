ethosu_add_library(EthosUU55Lowering MLIR
  Encoding.cpp
  Gates.cpp
  Obstacles.cpp
  OperandScaling.cpp
  Products.cpp
  Refusals.cpp
  Selection.cpp
  Sums.cpp
  Tasks.cpp
  U55Backend.cpp
  LINK EthosULowering EthosUU55Dialect EthosUU55Kernels)
