//===- Inspection.h - Looking inside a compiled model ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_REPORT_INSPECTION_H
#define ETHOSU_LIB_REPORT_INSPECTION_H

#include "EthosU/Hardware/System.h"
#include "EthosU/Target/TFLite/CompiledModel.h"

namespace ethosu {

/// Prints what `printModelInfo` does, and each setting of the commands that
/// Arm's compiler does not use.
llvm::Error printInfo(const tflite::CompiledModel &model,
                      llvm::raw_ostream &os);

/// Prints the operators in order: for the NPU's, the regions and the commands.
llvm::Error printDisassembly(const tflite::CompiledModel &model,
                             llvm::raw_ostream &os);

/// Prints the estimated cycles of streams that run one after another.
llvm::Error printProfile(llvm::ArrayRef<const hw::Payload *> payloads,
                         const hw::System &system, llvm::raw_ostream &os);
llvm::Error printProfile(const tflite::CompiledModel &model,
                         const hw::System &system, llvm::raw_ostream &os);

} // namespace ethosu

#endif // ETHOSU_LIB_REPORT_INSPECTION_H
