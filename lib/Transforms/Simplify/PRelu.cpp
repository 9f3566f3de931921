//===- PRelu.cpp - Finds the PReLU in a selection -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplify.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;

/// The op that makes `value` from `argument` and from scalars, if one does.
static PointwiseOpInterface findFunctionOf(Value argument, Value value) {
  auto op = value.getDefiningOp<PointwiseOpInterface>();
  if (!op || !op.getElementFunction() ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return operand == argument || getUniformValue(operand);
      }))
    return nullptr;
  return op;
}

/// What `op`, which is such an op, stores for each case of its 8-bit argument.
static Column tabulate(PointwiseOpInterface op) {
  auto columns = llvm::map_to_vector(op->getOperands(), [](Value operand) {
    std::optional<int64_t> scalar = getUniformValue(operand);
    return scalar ? Column{*scalar} : getByteCases();
  });
  Column results = mapColumns(columns, op.getElementFunction());
  results.resize(256, results.front());
  return results;
}

/// `isTaken` is the condition under which the side that is no product is taken.
static Value matchPRelu(SelectOp op, bool isTaken, Rewriter &emit) {
  Value taken = isTaken ? op.getOnTrue() : op.getOnFalse();
  auto product = (isTaken ? op.getOnFalse() : op.getOnTrue())
                     .getDefiningOp<BinaryElementwiseOp>();
  if (!product || product.getKind() != BinaryKind::Mul ||
      getBits(product.getLhs()) != 8 || getShape(product) != getShape(op))
    return {};
  OutputStage stage = product.getOutput();
  hw::Scale negative = product.getScale();
  if (stage != OutputStage{stage.zeroPoint, product.getInput().getIsUnsigned(),
                           stage.rounding} ||
      negative.multiplier > INT32_MAX)
    return {};

  for (unsigned side : {0, 1}) {
    Operand input = getInput(product, side);
    PointwiseOpInterface test = findFunctionOf(input.value, op.getCondition());
    auto identity = taken.getDefiningOp<IdentityOp>();
    if (!test || (taken != input.value &&
                  !(identity && identity.getIfm() == input.value)))
      continue;
    bool isScaled = taken != input.value;
    hw::Scale positive = isScaled ? identity.getScale() : hw::Scale();
    Column values = isScaled ? tabulate(identity) : getByteCases();
    // A second rounding has no effect on a short shift, so it may serve both.
    OutputStage common = stage;
    if (isScaled && negative.shift <= 31 &&
        stage.rounding != hw::Rounding::Truncate)
      common.rounding = identity.getOutput().rounding;

    bool agrees = true;
    for (auto [x, holds, value] :
         llvm::zip_equal(readAs(input, getByteCases()), tabulate(test), values))
      agrees &= bool(holds) == isTaken
                    ? x >= 0 && wrap(value - evaluate(x, positive, {8, common}),
                                     8) == 0
                    : x <= 0;
    if (agrees)
      return emit.prelu(input, getInput(product, 1 - side), positive, negative,
                        common);
  }
  return {};
}

/// TOSA has no PReLU, so converters select between an input and its product.
static Value recognizePRelu(SelectOp op, Rewriter &emit) {
  if (getBits(op) != 8)
    return {};
  Value prelu = matchPRelu(op, /*isTaken=*/true, emit);
  return prelu ? prelu : matchPRelu(op, /*isTaken=*/false, emit);
}

void simplify::populatePReluPatterns(RewriteSet &patterns) {
  patterns.add("recognize-prelu", recognizePRelu);
}
