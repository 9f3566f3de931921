//===- Registration.cpp - Flags for TFLite import and export --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Deployment.h"
#include "Translation.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

void ethosu::registerTFLiteTranslations(
    void (*addDialects)(DialectRegistry &)) {
  TranslateToMLIRRegistration(
      "import-tflite", "Translate a .tflite file to the tfl dialect",
      [](const std::shared_ptr<llvm::SourceMgr> &sources,
         MLIRContext *context) -> OwningOpRef<Operation *> {
        // The file belongs to `sources`, so a share of the one keeps the other.
        return importTFLite(
            {sources, sources->getMemoryBuffer(sources->getMainFileID())},
            context);
      },
      addDialects, llvm::Align(16));
  TranslateFromMLIRRegistration(
      "export-tflite", "Translate the tfl and npu dialects to a .tflite file",
      [](ModuleOp module, raw_ostream &os) -> LogicalResult {
        return success(succeeded(refusePersistentRegion(module)) &&
                       succeeded(packForTFLite(module)) &&
                       succeeded(exportTFLite(module, os)));
      },
      addDialects);
}
