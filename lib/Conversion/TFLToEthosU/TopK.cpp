//===- TopK.cpp - TOPK_V2 -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each element becomes a key, with its value in the high bits and its reversed
// index in the low ones. No two keys are equal, and of equal values the first
// has the largest key, which is the order that the kernel gives. Each round
// then takes the largest key out of its row.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Arithmetic.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// Each round adds tens of operations to the command stream.
constexpr int64_t mostRounds = 256;

/// The `count` largest keys of each row, in falling order. None is negative.
static Value takeLargest(Emitter &emit, Value keys, int64_t count) {
  using enum BinaryKind;
  SmallVector<Value> largest;
  for (int64_t round = 0; round < count; ++round) {
    if (round > 0) {
      Value gaps = combine(emit, Sub, largest.back(), keys);
      keys = combine(emit, Mul, keys, combine(emit, Min, gaps, 1));
    }
    largest.push_back(emit.reduce(ReduceKind::Max, keys, {getShape(keys)[0], 1},
                                  Output::getPlain(32)));
  }
  return emit.concat(largest, 1);
}

static SmallVector<Value> lowerTopK(TopKV2Op op, Lowering &lowering) {
  using enum BinaryKind;
  Operand input = lowering.getRaw(op.getInput());
  int64_t count = lowering.getList(op.getK(), 1, "k").front();
  SmallVector<int64_t> shape(getShape(input.value));
  lowering.requireTypes(op.getValues(), getTypes(op.getInput()), "result");
  lowering.requireTypes(op.getIndices(), Int32, "list of indices");
  if (!lowering.requireValid(!shape.empty() && 0 < count &&
                                 count <= shape.back(),
                             "it takes {0} elements from each row of {1}",
                             count, describeList(shape)))
    return {};
  int64_t depth = std::exchange(shape.back(), count);
  unsigned bits = getBits(input.value), indexBits = llvm::Log2_64_Ceil(depth);
  lowering.require(bits + indexBits < 32,
                   "its rows have {0} elements; keep them to {1}", depth,
                   1 << (31 - bits));
  lowering.require(count <= mostRounds, "its k is {0}; keep it to {1}", count,
                   mostRounds);
  if (!lowering.requireShape(op.getValues(), shape))
    return {};

  int64_t unit = int64_t(1) << indexBits;
  int64_t least = IntRange::get(bits, input.isUnsigned).min;
  auto offsets = llvm::map_to_vector(llvm::seq(depth), [&](int64_t index) {
    return -least * unit + unit - 1 - index;
  });
  input.value = lowering.reshape(input.value,
                                 {getNumElements(input.value) / depth, depth});
  Value keys = combine(lowering, Add,
                       combine(lowering, Mul, widen(lowering, input), unit),
                       lowering.constant(depth, 32, offsets));
  keys = takeLargest(lowering, keys, count);

  // Taking half a unit away first makes natural rounding round down.
  Value values =
      combine(lowering, Sub, keys, -least * unit + unit / 2, indexBits);
  Value firstKeys = combine(lowering, Add, combine(lowering, Mul, values, unit),
                            offsets.front());
  Value indices = combine(lowering, Sub, firstKeys, keys);
  values = lowering.identity(values, {bits, {.isUnsigned = input.isUnsigned}});
  return {lowering.reshape(values, shape), lowering.reshape(indices, shape)};
}

void tfl::populateTopKPatterns(Patterns &patterns) {
  patterns.add<TopKV2Op>(Narrow,
                         "Constant k of at most 256; int32 indices; in int16, "
                         "rows of at most 32768",
                         lowerTopK);
}
