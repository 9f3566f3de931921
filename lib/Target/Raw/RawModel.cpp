//===- RawModel.cpp - Raw output as a model of one operator ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RawModel.h"
#include "Support/Limits.h"
#include "Target/TFLite/Model.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::tflite;

namespace {
class Assembler {
public:
  explicit Assembler(BumpPtrAllocator &storage) : storage(storage) {}

  Expected<CompiledModel> assemble(const RawModel &raw) &&;

private:
  unsigned addRegion(StringRef name, int64_t bytes);
  Error addTensors(StringRef role, ArrayRef<RawModel::Tensor> tensors,
                   std::vector<unsigned> &indices);
  void placeEdges(CompiledOperator &op);

  BumpPtrAllocator &storage;
  CompiledGraph graph;
  /// For each tensor, the region that its offset is in.
  std::vector<int64_t> regions;
};
} // namespace

unsigned Assembler::addRegion(StringRef name, int64_t bytes) {
  graph.tensors.push_back({.name = name,
                           .type = "uint8",
                           .shape = ArrayRef(int32_t(bytes)).copy(storage),
                           .elementBytes = 1,
                           .numBytes = bytes});
  regions.push_back(hw::arenaRegion);
  return graph.tensors.size() - 1;
}

Error Assembler::addTensors(StringRef role, ArrayRef<RawModel::Tensor> tensors,
                            std::vector<unsigned> &indices) {
  for (auto [position, tensor] : enumerate(tensors)) {
    uint64_t bytes = tensor.getBytes();
    if (std::max<uint64_t>(bytes, tensor.offset) > RawModel::mostBytes)
      return createStringError(limits::describeExcess(
          "one of its " + role + "s", RawModel::mostBytes, "bytes"));
    if (!is_contained({1, 2, 4, 8}, tensor.elementBytes) ||
        !is_contained({hw::arenaRegion, hw::inputRegion, hw::outputRegion},
                      tensor.region))
      return createStringError("one of its " + role +
                               "s has an impossible size or region");
    indices.push_back(graph.tensors.size());
    regions.push_back(tensor.region);
    auto shape = to_vector_of<int32_t>(tensor.shape);
    graph.tensors.push_back(
        {.name = StringRef((role + Twine(position)).str()).copy(storage),
         .type = "int" + itostr(8 * tensor.elementBytes),
         .shape = ArrayRef(shape).copy(storage),
         .elementBytes = tensor.elementBytes,
         .numBytes = int64_t(bytes),
         .offset = tensor.offset,
         .zeroPoint = tensor.zeroPoint});
  }
  return Error::success();
}

/// Puts regions 3 and 4 above the arena, and gives `op` its operands.
void Assembler::placeEdges(CompiledOperator &op) {
  int64_t end = graph.tensors[op.inputs[hw::arenaRegion]].numBytes;
  for (unsigned region : {hw::inputRegion, hw::outputRegion}) {
    int64_t base = alignTo(end, 16);
    for (auto [tensor, own] : zip_equal(graph.tensors, regions)) {
      if (own == region) {
        *tensor.offset += base;
        end = std::max(end, *tensor.offset + tensor.numBytes);
      }
    }
    bool isInput = region == hw::inputRegion;
    auto operands = filter_to_vector(
        isInput ? graph.inputs : graph.outputs, [&](unsigned index) {
          return !op.payload->hasSeparateIo || regions[index] == region;
        });
    sort(operands, [&](unsigned a, unsigned b) {
      return graph.tensors[a].offset < graph.tensors[b].offset;
    });
    append_range(isInput ? op.inputs : op.outputs, operands);
  }
}

Expected<CompiledModel> Assembler::assemble(const RawModel &raw) && {
  CompiledOperator op{.name = "ethos-u", .payloadBytes = raw.payload};
  op.inputs = {addRegion("read_only", std::ssize(raw.constants)),
               addRegion("scratch", raw.scratchBytes)};
  graph.tensors[op.inputs[hw::constantRegion]].data = raw.constants;
  graph.tensors[op.inputs[hw::arenaRegion]].offset = 0;
  op.inputs.push_back(raw.fastBytes ? addRegion("scratch_fast", raw.fastBytes)
                                    : op.inputs[hw::arenaRegion]);
  if (!raw.persistent.empty()) {
    op.inputs.resize(hw::persistentRegion + 1,
                     addRegion(stateTensorName, std::ssize(raw.persistent)));
    graph.tensors.back().data = ArrayRef(raw.persistent).copy(storage);
    graph.tensors.back().resetByte = 0;
  }
  std::vector<unsigned> state;
  if (Error error = addTensors("input", raw.inputs, graph.inputs))
    return error;
  if (Error error = addTensors("output", raw.outputs, graph.outputs))
    return error;
  if (Error error = addTensors("variable", raw.variables, state))
    return error;
  if (Error error = hw::readPayload(op.payloadBytes).moveInto(op.payload))
    return error;
  placeEdges(op);
  for (unsigned index : state) {
    CompiledTensor &tensor = graph.tensors[index];
    tensor.resetByte = tensor.elementBytes == 1 ? tensor.zeroPoint : 0;
    op.inputs.push_back(index);
  }
  const hw::Target *target = op.payload->target;
  graph.operators.push_back(std::move(op));
  return CompiledModel{{std::move(graph)}, target, raw.origin};
}

uint64_t RawModel::Tensor::getBytes() const {
  uint64_t bytes = elementBytes;
  for (uint64_t extent : shape)
    bytes = SaturatingMultiply(bytes, extent);
  return bytes;
}

Expected<CompiledModel> RawModel::assemble(BumpPtrAllocator &storage) const {
  return Assembler(storage).assemble(*this);
}
