//===- Recipes.cpp - Lowerings that both front ends use -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Recipes.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/MovementOps.h"

using namespace mlir;
using namespace ethosu;

Value ethosu::isGreater(Emitter &emit, Operand lhs, Operand rhs, bool orEqual) {
  // The difference saturates, so it keeps its sign, and a clamp does the rest.
  return emit.binary(BinaryKind::Sub, lhs, rhs,
                     {8, {.zeroPoint = orEqual, .min = 0, .max = 1}});
}

Value ethosu::extendIndices(Emitter &emit, Value indices,
                            ArrayRef<int64_t> shape) {
  SmallVector<int64_t> column(getShape(indices)), after(column.size(), 0);
  column.push_back(1);
  after.push_back(1);
  Value words = emit.pad(emit.reshape(indices, column),
                         SmallVector<int64_t>(column.size(), 0), after, 0);
  return BitcastOp::create(emit.getBuilder(), emit.getLoc(),
                           emit.getType(shape, 64), words);
}

Value ethosu::tile(Emitter &emit, Value source, ArrayRef<int64_t> shape) {
  SmallVector<int64_t> single, repeated;
  for (auto [size, tiled] : llvm::zip_equal(getShape(source), shape)) {
    single.append({1, size});
    repeated.append({tiled / size, size});
  }
  return emit.reshape(emit.broadcast(emit.reshape(source, single), repeated),
                      shape);
}

/// The axes, outermost first, of the longest start of `indices` that is one
/// nest of arithmetic progressions.
static SmallVector<IndexMap::Axis> findProgression(ArrayRef<int64_t> indices) {
  SmallVector<IndexMap::Axis> axes;
  for (size_t block = 1; block < indices.size();) {
    int64_t stride = indices[block] - indices[0];
    size_t end = block;
    while (end < indices.size() &&
           indices[end] == indices[end - block] + stride)
      ++end;
    if (end < 2 * block)
      break;
    axes.insert(axes.begin(), {int64_t(end / block), stride});
    block = end / block * block;
  }
  return axes;
}

static Value gatherBatch(Emitter &emit, Value source,
                         ArrayRef<int64_t> indices) {
  ArrayRef<int64_t> shape = getShape(source);
  SmallVector<Value> pieces;
  while (!indices.empty()) {
    SmallVector<IndexMap::Axis> axes{{shape[0], shape[1] * shape[2]}};
    int64_t count = 1;
    for (auto [size, stride] : findProgression(indices)) {
      axes.push_back({size, stride * shape[2]});
      count *= size;
    }
    axes.push_back({shape[2], 1});
    pieces.push_back(emit.view(source, {shape[0], count, shape[2]},
                               {indices.front() * shape[2], axes}));
    indices = indices.drop_front(count);
  }
  return emit.concat(pieces, 1);
}

Value ethosu::gather(Emitter &emit, Value source, ArrayRef<int64_t> indices,
                     int64_t batches) {
  int64_t outer = getShape(source)[0] / batches;
  size_t count = indices.size() / batches;
  SmallVector<Value> parts;
  for (int64_t batch = 0; batch < batches; ++batch)
    parts.push_back(gatherBatch(
        emit, emit.slice(source, 0, {batch * outer, (batch + 1) * outer}),
        indices.slice(batch * count, count)));
  return emit.concat(parts, 0);
}
