//===- Commands.h - What a command stream asks of the NPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A command stream, with the register writes gathered into the operations that
// read them. The compiler produces this form and the simulator consumes it;
// only a Target knows how it is spelt in words.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_HARDWARE_COMMANDS_H
#define ETHOSU_HARDWARE_COMMANDS_H

#include "EthosU/Hardware/Geometry.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <optional>
#include <variant>
#include <vector>

namespace ethosu::hw {

/// The regions that every runtime passes to the driver.
constexpr unsigned constantRegion = 0;
constexpr unsigned arenaRegion = 1;
constexpr unsigned fastRegion = 2;
constexpr unsigned numRegions = 8;
/// The NPU's own buffer memory, addressed like one more region.
constexpr unsigned shramRegion = numRegions;

enum class OperationKind : uint32_t {
  Conv,
  Depthwise,
  MaxPool,
  AveragePool,
  ReduceSum,
  Mul,
  Add,
  Sub,
  Min,
  Max,
  Shr,
  Shl,
  LeakyRelu,
  Abs,
  Clz,
};

constexpr bool hasWeights(OperationKind kind) {
  return kind <= OperationKind::Depthwise;
}
constexpr bool isElementwise(OperationKind kind) {
  return kind >= OperationKind::Mul;
}
constexpr bool isBinary(OperationKind kind) {
  return isElementwise(kind) && kind <= OperationKind::Shl;
}
/// Whether each output channel depends on every input channel.
constexpr bool isReducing(OperationKind kind) {
  return kind == OperationKind::Conv || kind == OperationKind::ReduceSum;
}

enum class Layout : uint32_t { NHWC, NHCWB16 };
/// The channels of one NHCWB16 brick.
constexpr int64_t brickDepth = 16;
enum class Rounding : uint32_t { TFL, Truncate, Natural };
enum class Upscale : uint32_t { None, Nearest, Zeros };
enum class Traversal : uint32_t { DepthFirst, PartKernelFirst };
enum class Activation : uint32_t { None, Tanh, Sigmoid, Table };
enum class Accumulator : uint32_t { Int32, Int40 };

/// How an addition or a subtraction brings its operands to one scale.
enum class OperandScaling : uint32_t {
  /// Each operand is multiplied by its own 16-bit factor.
  Factors,
  /// Operand A, or B, is shifted up and scaled; the other is only shifted up.
  ScaleA,
  ScaleB,
};

/// Multiplication by `multiplier / 2^shift`.
struct Scale {
  uint32_t multiplier = 1;
  uint32_t shift = 0;

  auto operator<=>(const Scale &) const = default;
};

/// Contiguous bytes of one region.
struct Span {
  unsigned region = 0;
  int64_t offset = 0;
  int64_t length = 0;

  auto operator<=>(const Span &) const = default;
};

/// The elements that an operation reads or writes, and where they lie.
struct FeatureMap {
  /// For an input, the stored extent that the operation reaches; a broadcast
  /// axis has size 1.
  Shape shape;
  unsigned elementBytes = 1;
  bool isSigned = true;
  int32_t zeroPoint = 0;

  unsigned region = 0;
  Layout layout = Layout::NHWC;
  int64_t strideY = 0, strideX = 0, strideC = 0;
  /// Tiles 0 and 1 lie side by side, above tiles 2 and 3.
  std::array<int64_t, 4> bases = {};
  int64_t width0 = 0, height0 = 0, height1 = 0;

  /// The offset of an element in the region.
  int64_t getAddress(int64_t y, int64_t x, int64_t c) const {
    unsigned tile = x >= width0;
    if (tile)
      x -= width0;
    if (int64_t height = tile ? height1 : height0; y >= height) {
      y -= height;
      tile += 2;
    }
    int64_t row = bases[tile] + y * strideY;
    if (layout == Layout::NHWC)
      return row + x * strideX + c * elementBytes;
    return row + c / 16 * strideC + (16 * x + c % 16) * elementBytes;
  }

  auto operator<=>(const FeatureMap &) const = default;
};

/// How an operation divides SHRAM, in banks.
struct ShramLayout {
  unsigned inputEnd = 0;
  unsigned input2Start = 0;
  unsigned accumulatorStart = 0;
  Accumulator accumulator = Accumulator::Int32;

  auto operator<=>(const ShramLayout &) const = default;
};

/// A convolution, a pool or an elementwise operation. A field that its kind
/// does not read keeps its default.
struct KernelOperation {
  OperationKind kind = OperationKind::Conv;
  FeatureMap ifm;
  /// With `scalar`, only the element type and the zero point count.
  FeatureMap ifm2;
  std::optional<int32_t> scalar;
  /// Whether IFM2 is operand A, and IFM operand B.
  bool reversed = false;
  FeatureMap ofm;

  Window window;
  Padding padding;
  Upscale upscale = Upscale::None;
  Traversal traversal = Traversal::DepthFirst;

  /// One stream of each kind for each core; an idle core's are empty.
  llvm::SmallVector<Span, 2> weights, scales;
  /// Absent if the scale streams apply, or nothing does.
  std::optional<Scale> ofmScale;
  Rounding rounding = Rounding::TFL;

  OperandScaling operandScaling = OperandScaling::Factors;
  /// A's factor; or the scale of whichever operand `operandScaling` names.
  Scale operandScale;
  uint32_t factorB = 1;
  Rounding operandRounding = Rounding::TFL;

  Activation activation = Activation::None;
  int32_t activationMin = 0, activationMax = 0;
  unsigned tableSlot = 0;
  /// Whether the table's index is int8 whatever the type of the OFM.
  bool int8TableIndex = false;

  Shape block;
  ShramLayout shram;
  unsigned blockDependency = 0;

  bool hasIfm2Tensor() const { return isBinary(kind) && !scalar; }
  /// The IFM rows (axis 0) or columns (axis 1) under the windows, counted after
  /// upscaling and without the padding.
  int64_t getReach(unsigned axis) const {
    if (axis == 0)
      return (ofm.shape.height - 1) * window.strideY +
             window.getDilatedHeight() - padding.top - padding.bottom;
    return (ofm.shape.width - 1) * window.strideX + window.getDilatedWidth() -
           padding.left - padding.right;
  }
  /// The size of the activation table, if there is one.
  int64_t getTableBytes() const {
    if (activation != Activation::Table)
      return 0;
    return ofm.elementBytes == 2 ? 2048 : 256 * ofm.elementBytes;
  }
  bool operator==(const KernelOperation &) const = default;
};

/// A copy of `source` to the same number of bytes at `destination`.
struct Dma {
  Span source, destination;

  bool operator==(const Dma &) const = default;
};

/// Stalls until at most `count` kernel operations are incomplete.
struct KernelWait {
  unsigned count = 0;

  bool operator==(const KernelWait &) const = default;
};

/// Stalls until at most `count` copies are incomplete.
struct DmaWait {
  unsigned count = 0;

  bool operator==(const DmaWait &) const = default;
};

using Command = std::variant<KernelOperation, Dma, KernelWait, DmaWait>;

/// The commands before STOP.
struct DecodedStream {
  std::vector<Command> commands;
  /// For each command, the index of the word that issues it.
  std::vector<size_t> positions;
};

} // namespace ethosu::hw

#endif // ETHOSU_HARDWARE_COMMANDS_H
