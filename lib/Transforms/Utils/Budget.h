//===- Budget.h - A bound on what ops expand into -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_UTILS_BUDGET_H
#define ETHOSU_LIB_TRANSFORMS_UTILS_BUDGET_H

#include "Dialect/EthosU/Emitter.h"
#include "Support/Limits.h"
#include "mlir/IR/PatternMatch.h"

namespace ethosu {

/// Counts compute ops as a builder makes them. A few bytes of a model can ask
/// for millions, such as one for each image of a batch.
class Budget : public mlir::RewriterBase::ForwardingListener {
public:
  /// Starts with the ops in `root`.
  explicit Budget(mlir::Operation *root, Listener *next = nullptr,
                  int64_t most = limits::npuOperations);

  /// For a loop that is about to make `count` ops. Returns null if it may.
  /// Otherwise it returns a stand-in for the loop's result, and that spends the
  /// budget which is listening.
  static mlir::Value preempt(Emitter &emit, int64_t count,
                             llvm::ArrayRef<int64_t> shape, unsigned bits,
                             int64_t room = limits::npuOperations);

  /// Counts a pattern that has replaced `op`.
  void chargeRewrite(mlir::Operation *op);

  /// How many more ops may be made.
  int64_t getRoom() const { return isSpent() ? 0 : most - count; }
  /// Once it is, the IR is of no use.
  bool isSpent() const { return culprit.has_value(); }
  /// Emits an error if it is spent.
  mlir::LogicalResult check() const;

  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationErased(mlir::Operation *op) override;

private:
  void charge(mlir::Operation *op);

  int64_t most, count = 0, rewrites = 0;
  std::optional<mlir::Location> culprit;
};

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_UTILS_BUDGET_H
