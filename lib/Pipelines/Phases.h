//===- Phases.h - The pipeline, in three parts ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_PIPELINES_PHASES_H
#define ETHOSU_LIB_PIPELINES_PHASES_H

#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

/// Makes one static graph of the TOSA in a module. Other models can skip it.
void addTosaPreparation(mlir::OpPassManager &passes,
                        const CompileOptions &options);
/// A flag of ethosu-compile that only sets one of the CompileOptions.
struct Setting {
  /// Without its dashes.
  llvm::StringRef name, help;
  bool isSwitch, isList;
};
std::vector<Setting> getSettings();

/// A name that matches nothing is more likely a slip than a wish.
llvm::Error checkIgnoredOperators(const CompileOptions &options);

/// Afterwards the source operators are those that have to run somewhere.
void addPreparation(mlir::OpPassManager &passes, const CompileOptions &options);
/// Afterwards every op has its stripes, and every tensor its address.
void addPlanning(mlir::OpPassManager &passes, const CompileOptions &options);
/// Afterwards the `npu` IR is finished.
void addCodeGeneration(mlir::OpPassManager &passes,
                       const CompileOptions &options);

} // namespace ethosu

#endif // ETHOSU_LIB_PIPELINES_PHASES_H
