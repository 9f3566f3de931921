//===- Commands.h - The commands of an Ethos-U85 --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A command stream, with the register writes gathered into the operations that
// read them. Stream.h converts between this form and words.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_COMMANDS_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_COMMANDS_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Formats.h"
#include "Backend/Common/Model/Limits.h"
#include "Backend/Common/Model/Waits.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <variant>
#include <vector>

namespace ethosu::u85 {

using namespace hw;

enum class OperationKind : uint32_t {
  Conv,
  Depthwise,
  /// A 1x1 convolution whose weights are IFM2, a pixel for each output channel.
  MatMul,
  MaxPool,
  MinPool,
  AveragePool,
  SumPool,
  ReduceSum,
  /// The pool of mode NONE. It reads no IFM, and only scales the accumulators.
  Rescale,
  ArgMaxX,
  ArgMaxY,
  ResizeBilinear,
  ResizeReplicate,
  ResizeNearest,
  LeakyRelu,
  Abs,
  Clz,
  Not,
  Mul,
  Add,
  Sub,
  Min,
  Max,
  Shr,
  Shl,
  Lsr,
  Div,
  Equal,
  NotEqual,
  GreaterEqual,
  Greater,
  And,
  Or,
  Xor,
  AndNot,
};

constexpr bool hasWeightStream(OperationKind kind) {
  return kind <= OperationKind::Depthwise;
}
/// Convolutions and pools, which are the users of the accumulators.
constexpr bool isWindowed(OperationKind kind) {
  return kind <= OperationKind::ArgMaxY;
}
constexpr bool isPool(OperationKind kind) {
  return kind >= OperationKind::MaxPool && isWindowed(kind);
}
constexpr bool isArgMax(OperationKind kind) {
  return kind == OperationKind::ArgMaxX || kind == OperationKind::ArgMaxY;
}
/// The most elements that one compares.
constexpr int64_t longestArgMax = 32768;
constexpr bool isElementwise(OperationKind kind) {
  return kind >= OperationKind::LeakyRelu;
}
constexpr bool isResize(OperationKind kind) {
  return !isWindowed(kind) && !isElementwise(kind);
}
constexpr bool isBinary(OperationKind kind) {
  return kind >= OperationKind::Mul;
}
/// Whether each output channel depends on every input channel.
constexpr bool isReducing(OperationKind kind) {
  return kind == OperationKind::Conv || kind == OperationKind::MatMul ||
         kind == OperationKind::ReduceSum;
}

enum class Storage : uint32_t {
  Memory,
  /// Passed from one operation of a chain to the next, inside the NPU.
  Chained,
  /// An input that is the scalar, or an output that is not written.
  None,
};

/// A feature map that need not lie in memory. If it does not, only its shape,
/// its type and its zero point count.
struct Operand : FeatureMap {
  Storage storage = Storage::Memory;
  /// The number of the chaining buffer.
  unsigned buffer = 0;

  bool isInMemory() const { return storage == Storage::Memory; }
  bool isChained() const { return storage == Storage::Chained; }
  bool isUInt16() const { return elementBytes == 2 && !isSigned; }
  bool hasTypeOf(const Operand &other) const {
    return elementBytes == other.elementBytes && isSigned == other.isSigned;
  }
  bool operator==(const Operand &) const = default;
};

enum class RoundingMode : uint32_t {
  /// TFLite's: to nearest with ties upward, and then with ties away from zero.
  Double,
  /// To nearest, with ties upward.
  Natural,
  /// Twice, both times with ties upward.
  DoubleUpward,
  /// To nearest, with ties away from zero.
  Symmetric,
  TowardZero,
  Floor,
};

struct RoundedScale : Scale {
  RoundingMode rounding = RoundingMode::Double;
  /// The first of two roundings comes after `31 - headroom` bits, as if the
  /// value had been shifted up by this many and the result down again.
  uint32_t headroom = 0;

