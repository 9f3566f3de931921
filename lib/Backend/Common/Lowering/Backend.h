//===- Backend.h - What the passes ask of a generation of NPU -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A generation implements both classes in its Lowering folder, and
// Backends.cpp picks it. No pass knows more of an NPU than it can ask here.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_BACKEND_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_BACKEND_H

#include "Backend/Common/Model/Limits.h"
#include "Cascader/Kernels.h"
#include "Dialect/EthosU/Emitter.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace ethosu {

class KernelSelector;
class RewriteSet;
struct Network;

/// What a tensor is to the operation that addresses it.
enum class Role {
  Input,
  Result,
  /// The result of an `ethosu.identity`.
  CopyResult,
};

/// Fitting runs its patterns twice.
enum class FitStage {
  /// Makes every op native.
  Expansion,
  /// Only now is it known which views are left for a copy to carry out.
  Movement,
};

class Backend {
public:
  /// The back end of the NPU that `module` names. Reports an error, and returns
  /// null, if it names none.
  static std::unique_ptr<Backend> get(mlir::ModuleOp module);
  virtual ~Backend() = default;

  const hw::System &getSystem() const { return system; }
  const hw::Limits &getLimits() const { return system.target->getLimits(); }

  /// Why no expansion can make the NPU compute `op` exactly, if none can. It
  /// has the form "its indices are computed at run time; make them a constant".
  virtual std::optional<std::string> findRefusal(mlir::Operation *op) const = 0;
  /// What keeps `op` from being native, which is to run as it is, if anything.
  virtual std::optional<std::string>
  findObstacle(mlir::Operation *op) const = 0;

  // These say whether a native `op` would stay so after one change.
  virtual bool canProduce(ComputeOpInterface op,
                          const Output &output) const = 0;
  virtual bool canRead(ComputeOpInterface op, Operand firstInput) const = 0;
  virtual bool canBroadcast(ComputeOpInterface op, unsigned input) const = 0;
  /// Whether fitting could still expand `op` with other scales and another
  /// output.
  virtual bool canScale(ScaledOpInterface op,
                        llvm::ArrayRef<hw::ChannelScale> channels,
                        const Output &output) const = 0;
  /// Whether strides alone can reach a tensor of `shape` that lies at `map`.
  virtual bool canAddress(const IndexMap &map, const hw::Shape &shape,
                          Role role) const = 0;

  /// Picks the expansions of lib/Transforms/Decompose for what is not native,
  /// and adds its own.
  virtual void populateFitPatterns(RewriteSet &patterns,
                                   FitStage stage) const = 0;
  /// Adds the simplifications that pay only on this NPU.
  virtual void populateSimplifyPatterns(RewriteSet &patterns) const = 0;

  virtual std::unique_ptr<KernelSelector> createSelector() const = 0;
  /// Adds the passes from a plan to finished `npu` IR.
  virtual void buildCodeGeneration(mlir::OpPassManager &passes) const = 0;

protected:
  explicit Backend(hw::System system) : system(std::move(system)) {}

private:
  hw::System system;
};

/// Turns native ops into kernels for the cascader, and remembers them.
class KernelSelector {
public:
  virtual ~KernelSelector() = default;

  struct Selection {
    cascader::Kernel kernel;
    /// The operands that it reads from memory, in the NPU's order.
    llvm::SmallVector<unsigned, 2> inputs;
    /// How many of the NPU's elements make one of the op's.
    unsigned lanes = 1;
  };
  virtual Selection select(ComputeOpInterface op) = 0;

  virtual const cascader::Kernels &getKernels() const = 0;
  /// The cycle model's figure for the streams that `plan` would become.
  virtual int64_t score(const Network &network,
                        const cascader::Plan &plan) const = 0;
};

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_BACKEND_H
