//===- Gates.cpp - Squeeze-and-excite as a convolution --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Squeeze-and-excite multiplies each channel by a gate that is only known at
// run time. The MAC array does that faster than the output unit. A gate of
// 0..255 does not fit a byte of a weight stream, so every weight is 255, and
// the NPU writes the gate's share of the scale into the channel's scale record.
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Model/U55Kernels.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/Constants.h"
#include "Transforms/Utils/WindowCall.h"
#include "U55Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;

constexpr int64_t largestGate = 255;
/// The bits after the point of a gate's factor. With these it still fits int32.
constexpr uint32_t factorShift = 7;

/// What a gate is multiplied by, to give its channel's multiplier.
static int64_t getFactor(hw::Scale scale) {
  return llvm::divideNearest(uint64_t(scale.multiplier) << factorShift,
                             uint64_t(largestGate));
}

/// Whether the rounded multipliers give the results of `op`, for every input
/// and gate.
static bool isExact(BinaryElementwiseOp op, Operand input) {
  hw::Scale scale = op.getScale();
  Output output = getOutput(op);
  IntRange range = getRange(input);
  // No rounding has a threshold between two multiples of this bit's value.
  uint32_t lowestBit = std::clamp(scale.shift, 1u, 31u) - 1;
  for (int64_t gate = 0; gate <= largestGate; ++gate) {
    int64_t multiplier = applyScale(gate * getFactor(scale), {1, factorShift},
                                    hw::Rounding::Natural);
    if (multiplier > INT32_MAX)
      return false;
    for (int64_t x = range.min - input.zeroPoint;
         x <= range.max - input.zeroPoint; ++x) {
      auto [low, high] = std::minmax(
          {x * largestGate * multiplier, x * gate * int64_t(scale.multiplier)});
      if ((low - 1) >> lowestBit != high >> lowestBit &&
          evaluate(x * largestGate, {uint32_t(multiplier), scale.shift},
                   output) != evaluate(x * gate, scale, output))
        return false;
    }
  }
  return true;
}

static Value emitBytes(Emitter &emit, ArrayRef<uint8_t> bytes) {
  return emit.constant({std::ssize(bytes)}, 8,
                       llvm::to_vector_of<int64_t>(bytes));
}

/// Adds one core's constant `records` at `start`, but with `multipliers`, which
/// are four bytes for each channel, in place of theirs.
static void addRecords(Emitter &emit, ArrayRef<uint8_t> records,
                       Value multipliers, int64_t start,
                       SmallVectorImpl<Piece> &pieces) {
  constexpr int64_t size = U55Target::scaleRecordBytes,
                    first = U55Target::multiplierOffset,
                    last = U55Target::shiftOffset;
  int64_t count = getShape(multipliers)[0];
  auto add = [&](Value value, int64_t offset) {
    pieces.push_back(
        {value, IndexMap(start + offset, getShape(value), {size, 1})});
  };
  auto addConstant = [&](int64_t offset, int64_t length, int64_t repeats) {
    Value bytes = emitBytes(emit, records.slice(offset, length));
    add(emit.broadcast(emit.reshape(bytes, {1, length}), {repeats, length}),
        offset);
  };
  addConstant(0, first, 1);
  add(multipliers, first);
  // A record's shift and the next one's bias lie side by side.
  addConstant(last, size - last + first, count - 1);
  int64_t tail = (count - 1) * size + last;
  addConstant(tail, records.size() - tail, 1);
}

static Value emitGated(BinaryElementwiseOp op, Operand input, Operand gates,
                       Rewriter &emit) {
  const U55Target &target = getTarget(emit.backend.getSystem());
  int64_t depth = getShape(op).back(), cores = target.getNumCores();
  Value multipliers =
      emit.bitcast(combineInRange(emit, BinaryKind::Mul, widen(emit, gates),
                                  getFactor(op.getScale()), factorShift),
                   {depth, sizeof(int32_t)}, 8);
  CoreStreams scales = target.encodeScales(
      std::vector<hw::ChannelScale>(depth, {0, op.getScale()}));
  CoreStreams weights =
      target.encodeWeights({/*isDepthwise=*/true,
                            depth,
                            1,
                            {},
                            1,
                            std::min(encodedBlockDepth, depth),
                            hw::Traversal::DepthFirst},
                           std::vector<int16_t>(depth, largestGate));

  SmallVector<Piece> pieces;
  SmallVector<int64_t> lengths;
  for (int64_t core = 0; core < cores; ++core) {
    std::vector<uint8_t> bytes = scales[core];
    llvm::append_range(bytes, weights[core]);
    addRecords(emit, bytes,
               emit.slice(multipliers, {core, 0},
                          {ceilDiv(depth - core, cores), sizeof(int32_t)},
                          {cores, 1}),
               llvm::sum_of(lengths), pieces);
    llvm::append_values(lengths, std::ssize(scales[core]),
                        std::ssize(weights[core]));
  }
  constexpr int64_t unit = U55Target::streamAlignment;
  return EncodedConv2DOp::create(
      emit.getBuilder(), emit.getLoc(), op.getType(), input.value,
      emit.assemble({1, 1, llvm::sum_of(lengths) / unit, unit}, pieces),
      input.getFormat(), lengths, encodedBlockDepth, /*depthwise=*/true,
      op.getOutput());
}

static Value convolveGates(BinaryElementwiseOp op, Rewriter &emit) {
  // Writing the records takes some 800 bytes of commands. A smaller product
  // saves fewer than ten cycles for each of those.
  constexpr int64_t leastElements = 40 << 10;
  if (op.getKind() != BinaryKind::Mul || !isImage(op) ||
      getNumElements(op) < leastElements || getBits(op.getLhs()) != 8 ||
      getBits(op) != 8 || !canEvaluate(getOutput(op)))
    return {};
  int64_t depth = getShape(op).back();
  if (depth < emit.limits.microBlock.depth ||
      *llvm::max_element(getShape(op)) > emit.limits.extent)
    return {};
  for (unsigned side : {0, 1}) {
    Operand gates = getInput(op, side), input = getInput(op, 1 - side);
    if (getShape(gates.value) == ArrayRef<int64_t>{1, 1, 1, depth} &&
        getShape(input.value) == getShape(op) &&
        !ConstantView::get(gates.value) &&
        gates.zeroPoint == getRange(gates).min && isExact(op, input))
      return emit.improve({[&] { return emitGated(op, input, gates, emit); }});
  }
  return {};
}

void u55::populateGatePatterns(RewriteSet &patterns) {
  patterns.add("convolve-gates", convolveGates);
}
