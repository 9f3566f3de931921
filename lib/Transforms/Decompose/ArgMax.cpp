//===- ArgMax.cpp - Expand argmax -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each element becomes a key that orders by value first, and then prefers the
// lower index. The largest key gives the index back.
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Transforms/Utils/WindowCall.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

namespace {
class Search {
public:
  /// `input` is that of `op`, or some of its pixels.
  Search(ArgMaxOp op, Value input, Emitter &emit)
      : emit(emit), input(input, 0, op.getIsUnsigned()), axis(op.getAxis()),
        count(getShape(input)[axis]), isSmallest(op.getSmallest()),
        reduced(getShape(input)) {
    reduced[axis] = 1;
  }

  Value getLargestKey() { return isPacked() ? packIndices() : markWinners(); }
  Value getIndex(Value key);

private:
  bool isPacked() const { return getBits(input.value) == 8 && count <= 256; }
  /// Whether a depthwise filter, which is twice as fast as a subtraction, can
  /// make the keys. Its weight has to be below 256.
  bool isFiltered() const {
    return count <= 128 && axis == 3 && reduced.size() == 4;
  }
  uint32_t getRadix() const { return isFiltered() ? 128 : 256; }
  Value getIndices(unsigned bits, int64_t first, int64_t step);
  /// The result has 16 bits.
  Value subtract(Operand lhs, uint32_t lhsFactor, Operand rhs,
                 uint32_t rhsFactor);
  Value getLargest(Value keys);
  Value packIndices();
  Value markWinners();

  Emitter &emit;
  Operand input;
  unsigned axis;
  int64_t count;
  bool isSmallest;
  SmallVector<int64_t> reduced;
};
} // namespace

Value Search::getIndices(unsigned bits, int64_t first, int64_t step) {
  SmallVector<int64_t> shape(reduced.size(), 1);
  shape[axis] = count;
  return emit.constant(shape, bits,
                       Sampling::get(count, step, first, 1).positions);
}

Value Search::subtract(Operand lhs, uint32_t lhsFactor, Operand rhs,
                       uint32_t rhsFactor) {
  return emit.binary(BinaryKind::Sub, lhs, rhs, Output::getPlain(16), {},
                     emit.factors(lhsFactor, rhsFactor));
}

Value Search::getLargest(Value keys) {
  return emit.reduce(ReduceKind::Max, keys, reduced,
                     Output::getPlain(getBits(keys)));
}

/// The key is `radix * value - index`, with values within -128..127. Only the
/// lowest value saturates, to its key for index 0, which wins only if it
/// should.
Value Search::packIndices() {
  IntRange range = getRange(input);
  Operand values(input.value, range.min + (isSmallest ? 127 : 128),
                 input.isUnsigned);
  if (isFiltered()) {
    std::vector<hw::ChannelScale> channels(count);
    for (auto [index, channel] : llvm::enumerate(channels))
      channel.bias = -int64_t(index);
    Value weights =
        emit.constant({count, 1, 1, 1}, 16, isSmallest ? -128 : 128);
    return getLargest(
        emit.depthwise(values, weights, {}, channels, Output::getPlain(16)));
  }
  int32_t first = isSmallest ? range.max : range.min;
  Operand indices(getIndices(8, first, isSmallest ? -1 : 1), first,
                  input.isUnsigned);
  return getLargest(isSmallest ? subtract(indices, 1, values, 256)
                               : subtract(values, 256, indices, 1));
}

/// The key is `-index` where the value is the best, and lower elsewhere.
Value Search::markWinners() {
  unsigned bits = getBits(input.value) < 32 && count <= 32768 ? 16 : 32;
  Operand best =
      input.with(emit.reduce(isSmallest ? ReduceKind::Min : ReduceKind::Max,
                             input, reduced, getOutputLike(input)));
  Value gaps = emit.binary(BinaryKind::Sub, isSmallest ? best : input,
                           isSmallest ? input : best, Output::getPlain(bits));
  Value indices = getIndices(bits, 0, 1);
  return getLargest(bits == 16
                        ? subtract(gaps, count, indices, 1)
                        : combine(emit, BinaryKind::Sub,
                                  combine(emit, BinaryKind::Mul, gaps, count),
                                  indices));
}

Value Search::getIndex(Value key) {
  if (!isPacked())
    return combine(emit, BinaryKind::Mul, key, -1);
  Value value =
      emit.binary(BinaryKind::Add, key, emit.scalar(key, getRadix() / 2 - 1),
                  Output::getPlain(16), {1, llvm::Log2_32(getRadix())});
  return widen(emit, subtract(value, getRadix(), key, 1));
}

/// Where the pixels of a piece lie among the pixels of its assembly, if `map`
/// keeps each pixel's `depth` channels together.
static std::optional<IndexMap>
getPixelMap(const IndexMap &map, ArrayRef<int64_t> shape, int64_t depth) {
  std::optional<SmallVector<int64_t>> strides = map.getStrides(shape);
  if (!strides || shape.empty() || shape.back() != depth ||
      strides->pop_back_val() != 1 || map.getOffset() % depth != 0)
    return std::nullopt;
  for (int64_t &stride : *strides) {
    if (stride % depth != 0)
      return std::nullopt;
    stride /= depth;
  }
  return IndexMap(map.getOffset() / depth, shape.drop_back(), *strides);
}

/// Segmentation ends in a resize and a search of the classes. If each piece of
/// the resized tensor is searched by itself, the whole never exists.
static Value getKeysByPieces(ArgMaxOp op, Emitter &emit) {
  constexpr int64_t leastMeanPiece = 4096;
  auto whole = op.getIfm().getDefiningOp<AssembleOp>();
  SmallVector<int64_t> shape(getShape(op.getIfm()));
  if (!whole || !whole->hasOneUse() || op.getAxis() + 1 != shape.size() ||
      getNumElements(whole) < leastMeanPiece * whole->getNumOperands())
    return nullptr;
  SmallVector<Piece> pieces;
  for (auto [index, piece] : llvm::enumerate(whole.getPieces())) {
    std::optional<IndexMap> map =
        getPixelMap(whole.getMap(index), getShape(piece), shape.back());
    if (!map || getShape(piece).size() != shape.size())
      return nullptr;
    pieces.push_back({piece, *map});
  }
  for (Piece &piece : pieces)
    piece.value = Search(op, piece.value, emit).getLargestKey();
  shape.back() = 1;
  return emit.assemble(shape, pieces);
}

static Value expandArgMax(ArgMaxOp op, Rewriter &emit) {
  Search search(op, op.getIfm(), emit);
  Value key = getKeysByPieces(op, emit);
  return emit.reshape(search.getIndex(key ? key : search.getLargestKey()),
                      getShape(op));
}

void decompose::populateArgMaxPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-argmax", expandArgMax);
}
