//===- Pad.cpp - Padding that has to be stored ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

/// `value`, in the shape of `carrier`, whose elements make no difference.
static Value overwrite(Emitter &emit, Value carrier, int64_t value) {
  unsigned bits = getBits(carrier);
  value = llvm::SignExtend64(value, bits);
  if (bits < 32)
    return emit.identity(carrier, {bits, {.min = value, .max = value}});
  Value zeros = combine(emit, BinaryKind::Mul, carrier, 0);
  return value == 0 ? zeros : combine(emit, BinaryKind::Add, zeros, value);
}

namespace {
/// Collects the pieces of a padded tensor. Every operation of the NPU reads a
/// feature map as large as the one that it writes, and a slice of the source is
/// one that takes no flash and that a cascade has at hand.
class Filler {
public:
  Filler(PadOp op, Emitter &emit) : op(op), emit(emit) {}

  void place(Value value, ArrayRef<int64_t> origin) {
    pieces.push_back(
        {value, IndexMap::getSlice(getShape(op), origin, getShape(value))});
  }
  void fill(SmallVector<int64_t> origin, SmallVector<int64_t> sizes);

  SmallVector<Piece> pieces;

private:
  /// The part of the source, of `sizes`, that lies nearest to `origin`.
  Value getCarrier(ArrayRef<int64_t> origin, ArrayRef<int64_t> sizes);

  PadOp op;
  Emitter &emit;
};
} // namespace

Value Filler::getCarrier(ArrayRef<int64_t> origin, ArrayRef<int64_t> sizes) {
  SmallVector<int64_t> nearest;
  for (auto [position, size, before, limit] :
       llvm::zip_equal(origin, sizes, op.getBefore(), getShape(op.getSource())))
    nearest.push_back(std::clamp<int64_t>(position - before, 0, limit - size));
  return emit.slice(op.getSource(), nearest, sizes);
}

void Filler::fill(SmallVector<int64_t> origin, SmallVector<int64_t> sizes) {
  constexpr int64_t maxConstantBytes = 256, maxChunks = 8;
  ArrayRef<int64_t> source = getShape(op.getSource());
  unsigned bits = getBits(op);
  int64_t chunks = 1;
  for (auto [size, limit] : llvm::zip_equal(sizes, source))
    chunks *= llvm::divideCeilSigned(size, limit);

  if (bits == 64 ||
      (chunks > 1 && llvm::product_of(sizes) * bits / 8 <= maxConstantBytes))
    return place(emit.constant(sizes, bits, op.getValue()), origin);
  if (chunks == 1)
    return place(overwrite(emit, getCarrier(origin, sizes), op.getValue()),
                 origin);
  if (chunks > maxChunks) {
    SmallVector<int64_t> seed;
    for (auto [size, limit] : llvm::zip_equal(sizes, source))
      seed.push_back(size <= limit ? size : 1);
    Value filled = overwrite(emit, getCarrier(origin, seed), op.getValue());
    return place(emit.broadcast(filled, sizes), origin);
  }

  size_t axis = 0;
  while (sizes[axis] <= source[axis])
    ++axis;
  int64_t rest = std::exchange(sizes[axis], source[axis]) - source[axis];
  fill(origin, sizes);
  origin[axis] += std::exchange(sizes[axis], rest);
  fill(origin, sizes);
}

static Value expandPad(PadOp op, Rewriter &emit) {
  Filler filler(op, emit);
  filler.place(op.getSource(), op.getBefore());
  // Each axis fills what the outer ones have left, so that the rows above and
  // below the source are whole.
  SmallVector<int64_t> origin(op.getBefore().size(), 0), sizes(getShape(op));
  for (auto [axis, before, size, after] : llvm::enumerate(
           op.getBefore(), getShape(op.getSource()), op.getAfter())) {
    for (hw::Range side :
         {hw::Range{0, before}, {before + size, before + size + after}}) {
      origin[axis] = side.begin;
      sizes[axis] = side.size();
      if (!side.empty())
        filler.fill(origin, sizes);
    }
    origin[axis] = before;
    sizes[axis] = size;
  }
  return emit.assemble(getShape(op), filler.pieces);
}

void decompose::populatePadPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-pad", expandPad);
}
