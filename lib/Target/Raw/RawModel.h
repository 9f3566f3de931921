//===- RawModel.h - Raw output, read back ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_RAW_RAWMODEL_H
#define ETHOSU_LIB_TARGET_RAW_RAWMODEL_H

#include "EthosU/Target/TFLite/CompiledModel.h"
#include "llvm/Support/Allocator.h"

namespace ethosu {

/// What raw output holds, in an .npz or in a delegate of a .pte.
struct RawModel {
  /// Above any array, size or offset of a real model.
  static constexpr int64_t mostBytes = 1 << 29;

  /// The file does not say whether its type is signed.
  struct Tensor {
    std::vector<int64_t> shape;
    int64_t elementBytes = 0, region = 0, offset = 0, zeroPoint = 0;

    /// It saturates, since a damaged file may have any shape.
    uint64_t getBytes() const;
  };

  llvm::ArrayRef<uint8_t> payload, constants;
  int64_t scratchBytes = 0, fastBytes = 0;
  std::vector<Tensor> inputs, outputs;
  /// The state that lies in the scratch memory.
  std::vector<Tensor> variables;
  /// What the persistent region starts as.
  std::vector<uint8_t> persistent;
  std::optional<hw::Origin> origin;

  /// As a model of one operator, which refers to `storage`.
  llvm::Expected<tflite::CompiledModel>
  assemble(llvm::BumpPtrAllocator &storage) const;
};

/// Reads an .npz, ours or Vela's.
llvm::Expected<tflite::CompiledModel>
readRawModel(const std::string &path, llvm::BumpPtrAllocator &storage);

/// The part of an ExecuTorch program that one call of the NPU runs.
struct Delegate {
  /// The method that has it, such as `forward`.
  llvm::StringRef method;
  tflite::CompiledModel model;
  /// The system and the mode that its compiler was given.
  hw::Origin system;
};

bool isExecuTorchProgram(llvm::StringRef file);
/// Reads the Ethos-U delegates of a .pte. `file` must be 8-byte aligned.
llvm::Expected<std::vector<Delegate>>
readDelegates(llvm::StringRef file, llvm::BumpPtrAllocator &storage);

} // namespace ethosu

#endif // ETHOSU_LIB_TARGET_RAW_RAWMODEL_H
