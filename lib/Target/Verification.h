//===- Verification.h - Checking what was imported ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_VERIFICATION_H
#define ETHOSU_LIB_TARGET_VERIFICATION_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"

namespace ethosu {

/// Runs the verifiers, for a reader who has the file and has never seen its IR.
inline mlir::LogicalResult verifyInOneLine(mlir::ModuleOp module) {
  std::string message;
  {
    mlir::ScopedDiagnosticHandler handler(
        module.getContext(), [&](mlir::Diagnostic &diagnostic) {
          if (!message.empty())
            return;
          llvm::raw_string_ostream os(message);
          if (auto name = dyn_cast<mlir::NameLoc>(diagnostic.getLocation()))
            os << name.getName() << ": ";
          os << diagnostic;
        });
    if (succeeded(verify(module)))
      return mlir::success();
  }
  return emitError(module.getLoc(), message);
}

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_VERIFICATION_H
