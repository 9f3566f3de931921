//===- Rewrite.h - Rewrites of ethosu ops ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What fitting and simplification share: a way to write a rewrite as a function
// from an op to its replacement, and a driver that touches only ethosu ops.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_REWRITE_H
#define ETHOSU_LIB_TRANSFORMS_REWRITE_H

#include "EthosU/Dialect/EthosU/CompositeOps.h"
#include "EthosU/Dialect/EthosU/ComputeOps.h"
#include "EthosU/Dialect/EthosU/Emitter.h"
#include "EthosU/Dialect/EthosU/MovementOps.h"
#include "EthosU/Hardware/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

namespace ethosu {

/// Emits the replacement of an op, at its place and with its location.
class Rewriter : public Emitter {
public:
  Rewriter(mlir::RewriterBase &base, mlir::Location loc,
           const hw::Limits &limits)
      : Emitter(base, loc), base(base), limits(limits) {}

  mlir::RewriterBase &base;
  const hw::Limits &limits;
};

class RewriteSet {
public:
  using Function = std::function<mlir::Value(mlir::Operation *, Rewriter &)>;

  explicit RewriteSet(const hw::Limits &limits) : limits(limits) {}

  /// `rewrite` returns the value that replaces an op, or else null without
  /// having built anything. `Op` may be an interface. Rewrites are tried in the
  /// order in which they were added, also on the ops that they emit.
  template <typename Op>
  void add(mlir::Value (*rewrite)(Op, Rewriter &)) {
    functions.emplace_back([rewrite](mlir::Operation *op, Rewriter &emit) {
      auto typed = llvm::dyn_cast<Op>(op);
      return typed ? rewrite(typed, emit) : mlir::Value();
    });
  }

  /// Rewrites and folds the ethosu ops of `module`, and erases the dead ones,
  /// until nothing changes. The attributes that other dialects have put on an
  /// op move to its replacement.
  mlir::LogicalResult apply(mlir::ModuleOp module) const;

private:
  std::vector<Function> functions;
  const hw::Limits &limits;
};

/// Tells a rewriter to move the attributes that other dialects have put on an
/// op, such as the name of its tensor, to the op that replaces it.
struct AnnotationMover : mlir::RewriterBase::Listener {
  using Listener::notifyOperationReplaced;
  void notifyOperationReplaced(mlir::Operation *op,
                               mlir::ValueRange replacement) override;
};

bool isEthosUOp(mlir::Operation *op);
/// The ethosu ops in `module`, each after those that it uses.
llvm::SmallVector<mlir::Operation *> collectEthosUOps(mlir::ModuleOp module);

inline bool isElementwise(mlir::Operation *op) {
  return llvm::isa_and_present<BinaryElementwiseOp, UnaryElementwiseOp,
                               IdentityOp>(op);
}
/// Whether `value` has the rank and the batch of the NPU's feature maps.
inline bool isImage(mlir::Value value) {
  return getShape(value).size() == 4 && getShape(value)[0] == 1;
}
inline Operand getInput(ComputeOpInterface op, unsigned index = 0) {
  return {op->getOperand(index), op.getInputFormat(index)};
}
inline Output getOutput(ComputeOpInterface op) {
  return {getBits(op->getResult(0)), op.getOutput()};
}
/// The output that stores a value as `operand` holds it.
inline Output getOutputLike(Operand operand) {
  return {getBits(operand.value), {operand.zeroPoint, operand.isUnsigned}};
}

/// A copy of `op` with other inputs, and a result of another shape.
ComputeOpInterface rebuild(Emitter &emit, ComputeOpInterface op,
                           mlir::ValueRange inputs,
                           llvm::ArrayRef<int64_t> shape);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_REWRITE_H
