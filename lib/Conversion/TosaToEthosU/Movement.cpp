//===- Movement.cpp - Operators that only move elements -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/CompositeOps.h"
#include "Dialect/EthosU/RowOps.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

static Value lowerReshape(Operation *op, Lowering &lowering) {
  return lowering.reshape(lowering.getConverted(op->getOperand(0)),
                          getShape(op->getResult(0)));
}

static Value lowerTranspose(tosa::TransposeOp op, Lowering &lowering) {
  return lowering.transpose(lowering.getConverted(op.getInput1()),
                            SmallVector<int64_t>(op.getPerms()));
}

static Value lowerReverse(tosa::ReverseOp op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op);
  SmallVector<int64_t> origin(shape.size(), 0), steps(shape.size(), 1);
  origin[op.getAxis()] = shape[op.getAxis()] - 1;
  steps[op.getAxis()] = -1;
  return lowering.slice(lowering.getConverted(op.getInput1()), origin, shape,
                        steps);
}

/// Cuts before it pads, so that the padding can still become a neighbour's.
/// TOSA's windows must end at the edge, which takes such a cut. Null if only
/// padding is left.
static Value slicePadded(Emitter &emit, PadOp pad, ArrayRef<int64_t> origin,
                         ArrayRef<int64_t> sizes) {
  SmallVector<int64_t> starts, kept, before, after;
  for (auto [start, size, lead, full] : llvm::zip_equal(
           origin, sizes, pad.getBefore(), getShape(pad.getSource()))) {
    int64_t begin = std::max(start, lead),
            end = std::min(start + size, lead + full);
    if (begin >= end)
      return {};
    starts.push_back(begin - lead);
    kept.push_back(end - begin);
    before.push_back(begin - start);
    after.push_back(start + size - end);
  }
  return emit.pad(emit.slice(pad.getSource(), starts, kept), before, after,
                  pad.getValue());
}

static Value lowerSlice(tosa::SliceOp op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op.getInput1()), sizes = getShape(op);
  SmallVector<int64_t> origin =
      lowering.getList(op.getStart(), shape.size(), "start");
  for (auto [start, size, full] : llvm::zip_equal(origin, sizes, shape))
    lowering.requireValid(start >= 0 && start + size <= full,
                          "it takes {0} of {1} elements, from {2}", size, full,
                          start);
  if (lowering.hasRefused())
    return {};
  Value input = lowering.getConverted(op.getInput1());
  if (auto pad = input.getDefiningOp<PadOp>();
      pad &&
      llvm::all_of(op.getInput1().getUsers(), llvm::IsaPred<tosa::SliceOp>))
    if (Value value = slicePadded(lowering, pad, origin, sizes))
      return value;
  return lowering.slice(input, origin, sizes);
}

static Value lowerTile(tosa::TileOp op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op);
  for (auto [size, tiled] : llvm::zip_equal(getShape(op.getInput1()), shape))
    if (!lowering.requireValid(tiled % size == 0,
                               "it cannot repeat {0} elements to make {1}",
                               size, tiled))
      return {};
  return tile(lowering, lowering.getConverted(op.getInput1()), shape);
}

static Value lowerGather(tosa::GatherOp op, Lowering &lowering) {
  Value input = lowering.getConverted(op.getValues());
  Value indices = lowering.getConverted(op.getIndices());
  for (int64_t index : evaluateConstant(indices).value_or(Column()))
    if (!lowering.requireIndex(index, getShape(input)[1]))
      return {};
  return lowering.gather(input, foldToConstant(lowering, indices));
}

static Value lowerScatter(tosa::ScatterOp op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op);
  Value indices = lowering.getConverted(op.getIndices());
  for (int64_t index : evaluateConstant(indices).value_or(Column()))
    if (!lowering.requireIndex(index, shape[1]))
      return {};
  int64_t count = getShape(indices)[1];
  Value source = lowering.reshape(lowering.getConverted(op.getValuesIn()),
                                  {1, shape[0], shape[1], shape[2]});
  Value updates = lowering.reshape(lowering.getConverted(op.getInput()),
                                   {1, shape[0], count, shape[2]});
  indices =
      lowering.reshape(lowering.cast(indices, 32), {1, shape[0], 1, count});
  return lowering.reshape(RowScatterOp::create(lowering.getBuilder(),
                                               op.getLoc(), source.getType(),
                                               source, indices, updates),
                          shape);
}

static Value lowerConcat(tosa::ConcatOp op, Lowering &lowering) {
  auto getConverted = [&](Value piece) { return lowering.getConverted(piece); };
  return lowering.concat(llvm::map_to_vector(op.getInput1(), getConverted),
                         op.getAxis());
}

static Value lowerPad(tosa::PadOp op, Lowering &lowering) {
  size_t rank = getShape(op).size();
  SmallVector<int64_t> padding = lowering.getList(op.getPadding(), 2 * rank,
                                                  "padding"),
                       before, after;
  int64_t value = lowering.getIntegers(op.getPadConst(), "value").front();
  if (!lowering.requireValid(*llvm::min_element(padding) >= 0,
                             "its padding is {0}", describeList(padding)))
    return {};
  for (auto [index, amount] : llvm::enumerate(padding))
    (index % 2 ? after : before).push_back(amount);
  return lowering.pad(lowering.getConverted(op.getInput1()), before, after,
                      value);
}

void fromtosa::populateMovementPatterns(Patterns &patterns) {
  constexpr unsigned stored = Integers | UInt16, viewed = stored | Int4 | Int48;
  const Constraints odd = {"int4 is constant",
                           "int48 is constant, or on its way to a RESCALE"};
  patterns.add<tosa::IdentityOp>(viewed, odd, lowerReshape);
  patterns.add<tosa::ReshapeOp>(viewed, odd, lowerReshape);
  patterns.add<tosa::TransposeOp>(viewed, odd, lowerTranspose);
  patterns.add<tosa::ReverseOp>(viewed, odd, lowerReverse);
  patterns.add<tosa::SliceOp>(viewed, odd, lowerSlice);
  patterns.add<tosa::TileOp>(viewed, odd, lowerTile);
  patterns.add<tosa::GatherOp>(stored, {"", "Constant indices"}, lowerGather);
  patterns.add<tosa::ScatterOp>(stored, {"", "Not supported"}, lowerScatter);
  patterns.add<tosa::ConcatOp>(stored, "", lowerConcat);
  patterns.add<tosa::PadOp>(stored, "Constant value", lowerPad);
}
