//===- Plan.h - How to code a list of weights -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_CODEC_PLAN_H
#define ETHOSU_LIB_BACKEND_COMMON_CODEC_PLAN_H

#include "Format.h"
#include "llvm/ADT/ArrayRef.h"

#include <array>

namespace ethosu::hw::codec {

/// A mapping, and whether zeros are coded as runs instead of through it.
struct Coder {
  /// The index of a zero that is part of a run.
  static constexpr uint16_t inRun = numCodes;

  Mapping mapping;
  bool hasRuns = false;
  /// The index of each code that the coder was made for.
  std::array<uint16_t, numCodes> indexOf;
};

/// The most weights to plan at once: as many pieces of 64 as fit in one slice.
constexpr size_t maxPlanSize = maxSliceIndices / 64 * 64;

using SliceCallback = llvm::function_ref<void(
    const Coder &, const SliceHeader &, llvm::ArrayRef<uint16_t> codes)>;

/// Divides `codes` into the slices that take fewest bits, as nearly as a quick
/// search can tell, and passes them to `emit` in order.
void planSlices(llvm::ArrayRef<uint16_t> codes, SliceCallback emit);

} // namespace ethosu::hw::codec

#endif // ETHOSU_LIB_BACKEND_COMMON_CODEC_PLAN_H
