//===- Shapes.cpp - Shapes that fit and fill the NPU ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An op that treats all pixels alike can arrange them in any rows and columns.
// One that treats all channels alike too can choose its depth.
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Transforms/Utils/Tiling.h"
#include "Transforms/Utils/WindowCall.h"

#include <cmath>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

using Shapes = SmallVector<SmallVector<int64_t>, 3>;

static hw::Shape getImageShape(Value value) {
  ArrayRef<int64_t> shape = getShape(value);
  return {shape[1], shape[2], shape[3]};
}

static ValueRange getInputs(Operation *op) {
  return op->getOperands().take_front(
      cast<ComputeOpInterface>(op).getNumInputs());
}

static SmallVector<Value> getInputsAndResult(Operation *op) {
  SmallVector<Value> values = getInputs(op);
  values.push_back(op->getResult(0));
  return values;
}

/// Appends the places of `value`, or of a reshape of it, in assemblies.
static void collectPlaces(Value value, SmallVector<IndexMap> &maps) {
  // Each of its users asks in turn, which would take quadratic time.
  constexpr unsigned tooManyUses = 512;
  if (value.hasNUsesOrMore(tooManyUses))
    return;
  for (OpOperand &use : value.getUses()) {
    if (auto assemble = dyn_cast<AssembleOp>(use.getOwner()))
      maps.push_back(assemble.getMap(use.getOperandNumber()));
    else if (auto view = dyn_cast<ViewOp>(use.getOwner());
             view && view.isReshape())
      collectPlaces(view, maps);
  }
}

/// Whether the NPU can address `map` as a tensor of `shape`.
static bool isAddressable(const IndexMap &map, ArrayRef<int64_t> shape) {
  std::optional<SmallVector<int64_t>> strides = map.getStrides(shape);
  return strides &&
         (shape.empty() || shape.back() == 1 || strides->back() == 1);
}

bool decompose::forcesCopy(Operation *op,
                           ArrayRef<SmallVector<int64_t>> shapes) {
  for (auto [value, shape] : llvm::zip_equal(getInputsAndResult(op), shapes)) {
    SmallVector<IndexMap> maps;
    auto view = value.getDefiningOp<ViewOp>();
    if (view && !view.isReshape())
      maps.push_back(view.getMap());
    else
      collectPlaces(view ? view.getSource() : value, maps);
    for (const IndexMap &map : maps)
      if (isAddressable(map, getShape(value)) && !isAddressable(map, shape))
        return true;
  }
  return false;
}

Value decompose::emitReshaped(Emitter &emit, ComputeOpInterface op,
                              ArrayRef<SmallVector<int64_t>> shapes) {
  SmallVector<Value> inputs;
  for (auto [input, shape] : llvm::zip(getInputs(op), shapes))
    inputs.push_back(emit.reshape(input, shape));
  return emit.reshape(rebuild(emit, op, inputs, shapes.back())->getResult(0),
                      getShape(op->getResult(0)));
}

static bool isSpatial(Operation *op) {
  auto window = dyn_cast_if_present<WindowOpInterface>(op);
  if (!window)
    return isRowOp(op);
  return (window.getWindow() != hw::Window() ||
          WindowOptions::get(window).padding != hw::Padding() ||
          window.getUpscale() != hw::Upscale::None);
}

namespace {
/// Searches the shapes that the result of a native op could have.
class ShapeSearch {
public:
  ShapeSearch(ComputeOpInterface op, const hw::Limits &limits)
      : op(op), limits(limits), old(getImageShape(op->getResult(0))),
        pixels(old.height * old.width), best(old) {}

  /// Null if the op is best as it is.
  Value run(Emitter &emit);

private:
  bool hasFreePixels();
  bool hasFreeDepth();
  bool adjoinsSpatialOp();
  Shapes getShapes(hw::Shape result);
  double getCost(hw::Shape shape) const;
  void consider(hw::Shape shape, double handicap);
  void considerPixels(int64_t count, int64_t depth, double handicap);
  void considerDepths(bool keepsRows, double handicap);

  ComputeOpInterface op;
  const hw::Limits &limits;
  hw::Shape old;
  int64_t pixels;
  hw::Shape best;
  double bestCost = getCost(old);
};
} // namespace

bool ShapeSearch::hasFreePixels() {
  return !isSpatial(op) && llvm::all_of(getInputs(op), [&](Value input) {
    hw::Shape shape = getImageShape(input);
    return llvm::is_contained({pixels, int64_t(1)}, shape.height * shape.width);
  });
}

bool ShapeSearch::hasFreeDepth() {
  return isElementwise(op) && llvm::all_of(getInputs(op), [&](Value input) {
           return llvm::is_contained({old.getNumElements(), int64_t(1)},
                                     getNumElements(input));
         });
}

bool ShapeSearch::adjoinsSpatialOp() {
  return llvm::any_of(op->getUsers(), isSpatial) ||
         llvm::any_of(getInputs(op), [](Value input) {
           return isSpatial(input.getDefiningOp());
         });
}

