//===- Inference.cpp - One inference, on tensors in files -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inference.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "Output.h"
#include "Support/Limits.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <random>

using namespace llvm;
using namespace ethosu;
using tflite::CompiledTensor;

bool ethosu::isArrayPath(StringRef path) {
  return path.ends_with_insensitive(".npy");
}

static Error readInto(std::string &bytes, StringRef path) {
  auto file = openModelFile(path);
  if (!file)
    return file.takeError();
  bytes = (*file)->getBuffer();
  return Error::success();
}

/// Random bytes would make floats that are huge, or not numbers.
static std::string makeNoise(const CompiledTensor &tensor,
                             std::mt19937 &noise) {
  std::string bytes;
  while (std::ssize(bytes) < tensor.numBytes) {
    if (tensor.type != "float32") {
      bytes += char(noise());
      continue;
    }
    float value = int32_t(noise()) * 0x1p-31F;
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
  }
  return bytes;
}

/// Leaves those that are arrays empty.
static Expected<std::vector<std::string>>
getInputs(const tflite::CompiledGraph &graph, const InferenceRequest &request) {
  ArrayRef<std::string> paths = request.inputPaths;
  if (!paths.empty() && paths.size() != graph.inputs.size())
    return createStringError(
        formatv("the model needs {0} input file(s), not {1}",
                graph.inputs.size(), paths.size()));
  std::mt19937 noise(request.seed.value_or(0));
  std::vector<std::string> inputs(graph.inputs.size());
  for (auto [position, bytes] : enumerate(inputs)) {
    const CompiledTensor &tensor = graph.tensors[graph.inputs[position]];
    if (paths.empty()) {
      bytes = request.seed ? makeNoise(tensor, noise)
                           : std::string(tensor.numBytes, 0);
    } else if (!isArrayPath(paths[position])) {
      if (Error error = readInto(bytes, paths[position]))
        return error;
      if (std::ssize(bytes) != tensor.numBytes)
        return createStringError(formatv(
            "'{0}' has {1} bytes, but the input {2} takes {3}", paths[position],
            bytes.size(), tensor.describe(), tensor.numBytes));
    }
  }
  return inputs;
}

static Error simulate(const tflite::CompiledModel &model,
                      Inference &inference) {
  Expected<tflite::ModelRunner> runner = tflite::ModelRunner::create(model);
  if (!runner)
    return runner.takeError();
  const tflite::CompiledGraph &graph = model.graphs.front();
  for (auto [bytes, index] : zip_equal(inference.inputs, graph.inputs))
    copy(bytes, runner->getTensor(index).begin());
  if (Error error = runner->run())
    return error;
  for (unsigned index : graph.outputs)
    inference.outputs.emplace_back(toStringRef(runner->getTensor(index)));
  return Error::success();
}

/// Runs ethosu-interpret, which lies beside this program. Its complaint, if
/// any, goes through the file `log`.
static Error callInterpreter(std::vector<std::string> arguments,
                             StringRef log) {
  static char anchor;
  SmallString<128> program(sys::fs::getMainExecutable(nullptr, &anchor));
  sys::path::remove_filename(program);
  sys::path::append(program, "ethosu-interpret");
  arguments.emplace(arguments.begin(), program);
  if (sys::ExecuteAndWait(program, to_vector_of<StringRef>(arguments),
                          std::nullopt, {std::nullopt, std::nullopt, log}) == 0)
    return Error::success();
  std::string complaint;
  consumeError(readInto(complaint, log));
  if (complaint.empty())
    return createStringError("CPU operators and .npy files need '" + program +
                             "', which is part of the Python package");
  // The interpreters may have logged other lines before it.
  StringRef lines = StringRef(complaint).trim();
  return createStringError(lines.substr(lines.rfind('\n') + 1));
}

static Error interpret(StringRef file, size_t numOutputs,
                       const InferenceRequest &request, Inference &inference) {
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("ethosu", folder))
    return createFileError(folder, error);
  scope_exit cleanUp(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  auto getPath = [&](const Twine &name) { return (folder + "/" + name).str(); };

  std::vector<OutputFile> files = {{getPath("model"), file}};
  std::vector<std::string> arguments = {folder.str().str()};
  for (auto [position, bytes] : enumerate(inference.inputs)) {
    files.push_back({getPath("input" + Twine(position)), bytes});
    bool isArray = !request.inputPaths.empty() &&
                   isArrayPath(request.inputPaths[position]);
    arguments.push_back(isArray ? request.inputPaths[position]
                                : files.back().path);
  }
  if (Error error = writeOutputs(files))
    return error;
  if (Error error = callInterpreter(arguments, getPath("log")))
    return error;

  inference.outputs.resize(numOutputs);
  inference.outputArrays.resize(numOutputs);
  auto readAll = [&](StringRef stem,
                     std::vector<std::string> &contents) -> Error {
    for (auto [position, bytes] : enumerate(contents))
      if (Error error = readInto(bytes, getPath(stem + Twine(position))))
        return error;
    return Error::success();
  };
  return joinErrors(joinErrors(readAll("input", inference.inputs),
                               readAll("output", inference.outputs)),
                    readAll("array", inference.outputArrays));
}

Expected<Inference> ethosu::infer(const tflite::CompiledModel &model,
                                  StringRef file,
                                  const InferenceRequest &request) {
  const tflite::CompiledGraph &graph = model.graphs.front();
  Inference inference;
  if (Error error = getInputs(graph, request).moveInto(inference.inputs))
    return error;
  bool needsPython = !model.getCpuOperators().empty() || request.wantsArrays ||
                     any_of(request.inputPaths, isArrayPath);
  if (Error error = needsPython ? interpret(file, graph.outputs.size(), request,
                                            inference)
                                : simulate(model, inference))
    return error;
  return inference;
}
