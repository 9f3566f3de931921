//===- Micro.h - What TFLite Micro needs for a model ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_C_MICRO_H
#define ETHOSU_LIB_TARGET_C_MICRO_H

#include "EthosU/Target/TFLite/CompiledModel.h"

namespace ethosu::tflite {

/// The method of MicroMutableOpResolver that adds the operator `name`, without
/// its "Add". Empty if there is none.
llvm::StringRef getResolverMethod(llvm::StringRef name);

/// Enough for the planned tensors, and for all that the interpreter and the
/// reference or CMSIS-NN kernels put beside them.
int64_t getRecommendedArena(const CompiledModel &model);

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_C_MICRO_H
