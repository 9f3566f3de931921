//===- IndexMap.h - Strided maps between tensors --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_INDEXMAP_H
#define ETHOSU_LIB_DIALECT_ETHOSU_INDEXMAP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace ethosu {

/// Says where each element of one tensor lies in another, both in row-major
/// order. An index is written as digits over `axes`, most significant first,
/// and maps to `offset + sum(digit * stride)`.
///
/// The map knows nothing of either shape, so a reshape is the identity, and
/// slices, transposes, reversals and broadcasts are all one kind of thing. It
/// is kept with the fewest axes, so equal maps compare equal.
class IndexMap {
public:
  struct Axis {
    int64_t size, stride;

    bool operator==(const Axis &) const = default;
  };

  IndexMap() = default;
  IndexMap(int64_t offset, llvm::ArrayRef<Axis> axes);
  IndexMap(int64_t offset, llvm::ArrayRef<int64_t> sizes,
           llvm::ArrayRef<int64_t> strides);

  static IndexMap getIdentity(int64_t numElements);
  /// `sizes` elements from `origin`, in a tensor of `shape`. A step may be
  /// negative, or zero to repeat; no steps means steps of 1.
  static IndexMap getSlice(llvm::ArrayRef<int64_t> shape,
                           llvm::ArrayRef<int64_t> origin,
                           llvm::ArrayRef<int64_t> sizes,
                           llvm::ArrayRef<int64_t> steps = {});
  /// Axis `i` of the result is axis `permutation[i]` of a tensor of `shape`.
  static IndexMap getTranspose(llvm::ArrayRef<int64_t> shape,
                               llvm::ArrayRef<int64_t> permutation);

  int64_t getOffset() const { return offset; }
  llvm::ArrayRef<Axis> getAxes() const { return axes; }
  int64_t getNumElements() const;
  int64_t getMinIndex() const;
  int64_t getMaxIndex() const;
  bool isIdentity() const { return *this == getIdentity(getNumElements()); }

  /// This map followed by `next`, if strides can express that.
  std::optional<IndexMap> then(const IndexMap &next) const;
  /// The inverse, if this map is a permutation.
  std::optional<IndexMap> invert() const;
  /// One stride for each axis of `shape`, if that is all it takes. The stride
  /// of an axis of size 1 is 0.
  std::optional<llvm::SmallVector<int64_t>>
  getStrides(llvm::ArrayRef<int64_t> shape) const;

  /// Calls `visit` with the image of each run of the last axis, in order.
  void
  forEachRun(llvm::function_ref<void(int64_t first, Axis run)> visit) const;
  /// Calls `visit` with the image of each index, in order.
  void forEachIndex(llvm::function_ref<void(int64_t)> visit) const;

  bool operator==(const IndexMap &) const = default;
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM finds it by this name.
  friend llvm::hash_code hash_value(const IndexMap &map) {
    llvm::hash_code hash = llvm::hash_value(map.offset);
    for (Axis axis : map.axes)
      hash = llvm::hash_combine(hash, axis.size, axis.stride);
    return hash;
  }

private:
  int64_t offset = 0;
  llvm::SmallVector<Axis, 4> axes;
};

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_INDEXMAP_H
