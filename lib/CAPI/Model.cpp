//===- Model.cpp - C interface that runs a compiled model -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU-c/Model.h"

#include "EthosU/Target/TFLite/ModelRunner.h"
#include "LastError.h"

using namespace ethosu;

struct EthosUModel {
  std::vector<char> file;
  tflite::CompiledModel compiled;
  std::vector<EthosUTensor> inputs, outputs;
  /// Made by the first run.
  std::optional<tflite::ModelRunner> runner;
};

static std::vector<EthosUTensor> describe(const EthosUModel &model,
                                          llvm::ArrayRef<unsigned> indices) {
  std::vector<EthosUTensor> descriptions;
  for (unsigned index : indices) {
    const tflite::CompiledTensor &tensor =
        model.compiled.graphs.front().tensors[index];
    // A flatbuffer ends each string with a null.
    descriptions.push_back(
        {tensor.name.empty() ? "" : tensor.name.data(), tensor.type.c_str(),
         tensor.shape.data(), tensor.shape.size(), size_t(tensor.numBytes),
         float(tensor.scale), tensor.scale != 0 ? tensor.zeroPoint : 0});
  }
  return descriptions;
}

EthosUModel *ethosuModelCreate(const uint8_t *file, size_t size) {
  if (capi::reportNull(file, "file"))
    return nullptr;
  auto model = std::make_unique<EthosUModel>();
  model->file.assign(file, file + size);
  if (capi::report(tflite::CompiledModel::read({model->file.data(), size})
                       .moveInto(model->compiled)))
    return nullptr;
  model->inputs = describe(*model, model->compiled.graphs.front().inputs);
  model->outputs = describe(*model, model->compiled.graphs.front().outputs);
  return model.release();
}

const EthosUTensor *ethosuModelGetInputs(const EthosUModel *model,
                                         size_t *count) {
  *count = model->inputs.size();
  return model->inputs.data();
}

const EthosUTensor *ethosuModelGetOutputs(const EthosUModel *model,
                                          size_t *count) {
  *count = model->outputs.size();
  return model->outputs.data();
}

size_t ethosuModelGetNumCpuOperators(const EthosUModel *model) {
  return model->compiled.getCpuOperators().size();
}

int ethosuModelRun(EthosUModel *model, const void *const *inputs,
                   void *const *outputs) {
  if (capi::reportNull(model, "model") ||
      capi::reportNull(inputs, model->inputs.size(), "inputs") ||
      capi::reportNull(outputs, model->outputs.size(), "outputs"))
    return 1;
  if (!model->runner) {
    auto runner = tflite::ModelRunner::create(model->compiled);
    if (capi::report(runner.takeError()))
      return 1;
    model->runner.emplace(std::move(*runner));
  }
  const tflite::CompiledGraph &graph = model->compiled.graphs.front();
  for (auto [position, index] : llvm::enumerate(graph.inputs)) {
    llvm::MutableArrayRef<uint8_t> bytes = model->runner->getTensor(index);
    std::copy_n(static_cast<const uint8_t *>(inputs[position]),
                std::min(bytes.size(), model->inputs[position].size),
                bytes.begin());
  }
  if (capi::report(model->runner->run()))
    return 1;
  for (auto [position, index] : llvm::enumerate(graph.outputs))
    llvm::copy(model->runner->getTensor(index).take_front(
                   model->outputs[position].size),
               static_cast<uint8_t *>(outputs[position]));
  return 0;
}

void ethosuModelDestroy(EthosUModel *model) { delete model; }