  bool operator==(const RoundedScale &) const = default;
};

/// Named for the type of the index and, if that differs, of the result.
enum class TableKind : uint32_t {
  None = 0,
  UInt8 = 1,
  Int8 = 4,
  Int8ToInt16 = 5,
  Int8ToInt32 = 7,
  Int16 = 8,
  Int16ToInt32 = 9,
  Tanh = 10,
  Sigmoid = 11,
};

/// The size of one result of a table.
constexpr unsigned getResultBytes(TableKind table) {
  if (table == TableKind::Int8ToInt32 || table == TableKind::Int16ToInt32)
    return 4;
  return table <= TableKind::Int8 ? 1 : 2;
}

struct Accumulators {
  enum class Start : uint32_t {
    Reset,
    /// From what the previous operation withheld.
    Keep,
    /// From IFM2.
    Load,
  };

  unsigned bits = 32;
  Start start = Start::Reset;
  /// Whether they are left for the next operation, and nothing is written.
  bool areWithheld = false;

  bool operator==(const Accumulators &) const = default;
};

/// Output `i` of a resize samples its input at `(offset + i * step) / divisor`.
struct Sampling {
  int64_t divisor = 1, step = 0, offset = 0;

  bool operator==(const Sampling &) const = default;
};

/// The axes of a result as they lie in memory, outermost first. Axes 0, 1 and 2
/// are the height, the width and the depth.
using AxisOrder = std::array<unsigned, 3>;
constexpr AxisOrder naturalOrder = {0, 1, 2};

inline Shape transpose(Shape shape, AxisOrder order) {
  return {shape[order[0]], shape[order[1]], shape[order[2]]};
}

/// A convolution, a pool, a resize or an elementwise operation. A field that
/// its kind does not read keeps its default.
struct KernelOperation {
  OperationKind kind = OperationKind::Conv;
  /// The shape of the result. That of `ofm` is this one, transposed.
  Shape shape;
  Operand ifm, ifm2, ofm;
  /// The input that has no storage.
  int32_t scalar = 0;
  AxisOrder axisOrder = naturalOrder;
  std::optional<unsigned> reversedAxis;

  Window window;
  Padding padding;
  Upscale upscale = Upscale::None;
  Traversal traversal = Traversal::DepthFirst;
  /// For the rows and for the columns.
  std::array<Sampling, 2> sampling;

  /// One stream for each standard decoder, or one for the fast decoder.
  llvm::SmallVector<Span, 4> weights;
  bool hasFastWeights = false;
  /// Whether two of every four input channels have a zero weight.
  bool hasSparseWeights = false;
  /// A bias and a scale for each channel. The rounding is still `ofmScale`'s.
  std::optional<Span> scales;
  RoundedScale ifmScale, ifm2Scale, ofmScale;
  Accumulators accumulators;

  /// Without the clamp, a result that is too large wraps.
  bool isClamped = true;
  int32_t activationMin = 0, activationMax = 0;
  TableKind table = TableKind::None;
  /// Counted in tables of this kind's size.
  unsigned tableSlot = 0;

  Shape block;
  /// The outputs that are computed at once.
  Shape microBlock;
  unsigned blockDependency = 0;

  bool readsIfm() const { return kind != OperationKind::Rescale; }
  bool readsIfm2() const {
    return isBinary(kind) || kind == OperationKind::MatMul ||
           startsFrom(Accumulators::Start::Load);
  }
  /// The inputs that it reads, wherever they are stored.
  llvm::SmallVector<const Operand *, 2> getInputs() const {
    llvm::SmallVector<const Operand *, 2> inputs;
    if (readsIfm())
      inputs.push_back(&ifm);
    if (readsIfm2())
      inputs.push_back(&ifm2);
    return inputs;
  }

