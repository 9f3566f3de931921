//===- Copies.h - Any strided copy, as kernel operations ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_COPIES_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_COPIES_H

#include "Backend/Common/Lowering/Backend.h"
#include "Transforms/Utils/Budget.h"

namespace ethosu {

/// Whether `value` is a constant that can be stored just as it is read. A large
/// repetition is made at run time instead, to spare flash.
bool isStoredConstant(mlir::Value value);

/// Emits copies that the NPU can run.
class Copier {
public:
  Copier(Emitter emit, const Backend &backend, const Budget &budget)
      : emit(emit), backend(backend), budget(budget),
        maxExtent(backend.getLimits().extent) {}

  /// Appends to `pieces` what it takes to put `value` at `destination`. If
  /// `value` is a view, its source must be stored densely.
  void copy(mlir::Value value, const IndexMap &destination,
            llvm::SmallVectorImpl<Piece> &pieces);
  /// A dense tensor of its own that equals `value`.
  mlir::Value materialize(mlir::Value value);

  /// One loop of a copy.
  struct Loop {
    int64_t size, from, to;
  };
  /// A nest of loops, outermost first, from a value's elements to a result's.
  struct Nest {
    int64_t from, to;
    llvm::SmallVector<Loop> loops;
  };

private:
  void copyNest(mlir::Value source, Nest nest,
                llvm::SmallVectorImpl<Piece> &pieces);
  void repeat(mlir::Value source, const Nest &nest, unsigned axis,
              llvm::SmallVectorImpl<Piece> &pieces);
  void unroll(mlir::Value source, Nest nest,
              llvm::SmallVectorImpl<Piece> &pieces);
  int64_t getMaxDepth(mlir::Value source) const;

  Emitter emit;
  const Backend &backend;
  const Budget &budget;
  int64_t maxExtent;
};

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_COPIES_H
