//===- ethosu-translate.cpp - Converts files to and from MLIR -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Output.h"
#include "../Common/Version.h"
#include "EthosU/Pipelines/Registration.h"
#include "EthosU/Target/Host/Translation.h"
#include "Target/CommandStream/Translation.h"
#include "Target/Raw/Translation.h"
#include "Target/TFLite/Translation.h"
#include "Target/Tosa/Translation.h"
#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"

int main(int argc, char **argv) {
  ethosu::registerTFLiteTranslations(ethosu::registerDialects);
  ethosu::registerCommandStreamTranslations(ethosu::registerDialects);
  ethosu::registerHostTranslation(ethosu::registerDialects);
  ethosu::registerRawTranslation(ethosu::registerDialects);
  ethosu::registerTosaTranslation();
  ethosu::addVersion();
  return ethosu::runKeepingOutput(argc, argv, [](int count, char **arguments) {
    return mlir::mlirTranslateMain(count, arguments,
                                   "Ethos-U translation driver\n");
  });
}
