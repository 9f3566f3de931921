//===- RawModel.h - Reads an .npz back ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_RAW_RAWMODEL_H
#define ETHOSU_LIB_TARGET_RAW_RAWMODEL_H

#include "EthosU/Target/TFLite/CompiledModel.h"
#include "llvm/Support/Allocator.h"

namespace ethosu {

/// Reads the raw output at `path`, ours or Vela's, as a model with one NPU
/// operator. The result refers to `storage`.
llvm::Expected<tflite::CompiledModel>
readRawModel(const std::string &path, llvm::BumpPtrAllocator &storage);

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_RAW_RAWMODEL_H
