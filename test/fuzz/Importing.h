//===- Importing.h - A context for one input ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TEST_FUZZ_IMPORTING_H
#define ETHOSU_TEST_FUZZ_IMPORTING_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/MLIRContext.h"

namespace ethosu::fuzz {

/// Lends a context for one input, and keeps its diagnostics.
class Importing {
public:
  /// The last diagnostic.
  llvm::Error getError() const { return llvm::createStringError(message); }

  mlir::MLIRContext *const context = getContext();

private:
  /// A context never frees its attributes, so one for all inputs would run out
  /// of memory. A new one for each would take most of the time.
  static mlir::MLIRContext *getContext() {
    static std::optional<mlir::MLIRContext> shared;
    static unsigned uses = 0;
    if (uses++ % 1024 == 0)
      shared.emplace(mlir::MLIRContext::Threading::DISABLED);
    return &*shared;
  }

  std::string message;
  mlir::ScopedDiagnosticHandler handler{
      context, [this](mlir::Diagnostic &error) { message = error.str(); }};
};

} // namespace ethosu::fuzz

#endif // ETHOSU_TEST_FUZZ_IMPORTING_H
