//===- Slicing.cpp - What a STRIDED_SLICE selects -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Slicing.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The first index and the count that entry `bit` takes of an axis of `whole`.
static std::pair<int64_t, int64_t> getStridedRange(StridedSliceOp op,
                                                   unsigned bit, int64_t whole,
                                                   int64_t begin, int64_t end,
                                                   int64_t step) {
  int64_t low = step > 0 ? 0 : -1, high = low + whole;
  auto resolve = [&](int64_t index) {
    return std::clamp(index < 0 ? index + whole : index, low, high);
  };
  begin =
      op.getBeginMask() >> bit & 1 ? (step > 0 ? low : high) : resolve(begin);
  if (op.getShrinkAxisMask() >> bit & 1)
    return {begin, step > 0 && begin < whole};
  end = op.getEndMask() >> bit & 1
            ? (step > 0 ? high : low)
            : resolve(op.getOffset() ? begin + end : end);
  return {begin, llvm::divideCeilSigned(end - begin, step)};
}

llvm::Expected<Selection> tfl::getSelection(StridedSliceOp op,
                                            ArrayRef<int64_t> shape,
                                            ArrayRef<int64_t> begins,
                                            ArrayRef<int64_t> ends,
                                            ArrayRef<int64_t> strides) {
  int64_t entries = begins.size(), rank = shape.size(), axis = 0;
  if (entries >= 32)
    return llvm::createStringError("it has " + Twine(entries) + " indices");
  if (ends.size() != begins.size() || strides.size() != begins.size())
    return llvm::createStringError("its lists of indices differ in length");

  Selection selection{SmallVector<int64_t>(rank, 0), llvm::to_vector(shape),
                      SmallVector<int64_t>(rank, 1)};
  auto &[origin, sizes, steps, result] = selection;
  uint32_t newAxes = op.getNewAxisMask() & ~op.getEllipsisMask() &
                     llvm::maskTrailingOnes<uint32_t>(entries);
  for (int64_t bit = 0; bit < entries; ++bit) {
    if (op.getEllipsisMask() >> bit & 1) {
      int64_t later = entries - bit - 1 - llvm::popcount(newAxes >> bit);
      while (axis < rank - later)
        result.push_back(shape[axis++]);
      continue;
    }
    if (newAxes >> bit & 1) {
      result.push_back(1);
      continue;
    }
    if (axis >= rank || strides[bit] == 0)
      return llvm::createStringError(
          llvm::formatv("it indexes axis {0} of {1} with stride {2}", axis,
                        rank, strides[bit]));
    std::tie(origin[axis], sizes[axis]) = getStridedRange(
        op, bit, shape[axis], begins[bit], ends[bit], strides[bit]);
    if (sizes[axis] <= 0)
      return llvm::createStringError("it takes nothing of axis " + Twine(axis));
    if (!(op.getShrinkAxisMask() >> bit & 1))
      result.push_back(sizes[axis]);
    steps[axis++] = strides[bit];
  }
  llvm::append_range(result, shape.drop_front(axis));
  return selection;
}
