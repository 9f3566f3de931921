//===- Backend.h - What the passes ask of a generation of NPU -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A generation implements this class in its Lowering folder, and
// Backends.cpp picks it. No pass knows more of an NPU than it can ask here.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_BACKEND_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_BACKEND_H

#include "Backend/Common/Model/Limits.h"
#include "Dialect/EthosU/Emitter.h"
#include "KernelSelector.h"
#include "mlir/IR/BuiltinOps.h"

namespace ethosu {

class RewriteSet;

namespace npu {
struct EncodedWeights;
} // namespace npu

/// What a tensor is to the operation that addresses it.
enum class Role {
  Input,
  Result,
  // Some NPUs can transpose or reverse the results of these ops.
  CopyResult,
  ElementwiseResult,
  WindowResult,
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
  static std::unique_ptr<Backend> get(hw::System system);
  /// Adds the dialects in which the back ends write their commands.
  static void registerDialects(mlir::DialectRegistry &registry);
  virtual ~Backend() = default;

  const hw::System &getSystem() const { return system; }
  const hw::Limits &getLimits() const { return system.target->getLimits(); }
  /// If not, the back end avoids what it can of the settings that Arm's
  /// compiler does not use, and --npu-check-extensions finds the rest.
  bool allowsExtensions() const { return system.allowsExtensions; }

  /// Why no expansion can make the NPU compute `op` exactly, if none can. It
  /// has the form "its indices are computed at run time; make them a constant".
  virtual std::optional<std::string> findRefusal(mlir::Operation *op) const = 0;
  /// What keeps `op` from being native, which is to run as it is, if anything.
  virtual std::optional<std::string>
  findObstacle(mlir::Operation *op) const = 0;

  /// Whether some ops of this kind are native.
  virtual bool hasOperation(mlir::Operation *op) const = 0;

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
                          unsigned bits, Role role) const = 0;
  /// Whether `link`, which is the only user of the last op of `chain`, can take
  /// that result inside the NPU.
  virtual bool canChain(llvm::ArrayRef<ComputeOpInterface> chain,
                        ComputeOpInterface link) const = 0;
  virtual int64_t estimateCycles(const Copy &copy) const = 0;
  /// The cycles that a convolution takes for one micro-block of its result.
  virtual int64_t estimateMicroBlock(int64_t taps, int64_t depth,
                                     unsigned bits) const = 0;

  /// Picks the expansions of lib/Transforms/Decompose for what is not native,
  /// and adds its own.
  virtual void populateFitPatterns(RewriteSet &patterns,
                                   FitStage stage) const = 0;
  /// Adds the simplifications that pay only on this NPU.
  virtual void populateSimplifyPatterns(RewriteSet &patterns) const = 0;

  virtual std::unique_ptr<KernelSelector> createSelector() const = 0;
  /// Why `weights` are not in a form for this NPU, if they are not.
  virtual llvm::Error verifyWeights(npu::WeightsAttr weights) const = 0;
  virtual npu::EncodedWeights encodeWeights(npu::WeightsAttr weights) const = 0;

  /// The task that starts at `op`, whose weights are encoded. Reports an error,
  /// and returns null, if it is not known to work on an NPU.
  virtual std::unique_ptr<Task> readTask(mlir::Operation *op,
                                         const Task *previous) const = 0;
  /// Checks what no command shows by itself.
  virtual llvm::Error
  verifyCommands(llvm::ArrayRef<Command> commands) const = 0;
  /// Spells `commands`, which must verify, and a STOP.
  virtual std::vector<uint32_t>
  encodeCommands(llvm::ArrayRef<Command> commands) const = 0;
  virtual llvm::Expected<std::vector<Command>>
  decodeCommands(llvm::ArrayRef<uint32_t> words) const = 0;

protected:
  explicit Backend(hw::System system) : system(std::move(system)) {}

private:
  hw::System system;
};

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_BACKEND_H
