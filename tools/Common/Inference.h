//===- Inference.h - One inference, on tensors in files -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TOOLS_COMMON_INFERENCE_H
#define ETHOSU_TOOLS_COMMON_INFERENCE_H

#include "EthosU/Target/TFLite/CompiledModel.h"

namespace ethosu {

struct InferenceRequest {
  /// A file for each input: an .npy array, or else raw bytes. With none, the
  /// inputs are noise from `seed`, or else zeros.
  std::vector<std::string> inputPaths;
  std::optional<unsigned> seed;
  /// Whether to fill in Inference::outputArrays.
  bool wantsArrays = false;
};

struct Inference {
  /// The raw bytes of each tensor.
  std::vector<std::string> inputs, outputs;
  /// The outputs as .npy files.
  std::vector<std::string> outputArrays;
};

bool isArrayPath(llvm::StringRef path);

/// Runs `model`, whose file has the bytes `file`. For CPU operators, and for
/// arrays, it calls ethosu-interpret, which has the real kernels and NumPy.
llvm::Expected<Inference> infer(const tflite::CompiledModel &model,
                                llvm::StringRef file,
                                const InferenceRequest &request);

} // namespace ethosu

#endif // ETHOSU_TOOLS_COMMON_INFERENCE_H
