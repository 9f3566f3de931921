//===- Host.h - What the front ends leave to the host ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_COMMON_HOST_H
#define ETHOSU_LIB_CONVERSION_COMMON_HOST_H

#include "Backend/Common/Lowering/Backend.h"
#include "llvm/ADT/DenseSet.h"

namespace ethosu {

/// Why an operator stays on the CPU: for tools, and in words for the user.
struct Refusal {
  RefusalKind kind;
  std::string reason;

  static Refusal getUnsupported(llvm::StringRef reason) {
    return {RefusalKind::Unsupported, reason.str()};
  }
};

/// Why the user wants `op`, which is of the kind `operatorName`, on the CPU.
std::optional<Refusal> findUserRefusal(mlir::Operation *op,
                                       llvm::StringRef operatorName,
                                       llvm::ArrayRef<std::string> ignored);

void keepOnHost(mlir::Operation *op, const Refusal &refusal);

/// Sets `backend` to that of `module`, or leaves it null if that names no
/// system. Nothing is then refused for the sake of an NPU.
mlir::LogicalResult findBackend(mlir::ModuleOp module,
                                std::unique_ptr<Backend> &backend);
/// Emits a remark with that reason, if `op` has one.
void remarkIfOnHost(mlir::Operation *op, llvm::StringRef operatorName);

/// Gives each tensor that the host reads an op of its own, even if the operator
/// that made it changed nothing.
class HostTensors {
public:
  /// Returns `value`, or a copy if the NPU did not make it or it is taken.
  mlir::Value claim(Emitter emit, mlir::Value value);

private:
  llvm::DenseSet<mlir::Value> claimed;
};

/// Erases the dead ops of `block`, and takes out the `lowered` ones. A result
/// that the host reads first goes to `handToHost`, which replaces its uses or
/// leaves them to keep the operator.
void eraseLowered(mlir::Block &block,
                  llvm::DenseSet<mlir::Operation *> &lowered,
                  llvm::function_ref<void(mlir::OpResult)> handToHost);

} // namespace ethosu

#endif // ETHOSU_LIB_CONVERSION_COMMON_HOST_H
