//===- Reduce.cpp - Reductions over any axes ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Transforms/Utils/WindowCall.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

namespace {
/// Neighbouring axes that are all kept, or all reduced.
struct Run {
  int64_t size;
  bool isReduced;
};

/// A reduction of the middle axis of `outer x count x inner`.
struct Reduction {
  ReduceKind kind;
  Operand input;
  int64_t outer, count, inner;
  Output output;
  hw::Scale scale;
};
} // namespace

static SmallVector<Run> getRuns(ReduceOp op) {
  SmallVector<Run> runs;
  for (auto [size, kept] :
       llvm::zip_equal(getShape(op.getIfm()), getShape(op))) {
    if (size == 1)
      continue;
    if (runs.empty() || runs.back().isReduced != (kept == 1))
      runs.push_back({1, kept == 1});
    runs.back().size *= size;
  }
  return runs;
}

static PoolingKind getPoolingKind(ReduceKind kind) {
  return kind == ReduceKind::Sum ? PoolingKind::Sum : PoolingKind::Max;
}

/// The smallest element is the complement of the largest complement.
static Value expandMinimum(ReduceOp op, Operand input, const Output &output,
                           Emitter &emit) {
  Operand raw(input.value, 0, input.isUnsigned);
  auto complement = [&](Value value) {
    return emit.binary(BinaryKind::Sub, raw.with(emit.scalar(value, -1)),
                       raw.with(value), getOutputLike(raw));
  };
  Value largest = emit.reduce(ReduceKind::Max, raw.with(complement(raw.value)),
                              getShape(op), getOutputLike(raw));
  return emit.identity(input.with(complement(largest)), output);
}

/// No pool takes 32 bits, so halves are combined until one element is left.
static Value reduceByHalves(Emitter &emit, BinaryKind kind, Value values) {
  int64_t count = getShape(values)[1], half = count / 2;
  if (count == 1)
    return values;
  Value first = emit.slice(values, 1, {0, half});
  Value second = emit.slice(values, 1, {half, 2 * half});
  Value result =
      reduceByHalves(emit, kind, combineInRange(emit, kind, first, second));
  if (count % 2 == 0)
    return result;
  return combineInRange(emit, kind, result,
                        emit.slice(values, 1, {count - 1, count}));
}

/// A pool of depth 1 leaves most of the NPU idle. Returns the depth of a first
/// pool that shortens it the most, or 1.
static int64_t chooseFirstDepth(int64_t count, int64_t lanes) {
  auto getSteps = [&](int64_t depth) {
    // The second op costs more than its own steps.
    return count / depth * llvm::divideCeilSigned(depth, lanes) +
           (depth == 1 ? 0 : depth + lanes);
  };
  int64_t best = 1;
  for (int64_t depth = 2; depth <= 16 * lanes; ++depth)
    if (count % depth == 0 && getSteps(depth) < getSteps(best))
      best = depth;
  return best;
}

static Value emitReduction(const Reduction &reduction, Rewriter &emit) {
  constexpr int64_t mostColumns = 64;
  auto [kind, input, outer, count, inner, output, scale] = reduction;
  auto reshape = [&](ArrayRef<int64_t> shape) {
    return input.with(emit.reshape(input.value, shape));
  };
  if (kind == ReduceKind::Sum && inner == 1)
    return emit.pool(PoolingKind::ChannelSum, reshape({1, 1, outer, count}), {},
                     output, scale);
  if (getBits(input.value) == 32) {
    Value values = reshape({outer, count, inner}).value;
    return emit.identity(reduceByHalves(emit, getCombiner(kind), values),
                         output, scale);
  }

  int64_t depth =
      inner == 1 ? chooseFirstDepth(count, emit.limits.microBlock.depth) : 1;
  if (depth > 1) {
    input.value =
        emit.pool(PoolingKind::Max, reshape({1, outer, count / depth, depth}),
                  {{1, count / depth}}, getOutputLike(input));
    count = depth;
  }
  // A result of one column leaves part of each micro-block idle.
  int64_t columns = count <= emit.limits.stride ? mostColumns : 1;
  while (outer % columns != 0)
    --columns;
  return emit.pool(getPoolingKind(kind),
                   reshape({1, outer / columns, columns * count, inner}),
                   {{1, count, 1, count}}, output, scale);
}

/// Whether a pool can read the input in the shape that it has, as bricks.
static bool isPoolOfImage(ReduceOp op, const hw::Limits &limits) {
  Value input = op.getIfm();
  if (!isImage(input) || getBits(input) == 32)
    return false;
  ArrayRef<int64_t> from = getShape(input), to = getShape(op);
  return to[3] > 1 &&
         from[1] / to[1] <=
             (getBits(op) == 32 ? limits.kernelHeight : limits.poolHeight);
}

static Value expandReduce(ReduceOp op, Rewriter &emit) {
  Operand input(op.getIfm(), op.getInput());
  Output output{getBits(op), op.getOutput()};
  ReduceKind kind = op.getKind();
  ArrayRef<int64_t> from = getShape(input.value), to = getShape(op);
  if (from == to)
    return emit.identity(input, output, op.getScale());
  if (kind == ReduceKind::Min && getBits(input.value) < 32)
    return expandMinimum(op, input, output, emit);
  if (isPoolOfImage(op, emit.limits))
    return emit.pool(getPoolingKind(kind), input,
                     {{from[1] / to[1], from[2] / to[2]}}, output,
                     op.getScale());
  if (kind == ReduceKind::Sum && from.size() == 4 &&
      from.drop_back() == to.drop_back())
    return emit.pool(PoolingKind::ChannelSum, input, {}, output, op.getScale());

  // The longest run goes first, which leaves the least for the others.
  SmallVector<Run> runs = getRuns(op);
  Run *longest = std::ranges::max_element(
      runs, {}, [](Run run) { return run.isReduced ? run.size : 0; });
  Reduction first{kind,   input,        1, std::exchange(longest->size, 1), 1,
                  output, op.getScale()};
  SmallVector<int64_t> rest, reduced;
  for (Run &run : runs) {
    (&run < longest ? first.outer : first.inner) *= run.size;
    rest.push_back(run.size);
    reduced.push_back(run.isReduced ? 1 : run.size);
  }
  if (rest == reduced)
    return emit.reshape(emitReduction(first, emit), to);

  bool isSum = kind == ReduceKind::Sum;
  first.output = isSum ? Output::getPlain(32) : getOutputLike(input);
  first.scale = {};
  Value partial = emit.reshape(emitReduction(first, emit), rest);
  return emit.reshape(emit.reduce(kind, isSum ? partial : input.with(partial),
                                  reduced, output, op.getScale()),
                      to);
}

void decompose::populateReducePatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-reduce", expandReduce);
}

/// Arm's compiler never sums channels that have a zero point. A convolution by
/// ones takes as long.
static Value convolveChannelSum(PoolingOp op, Rewriter &emit) {
  Operand input = getInput(op);
  if (op.getKind() != PoolingKind::ChannelSum || getBits(input.value) != 8 ||
      input.zeroPoint == 0)
    return {};
  Value ones = emit.constant({1, 1, 1, getShape(input.value)[3]}, 8, 1);
  return emit.conv(input, ones, {}, {{0, op.getScale()}}, getOutput(op));
}

void decompose::populateChannelSumPatterns(RewriteSet &patterns) {
  patterns.addRequired("convolve-channel-sum", convolveChannelSum);
}
