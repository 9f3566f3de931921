//===- Micro.h - What a model needs of TFLite Micro -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_MICRO_H
#define ETHOSU_LIB_TARGET_TFLITE_MICRO_H

#include "EthosU/Target/TFLite/CompiledModel.h"

namespace ethosu::tflite {

/// CPU operators of one kind that stock TFLite Micro cannot run.
struct MissingKernel {
  /// The builtin's name, or the custom code.
  std::string name;
  /// The distinct types of the inputs and of the results, as in
  /// `uint8, int32 -> uint8`.
  std::string types;
  /// As in "TFLite Micro has no kernel for TOPK_V2".
  std::string reason;
  /// How many such operators the model has.
  int64_t count = 1;

  /// One line with all of the above.
  std::string describe() const;
};

/// In the order in which the model first has them.
std::vector<MissingKernel> findMissingKernels(const CompiledModel &model);

/// The method of MicroMutableOpResolver that adds the operator `name`, without
/// its "Add". Empty if there is none.
llvm::StringRef getResolverMethod(llvm::StringRef name);

/// The size of the MicroResourceVariables that the interpreter must be given.
int64_t countResourceVariables(const CompiledModel &model);

/// Roughly what the CPU runs in one inference, if each operator runs once.
int64_t estimateInstructions(const CompiledModel &model);

/// Enough for the planned tensors, and for all that the interpreter and the
/// reference or CMSIS-NN kernels put beside them.
int64_t getRecommendedArena(const CompiledModel &model);

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_MICRO_H
