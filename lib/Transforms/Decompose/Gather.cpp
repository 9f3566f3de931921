//===- Gather.cpp - Gathers by constant indices, as views -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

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

static Value expandGather(GatherOp op, Rewriter &emit) {
  std::optional<ConstantView> constant = ConstantView::get(op.getIndices());
  if (!constant)
    return {};
  Column indices = constant->read<int64_t>();
  int64_t batches = getShape(op.getIndices())[0], count = getShape(op)[1];
  int64_t outer = getShape(op)[0] / batches;
  SmallVector<Value> parts;
  for (int64_t batch = 0; batch < batches; ++batch)
    parts.push_back(gatherBatch(
        emit,
        emit.slice(op.getSource(), 0, {batch * outer, (batch + 1) * outer}),
        ArrayRef(indices).slice(batch * count, count)));
  Value result = emit.concat(parts, 0);
  // Between two ops of the host, a second tensor takes an op of its own.
  return result == op.getSource() ? emit.copy(result) : result;
}

void decompose::populateGatherPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-gather", expandGather);
}
