//===- ArgMax.cpp - Expand argmax -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each element becomes a key that orders by value first, and then prefers the
// lower index. The largest key gives the index back.
//
//===----------------------------------------------------------------------===//

#include "../WindowCall.h"
#include "EthosU/Dialect/EthosU/LayerOps.h"
#include "Fit.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fit;

namespace {
class Search {
public:
  Search(ArgMaxOp op, Emitter &emit)
      : emit(emit), input(op.getIfm(), 0, op.getIsUnsigned()),
        axis(op.getAxis()), count(getShape(input.value)[axis]),
        isSmallest(op.getSmallest()), reduced(getShape(input.value)) {
    reduced[axis] = 1;
  }

  Value run() {
    return getBits(input.value) == 8 && count <= 256 ? packIndices()
                                                     : markWinners();
  }

private:
  Value getIndices(unsigned bits, int64_t first, int64_t step);
  Value subtract(Operand lhs, uint32_t lhsFactor, Operand rhs,
                 uint32_t rhsFactor, unsigned bits);
  Value getLargest(Value keys);
  Value packIndices();
  Value markWinners();

  Emitter &emit;
  Operand input;
  unsigned axis;
  int64_t count;
  bool isSmallest;
  SmallVector<int64_t> reduced;
};
} // namespace

Value Search::getIndices(unsigned bits, int64_t first, int64_t step) {
  SmallVector<int64_t> shape(reduced.size(), 1);
  shape[axis] = count;
  return emit.constant(shape, bits,
                       Sampling::get(count, step, first, 1).positions);
}

Value Search::subtract(Operand lhs, uint32_t lhsFactor, Operand rhs,
                       uint32_t rhsFactor, unsigned bits) {
  return emit.binary(BinaryKind::Sub, lhs, rhs, Output::getPlain(bits), {},
                     OperandScalingAttr::get(lhs.value.getContext(),
                                             hw::OperandScaling::Factors,
                                             lhsFactor, rhsFactor));
}

Value Search::getLargest(Value keys) {
  return emit.reduce(ReduceKind::Max, keys, reduced,
                     Output::getPlain(getBits(keys)));
}

/// The key is `256 * value - index`, with values within -128..127. Only the
/// lowest value saturates, to its key for index 0, which wins only if it
/// should.
Value Search::packIndices() {
  IntRange range = getRange(input);
  int32_t first = isSmallest ? range.max : range.min;
  Operand indices(getIndices(8, first, isSmallest ? -1 : 1), first,
                  input.isUnsigned);
  Operand values(input.value, range.min + (isSmallest ? 127 : 128),
                 input.isUnsigned);
  Value key = getLargest(isSmallest ? subtract(indices, 1, values, 256, 16)
                                    : subtract(values, 256, indices, 1, 16));
  Value value = emit.binary(BinaryKind::Add, key, emit.scalar(key, 127),
                            Output::getPlain(16), {1, 8});
  return subtract(value, 256, key, 1, 32);
}

/// The key is `-index` where the value is the best, and lower elsewhere.
Value Search::markWinners() {
  unsigned bits = getBits(input.value) < 32 && count <= 32768 ? 16 : 32;
  Operand best =
      input.with(emit.reduce(isSmallest ? ReduceKind::Min : ReduceKind::Max,
                             input, reduced, getOutputLike(input)));
  Value gaps = emit.binary(BinaryKind::Sub, isSmallest ? best : input,
                           isSmallest ? input : best, Output::getPlain(bits));
  Value indices = getIndices(bits, 0, 1);
  Value key = getLargest(
      bits == 16
          ? subtract(gaps, count, indices, 1, bits)
          : combine(emit, BinaryKind::Sub,
                    combine(emit, BinaryKind::Mul, gaps, count), indices));
  return combine(emit, BinaryKind::Mul, key, -1);
}

static Value expandArgMax(ArgMaxOp op, Rewriter &emit) {
  return emit.reshape(Search(op, emit).run(), getShape(op));
}

void fit::populateArgMaxRewrites(RewriteSet &rewrites) {
  rewrites.add(expandArgMax);
}
