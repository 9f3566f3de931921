//===- Recipes.cpp - Lowerings that both front ends use -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Recipes.h"

using namespace mlir;
using namespace ethosu;

Value ethosu::extendIndices(Emitter &emit, Value indices,
                            ArrayRef<int64_t> shape) {
  SmallVector<int64_t> column(getShape(indices)), after(column.size(), 0);
  column.push_back(1);
  after.push_back(1);
  Value words = emit.pad(emit.reshape(indices, column),
                         SmallVector<int64_t>(column.size(), 0), after, 0);
  return emit.bitcast(words, shape, 64);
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
