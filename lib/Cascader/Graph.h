//===- Graph.h - A network as the cascader sees it ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A list of parts, in the order in which they would run layer by layer, over
// tensors that are rows of bytes. Data movement has become strides. The point
// between two parts is a *cut*. docs/internals/cascader.md explains the other
// terms.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_GRAPH_H
#define ETHOSU_LIB_CASCADER_GRAPH_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Propagator.h"

namespace ethosu::cascader {

using hw::brickDepth;
using hw::Range;

/// Buffers start on multiples of this.
constexpr int64_t alignment = 16;

/// What a loop of the CPU may write before it reads, if it is vectorised.
constexpr int64_t forwardLead = 64;

struct Tensor {
  int64_t bytes = 0;
  /// A constant lies in the constant region, and is not planned.
  bool isConstant = false;
  /// Nor is a tensor of the host that gets a region of its own.
  bool isSeparate = false;
  /// Whether it has only one band of the rows of an input or an output. Each
  /// access then takes all its bytes, which count as one row.
  bool isBand = false;

  // Graph::finalize derives the rest from the accesses.

  /// The rows, and for bricks the columns and channels, that suit every access.
  hw::Shape shape;
  unsigned elementBytes = 1;
  bool allowsBricks = true;
  bool allowsRing = true;
  /// The host touches it, so it is whole, NHWC and in the arena.
  bool isShared = false;
  /// The first of the tensors that overwrite one another in place; often
  /// itself.
  unsigned owner = 0;

  /// From the first part that touches it to just after the last.
  Range lifetime;

  bool isPlanned() const { return !isConstant && !isSeparate; }
  /// The bytes from one row to the next.
  int64_t getPitch(hw::Layout layout) const;
};

/// The elements of a tensor that a part reads or writes.
struct Access {
  unsigned tensor = 0;
  hw::Shape shape;
  unsigned elementBytes = 1;
  /// In bytes, as if the tensor were dense.
  int64_t offset = 0, strideY = 0, strideX = 0;
  /// From the part's output to `shape`.
  std::array<hw::AxisPropagator, 3> propagator;
  /// The elements from one channel to the next. Only a result that is
  /// transposed or reversed has another step than 1.
  int64_t channelStep = 1;
  /// Whether a kernel that works in place may do so over this input.
  bool isOverwritable = true;

  // Graph::finalize derives the rest.

  /// The tensor's rows under the first row of the access.
  Range firstRows;
  int64_t rowStep = 0;
  /// From the first byte that it touches to the last, if the tensor is dense.
  Range bytes;

  static Access getWhole(unsigned tensor, int64_t bytes);
  /// From the first byte that its first `height` rows touch to the last.
  Range getHull(int64_t height) const;
  Range getHull() const { return getHull(shape.height); }
  /// The tensor's rows that `outputRows` of the part touch.
  Range getRows(Range outputRows) const;
  /// How many of its rows a part must write to complete `rows` of the tensor.
  int64_t countRowsToReach(Range rows, bool bottomUp = false) const;
};

/// A back end's own number for an operation.
using KernelId = unsigned;

/// All that the search knows of an operation of the NPU.
struct Kernel {
  KernelId id = 0;
  /// Kernels of one family run best in the same blocks, if their operands are
  /// alike. That spares the search from asking for each.
  unsigned family = 0;
  bool hasWeights = false;
  /// Stripes start on multiples of this many rows. Absent if it cannot be cut.
  std::optional<int64_t> rowGranule = 1;
  /// Whether each result may take the bytes of the input at its position.
  bool worksInPlace = false;
  /// Whether its first input may be stored in bricks, and its other operands.
  bool readsBricks = true, hasOtherBricks = true;
  /// Whether it can write its result, or read its input, a few channels at a
  /// time at no extra cost.
  bool writesSlices = false, readsSlices = false;
};

/// One NPU operation of any height, or one step of the host.
struct Part {
  /// Absent on the host.
  std::optional<Kernel> kernel;
  /// In the order in which the NPU takes them.
  llvm::SmallVector<Access, 2> inputs;
  llvm::SmallVector<Access, 1> outputs;
  /// If several parts of a program have these weights, the last.
  std::optional<unsigned> lastSharer;
  /// Whether those parts differ in their scales, which then stay in the flash:
  /// a copy of them would wait for the part before.
  bool hasOwnScales = false;
  /// If not 0, it copies from or to a band of so many rows, from the top down.
  /// The host fills or empties the band between any two of its operations.
  int64_t bandRows = 0;
  /// Whether the host computes it in one forward loop, so that its output may
  /// grow over its input, from `forwardLead` bytes or more below.
  bool runsForward = false;

  bool hasWeights() const { return kernel && kernel->hasWeights; }
  hw::Shape getShape() const {
    return kernel ? outputs.front().shape : hw::Shape{1, 1, 1};
  }
  /// Stripes start on multiples of this many rows.
  int64_t getGranule() const;
  /// Whether the output may have the very addresses of `input`.
  bool canOverwrite(const Access &input) const;
};

/// The first part writes the network's inputs, and the last reads its outputs.
/// A host part separates the programs, so that no cascade spans two.
struct Graph {
  std::vector<Tensor> tensors;
  std::vector<Part> parts;
  /// Whether the NPU has quicker memory than the arena. If so, no tensor shares
  /// its bytes with one of the host's, which would tie it to the arena.
  bool hasCache = false;
  /// Whether a rolling buffer must be in bricks, and read only by
  /// convolutions and pools, as it is for Arm's compiler.
  bool hasPlainRings = false;
  /// The tensors that the host touches start on multiples of this.
  int64_t hostAlignment = alignment;

  /// Fills in the derived fields, once every part is there.
  void finalize();

  /// Whether part `producer` is a convolution that can hand its result to the
  /// next part a few channels at a time.
  bool canHandOnSlices(unsigned producer) const;
  /// The first part that needs all the rows of an input that comes in bands at
  /// once, if there is one.
  std::optional<unsigned> findWholeReader() const;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_GRAPH_H
