//===- Registration.cpp - The flag for TOSA import ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Translation.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

void ethosu::registerTosaTranslation() {
  TranslateToMLIRRegistration(
      "import-tosa", "Translate a .tosa file to the TOSA dialect",
      [](llvm::SourceMgr &sources,
         MLIRContext *context) -> OwningOpRef<Operation *> {
        return importTosa(*sources.getMemoryBuffer(sources.getMainFileID()),
                          context);
      },
      [](DialectRegistry &) {}, llvm::Align(16));
}
