//===- ScaledAdd.cpp - Sums of scaled operands, in 32 bits ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Transforms/Utils/WindowCall.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

/// What `input` adds to a sum, as int32.
static Value applyGain(Emitter &emit, Operand input, Gain gain) {
  auto apply = [&](ArrayRef<int64_t> x) { return gain.apply(x[0]); };
  if (std::optional<Column> elements = evaluateConstant(input))
    return emit.constant(getShape(input.value), 32,
                         mapColumns(*elements, apply));

  // An 8-bit scalar reaches 255 with the help of its zero point.
  IntRange range = getRange(input);
  bool isByte = getBits(input.value) == 8;
  int32_t zeroPoint = isByte ? range.min : 0;
  Output wide = Output::getPlain(32);
  bool isSmall = gain.factor <= range.max - zeroPoint;
  if (isByte && !(isSmall && gain.isFactor()))
    return lookUpBytes(emit, input.value, 32,
                       mapColumns(readAs(input, getByteCases()), apply));

  Value product;
  if (isSmall && !hasWideZeroPoint(input)) {
    Operand scalar(emit.scalar(input.value, gain.factor + zeroPoint), zeroPoint,
                   input.isUnsigned);
    product = emit.binary(BinaryKind::Mul, input, scalar, wide);
  } else {
    product = emit.identity(input, wide, {uint32_t(gain.factor), 0});
  }
  return gain.isFactor()
             ? product
             : emit.identity(product, {32, {.rounding = gain.rounding}},
                             gain.scale);
}

Value decompose::emitWideSum(Emitter &emit, ComputeOpInterface op,
                             BinaryKind kind, std::array<Gain, 2> gains,
                             hw::Scale scale) {
  Value lhs = applyGain(emit, getInput(op, 0), gains[0]);
  Value rhs = applyGain(emit, getInput(op, 1), gains[1]);
  if (scale.multiplier == 1)
    return emit.binary(kind, lhs, rhs, getOutput(op), scale);
  return emit.identity(combineInRange(emit, kind, lhs, rhs), getOutput(op),
                       scale);
}

static Value expandScaledAdd(ScaledAddOp op, Rewriter &emit) {
  return emitWideSum(emit, op, op.getKind(), {op.getLhsGain(), op.getRhsGain()},
                     op.getScale());
}

void decompose::populateScaledAddPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-scaled-add", expandScaledAdd);
}
