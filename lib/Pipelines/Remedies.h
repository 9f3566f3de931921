//===- Remedies.h - Flags that would make a model fit ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_PIPELINES_REMEDIES_H
#define ETHOSU_LIB_PIPELINES_REMEDIES_H

#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

/// Compiles the model again, with other options.
using Attempt =
    llvm::function_ref<llvm::Expected<Compilation>(const CompileOptions &)>;

/// Adds to `message` the flags with which the model has been found to fit, and
/// its smallest plan, if it has one.
llvm::Error explainNotFitting(std::string message,
                              const CompileOptions &options, Attempt attempt);

} // namespace ethosu

#endif // ETHOSU_LIB_PIPELINES_REMEDIES_H
