//===- KernelSelector.cpp - From native ops to tasks ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend.h"
#include "Dialect/NPU/Weights.h"

using namespace mlir;
using namespace ethosu;

std::vector<uint8_t> KernelSelector::getTableBytes(DenseIntElementsAttr table) {
  unsigned bits = table.getType().getElementTypeBitWidth();
  SmallVector<int64_t> entries;
  for (const APInt &entry : table)
    entries.push_back(entry.getSExtValue());
  std::vector<uint8_t> bytes;
  auto append = [&](int64_t value) {
    for (unsigned bit = 0; bit < bits; bit += 8)
      bytes.push_back(value >> bit);
  };
  for (size_t i = 0; i < entries.size() - (bits == 16); ++i) {
    append(entries[i]);
    if (bits == 16)
      append(entries[i + 1] - entries[i]);
  }
  return bytes;
}

void KernelSelector::remember(ComputeOpInterface op,
                              ArrayRef<std::vector<uint8_t>> tables) {
  selected.push_back({op});
  for (const std::vector<uint8_t> &table : tables)
    selected.back().tables.push_back(*allTables.insert(table).first);
}

std::vector<cascader::EncodedSize>
KernelSelector::measureWeights(ArrayRef<cascader::WeightSlice> slices) const {
  auto weights = llvm::map_to_vector(
      slices, [&](const auto &slice) { return getWeights(slice); });
  auto getTotal = [](ArrayRef<std::vector<uint8_t>> streams) {
    return llvm::sum_of(llvm::map_range(
        streams, [](auto &stream) -> int64_t { return stream.size(); }));
  };
  std::vector<cascader::EncodedSize> sizes;
  for (const npu::EncodedWeights *encoded : npu::encode(
           weights, *backend.getSystem().target,
           [&](npu::WeightsAttr each) { return backend.encodeWeights(each); }))
    sizes.push_back({getTotal(encoded->weights), getTotal(encoded->scales)});
  return sizes;
}
