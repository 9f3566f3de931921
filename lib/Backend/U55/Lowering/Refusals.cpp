//===- Refusals.cpp - What a U55 cannot compute exactly -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "ProvenForms.h"
#include "Transforms/Decompose/Decompose.h"

#include "Backend/Common/Lowering/Refusals.h"
#include "U55Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using namespace ethosu::u55;

static Reason checkLogic(LogicOp op) {
  if (op.getBoolean() || getBits(op) == 8 || findOnes(op))
    return std::nullopt;
  return "the NPU can only look it up; make it int8, or a function of one "
         "8-bit tensor and of scalars";
}

Reason U55Backend::findRefusal(Operation *op) const {
  if (isa<ScaledOpInterface>(op) && !isa<IdentityOp>(op) &&
      getBits(op->getResult(0)) == 64)
    return "the NPU cannot store its 64-bit sums; rescale them to 32 bits or "
           "fewer";
  if (Reason reason = findCommonRefusal(op, getLimits()))
    return reason;
  if (isa<EncodedConv2DOp>(op) && !allowsExtensions())
    return "weights that the NPU writes are an extension";
  if (isRowOp(op) && !isa<EncodedConv2DOp>(op))
    return isa<RowScatterOp>(op) ? "the NPU's addresses are fixed; move it to "
                                   "an end of the model, or use a U85"
                                 : "only a U85 has it";
  return TypeSwitch<Operation *, Reason>(op)
      .Case([](BinaryElementwiseOp op) {
        return refuseIf(op.getScale().multiplier != 1 &&
                            hasWideElements(op, getOutput(op)),
                        "it multiplies by its scale, but with 32 bits the NPU "
                        "can only shift; scale in an op of its own");
      })
      .Case([](WrappingOp op) {
        return refuseIf(
            op.getShift() != 0,
            "the NPU saturates a product that it shifts; drop the shift");
      })
      .Case<LogicOp>(checkLogic)
      .Case([&](RescaleOp op) {
        return refuseIf(
            getBits(op.getIfm()) == 64,
            "the NPU cannot rescale these 48-bit sums: it scales them only "
            "as it makes them, by 15-bit multipliers; use scale32 = false, "
            "or fewer inputs");
      })
      .Case([&](DivideOp op) {
        return refuseIf(
            getUniformValue(op.getRhs()).value_or(0) <= 0,
            "the NPU cannot divide, and its divisor is not one positive "
            "constant; make it so, or multiply by a reciprocal");
      })
      .Case([&](GatherOp op) {
        return refuseIf(
            !ConstantView::get(op.getIndices()),
            "its indices are computed at run time, and the NPU's addresses are "
            "fixed; make them constants, or move it to an end of the model");
      })
      .Default([](Operation *) { return std::nullopt; });
}
