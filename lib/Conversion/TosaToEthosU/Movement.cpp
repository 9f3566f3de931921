//===- Movement.cpp - Operators that only move elements -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/CompositeOps.h"
#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

/// Moves each form of the first operand. A producer moves too, if `keepsLast`
/// says that each channel stays in its place or if all have one scale.
static Term moveTerm(Operation *op, Lowering &lowering, const Movement &move,
                     bool keepsLast = false) {
  Term term = lowering.getTerm(op->getOperand(0));
  DenseMap<Value, Value> moved;
  auto update = [&](Value &value) {
    Value &known = moved[value];
    value = known = known ? known : lowering.moveConstant(value, move);
  };
  if (term.value)
    update(term.value);
  if (term.narrow)
    update(term.narrow->value);
  if (term.scaled)
    update(term.scaled->source.value);
  if (term.tabulation && getBits(term.value) > 8) {
    Tabulation own{term.tabulation->argument, term.tabulation->values};
    update(own.argument);
    term.tabulation = std::make_shared<Tabulation>(own);
  } else {
    term.tabulation = nullptr;
  }
  term.pairFunction = nullptr;
  term.takesBiases &= keepsLast;
  if (term.producer)
    term.producer = [=, inner = term.producer](Emitter &emit,
                                               const Rescaling &rescaling) {
      Value value =
          keepsLast || rescaling.isUniform() ? inner(emit, rescaling) : Value();
      return value ? move(emit, value) : value;
    };
  term.bounds = term.bounds.getRange();
  return term;
}

static Term moveByMap(Operation *op, Lowering &lowering, const IndexMap &map,
                      bool keepsLast = false) {
  if (lowering.hasRefused())
    return {};
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  return moveTerm(
      op, lowering,
      [=](Emitter &emit, Value value) { return emit.view(value, shape, map); },
      keepsLast);
}

static Term lowerReshape(Operation *op, Lowering &lowering) {
  Value input = op->getOperand(0), result = op->getResult(0);
  return moveByMap(op, lowering, IndexMap::getIdentity(getNumElements(input)),
                   getShape(input).take_back() == getShape(result).take_back());
}

static Term lowerTranspose(tosa::TransposeOp op, Lowering &lowering) {
  SmallVector<int64_t> permutation(op.getPerms());
  return moveByMap(
      op, lowering,
      IndexMap::getTranspose(getShape(op.getInput1()), permutation),
      permutation.back() + 1 == std::ssize(permutation));
}

static Term lowerReverse(tosa::ReverseOp op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op);
  SmallVector<int64_t> origin(shape.size(), 0), steps(shape.size(), 1);
  origin[op.getAxis()] = shape[op.getAxis()] - 1;
  steps[op.getAxis()] = -1;
  return moveByMap(op, lowering,
                   IndexMap::getSlice(shape, origin, shape, steps),
                   steps.back() == 1);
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

static Term lowerSlice(tosa::SliceOp op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op.getInput1()), sizes = getShape(op);
  SmallVector<int64_t> origin =
      lowering.getList(op.getStart(), shape.size(), "start");
  for (auto [start, size, full] : llvm::zip_equal(origin, sizes, shape))
    lowering.requireValid(start >= 0 && start + size <= full,
                          "it takes {0} of {1} elements, from {2}", size, full,
                          start);
  Value input = lowering.getTerm(op.getInput1()).value;
  if (input && !lowering.hasRefused() &&
      llvm::all_of(op.getInput1().getUsers(), llvm::IsaPred<tosa::SliceOp>))
    if (auto pad = input.getDefiningOp<PadOp>())
      if (Value value = slicePadded(lowering, pad, origin, sizes))
        return lowering.store(value);
  return moveByMap(op, lowering, IndexMap::getSlice(shape, origin, sizes),
                   shape.back() == sizes.back());
}

static Term lowerTile(tosa::TileOp op, Lowering &lowering) {
  ArrayRef<int64_t> shape = getShape(op);
  for (auto [size, tiled] : llvm::zip_equal(getShape(op.getInput1()), shape))
    if (!lowering.requireValid(tiled % size == 0,
                               "it cannot repeat {0} elements to make {1}",
                               size, tiled))
      return {};
  return moveTerm(op, lowering, [=](Emitter &emit, Value value) {
    return tile(emit, value, shape);
  });
}

static Term lowerGather(tosa::GatherOp op, Lowering &lowering) {
  Value input = lowering.getTerm(op.getValues()).value;
  std::vector<int64_t> indices =
      lowering.getIntegers(op.getIndices(), "list of indices");
  ArrayRef<int64_t> shape = getShape(input);
  for (int64_t index : indices)
    lowering.requireIndex(index, shape[1]);
  return lowering.hasRefused()
             ? Term()
             : lowering.store(gather(lowering, input, indices, shape[0]));
}

/// The pieces of `op` as one constant, if they all are.
static Value joinConstants(tosa::ConcatOp op, Lowering &lowering) {
  SmallVector<Column> pieces;
  for (Value piece : op.getInput1()) {
    std::optional<Column> elements = lowering.getTerm(piece).getElements();
    if (!elements)
      return {};
    pieces.push_back(std::move(*elements));
  }
  Column joined;
  int64_t rows = llvm::product_of(getShape(op).take_front(op.getAxis()));
  for (int64_t row = 0; row < rows; ++row)
    for (ArrayRef<int64_t> piece : pieces)
      llvm::append_range(joined, piece.slice(row * (piece.size() / rows),
                                             piece.size() / rows));
  return lowering.constant(getShape(op), lowering.getOutput().bits, joined);
}

static Term lowerConcat(tosa::ConcatOp op, Lowering &lowering) {
  if (Value joined = joinConstants(op, lowering))
    return lowering.store(joined);
  SmallVector<Value> pieces;
  IntRange hull{INT64_MAX, INT64_MIN};
  for (Value piece : op.getInput1()) {
    Term term = lowering.getNumbers(piece);
    IntRange range = term.bounds.getRange();
    pieces.push_back(term.value);
    hull = {std::min(hull.min, range.min), std::max(hull.max, range.max)};
  }
  bool joinsChannels = op.getAxis() + 1 == getShape(op).size();
  Value grouped = joinsChannels ? joinGroups(lowering, pieces) : Value();
  Term result =
      lowering.store(grouped ? grouped : lowering.concat(pieces, op.getAxis()));
  result.bounds = hull;
  return result;
}

static Term lowerPad(tosa::PadOp op, Lowering &lowering) {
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
  return lowering.store(lowering.pad(lowering.getTerm(op.getInput1()).value,
                                     before, after, value));
}

void fromtosa::populateMovementPatterns(Patterns &patterns) {
  constexpr unsigned stored = Integers | UInt16, viewed = stored | Int4 | Int48;
  constexpr StringLiteral odd =
      "int4 is constant; int48 is constant, or on its way to a RESCALE";
  patterns.add<tosa::IdentityOp>(viewed, odd, lowerReshape);
  patterns.add<tosa::ReshapeOp>(viewed, odd, lowerReshape);
  patterns.add<tosa::TransposeOp>(viewed, odd, lowerTranspose);
  patterns.add<tosa::ReverseOp>(viewed, odd, lowerReverse);
  patterns.add<tosa::SliceOp>(viewed, odd, lowerSlice);
  patterns.add<tosa::TileOp>(viewed, odd, lowerTile);
  patterns.add<tosa::GatherOp>(stored, "Constant indices", lowerGather);
  patterns.add<tosa::ConcatOp>(stored, "", lowerConcat);
  patterns.add<tosa::PadOp>(stored, "Constant value", lowerPad);
}
