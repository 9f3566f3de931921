//===- RunModel.cpp - One inference, on tensors in files ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Inference.h"
#include "../Common/Output.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "Run.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using namespace llvm;

cl::OptionCategory ethosu::modelOptions("Options for a model");
static cl::list<std::string>
    inputs("input", cl::cat(modelOptions), cl::value_desc("file"),
           cl::desc("The next input, as .npy or raw bytes (default: zeros)"));
static cl::list<std::string>
    outputs("output", cl::cat(modelOptions), cl::value_desc("file"),
            cl::desc("Where the next output goes, as .npy or raw bytes "
                     "(default: print its start)"));
static cl::opt<unsigned> seed("seed", cl::cat(modelOptions),
                              cl::desc("Use noise from this seed as input"));

bool ethosu::hasModelOptions() {
  return !inputs.empty() || !outputs.empty() || seed.getNumOccurrences();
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

void ethosu::runModel(const tflite::CompiledModel &model, StringRef file,
                      StringRef path) {
  // The interpreters are an extra, which a mere check should not need.
  if (size_t count = model.getCpuOperators().size();
      count && !hasModelOptions()) {
    checkFile(path, tflite::checkModel(model));
    checkProof(model, path);
    outs() << formatv(
        "{0}: the command streams break no static rule. To run the "
        "model, with its {1} CPU operator(s), give --input or --seed\n",
        path, count);
    return;
  }
  const tflite::CompiledGraph &graph = model.graphs.front();
  checkCount(inputs, graph.inputs.size());
  checkCount(outputs, graph.outputs.size());

  InferenceRequest request{inputs, std::nullopt, any_of(outputs, isArrayPath)};
  if (seed.getNumOccurrences())
    request.seed = seed;
  Inference inference = checkFile(path, infer(model, file, request));
  checkProof(model, path);
  std::vector<OutputFile> files;
  for (auto [position, bytes] : enumerate(inference.outputs)) {
    if (outputs.empty())
      outs() << graph.tensors[graph.outputs[position]].preview(
                    arrayRefFromStringRef(bytes))
             << '\n';
    else
      files.push_back({outputs[position], isArrayPath(outputs[position])
                                              ? inference.outputArrays[position]
                                              : bytes});
  }
  std::vector<std::string> sources = inputs;
  sources.push_back(path.str());
  check(writeOutputs(files, sources));
}
