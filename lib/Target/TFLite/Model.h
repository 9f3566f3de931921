//===- Model.h - Direct access to a TFLite file ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The generated accessors of Schema.fbs, and a checked way to reach them.
// Nothing here depends on MLIR.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_MODEL_H
#define ETHOSU_LIB_TARGET_TFLITE_MODEL_H

#include "Support/FlatBuffers.h"
#include "Target/TFLite/Schema_generated.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Error.h"

namespace ethosu::tflite {

/// The name of the metadata that holds a plan of the arena.
inline constexpr llvm::StringLiteral offlinePlanName =
    "OfflineMemoryAllocation";

/// The custom code of an operator that runs on the NPU.
inline constexpr llvm::StringLiteral npuOperatorName = "ethos-u";
/// The tensor that stands for region 3, if that holds resident weights.
constexpr llvm::StringLiteral residentTensorName = "ethosu.resident";

/// The tensor that stands for region 4, if that holds the state.
constexpr llvm::StringLiteral stateTensorName = "ethosu.state";
/// The custom code of the NPU operators of a model with strips. It differs so
/// that an interpreter, which would not pass the bands, refuses the file.
constexpr llvm::StringLiteral stepOperatorName = "ethos-u-step";
/// The metadata of such a model: a JSON array with the fields of each
/// `#ethosu.strips`.
constexpr llvm::StringLiteral stripsName = "ethosu.strips";

/// Whether `file` claims to be a TFLite model.
bool isTFLiteFile(llvm::StringRef file);

/// Returns the model in `file`, which must be 8-byte aligned and outlive it, or
/// says in one line what the bytes are instead. Every table, vector and buffer
/// of the result lies within `file`; indices and shapes are not checked.
llvm::Expected<const Model *> readModel(llvm::StringRef file);

/// Returns the contents of a buffer of the model in `file`, whether they lie
/// inside the flatbuffer or after it.
llvm::ArrayRef<uint8_t> getBufferData(const Buffer &buffer,
                                      llvm::StringRef file);

/// An offset for each tensor of each subgraph, or -1 where the runtime chooses.
using ArenaPlan = llvm::ArrayRef<llvm::support::little32_t>;

/// Reads the metadata `offlinePlanName` of `model` from its buffer's `data`.
llvm::Expected<ArenaPlan> readArenaPlan(const Model &model,
                                        llvm::ArrayRef<uint8_t> data);

/// Copies them, because a verified file need not align its 64-bit integers.
llvm::SmallVector<int64_t> getZeroPoints(const QuantizationParameters &);

/// Returns the operator that `code` names, in either of its two fields.
BuiltinOperator getBuiltinCode(const OperatorCode &code);

using ethosu::toArrayRef, ethosu::toStringRef, ethosu::toVector;

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_MODEL_H
