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

#ifndef ETHOSU_LIB_TRANSFORMS_UTILS_REWRITE_H
#define ETHOSU_LIB_TRANSFORMS_UTILS_REWRITE_H

#include "Backend/Common/Lowering/Backend.h"
#include "OpUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace ethosu {

class Budget;

/// One way to compute the result of an op: ops that lie apart from the module,
/// and use its values.
struct Candidate {
  std::unique_ptr<mlir::Block> ops = std::make_unique<mlir::Block>();
  mlir::Value result;
};

/// The cycles of a candidate to replace `op`, once it is fitted to the NPU.
using Estimator =
    std::function<int64_t(mlir::Operation *op, const Candidate &)>;

/// What a pattern needs to choose among forms.
struct Choice {
  mlir::Operation *op;
  llvm::StringRef pattern;
  const Estimator &estimate;
};

/// Emits the replacement of an op, at its place and with its location.
class Rewriter : public Emitter {
public:
  Rewriter(mlir::RewriterBase &base, mlir::Location loc, const Backend &backend,
           std::optional<Choice> choice = {})
      : Emitter(base, loc), base(base), backend(backend),
        limits(backend.getLimits()), choice(choice) {}

  /// Emits one way to compute a value, or returns null if it does not apply.
  using Form = llvm::function_ref<Value()>;
  /// Emits the fastest of `forms`. A near tie goes to the earlier, so those
  /// that need less SRAM or flash should come first. Only fitting may choose.
  Value choose(llvm::ArrayRef<Form> forms);
  /// The same, with the op as it is for the first form. Null if that wins.
  Value improve(llvm::ArrayRef<Form> forms);

  mlir::RewriterBase &base;
  const Backend &backend;
  const hw::Limits &limits;

private:
  Value choose(llvm::ArrayRef<Form> forms, bool mayStay);

  std::optional<Choice> choice;
};

/// The named patterns of one pass, and their driver.
class RewriteSet {
public:
  /// Returns the value that replaces an op, or else null without having built
  /// anything.
  using Function = std::function<mlir::Value(mlir::Operation *, Rewriter &)>;

  /// `pass` names the patterns in statistics and traces.
  RewriteSet(mlir::ModuleOp module, const Backend &backend,
             llvm::StringRef pass, llvm::ArrayRef<std::string> disabled)
      : module(module), backend(backend), pass(pass), disabled(disabled),
        patterns(module.getContext()) {}
  RewriteSet(const RewriteSet &) = delete;

  /// Adds a pattern that only saves time or memory, so that the user may switch
  /// it off. `Op` may be an interface. Patterns are tried in the order in which
  /// they were added, also on the ops that they emit.
  template <typename Op>
  void add(llvm::StringLiteral name, mlir::Value (*rewrite)(Op, Rewriter &)) {
    if (declare(name))
      addRequired(name, rewrite);
  }
  /// Adds a pattern without which some op would never be native.
  template <typename Op>
  void addRequired(llvm::StringLiteral name,
                   mlir::Value (*rewrite)(Op, Rewriter &)) {
    Function function = [rewrite](mlir::Operation *op, Rewriter &emit) {
      return rewrite(llvm::cast<Op>(op), emit);
    };
    if constexpr (requires { Op::getOperationName(); })
      insert(name, Op::getOperationName(), std::move(function));
    else
      insert(name, Op::getInterfaceID(), std::move(function));
  }

  /// Makes `name` one that the user may switch off, also for a rewrite that the
  /// pass applies itself. Returns whether it is on.
  bool declare(llvm::StringLiteral name);
  /// Counts and traces a rewrite of `op`.
  void log(llvm::StringRef name, mlir::Operation *op) const;
  /// Reports an error if the user has switched off a name that neither this
  /// set nor the pass's `others` have declared.
  mlir::LogicalResult
  verifyDisabled(llvm::ArrayRef<RewriteSet> others = {}) const;

  /// Rewrites and folds the ethosu ops of the module, and erases the dead ones,
  /// until nothing changes. The attributes that other dialects have put on an
  /// op move to its replacement. No pattern may be added afterwards.
  ///
  /// It always ends: it fails once there are too many ops, or more rewrites
  /// than so many ops can need.
  mlir::LogicalResult apply();
  /// The same for a copy that is only there to be estimated. Nothing is
  /// counted, traced or reported.
  mlir::LogicalResult applyToTrial(mlir::ModuleOp trial, int64_t mostOps);

  /// What its patterns choose their forms by.
  Estimator estimate;

private:
  mlir::LogicalResult applyTo(mlir::ModuleOp target, int64_t mostOps,
                              bool reports);
  class FunctionPattern;
  void insert(llvm::StringRef name, llvm::StringRef root, Function function);
  void insert(llvm::StringRef name, mlir::TypeID root, Function function);

  mlir::ModuleOp module;
  const Backend &backend;
  llvm::StringRef pass;
  llvm::ArrayRef<std::string> disabled;
  llvm::SmallVector<llvm::StringRef> declared;
  mlir::RewritePatternSet patterns;
  std::optional<mlir::FrozenRewritePatternSet> frozen;
  /// Set during `apply`.
  Budget *budget = nullptr;
  bool isReporting = true;
};

/// Tells a rewriter to move the attributes that other dialects have put on an
/// op, such as the name of its tensor, to the op that replaces it.
struct AnnotationMover : mlir::RewriterBase::Listener {
  using Listener::notifyOperationReplaced;
  void notifyOperationReplaced(mlir::Operation *op,
                               mlir::ValueRange replacement) override;
};

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_UTILS_REWRITE_H
