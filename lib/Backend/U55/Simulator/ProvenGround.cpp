//===- ProvenGround.cpp - What Arm's compiler keeps away from -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProvenGround.h"
#include "U55Stream.h"

#include "Backend/Common/Simulator/Violation.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::u55;
using hw::brickDepth;
using llvm::Error;
using Kind = OperationKind;

static Error checkSum(const KernelOperation &op) {
  bool hasFactors = op.operandScaling == hw::OperandScaling::Factors;
  uint32_t factorA = op.operandScale.multiplier;
  if (op.ofm.elementBytes == 4 &&
      (!hasFactors || factorA != 1 || op.factorB != 1))
    return violation("P1", "the operands are scaled, and the OFM has 32 bits");
  if (op.reversed && hasFactors && factorA != op.factorB)
    return violation("P2",
                     "the operands are reversed, and their factors {0} and {1} "
                     "differ",
                     factorA, op.factorB);
  return Error::success();
}

static std::string getTypeName(const hw::FeatureMap &map) {
  return llvm::formatv("{0}int{1}", map.isSigned ? "" : "u",
                       8 * map.elementBytes);
}

Error u55::checkProvenArithmetic(const KernelOperation &op) {
  if (op.kind == Kind::Add || op.kind == Kind::Sub)
    return checkSum(op);
  bool isPool = op.kind == Kind::MaxPool || op.kind == Kind::AveragePool;
  bool isCopy = op.kind == Kind::AveragePool && op.window.height == 1 &&
                op.window.width == 1;
  if (isPool && !isCopy &&
      (op.ifm.elementBytes != op.ofm.elementBytes ||
       op.ifm.isSigned != op.ofm.isSigned))
    return violation("P3", "a pool of {0}x{1} turns {2} into {3}",
                     op.window.height, op.window.width, getTypeName(op.ifm),
                     getTypeName(op.ofm));
  return Error::success();
}

namespace {
/// An axis of a feature map, as it lies in memory.
struct Axis {
  int64_t size, stride;
};
} // namespace

/// The axes of `map`, from the innermost to the outermost of its layout.
static llvm::SmallVector<Axis, 4> getAxes(const hw::FeatureMap &map) {
  auto [height, width, depth] = map.shape;
  if (map.layout == hw::Layout::NHWC)
    return {
        {depth, map.elementBytes}, {width, map.strideX}, {height, map.strideY}};
  return {{brickDepth, map.elementBytes},
          {width, brickDepth * map.elementBytes},
          {llvm::divideCeilSigned(depth, brickDepth), map.strideC},
          {height, map.strideY}};
}

/// Whether two feature maps can be parts of one tensor. Each may cover only
/// some of its rows, columns and channels, and may skip rows or columns, but a
/// pixel of one never runs into the next pixel of the other, nor a row into the
/// next row.
static bool haveOneShape(const hw::FeatureMap &lhs, const hw::FeatureMap &rhs) {
  if (lhs.elementBytes != rhs.elementBytes || lhs.layout != rhs.layout)
    return false;
  // The most bytes that either map spans along the axes so far.
  int64_t lhsSpan = lhs.elementBytes, rhsSpan = rhs.elementBytes;
  for (auto [left, right] : llvm::zip_equal(getAxes(lhs), getAxes(rhs))) {
    for (Axis axis : {left, right})
      if (axis.size > 1 && axis.stride < std::max(lhsSpan, rhsSpan))
        return false;
    auto [fine, coarse] = std::minmax(left.stride, right.stride);
    if (left.size > 1 && right.size > 1 && coarse % fine != 0)
      return false;
    lhsSpan += (left.size - 1) * left.stride;
    rhsSpan += (right.size - 1) * right.stride;
  }
  return true;
}

/// For each row of each tile, the bytes from its first element to its last.
static ByteSet getRows(const hw::FeatureMap &map) {
  auto [height, width, depth] = map.shape;
  std::vector<ByteRange> rows;
  auto addTiles = [&](int64_t left, int64_t right) {
    for (int64_t y = 0; y < height && left < right; ++y) {
      auto [first, last] = std::minmax(
          {map.getAddress(y, left, 0), map.getAddress(y, right - 1, 0),
           map.getAddress(y, left, depth - 1),
           map.getAddress(y, right - 1, depth - 1)});
      rows.push_back({first, last + map.elementBytes});
    }
  };
  addTiles(0, std::min(width, map.width0));
  addTiles(map.width0, width);
  return ByteSet(std::move(rows));
}

Error u55::checkProvenOverlap(const KernelOperation &previous,
                              const KernelOperation &next) {
  if (next.blockDependency == 0)
    return Error::success();
  const hw::FeatureMap &written = previous.ofm;
  auto wasWritten = [&](const hw::FeatureMap &input) {
    return input.region == written.region &&
           getRows(input).findCommon(getRows(written));
  };
  auto isReshaped = [&](const hw::FeatureMap &input) {
    return !haveOneShape(written, input) && wasWritten(input);
  };
  bool hasIfm2 = next.hasIfm2Tensor();
  if (hasIfm2 && next.ifm2.shape != next.ofm.shape && wasWritten(next.ifm2))
    return violation("P4",
                     "BLOCKDEP is {0}, and the previous operation wrote the "
                     "operand that is broadcast",
                     next.blockDependency);
  if (isReshaped(next.ifm) || (hasIfm2 && isReshaped(next.ifm2)))
    return violation("P5",
                     "BLOCKDEP is {0}, and the previous operation wrote an "
                     "input under another shape",
                     next.blockDependency);
  return Error::success();
}

Error u55::checkProvenGround(const U55Target &target,
                             const CommandList &stream) {
  const KernelOperation *previous = nullptr;
  for (auto [index, command] : llvm::enumerate(stream.commands)) {
    if (const auto *dma = std::get_if<Dma>(&command);
        dma && dma->source.region == dma->destination.region &&
        dma->source.offset == dma->destination.offset)
      return blame(stream, index,
                   violation("C8", "a copy onto itself is unproven"));
    const auto *op = std::get_if<KernelOperation>(&command);
    if (!op)
      continue;
    Error error = target.verify(*op);
    if (!error)
      error = checkProvenArithmetic(*op);
    if (!error && previous)
      error = checkProvenOverlap(*previous, *op);
    if (error)
      return blame(stream, index, std::move(error));
    previous = op;
  }
  return Error::success();
}
