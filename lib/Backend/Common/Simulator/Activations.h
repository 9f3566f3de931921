//===- Activations.h - Functions of 16-bit values -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_ACTIVATIONS_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_ACTIVATIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace ethosu::sim {

/// TFLite's int16 activations, from units of 1/12288 to units of 1/32768.
int64_t applyTanh(int64_t value);
int64_t applySigmoid(int64_t value);
/// The 256 points of the sigmoid that both interpolate, in units of 1/65536.
llvm::ArrayRef<uint16_t> getSigmoidPoints();

/// Looks up `indices`, which have 16 bits, in 512 pairs of a base and a slope.
llvm::Error interpolate(llvm::ArrayRef<uint8_t> table,
                        llvm::MutableArrayRef<int64_t> indices);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_ACTIVATIONS_H
