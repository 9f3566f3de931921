//===- Traffic.cpp - What an operation moves over the bus -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Traffic.h"

#include "BlockRules.h"
#include "Weights.h"

#include <numeric>

using namespace ethosu;
using namespace ethosu::u85;

constexpr int64_t beatBytes = 16;

double Runs::getBeats() const {
  // The first `alignment` bytes lie in one beat, wherever in it they start.
  return count * (1 + std::max(bytes - alignment, 0.0) / beatBytes);
}

namespace {
/// How often the blocks of an operation go over one axis of a feature map.
struct Sweep {
  /// The indices that they visit in all, and in how many pieces.
  double indices, pieces;
};
} // namespace

/// The runs for `rows` of `columns` of `map`, with its channels taken `depth`
/// at a time.
static Runs getRuns(const Operand &map, double rows, Sweep columns,
                    int64_t depth) {
  int64_t bytes = map.elementBytes, channels = map.shape.depth;
  double width = columns.indices / std::max(columns.pieces, 1.0);
  if (map.layout == Layout::NHCWB16)
    return {map.region, rows * columns.pieces * ceilDiv(channels, brickDepth),
            width * brickDepth * bytes};

  int64_t alignment =
      std::gcd(std::gcd(beatBytes, map.bases[0]), channels * bytes);
  alignment = std::gcd(alignment, map.strideX);
  if (depth >= channels && map.strideX == channels * bytes)
    return {map.region, rows * columns.pieces, width * channels * bytes,
            alignment};
  double pieces = ceilDiv(channels, depth);
  return {map.region, rows * columns.indices * pieces,
          channels * bytes / pieces, alignment};
}

/// The rows (axis 0) or columns (axis 1) of `input` that the blocks of `op`
/// read.
static Sweep getSweep(const KernelOperation &op, const Operand &input,
                      unsigned axis) {
  double outputs = op.shape[axis],
         blocks = ceilDiv(op.shape[axis], op.block[axis]);
  if (isResize(op.kind)) {
    const Sampling &sampling = op.sampling[axis];
    return {(outputs - blocks) * sampling.step / sampling.divisor + 2 * blocks,
            blocks};
  }
  if (isElementwise(op.kind) || &input != &op.ifm)
    return {input.shape[axis] == 1 ? blocks : outputs, blocks};

  // Each sub-kernel of each block fetches its own window.
  const Window &window = op.window;
  int64_t kernel = axis ? window.getDilatedWidth() : window.getDilatedHeight();
  int64_t stride = axis ? window.strideX : window.strideY;
  int64_t padding = axis ? op.padding.left + op.padding.right
                         : op.padding.top + op.padding.bottom;
  double subKernels = ceilDiv(kernel, U85Target::subKernelSize);
  double indices =
      subKernels * (outputs - blocks) * stride + blocks * kernel - padding;
  return {std::max(indices, 0.0) / (op.upscale == Upscale::None ? 1 : 2),
          blocks * subKernels};
}

/// How many times the reducing operation `op` reads each channel for one column
/// of blocks. The last slabs of a block are still in the input buffer when the
/// next one starts with them.
static double countReadings(const U85Target &target,
                            const KernelOperation &op) {
  double numSlabs = ceilDiv(op.ifm.shape.depth, getSlabDepth(target, op));
  int64_t numKept =
      target.config.inputBufferBytes /
      getInputBytes(target, op, getInputBlock(target, op, op.block));
  if (std::max(op.window.getDilatedHeight(), op.window.getDilatedWidth()) >
      U85Target::subKernelSize)
    numKept = 0;
  return 1 + (ceilDiv(op.shape.depth, op.block.depth) - 1) *
                 std::max(numSlabs - numKept, 0.0) / numSlabs;
}

Runs u85::getReads(const U85Target &target, const KernelOperation &op,
                   const Operand &input) {
  Sweep rows = getSweep(op, input, 0), columns = getSweep(op, input, 1);
  if (op.kind == OperationKind::MatMul && &input == &op.ifm2)
    return getRuns(input, rows.pieces * columns.pieces,
                   {double(op.shape.depth),
                    double(ceilDiv(op.shape.depth, op.block.depth))},
                   getSlabDepth(target, op));
  if (isReducing(op.kind) && &input == &op.ifm)
    return getRuns(input, rows.indices * countReadings(target, op), columns,
                   getSlabDepth(target, op));
  // An input that is broadcast along the depth is read for every block again.
  int64_t readings =
      input.shape.depth == 1 ? ceilDiv(op.shape.depth, op.block.depth) : 1;
  return getRuns(input, rows.indices * readings, columns, op.block.depth);
}

Runs u85::getWrites(const KernelOperation &op) {
  Shape shape = op.ofm.shape, block = transpose(op.block, op.axisOrder);
  // The output unit hands over at most a brick of channels at a time.
  return getRuns(
      op.ofm, shape.height,
      {double(shape.width), double(ceilDiv(shape.width, block.width))},
      std::min(block.depth, brickDepth));
}
