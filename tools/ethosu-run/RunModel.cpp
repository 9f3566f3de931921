//===- RunModel.cpp - One inference, on tensors in files ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Output.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "Run.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

using namespace ethosu;
using namespace llvm;

cl::OptionCategory ethosu::modelOptions("Options for a model");
static cl::list<std::string>
    inputs("input", cl::cat(modelOptions), cl::value_desc("file"),
           cl::desc("Raw bytes of the next input (default: zeros)"));
static cl::list<std::string>
    outputs("output", cl::cat(modelOptions), cl::value_desc("file"),
            cl::desc("Where the next output goes (default: print its start)"));
static cl::opt<unsigned> seed("seed", cl::cat(modelOptions),
                              cl::desc("Use noise from this seed as input"));

bool ethosu::hasModelOptions() {
  return !inputs.empty() || !outputs.empty() || seed.getNumOccurrences();
}

static void setInputs(const tflite::CompiledGraph &graph,
                      tflite::ModelRunner &runner) {
  std::mt19937 noise(seed);
  for (auto [position, index] : enumerate(graph.inputs)) {
    MutableArrayRef<uint8_t> bytes = runner.getTensor(index);
    if (inputs.empty()) {
      for (uint8_t &byte : bytes)
        byte = seed.getNumOccurrences() ? noise() : 0;
      continue;
    }
    std::unique_ptr<MemoryBuffer> file = readFile(inputs[position]);
    require(file->getBufferSize() == bytes.size(),
            formatv("'{0}' has {1} bytes, but the input {2} takes {3}",
                    inputs[position], file->getBufferSize(),
                    graph.tensors[index].describe(), bytes.size()));
    copy(file->getBuffer(), bytes.begin());
  }
}

static void checkCount(const cl::list<std::string> &files, size_t count) {
  require(files.empty() || files.size() == count,
          formatv("the model needs {0} --{1} file(s), not {2}", count,
                  files.ArgStr, files.size()));
}

/// Another compiler may know more of the NPU than we do.
static void checkProof(const tflite::CompiledModel &model, StringRef path) {
  Error finding = tflite::checkProvenGround(model);
  if (model.origin)
    checkFile(path, std::move(finding));
  else
    warnIfUnproven(path, std::move(finding));
}

static void checkMixedModel(const tflite::CompiledModel &model,
                            StringRef path) {
  checkFile(path, tflite::checkModel(model));
  checkProof(model, path);
  std::string verdict = formatv(
      "the command streams break no static rule, but were not run: the model "
      "has {0} CPU operator(s). Run it with 'ethosu-verify ORIGINAL {1}'",
      model.getCpuOperators().size(), path);
  require(inputs.empty() && outputs.empty(), verdict);
  outs() << path << ": " << verdict << '\n';
}

void ethosu::runModel(const tflite::CompiledModel &model, StringRef path) {
  if (!model.getCpuOperators().empty())
    return checkMixedModel(model, path);
  const tflite::CompiledGraph &graph = model.graphs.front();
  checkCount(inputs, graph.inputs.size());
  checkCount(outputs, graph.outputs.size());

  auto runner = checkFile(path, tflite::ModelRunner::create(model));
  setInputs(graph, runner);
  checkFile(path, runner.run());
  checkProof(model, path);
  std::vector<OutputFile> files;
  for (auto [position, index] : enumerate(graph.outputs)) {
    ArrayRef<uint8_t> bytes = runner.getTensor(index);
    if (outputs.empty())
      outs() << graph.tensors[index].preview(bytes) << '\n';
    else
      files.push_back({outputs[position], toStringRef(bytes)});
  }
  std::vector<std::string> sources = inputs;
  sources.push_back(path.str());
  check(writeOutputs(files, sources));
}
