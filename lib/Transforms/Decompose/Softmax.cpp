//===- Softmax.cpp - Expand ethosu.softmax --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Shifts by a row's own amount are multiplications by a power of two here. They
// cost no more, need no subtraction first, and stay defined for flat rows.
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Dialect/EthosU/Reciprocal.h"
#include "Dialect/EthosU/Tabulation.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using enum BinaryKind;

/// The bits that each exponential loses before it is summed.
static constexpr unsigned sumShift = 12;

//===----------------------------------------------------------------------===//
// The 8-bit form, on the host
//===----------------------------------------------------------------------===//

static int64_t roundShift(int64_t value, unsigned shift) {
  return (value + (int64_t(1) << shift >> 1)) >> shift;
}

/// The result, less its type's minimum, for an exponential and its row's sum.
/// The reference saturates twice the reciprocal to `limit`.
static int64_t normalize(int64_t exponential, int64_t sum, unsigned bits,
                         int64_t limit = INT32_MAX) {
  unsigned zeros = llvm::countl_zero(uint32_t(sum));
  int64_t r = getReciprocal(sum << (zeros - 1));
  int64_t product = roundShift(exponential * std::min(2 * r, limit), 31);
  return std::min<int64_t>(roundShift(product, 43 - bits - zeros),
                           llvm::maxUIntN(bits));
}

/// Whether that saturation can show. It happens only if the sum is a power of
/// two.
static bool needsSaturation(ArrayRef<int64_t> exponentials, unsigned bits) {
  for (int64_t sum = 1 << (31 - sumShift); sum <= INT32_MAX; sum *= 2)
    for (int64_t exponential : exponentials)
      if (normalize(exponential, sum, bits) !=
          normalize(exponential, sum, bits, INT64_MAX))
        return true;
  return false;
}

//===----------------------------------------------------------------------===//
// Expansions
//===----------------------------------------------------------------------===//

static Output getTableOutput(DenseIntElementsAttr table, int32_t zeroPoint) {
  Output output{table.getType().getElementTypeBitWidth(), {zeroPoint}};
  output.stage.setTable(table);
  return output;
}

/// Looks up the distance of each element from the largest of its row.
static Value lookUpDistances(SoftmaxOp op, Emitter &emit, Value maxima,
                             DenseIntElementsAttr table) {
  Operand input(op.getIfm(), 0, op.getIsUnsigned());
  return emit.binary(Sub, input, input.with(maxima),
                     getTableOutput(table, llvm::maxIntN(getBits(maxima))),
                     op.getScale());
}

static Value getMaxima(SoftmaxOp op, Emitter &emit) {
  Operand input(op.getIfm(), 0, op.getIsUnsigned());
  return emit.reduceRows(ReduceKind::Max, input, getOutputLike(input));
}

/// The NPU's sums must not overflow, but its additions saturate. So a long row
/// of `terms`, each at most `largest`, is summed in pieces.
static Value sumRows(Emitter &emit, Value terms, int64_t largest) {
  unsigned axis = getShape(terms).size() - 1;
  int64_t length = getShape(terms).back();
  // Pieces start on a whole brick.
  int64_t most = llvm::alignDown(INT32_MAX / largest, hw::brickDepth);
  Value total;
  for (int64_t first = 0; first < length; first += most) {
    Value piece =
        emit.slice(terms, axis, {first, std::min(first + most, length)});
    Value sum = emit.reduceRows(ReduceKind::Sum, piece, Output::getPlain(32));
    total = total ? combine(emit, Add, total, sum) : sum;
  }
  return total;
}

/// The power of two that would bring each positive sum's top bit to bit 31.
static Value getGains(Emitter &emit, Value sums) {
  Value zeros = emit.unary(UnaryKind::Clz, sums, Output::getPlain(32));
  return combine(emit, Shl, emit.scalar(zeros, 1), zeros);
}

static Value expandNarrow(SoftmaxOp op, Emitter &emit,
                          ArrayRef<int64_t> entries) {
  Value maxima = getMaxima(op, emit);
  Value exponentials, terms;
  if (getNumElements(op) >= minElementsForTwoTables) {
    auto shorten = [](int64_t entry) { return roundShift(entry, sumShift); };
    terms =
        lookUpDistances(op, emit, maxima,
                        emit.table(32, llvm::map_to_vector(entries, shorten)));
  } else {
    exponentials = lookUpDistances(op, emit, maxima, op.getExponentials());
    terms = combine(emit, Shr, exponentials, sumShift);
  }
  Value sums = sumRows(emit, terms, 1 << (31 - sumShift));
  Value gains = getGains(emit, sums);
  Value reciprocals =
      emitReciprocal(emit, combineInRange(emit, Mul, sums, gains, 1));

  unsigned bits = getBits(op), shift = 30;
  if (needsSaturation(entries, bits)) {
    reciprocals = combine(emit, Add, reciprocals, reciprocals);
    ++shift;
  }
  if (!exponentials)
    exponentials = lookUpDistances(op, emit, maxima, op.getExponentials());
  Output output = Output::getPlain(bits);
  output.stage.isUnsigned = op.getIsUnsigned();
  output.stage.zeroPoint = IntRange::get(bits, op.getIsUnsigned()).min;
  return assumeNoOverflow(emit.binary(
      Mul, combineInRange(emit, Mul, exponentials, reciprocals, shift), gains,
      output, {1, 43 - bits}));
}

/// With two classes, each result is a function of its lead over the other.
static Value expandPair(SoftmaxOp op, Emitter &emit,
                        ArrayRef<int64_t> entries) {
  int64_t minimum = IntRange::get(8, op.getIsUnsigned()).min;
  auto getResult = [&](int64_t lead) {
    int64_t sum = roundShift(entries[255], sumShift) +
                  roundShift(entries[255 - std::abs(lead)], sumShift);
    return minimum +
           normalize(entries[255 + std::min<int64_t>(lead, 0)], sum, 8);
  };
  Operand input(op.getIfm(), 0, op.getIsUnsigned());
  return lookUpDifferences(
      emit, input,
      llvm::map_to_vector(llvm::seq_inclusive(-maxDifference, maxDifference),
                          getResult));
}

static Value expandWide(SoftmaxOp op, Emitter &emit) {
  Output plain = Output::getPlain(32);
  Value exponentials =
      lookUpDistances(op, emit, getMaxima(op, emit), op.getExponentials());
  Value sums = sumRows(emit, exponentials, INT16_MAX);
  Value gains = getGains(emit, sums);
  // The sum is brought to [2^16, 2^17], and then centred on the table.
  Value reciprocals = assumeNoOverflow(emit.binary(
      Sub, combineInRange(emit, Mul, sums, gains, 15),
      emit.scalar(sums, 3 << 15), getTableOutput(*op.getReciprocals(), 0)));
  return assumeNoOverflow(
      emit.binary(Mul, emit.binary(Mul, exponentials, reciprocals, plain),
                  gains, Output::getPlain(16), {1, 31}));
}

static Value expandSoftmax(SoftmaxOp op, Rewriter &emit) {
  if (getBits(op.getIfm()) == 16)
    return expandWide(op, emit);
  SmallVector<int64_t> entries(op.getExponentials().getValues<int32_t>());
  if (getShape(op).back() == 2 && getBits(op) == 8)
    return expandPair(op, emit, entries);
  return expandNarrow(op, emit, entries);
}

void decompose::populateSoftmaxPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-softmax", expandSoftmax);
}
