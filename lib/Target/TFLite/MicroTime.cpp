//===- MicroTime.cpp - The CPU's share of an inference --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Micro.h"
#include "Support/CpuTime.h"

using namespace ethosu;
using namespace ethosu::tflite;

static cpu::Work describe(const CompiledGraph &graph,
                          const CompiledOperator &op) {
  cpu::Work work{op.name};
  for (unsigned index : op.inputs) {
    const CompiledTensor &tensor = graph.tensors[index];
    if (work.inputs.empty())
      work.kind = tensor.type == "float32" ? cpu::Numbers::Float
                  : tensor.scale != 0      ? cpu::Numbers::Quantised
                                           : cpu::Numbers::Plain;
    work.inputs.emplace_back(tensor.shape.begin(), tensor.shape.end());
  }
  for (unsigned index : op.outputs) {
    llvm::ArrayRef<int32_t> shape = graph.tensors[index].shape;
    work.outputs.emplace_back(shape.begin(), shape.end());
  }
  return work;
}

int64_t tflite::estimateInstructions(const CompiledModel &model) {
  int64_t total = cpu::inferenceInstructions;
  for (const CompiledGraph &graph : model.graphs)
    for (const CompiledOperator &op : graph.operators)
      total += op.payload ? cpu::driverInstructions
                          : cpu::estimateInstructions(describe(graph, op));
  return total;
}
