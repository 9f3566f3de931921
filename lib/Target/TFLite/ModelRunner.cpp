//===- ModelRunner.cpp - Runs a compiled model ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Target/TFLite/ModelRunner.h"
#include "Regions.h"

using namespace ethosu;
using namespace ethosu::tflite;
using llvm::createStringError;
using llvm::Error;
using sim::ByteRange;

llvm::Expected<ModelRunner> ModelRunner::create(const CompiledModel &model) {
  if (Error error = checkModel(model))
    return error;
  ModelRunner runner(model.graphs.front());
  for (const CompiledOperator &op : runner.graph.operators) {
    if (!op.payload)
      return createStringError("the simulator cannot run the CPU operator " +
                               op.name);
    llvm::Expected<sim::Program> program = sim::Program::create(*op.payload);
    if (!program)
      return program.takeError();
    runner.programs.push_back(std::move(*program));
  }

  runner.places = placeTensors(runner.graph);
  int64_t size = 0;
  for (ByteRange place : runner.places)
    size = std::max(size, place.end);
  if (size > INT32_MAX)
    return createStringError("the tensors take 2 GiB or more");
  runner.memory.resize(size);
  for (auto [index, tensor] : llvm::enumerate(runner.graph.tensors)) {
    runner.wholes.emplace_back(tensor.strips ? tensor.numBytes : 0);
    if (tensor.resetByte)
      llvm::fill(runner.getTensor(index), *tensor.resetByte);
    llvm::copy(tensor.data, runner.getTensor(index).begin());
  }
  return runner;
}

llvm::MutableArrayRef<uint8_t> ModelRunner::getTensor(unsigned index) {
  if (graph.tensors[index].strips)
    return wholes[index];
  return {memory.data() + places[index].begin,
          memory.data() + places[index].end};
}

Error ModelRunner::run() {
  for (auto [index, op, program] : llvm::enumerate(graph.operators, programs)) {
    // `checkModel` has shown that no undefined byte is read.
    std::vector<sim::Region> regions;
    for (ByteRange region : getRegions(graph, op, places))
      regions.push_back(
          {{memory.data() + region.begin, memory.data() + region.end}});
    for (unsigned tensor : graph.inputs) {
      ByteRange band = graph.tensors[tensor].getBand(index);
      std::copy_n(wholes[tensor].begin() + band.begin, band.end - band.begin,
                  memory.begin() + places[tensor].begin);
    }
    if (Error error = program.run(regions))
      return graph.locate(std::move(error), index);
    for (unsigned tensor : graph.outputs) {
      ByteRange band = graph.tensors[tensor].getBand(index);
      std::copy_n(memory.begin() + places[tensor].begin, band.end - band.begin,
                  wholes[tensor].begin() + band.begin);
    }
  }
  return Error::success();
}
