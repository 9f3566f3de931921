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
    if (tensor.resetByte)
      llvm::fill(runner.getTensor(index), *tensor.resetByte);
    llvm::copy(tensor.data, runner.getTensor(index).begin());
  }
  return runner;
}

llvm::MutableArrayRef<uint8_t> ModelRunner::getTensor(unsigned index) {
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
    if (Error error = program.run(regions))
      return graph.locate(std::move(error), index);
  }
  return Error::success();
}
