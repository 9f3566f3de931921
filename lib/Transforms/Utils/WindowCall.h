//===- WindowCall.h - A window op that is being changed -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_UTILS_WINDOWCALL_H
#define ETHOSU_LIB_TRANSFORMS_UTILS_WINDOWCALL_H

#include "Rewrite.h"

namespace ethosu {

/// A window along the height or the width.
struct WindowAxis {
  int64_t taps = 1, stride = 1, dilation = 1;
  /// The padding.
  int64_t before = 0, after = 0;

  int64_t getSpan() const { return (taps - 1) * dilation + 1; }
  bool isPadded() const { return before != 0 || after != 0; }
  /// Whether each output reads just the input at its own position.
  bool isPointwise() const { return *this == WindowAxis(); }
  bool operator==(const WindowAxis &) const = default;
};

/// All that defines a convolution or a pool, as a value. A rewrite changes a
/// copy and emits it, whichever of the three ops it began with. Axis 0 is the
/// height and axis 1 the width.
struct WindowCall {
  enum class Kind { Conv, Depthwise, Max, Average, Sum, ChannelSum };

  explicit WindowCall(WindowOpInterface op);
  mlir::Value emit(Emitter &emit) const;

  bool hasWeights() const { return bool(weights.value); }
  bool isPadded() const { return axes[0].isPadded() || axes[1].isPadded(); }
  bool isUpscaled() const { return upscale != hw::Upscale::None; }
  bool isPointwise() const {
    return axes[0].isPointwise() && axes[1].isPointwise() && !isUpscaled();
  }
  int64_t getNumTaps() const { return axes[0].taps * axes[1].taps; }
  int64_t getBatch() const { return getShape(input.value)[0]; }
  int64_t getInputDepth() const { return getShape(input.value)[3]; }
  /// The input channels that one output channel reads.
  int64_t getFilterDepth() const;
  int64_t getOutputDepth() const;
  /// After upscaling.
  int64_t getInputSize(unsigned axis) const;
  int64_t getOutputSize(unsigned axis) const;
  llvm::SmallVector<int64_t> getOutputShape() const;

  /// In OHWI order, less their zero point.
  std::vector<int64_t> readWeights() const;
  void setWeights(Emitter &emit, llvm::ArrayRef<int64_t> shape,
                  llvm::ArrayRef<int64_t> values);

  /// Cuts the input, or pads its end, to what `outputs` windows read. The
  /// padding before may have become negative. There must be no upscaling.
  void crop(Emitter &emit, unsigned axis, int64_t outputs);
  /// Leaves out the other taps, and keeps the size of the result.
  void keepTaps(Emitter &emit, unsigned axis, hw::Range taps);

  // These keep the result as it is.

  /// Makes the padding of `axis` part of the input. Not for an average.
  void storePadding(Emitter &emit, unsigned axis);
  /// Makes a sum pool a depthwise convolution of ones.
  void useWeights(Emitter &emit);
  /// Reads the input of a convolution without padding with another zero point.
  void setZeroPoint(int32_t zeroPoint);

  /// The op as it was.
  WindowOpInterface op;
  Kind kind;
  Operand input;
  /// Null for a pool.
  Operand weights = mlir::Value();
  std::array<WindowAxis, 2> axes;
  hw::Upscale upscale;
  /// One for each output channel; a pool has just one, without a bias.
  std::vector<hw::ChannelScale> channels;
  Output output;
};

/// The values that the elements of `operand` can have, with their zero point.
inline IntRange getRange(Operand operand) {
  return IntRange::get(getBits(operand.value), operand.isUnsigned);
}

/// The scale that divides a sum of `count` values by `count` under natural
/// rounding, with ties away from zero.
hw::Scale getAwayScale(int64_t count);
/// Whether a scale of that kind, with `shift`, is exact for all sums of `count`
/// elements of `input`.
bool dividesExactly(Operand input, int64_t count, uint32_t shift);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_UTILS_WINDOWCALL_H
