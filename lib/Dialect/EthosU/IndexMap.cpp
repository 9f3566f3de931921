//===- IndexMap.cpp - Strided maps between tensors ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IndexMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace ethosu;
using llvm::ArrayRef;
using llvm::SmallVector;
using Axis = IndexMap::Axis;

static SmallVector<Axis> zipAxes(ArrayRef<int64_t> sizes,
                                 ArrayRef<int64_t> strides) {
  SmallVector<Axis> axes;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    axes.push_back({size, stride});
  return axes;
}

static SmallVector<int64_t> getRowMajorStrides(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t i = shape.size(); i-- > 1;)
    strides[i - 1] = strides[i] * shape[i];
  return strides;
}

IndexMap::IndexMap(int64_t offset, ArrayRef<Axis> givenAxes) : offset(offset) {
  for (Axis axis : givenAxes) {
    if (axis.size == 1)
      continue;
    if (!axes.empty() && axes.back().stride == axis.size * axis.stride)
      axes.back() = {axes.back().size * axis.size, axis.stride};
    else
      axes.push_back(axis);
  }
}

IndexMap::IndexMap(int64_t offset, ArrayRef<int64_t> sizes,
                   ArrayRef<int64_t> strides)
    : IndexMap(offset, zipAxes(sizes, strides)) {}

IndexMap IndexMap::getIdentity(int64_t numElements) {
  return {0, Axis{numElements, 1}};
}

IndexMap IndexMap::getSlice(ArrayRef<int64_t> shape, ArrayRef<int64_t> origin,
                            ArrayRef<int64_t> sizes, ArrayRef<int64_t> steps) {
  SmallVector<int64_t> strides = getRowMajorStrides(shape);
  int64_t offset = 0;
  for (auto [position, stride] : llvm::zip_equal(origin, strides))
    offset += position * stride;
  for (auto [step, stride] : llvm::zip(steps, strides))
    stride *= step;
  return {offset, sizes, strides};
}

IndexMap IndexMap::getTranspose(ArrayRef<int64_t> shape,
                                ArrayRef<int64_t> permutation) {
  SmallVector<int64_t> strides = getRowMajorStrides(shape);
  return {0, llvm::map_to_vector(permutation, [&](int64_t axis) {
            return Axis{shape[axis], strides[axis]};
          })};
}

int64_t IndexMap::getNumElements() const {
  int64_t count = 1;
  for (Axis axis : axes)
    count *= axis.size;
  return count;
}

int64_t IndexMap::getMinIndex() const {
  int64_t index = offset;
  for (Axis axis : axes)
    index += (axis.size - 1) * std::min<int64_t>(axis.stride, 0);
  return index;
}

int64_t IndexMap::getMaxIndex() const {
  int64_t index = offset;
  for (Axis axis : axes)
    index += (axis.size - 1) * std::max<int64_t>(axis.stride, 0);
  return index;
}

/// The digits of `index` over the sizes of `radix`. They take its sign.
static SmallVector<int64_t> getDigits(int64_t index, ArrayRef<Axis> radix) {
  SmallVector<int64_t> digits(radix.size());
  for (size_t i = radix.size(); i-- > 1; index /= radix[i].size)
    digits[i] = index % radix[i].size;
  digits.front() = index;
  return digits;
}

/// Appends `axis` in parts, cut where it would run from one digit of `radix`
/// into the next.
static void appendCutAtCarries(Axis axis, ArrayRef<Axis> radix,
                               SmallVector<Axis> &parts) {
  int64_t period = 1;
  for (Axis digit : llvm::reverse(radix.drop_front())) {
    period *= digit.size;
    if (axis.stride == 0 || period % axis.stride != 0)
      continue;
    int64_t count = period / std::abs(axis.stride);
    if (count > 1 && count < axis.size && axis.size % count == 0) {
      appendCutAtCarries({axis.size / count, axis.stride * count}, radix,
                         parts);
      parts.push_back({count, axis.stride});
      return;
    }
  }
  parts.push_back(axis);
}

std::optional<IndexMap> IndexMap::then(const IndexMap &next) const {
  ArrayRef<Axis> radix = next.axes;
  if (radix.empty())
    return IndexMap(next.offset, axes);
  auto apply = [&](ArrayRef<int64_t> digits) {
    int64_t sum = 0;
    for (auto [digit, axis] : llvm::zip_equal(digits, radix))
      sum += digit * axis.stride;
    return sum;
  };

  SmallVector<Axis> parts;
  for (Axis axis : axes)
    appendCutAtCarries(axis, radix, parts);

  // `next` is linear in its digits, so the result is strided as long as no
  // digit ever carries.
  SmallVector<int64_t> low = getDigits(offset, radix), high = low;
  int64_t first = next.offset + apply(low);
  for (Axis &part : parts) {
    SmallVector<int64_t> step = getDigits(part.stride, radix);
    for (auto [bound, digit] : llvm::zip(part.stride < 0 ? low : high, step))
      bound += digit * (part.size - 1);
    part.stride = apply(step);
  }
  for (auto [least, most, axis] : llvm::zip_equal(low, high, radix))
    if (least < 0 || most >= axis.size)
      return std::nullopt;
  return IndexMap(first, parts);
}

std::optional<IndexMap> IndexMap::invert() const {
  if (getMinIndex() != 0)
    return std::nullopt;
  // Each axis, with the stride that it has on the side that is row-major.
  SmallVector<std::pair<Axis, int64_t>> pairs;
  int64_t dense = 1;
  for (Axis axis : llvm::reverse(axes)) {
    pairs.emplace_back(axis, dense);
    dense *= axis.size;
  }
  llvm::sort(pairs, [](auto &a, auto &b) {
    return std::abs(a.first.stride) < std::abs(b.first.stride);
  });

  SmallVector<Axis> inverse;
  int64_t first = 0, expected = 1;
  for (auto [axis, stride] : pairs) {
    if (std::abs(axis.stride) != expected)
      return std::nullopt;
    expected *= axis.size;
    if (axis.stride < 0)
      first += (axis.size - 1) * stride;
    inverse.insert(inverse.begin(),
                   {axis.size, axis.stride < 0 ? -stride : stride});
  }
  return IndexMap(first, inverse);
}

std::optional<SmallVector<int64_t>>
IndexMap::getStrides(ArrayRef<int64_t> shape) const {
  SmallVector<int64_t> strides(shape.size(), 0);
  SmallVector<Axis> rest(getAxes());
  for (size_t i = shape.size(); i-- > 0;) {
    if (shape[i] == 1)
      continue;
    if (rest.empty() || rest.back().size % shape[i] != 0)
      return std::nullopt;
    Axis axis = rest.pop_back_val();
    strides[i] = axis.stride;
    if (axis.size != shape[i])
      rest.push_back({axis.size / shape[i], axis.stride * shape[i]});
  }
  return strides;
}

static void visitRuns(int64_t first, ArrayRef<Axis> axes,
                      llvm::function_ref<void(int64_t, Axis)> visit) {
  if (axes.size() <= 1)
    return visit(first, axes.empty() ? Axis{1, 1} : axes.front());
  for (int64_t i = 0; i < axes.front().size; ++i)
    visitRuns(first + i * axes.front().stride, axes.drop_front(), visit);
}

void IndexMap::forEachRun(llvm::function_ref<void(int64_t, Axis)> visit) const {
  visitRuns(offset, axes, visit);
}

void IndexMap::forEachIndex(llvm::function_ref<void(int64_t)> visit) const {
  forEachRun([&](int64_t first, Axis run) {
    for (int64_t i = 0; i < run.size; ++i)
      visit(first + i * run.stride);
  });
}
