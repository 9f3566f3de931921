//===- Task.h - Commands, as the passes see them ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_TASK_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_TASK_H

#include "Backend/Common/Model/Cost.h"
#include "Backend/Common/Model/Waits.h"
#include "Overlap.h"
#include "mlir/IR/Builders.h"

#include <variant>

namespace ethosu {

/// Where the encoded weights and scales of an operation lie.
struct Streams {
  llvm::SmallVector<hw::Span, 2> weights, scales;

  /// Lays them out from the start of `place`, in the order in which one copy
  /// moves them: each stream of weights after its scales. Only their lengths
  /// count. Returns the span of them all.
  hw::Span pack(const hw::Span &place);
};

/// What takes one place in a queue of the NPU, in the terms of its generation:
/// a kernel operation, a chain of them, or a copy of more than one span.
class Task {
public:
  virtual ~Task() = default;

  /// Whether it waits in the queue of the copies.
  virtual bool isCopy() const { return false; }
  virtual Traffic getTraffic() const = 0;
  virtual hw::Cost estimateCost(const hw::System &system) const = 0;

  // These two are for kernel operations.
  virtual void setStreams(const Streams &) {}
  /// Sets the highest BLOCKDEP with which it reads nothing that `previous` has
  /// yet to write, and returns it. BLOCKDEP is how many jobs of an operation
  /// may overlap the last blocks of the one before. It is 0 wherever Arm's
  /// compiler does not rely on the order of jobs, and if `previous` is null.
  virtual unsigned overlap(const Task * /*previous*/) { return 0; }

  /// How many ops stand for it in the IR.
  virtual unsigned getNumOps() const { return 1; }
  /// Returns the first of them.
  virtual mlir::Operation *createOps(mlir::OpBuilder &builder,
                                     mlir::Location loc) const = 0;
};

/// A copy of contiguous bytes.
struct Copy {
  hw::Span source, destination;
  bool operator==(const Copy &) const = default;
};

using Command =
    std::variant<std::unique_ptr<Task>, Copy, hw::KernelWait, hw::DmaWait>;

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_TASK_H
