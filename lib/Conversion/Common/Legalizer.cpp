//===- Legalizer.cpp - What the front ends have in common -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Legalizer.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;

//===----------------------------------------------------------------------===//
// Reasons
//===----------------------------------------------------------------------===//

/// In the order of the bits of `Types`.
static constexpr StringLiteral typeNames[] = {
    "int4",  "int8",  "uint8", "int16", "uint16",
    "int32", "int48", "int64", "bool",  "float32"};

std::string ethosu::describeStorage(Type storage) {
  if (storage.isInteger(1))
    return "bool";
  if (storage.isInteger())
    return (storage.isUnsignedInteger() ? "uint" : "int") +
           std::to_string(storage.getIntOrFloatBitWidth());
  return storage.isF32() ? "float32" : llvm::formatv("{0}", storage).str();
}

unsigned ethosu::classifyType(Type storage) {
  const StringLiteral *name = llvm::find(typeNames, describeStorage(storage));
  return name == std::end(typeNames) ? 0 : 1 << (name - typeNames);
}

std::string ethosu::describeTypes(unsigned types) {
  SmallVector<StringRef> names;
  for (auto [bit, name] : llvm::enumerate(typeNames))
    if (types & (1 << bit))
      names.push_back(name);
  StringRef last = names.pop_back_val();
  return names.empty() ? last.str()
                       : llvm::join(names, ", ") + " or " + last.str();
}

std::string ethosu::describeList(ArrayRef<int64_t> values) {
  return llvm::formatv("[{0}]", llvm::iterator_range(values));
}

Legalizer::Legalizer(OpBuilder &builder, Location loc)
    : Emitter(builder, loc),
      previous(builder.getInsertionPoint()->getPrevNode()) {}

bool Legalizer::requireStorage(Type storage, unsigned types, StringRef role) {
  if (!(classifyType(storage) & types))
    refuse("its {0} is {1}; {2} {3}", role, describeStorage(storage),
           isa<FloatType>(storage) ? "quantise it to" : "make it",
           describeTypes(types));
  return !hasRefused();
}

void Legalizer::requireVerified() {
  OpBuilder &builder = getBuilder();
  // The verifiers know limits that no model from a converter comes near.
  ScopedDiagnosticHandler handler(builder.getContext(), [&](Diagnostic &error) {
    refuse("it is beyond the NPU's arithmetic ({0}); change its quantisation",
           error.str());
  });
  Block::iterator first = previous ? std::next(previous->getIterator())
                                   : builder.getBlock()->begin();
  for (Operation &op : llvm::make_range(first, builder.getInsertionPoint()))
    if (hasRefused() || failed(verify(&op)))
      return;
}

//===----------------------------------------------------------------------===//
// Data movement
//===----------------------------------------------------------------------===//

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
