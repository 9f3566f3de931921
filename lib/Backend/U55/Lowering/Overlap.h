//===- Overlap.h - Whether commands touch the same bytes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The simulator answers the same questions with code of its own, so that each
// checks the other.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_OVERLAP_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_OVERLAP_H

#include "Backend/U55/Model/U55Target.h"

namespace ethosu::u55 {

/// Spans that cover all that a command reads and writes.
struct Traffic {
  llvm::SmallVector<hw::Span, 4> reads, writes;

  static Traffic get(const KernelOperation &op, const U55Target &target);
  bool overwrites(const hw::Span &span) const;
  bool conflictsWith(const Traffic &other) const;
};

/// The highest BLOCKDEP with which `next` reads nothing that `previous` has yet
/// to write. BLOCKDEP is how many jobs of an operation may overlap the last
/// blocks of the one before. It is 0 wherever Arm's compiler does not rely on
/// the order of jobs.
unsigned getSafeBlockDependency(const KernelOperation &previous,
                                const KernelOperation &next,
                                const U55Target &target);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_OVERLAP_H
