//===- CompositeOps.cpp - Ops that fitting expands ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompositeOps.h"
#include "LayerOps.h"
#include "Verifiers.h"

using namespace mlir;
using namespace ethosu;

#define GET_OP_CLASSES
#include "Dialect/EthosU/CompositeOps.cpp.inc"

void EthosUDialect::registerCompositeOps() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/EthosU/CompositeOps.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/EthosU/LayerOps.cpp.inc"
      >();
}

SmallVector<int64_t> PadOp::getAfter() {
  SmallVector<int64_t> after;
  for (auto [padded, size, before] : llvm::zip_equal(
           getShape(getResult()), getShape(getSource()), getBefore()))
    after.push_back(padded - size - before);
  return after;
}

LogicalResult PadOp::verify() {
  if (getBefore().size() != getShape(getSource()).size())
    return emitOpError("needs one entry of 'before' for each axis");
  for (auto [axis, after] : llvm::enumerate(getAfter()))
    if (after < 0)
      return emitOpError() << "has a result that is too small on axis " << axis;
  return success();
}

LogicalResult ReduceOp::verify() {
  for (auto [size, reduced] :
       llvm::zip_equal(getShape(getIfm()), getShape(getOfm())))
    if (reduced != size && reduced != 1)
      return emitOpError() << "cannot reduce " << size << " to " << reduced;
  if (getKind() != ReduceKind::Sum && getScale() != hw::Scale())
    return emitOpError("takes a scale only for a sum");
  return success(succeeded(verifyScale(*this, getScale())) &&
                 succeeded(verifyInput(*this, getIfm(), getInput())) &&
                 succeeded(verifyOutput(*this, getOutput())));
}

LogicalResult SoftmaxOp::verify() {
  if (getShape(getIfm()).empty())
    return emitOpError("needs an axis to normalise");
  bool isNarrow = getBits(getIfm()) == 8;
  auto type = RankedTensorType::get(
      isNarrow ? 256 : 513, IntegerType::get(getContext(), isNarrow ? 32 : 16));
  if (getExponentials().getType() != type)
    return emitOpError() << "needs exponentials of type " << type;
  if (!isNarrow)
    return getReciprocals() && !getIsUnsigned() && getBits(getOfm()) == 16
               ? success()
               : emitOpError("needs reciprocals and a signed 16-bit result, "
                             "with a 16-bit input");
  if (getReciprocals() || getScale() != hw::Scale())
    return emitOpError("takes no reciprocals or scale with an 8-bit input");
  auto entries = getExponentials().getValues<int32_t>();
  if (entries[255] != INT32_MAX || *llvm::min_element(entries) < 0)
    return emitOpError("needs exponentials from 0 up to a last of 2^31 - 1");
  return success();
}
