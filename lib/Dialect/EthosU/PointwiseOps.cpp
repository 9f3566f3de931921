//===- PointwiseOps.cpp - Verifiers of the pointwise ops ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PointwiseOps.h"
#include "Verifiers.h"

using namespace mlir;
using namespace ethosu;

#define GET_OP_CLASSES
#include "Dialect/EthosU/PointwiseOps.cpp.inc"

void EthosUDialect::registerPointwiseOps() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/EthosU/PointwiseOps.cpp.inc"
      >();
}

LogicalResult ScaledAddOp::verify() {
  if (getKind() != BinaryKind::Add && getKind() != BinaryKind::Sub)
    return emitOpError("can only add or subtract");
  return success(succeeded(verifyInputPair(*this, getInput(), getRhsInput())) &&
                 succeeded(verifyScale(*this, getScale())) &&
                 succeeded(verifyOutput(*this, getOutput())));
}

LogicalResult CompareOp::verify() {
  return verifyInputPair(*this, getInput(), getRhsInput());
}

LogicalResult WrappingOp::verify() {
  if (getShift() != 0 && getKind() != WrappingKind::Mul)
    return emitOpError("takes a shift only for 'mul'");
  return success();
}

std::vector<int64_t> LookupOp::getEntries() {
  auto entries = getTable().getValues<int16_t>();
  return {entries.begin(), entries.end()};
}

LogicalResult LookupOp::verify() {
  unsigned bits = getBits(getSource());
  auto type = RankedTensorType::get(bits == 8 ? 256 : 513,
                                    IntegerType::get(getContext(), 16));
  if (getTable().getType() != type)
    return emitOpError() << "needs a table of type " << type;
  if (getBits(getResult()) != 2 * bits)
    return emitOpError("needs a result twice as wide as its source");
  return success();
}

LogicalResult PReluOp::verify() {
  OutputStage stage = getOutput();
  if (stage !=
      OutputStage{stage.zeroPoint, getInput().getIsUnsigned(), stage.rounding})
    return emitOpError("takes no clamp, table or change of signedness");
  return success(
      succeeded(verifyInputPair(*this, getInput(), getSlopeInput())) &&
      succeeded(verifyScale(*this, getPositive())) &&
      succeeded(verifyScale(*this, getNegative())) &&
      succeeded(verifyOutput(*this, stage)));
}
