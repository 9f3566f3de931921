//===- Movement.cpp - Simplify views and assemblies -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Simplify.h"

using namespace mlir;
using namespace ethosu;

namespace {
struct Box {
  SmallVector<int64_t> origin, sizes;

  /// The box that `map` covers in a tensor of `shape`, in row-major order.
  static std::optional<Box> get(const IndexMap &map, ArrayRef<int64_t> shape) {
    Box box{SmallVector<int64_t>(shape), SmallVector<int64_t>(shape)};
    int64_t first = map.getOffset(), last = map.getMaxIndex();
    for (size_t i = shape.size(); i-- > 0;
         first /= shape[i], last /= shape[i]) {
      box.origin[i] = first % shape[i];
      box.sizes[i] = last % shape[i] - box.origin[i] + 1;
      if (box.sizes[i] <= 0)
        return std::nullopt;
    }
    if (IndexMap::getSlice(shape, box.origin, box.sizes) != map)
      return std::nullopt;
    return box;
  }

  std::optional<Box> intersect(const Box &other) const {
    Box common = *this;
    for (auto [begin, size, otherBegin, otherSize] : llvm::zip_equal(
             common.origin, common.sizes, other.origin, other.sizes)) {
      int64_t end = std::min(begin + size, otherBegin + otherSize);
      begin = std::max(begin, otherBegin);
      size = end - begin;
      if (size <= 0)
        return std::nullopt;
    }
    return common;
  }

  /// Where the elements of this box lie in `outer`.
  IndexMap getMapInto(const Box &outer) const {
    SmallVector<int64_t> relative;
    for (auto [own, other] : llvm::zip_equal(origin, outer.origin))
      relative.push_back(own - other);
    return IndexMap::getSlice(outer.sizes, relative, sizes);
  }
};
} // namespace

/// `map`, relative to the piece at `place`, if it stays within that piece.
static std::optional<IndexMap>
locate(const IndexMap &map, const IndexMap &place, ArrayRef<int64_t> shape) {
  if (map == place)
    return IndexMap::getIdentity(map.getNumElements());
  std::optional<Box> box = Box::get(place, shape);
  if (!box)
    return std::nullopt;
  Box whole{SmallVector<int64_t>(shape.size(), 0), SmallVector<int64_t>(shape)};
  std::optional<IndexMap> relative = map.then(whole.getMapInto(*box));
  if (!relative || relative->getMinIndex() < 0 ||
      relative->getMaxIndex() >= place.getNumElements() ||
      relative->then(place) != map)
    return std::nullopt;
  return relative;
}

static Value readOnePiece(ViewOp op, Rewriter &emit) {
  auto assemble = op.getSource().getDefiningOp<AssembleOp>();
  if (!assemble)
    return {};
  for (auto [index, piece] : llvm::enumerate(assemble.getPieces()))
    if (std::optional<IndexMap> map =
            locate(op.getMap(), assemble.getMap(index), getShape(assemble)))
      return emit.view(piece, getShape(op), *map);
  return {};
}

/// Assembles only what a slice reads.
static Value readSeveralPieces(ViewOp op, Rewriter &emit) {
  auto assemble = op.getSource().getDefiningOp<AssembleOp>();
  if (!assemble || !assemble->hasOneUse() || op.isReshape())
    return {};
  std::optional<Box> slice = Box::get(op.getMap(), getShape(assemble));
  if (!slice)
    return {};
  std::vector<std::tuple<Value, Box, Box>> parts;
  for (auto [index, piece] : llvm::enumerate(assemble.getPieces())) {
    std::optional<Box> box =
        Box::get(assemble.getMap(index), getShape(assemble));
    if (!box)
      return {};
    std::optional<Box> common = box->intersect(*slice);
    if (!common)
      continue;
    // A whole result is written in its place, but a part of one is copied.
    if (common->sizes != box->sizes && isEthosUOp(piece.getDefiningOp()) &&
        !piece.getDefiningOp<ConstantOp>())
      return {};
    parts.emplace_back(piece, *box, *common);
  }

  SmallVector<Piece> pieces;
  for (auto &[piece, box, common] : parts)
    pieces.push_back({emit.view(piece, common.sizes, common.getMapInto(box)),
                      common.getMapInto(*slice)});
  return emit.reshape(emit.assemble(slice->sizes, pieces), getShape(op));
}

/// The pieces of `value`, if only `place` uses it and it is an assembly.
static std::optional<SmallVector<Piece>> getInnerPieces(Value value,
                                                        const IndexMap &place) {
  auto view = value.getDefiningOp<ViewOp>();
  if (view && view.isReshape() && value.hasOneUse())
    value = view.getSource();
  auto inner = value.getDefiningOp<AssembleOp>();
  if (!inner || !value.hasOneUse())
    return std::nullopt;
  SmallVector<Piece> pieces;
  for (auto [index, piece] : llvm::enumerate(inner.getPieces())) {
    std::optional<IndexMap> map = inner.getMap(index).then(place);
    if (!map)
      return std::nullopt;
    pieces.push_back({piece, *map});
  }
  return pieces;
}

static Value flattenAssembly(AssembleOp op, Rewriter &emit) {
  if (op.getPieces().size() == 1)
    if (std::optional<IndexMap> inverse = op.getMap(0).invert())
      return emit.view(op.getPieces().front(), getShape(op), *inverse);

  SmallVector<Piece> pieces;
  bool changed = false;
  for (auto [index, piece] : llvm::enumerate(op.getPieces())) {
    if (auto inner = getInnerPieces(piece, op.getMap(index))) {
      pieces.append(*inner);
      changed = true;
    } else {
      pieces.push_back({piece, op.getMap(index)});
    }
  }
  return changed ? emit.assemble(getShape(op), pieces) : Value();
}

/// The shape of `value` without the axes along which it only repeats.
static SmallVector<int64_t> getShapeWithoutRepeats(Value value) {
  SmallVector<int64_t> shape(getShape(value));
  std::optional<SmallVector<int64_t>> strides;
  if (std::optional<ConstantView> constant = ConstantView::get(value))
    strides = constant->map.getStrides(shape);
  else if (auto view = value.getDefiningOp<ViewOp>())
    strides = view.getMap().getStrides(shape);
  for (size_t axis = 0; strides && axis < shape.size(); ++axis)
    if ((*strides)[axis] == 0)
      shape[axis] = 1;
  return shape;
}

/// A binary op repeats one of its operands for free.
static Value broadcastInPlace(BinaryElementwiseOp op, Rewriter &emit) {
  SmallVector<Value> inputs = op->getOperands();
  for (unsigned index : {1, 0}) {
    SmallVector<int64_t> shape = getShapeWithoutRepeats(inputs[index]);
    if (getShape(inputs[1 - index]) != getShape(op) ||
        getShape(inputs[index]) == ArrayRef(shape) ||
        !emit.backend.canBroadcast(op, index))
      continue;
    inputs[index] =
        emit.slice(inputs[index], SmallVector<int64_t>(shape.size(), 0), shape);
    return rebuild(emit, op, inputs, getShape(op))->getResult(0);
  }
  return {};
}

void simplify::populateMovementPatterns(RewriteSet &patterns) {
  patterns.add("read-one-piece", readOnePiece);
  patterns.add("read-several-pieces", readSeveralPieces);
  patterns.add("flatten-assembly", flattenAssembly);
  patterns.add("broadcast-in-place", broadcastInPlace);
}
