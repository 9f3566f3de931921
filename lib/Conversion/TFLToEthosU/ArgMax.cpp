//===- ArgMax.cpp - ARG_MAX and ARG_MIN -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/LayerOps.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

template <typename Op>
static Value lowerSearch(Op op, Lowering &lowering) {
  Operand input = lowering.getRaw(op.getInput());
  unsigned axis = lowering.getAxis(op.getDim(), getShape(input.value).size());
  // Some converters keep the axis, with size 1, so only the count is checked.
  if (!lowering.requireTypes(op, Int32 | Int64, "result") ||
      !lowering.requireCount(op, getNumElements(input.value) /
                                     getShape(input.value)[axis]))
    return {};
  Value indices =
      ethosu::ArgMaxOp::create(lowering.getBuilder(), op.getLoc(), input, axis,
                               std::is_same_v<Op, ArgMinOp>);
  if (getTypes(op) == Int32)
    return lowering.reshape(indices, getShape(op));
  return extendIndices(lowering, indices, getShape(op));
}

void tfl::populateArgMaxPatterns(Patterns &patterns) {
  constexpr unsigned types = Narrow | Int32 | Bool;
  patterns.add<tfl::ArgMaxOp>(types, "Constant axis",
                              lowerSearch<tfl::ArgMaxOp>);
  patterns.add<ArgMinOp>(types, "Constant axis", lowerSearch<ArgMinOp>);
}
