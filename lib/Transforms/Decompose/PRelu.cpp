//===- PRelu.cpp - PReLU, as products and a maximum or a sum --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "PReluFilter.h"
#include "Transforms/Utils/WindowCall.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

/// The extremum of the two branches that, for every input and slope, is the one
/// that PReLU takes: the larger for slopes up to about 1, the smaller above.
static std::optional<BinaryKind> findExtremum(PReluOp op, Operand input,
                                              Operand slopes) {
  std::optional<Column> values = evaluateConstant(slopes);
  if (!values)
    return std::nullopt;
  IntRange range = getRange(input);
  Output output{getBits(op), op.getOutput()};
  hw::Scale positive = op.getPositive(), negative = op.getNegative();
  auto serves = [&](BinaryKind kind, int64_t slope) {
    return llvm::all_of(llvm::seq_inclusive(range.min - input.zeroPoint,
                                            range.max - input.zeroPoint),
                        [&](int64_t x) {
                          int64_t a = evaluate(x, positive, output);
                          int64_t b = evaluate(x * slope, negative, output);
                          return applyBinary(kind, a, b) == (x < 0 ? b : a);
                        });
  };
  // For a positive input the product grows with the slope, and for a negative
  // one it falls, so one end of the slopes decides both.
  if (serves(BinaryKind::Max, std::ranges::max(*values)))
    return BinaryKind::Max;
  if (serves(BinaryKind::Min, std::ranges::min(*values)))
    return BinaryKind::Min;
  return std::nullopt;
}

/// `value` stands for the input of `op`.
static Value emitBranches(PReluOp op, Value value, Emitter &emit) {
  Operand input(value, op.getInput()),
      slopes(op.getSlopes(), op.getSlopeInput());
  Output output{getBits(op), op.getOutput()};
  std::optional<BinaryKind> extremum = findExtremum(op, input, slopes);
  if (output.bits == 16)
    slopes = foldToConstant(emit, emit.identity(slopes, {16}));
  auto multiply = [&](Value x) {
    return emit.binary(BinaryKind::Mul, input.with(x), slopes, output,
                       op.getNegative());
  };
  auto readResult = [&](Value value) {
    return Operand(value, output.stage.zeroPoint, output.stage.isUnsigned);
  };

  if (extremum) {
    Operand above = input;
    if (!isOne(op.getPositive()))
      above = readResult(emit.identity(input, output, op.getPositive()));
    return emit.binary(*extremum, above, readResult(multiply(input.value)),
                       output);
  }
  // Each side is 0 where the other is wanted.
  Output negatives = getOutputLike(input), positives = output;
  negatives.stage.max = input.zeroPoint;
  positives.stage.min = output.stage.zeroPoint;
  Value below = multiply(emit.identity(input, negatives));
  Value above = emit.identity(input, positives, op.getPositive());
  return emit.binary(BinaryKind::Add, readResult(above), readResult(below),
                     output);
}

static Value expandPRelu(PReluOp op, Rewriter &emit) {
  return emitBranches(op, op.getIfm(), emit);
}

static Value filterPRelu(PReluOp op, Rewriter &emit) {
  // With fewer pixels, fetching the filters takes longer than they save.
  constexpr int64_t leastPixels = 32;
  if (getShape(op).empty() ||
      getNumElements(op) < leastPixels * getShape(op).back() ||
      !isEthosUOp(skipViews(op.getIfm()).getDefiningOp()))
    return {};
  std::optional<PReluFilter> filter = PReluFilter::find(op);
  if (!filter)
    return {};
  // The producer can write its result straight between the positive parts. In
  // the trials a copy stands for it, which simplification removes again.
  return emit.choose(
      {[&] { return emitBranches(op, emit.copy(op.getIfm()), emit); },
       [&] { return filter->emit(emit, op, emit.copy(op.getIfm())); }});
}

void decompose::populatePReluPatterns(RewriteSet &patterns) {
  patterns.add("filter-prelu", filterPRelu);
  patterns.addRequired("expand-prelu", expandPRelu);
}
