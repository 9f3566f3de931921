//===- Rows.cpp - Extremes and gathers on a U85 ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U85/Model/Commands.h"
#include "Dialect/EthosU/Constants.h"
#include "Forms.h"
#include "Transforms/Utils/OpUtils.h"
#include "U85Backend.h"

using namespace mlir;
using namespace ethosu;

/// Reduces the middle axis of `input`, taken as `outer x count x inner`. Null
/// if that is too large.
static Value findExtremes(Rewriter &emit, ExtremeKind kind, Operand input,
                          hw::Shape shape) {
  auto [outer, count, inner] = shape;
  if (std::max({outer, count, inner}) > emit.limits.extent)
    return {};
  Type type =
      emit.getType({1, outer, 1, inner},
                   kind == ExtremeKind::ArgMax ? 32 : getBits(input.value));
  return RowExtremeOp::create(
      emit.getBuilder(), emit.getLoc(), type, kind,
      emit.reshape(input.value, {1, outer, count, inner}), input.isUnsigned);
}

/// The same for the axes `begin..end` of `input`, in the fastest way; or null
/// if the op is faster as it is. A row of single channels leaves most of the
/// NPU idle, so the axis before it may become the channels.
static Value improveByExtremes(Rewriter &emit, ExtremeKind kind,
                               function_ref<Operand()> getInput,
                               ArrayRef<int64_t> shape, hw::Range axes,
                               function_ref<Value(Value)> finish) {
  int64_t outer = llvm::product_of(shape.take_front(axes.begin)),
          inner = llvm::product_of(shape.drop_front(axes.end));
  int64_t count = llvm::product_of(shape.slice(axes.begin, axes.size()));
  auto reduce = [&](Operand input, hw::Shape sizes) {
    Value extremes = findExtremes(emit, kind, input, sizes);
    return extremes ? finish(extremes) : Value();
  };
  auto transposed = [&]() -> Value {
    int64_t width = axes.begin > 0 ? shape[axes.begin - 1] : 1;
    if (inner > 1 || width == 1)
      return {};
    Operand input = getInput();
    // Only a producer transposes for free. A copy would take SRAM.
    if (!skipViews(input.value).getDefiningOp<ComputeOpInterface>())
      return {};
    input.value = emit.transpose(
        emit.reshape(input.value, {outer / width, width, count}), {0, 2, 1});
    return reduce(input, {outer / width, count, width});
  };
  auto direct = [&] { return reduce(getInput(), {outer, count, inner}); };
  // Without the NPU's search, every element needs a key of twice its size.
  return kind == ExtremeKind::ArgMax ? emit.choose({transposed, direct})
                                     : emit.improve({transposed, direct});
}

/// A max pool has no minimum, and takes no int32.
static Value reduceRows(ReduceOp op, Rewriter &emit) {
  Operand input(op.getIfm(), op.getInput());
  ArrayRef<int64_t> from = getShape(input.value), to = getShape(op);
  if (op.getKind() == ReduceKind::Sum || from == to ||
      (op.getKind() == ReduceKind::Max && getBits(input.value) < 32))
    return {};
  // The first run of reduced axes goes now, and the others in their turn.
  hw::Range axes;
  axes.end = axes.begin = std::ranges::mismatch(from, to).in1 - from.begin();
  SmallVector<int64_t> rest(from);
  for (; axes.end < std::ssize(to) && to[axes.end] == 1; ++axes.end)
    rest[axes.end] = 1;
  return improveByExtremes(
      emit,
      op.getKind() == ReduceKind::Max ? ExtremeKind::Max : ExtremeKind::Min,
      [&] { return input; }, from, axes,
      [&](Value extremes) {
        return emit.reduce(op.getKind(),
                           input.with(emit.reshape(extremes, rest)), to,
                           {getBits(op), op.getOutput()});
      });
}

static Value searchRows(ArgMaxOp op, Rewriter &emit) {
  Operand input(op.getIfm(), 0, op.getIsUnsigned());
  int64_t axis = op.getAxis(), count = getShape(input.value)[axis];
  if (getBits(input.value) == 32 || u85::isUInt16(input) ||
      count > u85::longestArgMax)
    return {};
  // The first smallest element has the first largest complement.
  auto getKeys = [&] {
    return op.getSmallest()
               ? input.with(emit.bitwise(LogicKind::Xor, input.value,
                                         emit.scalar(input.value, -1)))
               : input;
  };
  return improveByExtremes(
      emit, ExtremeKind::ArgMax, getKeys, getShape(input.value),
      {axis, axis + 1},
      [&](Value indices) { return emit.reshape(indices, getShape(op)); });
}

static Value emitRowGathers(GatherOp op, Emitter &emit) {
  ArrayRef<int64_t> shape = getShape(op.getSource());
  int64_t batches = getShape(op.getIndices())[0], count = getShape(op)[1];
  Value source =
      emit.reshape(op.getSource(), {1, shape[0], shape[1], shape[2]});
  // Each row has indices of its own.
  Value indices =
      emit.reshape(emit.cast(op.getIndices(), 32), {batches, 1, count});
  indices = emit.reshape(
      emit.broadcast(indices, {batches, shape[0] / batches, count}),
      {1, shape[0], 1, count});
  SmallVector<Value> pieces;
  for (int64_t first = 0; first < count; first += u85::Dma::mostRuns) {
    hw::Range some{first, std::min(first + u85::Dma::mostRuns, count)};
    Type type = emit.getType({1, shape[0], some.size(), shape[2]}, getBits(op));
    pieces.push_back(RowGatherOp::create(emit.getBuilder(), emit.getLoc(), type,
                                         source, emit.slice(indices, 3, some)));
  }
  return emit.reshape(emit.concat(pieces, 2), getShape(op));
}

static Value gatherRows(GatherOp op, Rewriter &emit) {
  if (!ConstantView::get(op.getIndices()))
    return emitRowGathers(op, emit);
  // Constant indices can be views. A copy of them for each row would fill the
  // flash.
  if (getShape(op.getIndices())[0] != getShape(op)[0])
    return {};
  return emit.improve({[&] { return emitRowGathers(op, emit); }});
}

void u85::populateRowPatterns(RewriteSet &patterns) {
  patterns.add("reduce-rows", reduceRows);
  patterns.add("search-rows", searchRows);
  patterns.addRequired("gather-rows", gatherRows);
}
