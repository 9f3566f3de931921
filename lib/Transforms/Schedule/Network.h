//===- Network.h - Between the IR and the cascader's graph ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_NETWORK_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_NETWORK_H

#include "Backend/Common/Lowering/Backend.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/EthosUInterfaces.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu {

/// A block of the host and the NPU functions that it calls, as one graph. The
/// pass that plans and the pass that follows the plan both derive it from the
/// IR.
struct Network {
  /// How many times to go from a callee to its `ethosu.lean_form`, while it has
  /// one.
  using Form = unsigned;

  struct Call {
    mlir::func::CallOp op;
    /// In the form that was asked for.
    mlir::func::FuncOp callee;
    hw::Range parts;
    /// The tensors of the arguments and of the results.
    llvm::SmallVector<unsigned> inputs, outputs;

    /// The inputs that are state, and the other inputs with the outputs.
    llvm::SmallVector<unsigned> getStates() const;
    llvm::SmallVector<unsigned> getEdges() const;
  };

  /// One network for each block of the host. The NPU functions must hold no
  /// cascades. Reports an error if they are not fitted and resolved.
  static mlir::FailureOr<std::vector<Network>> getAll(mlir::ModuleOp module,
                                                      const Backend &backend,
                                                      KernelSelector &selector,
                                                      Form form = 0);
  /// The same, for a caller that only reads a plan.
  static mlir::FailureOr<std::vector<Network>> getAll(mlir::ModuleOp module,
                                                      const Backend &backend);

  /// Records `plan` in attributes, and wraps each of its runs in a cascade.
  void annotate(const cascader::Plan &plan) const;

  /// For each compute op that was the first of a cascade, the run from itself.
  using Runs = llvm::DenseMap<mlir::Operation *, cascader::Run>;
  /// Moves the ops of every cascade out into its function.
  static Runs dissolveCascades(mlir::ModuleOp module);
  /// The inverse of `annotate`. Reports an error if the plan is not sound.
  mlir::FailureOr<cascader::Plan> readPlan(const Runs &runs) const;

  cascader::Graph graph;
  /// For each part, its op. The edges of the block have the op that holds it.
  std::vector<mlir::Operation *> ops;
  /// A chain has its first op there. This gives its last.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> lastLinks;
  /// For each tensor, the values that carry its buffer.
  std::vector<llvm::SmallVector<mlir::Value, 2>> values;
  /// The constant tensors, and their contents.
  std::vector<std::pair<unsigned, ConstantView>> constants;
  llvm::SmallVector<Call, 1> calls;
};

/// Reports an error unless the host's tensors can have this alignment.
mlir::LogicalResult verifyHostAlignment(mlir::ModuleOp module, int64_t bytes);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_NETWORK_H
