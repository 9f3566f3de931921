ethosu_add_library(EthosUU85Lowering MLIR
  Chains.cpp
  Elementwise.cpp
  Encoding.cpp
  Forms.cpp
  Kinds.cpp
  Obstacles.cpp
  Operations.cpp
  Overflow.cpp
  Products.cpp
  Refusals.cpp
  Resize.cpp
  Rows.cpp
  Scales.cpp
  Selection.cpp
  Tasks.cpp
  U85Backend.cpp
  LINK EthosULowering EthosUU85Dialect EthosUU85Kernels)
