//===- ErrorKind.h - Errors that the driver adds to -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_ERRORKIND_H
#define ETHOSU_LIB_SUPPORT_ERRORKIND_H

#include "mlir/IR/Diagnostics.h"

namespace ethosu {

/// An error of any kind but the first has notes, each of which the name of the
/// source operator at its location completes.
enum class ErrorKind { Other, DoesNotFit, NeedsWholeInput, NeedsExtensions };

inline void setErrorKind(mlir::InFlightDiagnostic &error, ErrorKind kind) {
  error.getUnderlyingDiagnostic()->getMetadata().emplace_back(int(kind));
}

inline ErrorKind getErrorKind(mlir::Diagnostic &error) {
  return error.getMetadata().empty()
             ? ErrorKind::Other
             : ErrorKind(error.getMetadata().front().getAsInteger());
}

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_ERRORKIND_H
