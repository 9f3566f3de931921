//===- RealConstants.h - The integers behind float constants --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A converter may dequantise a model's weights, and store only the floats.
// Those still lie on a *grid* of at most 256 evenly spaced values, whose scale
// can be found again.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_REALCONSTANTS_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_REALCONSTANTS_H

#include "Lowering.h"

namespace ethosu::tfl {

/// The elements of a float32 constant, or of the DEQUANTIZE of an integer one.
/// None for any other tensor.
std::vector<float> getRealConstant(mlir::Value tensor);

/// An int8 quantisation with the zero point 0, and a scale of at least
/// `leastScale`, that holds each of `reals` without loss. Of several, the
/// finest.
std::optional<Quantization> findSymmetricGrid(llvm::ArrayRef<float> reals,
                                              double leastScale = 0);
/// The same, with any zero point.
std::optional<Quantization> findGrid(llvm::ArrayRef<float> reals);

/// The finest int8 quantisations that span `reals`, whatever they lose.
Quantization spanSymmetrically(llvm::ArrayRef<float> reals, double leastScale);
Quantization span(llvm::ArrayRef<float> reals);

/// As the reference's QUANTIZE does.
int64_t quantize(float real, Quantization result);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_REALCONSTANTS_H
