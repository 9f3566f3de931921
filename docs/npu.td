// One page has the npu dialect and the op that the U55 adds to it.
include "Backend/U55/Dialect/U55Ops.td"
include "Dialect/NPU/NPUOps.td"