  bool startsFrom(Accumulators::Start start) const {
    return isWindowed(kind) && accumulators.start == start;
  }
  /// Whether it takes an input from the operation before it in a chain.
  bool isLink() const { return ifm.isChained() || ifm2.isChained(); }
  bool isInChain() const { return isLink() || ofm.isChained(); }
  /// Whether the result is transposed or reversed on its way to memory.
  bool isReoriented() const {
    return axisOrder != naturalOrder || reversedAxis;
  }

  /// The IFM rows (axis 0) or columns (axis 1) under the windows, counted after
  /// upscaling and without the padding.
  int64_t getReach(unsigned axis) const {
    if (axis == 0)
      return (shape.height - 1) * window.strideY + window.getDilatedHeight() -
             padding.top - padding.bottom;
    return (shape.width - 1) * window.strideX + window.getDilatedWidth() -
           padding.left - padding.right;
  }

  /// Where its table lies, if it has one.
  Span getTableSpan() const {
    int64_t bytes =
        table >= TableKind::Int16 ? 2048 : 256 * getResultBytes(table);
    return {tableRegion, tableSlot * bytes, bytes};
  }

  bool operator==(const KernelOperation &) const = default;
};

/// A copy of planes of runs of contiguous bytes.
struct Dma {
  struct Side {
    unsigned region = 0;
    int64_t offset = 0;
    /// From the start of one run, or plane, to the start of the next.
    int64_t runStride = 0, planeStride = 0;
    /// Whether the index list says which run of the plane is next.
    bool isIndexed = false;

    int64_t getAddress(int64_t plane, int64_t run) const {
      return offset + plane * planeStride + run * runStride;
    }
    bool operator==(const Side &) const = default;
  };
  /// An int32 for each run. One outside `0..largest` skips its run.
  struct IndexList {
    unsigned region = 0;
    int64_t offset = 0;
    int64_t largest = 0;
    /// The bytes between the indices of one plane and those of the next.
    int64_t planeGap = 0;

    bool operator==(const IndexList &) const = default;
  };

  /// The most runs of a plane, and the most planes.
  static constexpr int64_t mostRuns = UINT16_MAX;

  Side source, destination;
  /// The bytes of one run.
  int64_t length = 0;
  /// 1 for a single run, 2 for a single plane, and otherwise 3.
  unsigned rank = 1;
  int64_t numRuns = 1, numPlanes = 1;
  IndexList indices;

  static Dma getPlain(const Span &source, const Span &destination) {
    return {{source.region, source.offset},
            {destination.region, destination.offset},
            source.length};
  }

  bool isIndexed() const { return source.isIndexed || destination.isIndexed; }
  bool isContiguous() const { return rank == 1 && !isIndexed(); }
  /// The index list, as the runs of a copy whose length is 4.
  Side getIndexSide() const {
    return {indices.region, indices.offset, 4, 4 * numRuns + indices.planeGap};
  }
  bool operator==(const Dma &) const = default;
};

struct Branch {
  /// The index of a command, or the number of commands for the STOP.
  size_t target = 0;
  /// Whether it is taken only if the last result, a single element, was odd.
  bool isConditional = false;

  bool operator==(const Branch &) const = default;
};

using Command = std::variant<KernelOperation, Dma, KernelWait, DmaWait, Branch>;

/// The commands before STOP.
struct CommandList {
  std::vector<Command> commands;
  /// For each command, the index of the word that issues it.
  std::vector<size_t> positions;
  /// The first command that starts a chain without writing its registers
  /// afresh, as those of Vela 4.0 do.
  std::optional<size_t> staleChainHead;
};

/// For each of `commands` and for the STOP, whether a branch leads there.
inline std::vector<bool> findBranchTargets(llvm::ArrayRef<Command> commands) {
  std::vector<bool> isTarget(commands.size() + 1);
  for (const Command &command : commands)
    if (const auto *branch = std::get_if<Branch>(&command))
      isTarget[branch->target] = true;
  return isTarget;
}

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_COMMANDS_H
