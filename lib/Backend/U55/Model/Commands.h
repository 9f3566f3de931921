//===- Commands.h - What a command stream asks of the NPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A command stream, with the register writes gathered into the operations that
// read them. The compiler produces this form and the simulator consumes it;
// only a U55Target knows how it is spelt in words.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_MODEL_COMMANDS_H
#define ETHOSU_LIB_BACKEND_U55_MODEL_COMMANDS_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Formats.h"
#include "Backend/Common/Model/Limits.h"
#include "Backend/Common/Model/Waits.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <optional>
#include <variant>
#include <vector>

namespace ethosu::u55 {
using namespace hw;

/// The NPU's own buffer memory, addressed like one more region.
constexpr unsigned shramRegion = tableRegion;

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

enum class Accumulator : uint32_t { Int32, Int40 };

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

using Command = std::variant<KernelOperation, Dma, KernelWait, DmaWait>;

/// The commands before STOP.
struct CommandList {
  std::vector<Command> commands;
  /// For each command, the index of the word that issues it.
  std::vector<size_t> positions;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_MODEL_COMMANDS_H
