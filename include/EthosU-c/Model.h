//===- Model.h - C interface that runs a compiled model -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs a compiled .tflite file, ours or Vela's, on the simulator. After a
// failure, `ethosuGetLastError` gives the cause.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_C_MODEL_H
#define ETHOSU_C_MODEL_H

#include "EthosU-c/Simulator.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this header is C.

/// A model and its state, which lasts from one run to the next. One thread may
/// run it at a time.
typedef struct EthosUModel EthosUModel;

/// Describes an input or an output, for as long as its model lives.
typedef struct {
  const char *name;
  /// Such as "int8".
  const char *type;
  const int32_t *shape;
  size_t rank;
  /// In bytes.
  size_t size;
  /// real = scale * (integer - zeroPoint). Both are 0 unless the tensor has
  /// exactly one scale.
  float scale;
  int64_t zeroPoint;
} EthosUTensor;

// NOLINTEND(modernize-use-using)

/// Reads `file`, which the caller may free afterwards. Returns NULL on failure.
EthosUModel *ethosuModelCreate(const uint8_t *file, size_t size);

/// Return arrays of `*count` descriptions.
const EthosUTensor *ethosuModelGetInputs(const EthosUModel *model,
                                         size_t *count);
const EthosUTensor *ethosuModelGetOutputs(const EthosUModel *model,
                                          size_t *count);

/// The number of operators that need an interpreter. Only a model with none can
/// run here.
size_t ethosuModelGetNumCpuOperators(const EthosUModel *model);

/// Checks and runs one inference, with a buffer of the described size for each
/// input and each output. Returns 0 on success.
int ethosuModelRun(EthosUModel *model, const void *const *inputs,
                   void *const *outputs);

void ethosuModelDestroy(EthosUModel *model);

#ifdef __cplusplus
}
#endif

#endif // ETHOSU_C_MODEL_H
