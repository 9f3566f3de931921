//===- Convolutions.h - What the operators with weights share -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_CONVOLUTIONS_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_CONVOLUTIONS_H

#include "Lowering.h"

namespace ethosu::tfl {

struct Filter {
  /// In the source's order, until a pattern views them as OHWI.
  Operand weights;
  /// One, or one for each output channel.
  llvm::SmallVector<float> scales;
};

/// Reads weights whose output channels lie along `axis`.
Filter getFilter(Lowering &lowering, mlir::Value filter, const Input &input,
                 unsigned axis, bool mustBeConstant = true);

/// How a kernel sums, and derives its multipliers.
struct Accumulation {
  /// It may be absent.
  mlir::Value bias;
  /// The operator's `quantized_bias_type`.
  llvm::StringRef biasType;
  /// Whether it scales in double precision, and so rounds only once.
  bool roundsOnce = false;
  /// The steps between the taps that meet in one sum, down and across. They are
  /// the strides of a transposed convolution.
  std::array<int64_t, 2> tapSteps = {1, 1};
};

/// The bias and the scale of each channel of an OHWI filter. Sets the rounding
/// of `output`, and refuses sums that could overflow.
std::vector<hw::ChannelScale>
getChannelScales(Lowering &lowering, const Input &input, const Filter &filter,
                 const Accumulation &accumulation, float resultScale,
                 Output &output);

/// Gives `sum` the channels and the output with which to emit its op. A bias
/// that is computed at run time is added afterwards, and the scale follows it.
mlir::Value
emitWithBias(Lowering &lowering, mlir::Value bias,
             llvm::ArrayRef<hw::ChannelScale> channels, const Output &output,
             llvm::function_ref<mlir::Value(llvm::ArrayRef<hw::ChannelScale>,
                                            const Output &)>
                 sum);

/// Pads an NHWC input for `window`.
WindowOptions getWindowOptions(Lowering &lowering, mlir::Value input,
                               hw::Window window, Padding padding);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_CONVOLUTIONS_H
