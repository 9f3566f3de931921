//===- Blocks.h - The order of work inside an operation -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_BLOCKS_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_BLOCKS_H

#include "Access.h"
#include "Backend/Common/Model/Formats.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace ethosu::sim {

/// The blocks of a result, in the order in which they are produced: depth
/// fastest, then width, then height.
struct BlockGrid {
  hw::Shape shape, block;

  int64_t count(unsigned axis) const;
  int64_t size() const { return count(0) * count(1) * count(2); }
  /// A block at an edge is clipped to `shape`.
  hw::Box operator[](int64_t index) const;
};

/// The stored rows and columns of an input of `shape` that lie under the
/// windows of the outputs in `box`.
hw::Box getReceptiveField(hw::Box box, hw::Shape shape,
                          const hw::Window &window, const hw::Padding &padding,
                          hw::Upscale upscale);
/// The elements of an input of `shape` that are broadcast to `box`.
hw::Box getBroadcastField(hw::Box box, hw::Shape shape);

/// The largest BLOCKDEP, up to `limit`, with which an operation reads nothing
/// of `ofm` before the previous one has written it in blocks of `block`.
/// `getJobBytes(i)` is what the operation reads in its `i`th job.
int64_t getSafeDependency(int64_t limit, const hw::FeatureMap &ofm,
                          hw::Shape block,
                          llvm::function_ref<ByteSet(int64_t)> getJobBytes);
/// Says that rule C4 is broken for `input`, which the command at `word` writes.
llvm::Error reportEarlyRead(const Access &input, int64_t blockDependency,
                            int64_t safe, size_t word);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_BLOCKS_H
