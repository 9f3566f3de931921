//===- Resize.cpp - Bilinear and nearest-neighbour resizing ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Kernels.h"

using namespace ethosu;
using namespace ethosu::u85;

namespace {
/// An input row or column, and its weight in one output.
struct Tap {
  int64_t index, weight;
};
} // namespace

/// The two taps of `output` on `axis`. Bilinear weights add up to the divisor,
/// which the NPU leaves to the output's shift.
static std::array<Tap, 2> getTaps(const KernelOperation &op, unsigned axis,
                                  int64_t output) {
  auto [divisor, step, offset] = op.sampling[axis];
  int64_t position = offset + output * step;
  int64_t pixel = llvm::divideFloorSigned(position, divisor);
  int64_t fraction = position - pixel * divisor;
  int64_t low = std::max<int64_t>(pixel, 0);
  int64_t high = std::min(pixel + 1, op.ifm.shape[axis] - 1);
  if (op.kind == OperationKind::ResizeBilinear)
    return {{{low, divisor - fraction}, {high, fraction}}};
  bool takesHigh =
      op.kind == OperationKind::ResizeNearest && 2 * fraction >= divisor;
  return {{{low, !takesHigh}, {high, takesHigh}}};
}

llvm::Error u85::runResize(const Invocation &invocation) {
  const KernelOperation &op = invocation.op;
  auto [height, width, depth] = op.shape;
  Image<int32_t> image = loadImage<int32_t>(invocation.memory, op.ifm);
  Scaler scale(op.ofmScale);
  std::vector<int64_t> row(width * depth);
  for (int64_t y = 0; y < height; ++y) {
    llvm::fill(row, 0);
    for (Tap vertical : getTaps(op, 0, y)) {
      for (int64_t x = 0; x < width; ++x) {
        for (Tap horizontal : getTaps(op, 1, x)) {
          const int32_t *pixel =
              image.getPixel(vertical.index, horizontal.index);
          int64_t weight = vertical.weight * horizontal.weight;
          for (int64_t c = 0; c < depth; ++c)
            row[x * depth + c] += pixel[c] * weight;
        }
      }
    }
    for (int64_t &value : row)
      value = scale(value << 16);
    if (llvm::Error error = writeOutputRow(invocation, y, row))
      return error;
  }
  return llvm::Error::success();
}