Shapes ShapeSearch::getShapes(hw::Shape result) {
  Shapes shapes;
  for (Value value : getInputsAndResult(op)) {
    hw::Shape shape = getImageShape(value);
    if (shape == old)
      shape = result;
    else if (shape.height * shape.width > 1)
      shape = {result.height, result.width, shape.depth};
    shapes.push_back({1, shape.height, shape.width, shape.depth});
  }
  return shapes;
}

/// The time for each element, in which a shape that fills everything has 1.
double ShapeSearch::getCost(hw::Shape shape) const {
  auto getWaste = [](int64_t size, int64_t unit) {
    return double(llvm::alignTo(size, unit)) / size;
  };
  double cost = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (shape[axis] > limits.extent)
      return INFINITY;
    cost *= getWaste(shape[axis], limits.microBlock[axis]);
  }
  // Among equals, whole bricks take the least memory. A square has the largest
  // blocks, and rows that are short enough to cascade.
  double aspect = std::abs(std::log2(shape.width / (1.1 * shape.height)));
  return cost + getWaste(shape.depth, limits.brickDepth) / 16 + aspect / 64;
}

void ShapeSearch::consider(hw::Shape shape, double handicap) {
  double cost = getCost(shape) * handicap;
  if (cost < bestCost && !forcesCopy(op, getShapes(shape))) {
    best = shape;
    bestCost = cost;
  }
}

void ShapeSearch::considerPixels(int64_t count, int64_t depth,
                                 double handicap) {
  for (int64_t side = 1; side * side <= count; ++side) {
    if (count % side != 0)
      continue;
    consider({side, count / side, depth}, handicap);
    consider({count / side, side, depth}, handicap);
  }
}

void ShapeSearch::considerDepths(bool keepsRows, double handicap) {
  int64_t run = keepsRows ? old.width * old.depth : old.getNumElements();
  // Deeper pixels give the bus longer runs, so they win a tie.
  for (int64_t depth = 8 * limits.brickDepth; depth > 0; --depth) {
    if (run % depth != 0)
      continue;
    if (keepsRows)
      consider({old.height, run / depth, depth}, handicap);
    else
      considerPixels(run / depth, depth, handicap);
  }
  consider({old.getNumElements() / run, 1, run}, handicap);
}

Value ShapeSearch::run(Emitter &emit) {
  if (!hasFreePixels())
    return {};
  // A reshape rules out bricks on both of its sides. So a feature map changes
  // only for a clear gain, and a list of vectors prefers its producer's shape.
  constexpr double clearGain = 1.35, preference = 0.9;
  constexpr int64_t fewElements = 512;
  bool isList = std::min(old.height, old.width) == 1 && !adjoinsSpatialOp();
  bool fits = std::isfinite(bestCost), isFlat = hasFreeDepth();
  if (isList || !fits || !isElementwise(op))
    considerPixels(pixels, old.depth, isList ? 1 : clearGain);
  if (isFlat && old.getNumElements() > fewElements &&
      (isList || !fits || old.depth < limits.brickDepth))
    considerDepths(/*keepsRows=*/fits && !isList, clearGain);

  for (Value input : getInputs(op)) {
    auto view = input.getDefiningOp<ViewOp>();
    if (!view || !view.isReshape() || adjoinsSpatialOp() ||
        !view.getSource().getDefiningOp<ComputeOpInterface>() ||
        !isImage(view.getSource()))
      continue;
    hw::Shape made = getImageShape(view.getSource());
    if (isFlat && made.getNumElements() == old.getNumElements())
      consider(made, preference);
    else if (made.height * made.width == pixels)
      consider({made.height, made.width, old.depth}, preference);
  }
  return best == old ? Value() : emitReshaped(emit, op, getShapes(best));
}

Value decompose::fillMicroBlocks(ComputeOpInterface op, Rewriter &emit) {
  return ShapeSearch(op, emit.limits).run(emit);
}

Value decompose::fitExtents(ComputeOpInterface op, Rewriter &emit) {
  // Whatever makes these knows their limits.
  if (isRowOp(op))
    return {};
  int64_t limit = emit.limits.extent;
  for (unsigned axis : {1, 2, 3}) {
    auto isTooLarge = [&](Value value) {
      return getShape(value)[axis] > limit;
    };
    if (llvm::none_of(getInputsAndResult(op), isTooLarge))
      continue;
    if (Value reshaped = fillMicroBlocks(op, emit))
      return reshaped;
    // The input of a tile has to fit too. An upscaling one may grow by 2.
    hw::AxisPropagator along = op.getPropagator(0)[axis];
    int64_t step = limit;
    if (along.stride > 0)
      step = (limit - along.extent) / along.stride + 1;
    if (along.upscale > 1)
      step -= 2;
    int64_t size = getShape(op->getResult(0))[axis];
    int64_t numTiles = llvm::divideCeilSigned(size, step);
    return emitTiled(
        emit, op, axis,
        std::min<int64_t>(step,
                          llvm::alignTo(llvm::divideCeilSigned(size, numTiles),
                                        emit.limits.brickDepth)));
  }
  return {};
}

void decompose::populateExtentPatterns(RewriteSet &patterns) {
  patterns.addRequired("fit-extents", fitExtents);
}
