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

/// The finest int8 quantisation that holds each of `reals` without loss.
std::optional<Quantization> findGrid(llvm::ArrayRef<float> reals);

/// The finest that spans them, whatever it loses.
Quantization span(llvm::ArrayRef<float> reals);

/// The weights and the biases of a float operator, as integers.
struct Parameters {
  /// One for all channels, or one for each.
  llvm::SmallVector<Quantization> grids;
  llvm::SmallVector<int64_t> weights, biases;
  /// The most by which they change a sum.
  double error = 0;
};

/// Weight `i` belongs to channel `i / run % biases.size()`.
Parameters quantizeParameters(llvm::ArrayRef<float> weights, int64_t run,
                              llvm::ArrayRef<float> biases, Quantization input,
                              float resultScale);

/// As the reference's QUANTIZE does.
int64_t quantize(float real, Quantization result);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_REALCONSTANTS_H
