//===- ModelRunner.h - Checks and runs a compiled model -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TARGET_TFLITE_MODELRUNNER_H
#define ETHOSU_TARGET_TFLITE_MODELRUNNER_H

#include "EthosU/Simulator/Program.h"
#include "EthosU/Target/TFLite/CompiledModel.h"

namespace ethosu::tflite {

/// Applies the simulator's static rules to every NPU operator, and checks that
/// each defines its outputs and spares the tensors that are still needed. It
/// needs no data, so the model may have CPU operators.
llvm::Error checkModel(const CompiledModel &model);

/// Checks a model that has passed `checkModel` for the behaviour that the
/// simulator can run, but that is not known to work on an NPU.
llvm::Error checkProvenGround(const CompiledModel &model);

/// Both checks, which every file passes before the compiler writes it.
llvm::Error checkBeforeWriting(const CompiledModel &model);

/// Stands in for TFLite Micro, for a model that is wholly on the NPU.
class ModelRunner {
public:
  /// Checks `model`, which must outlive the runner, and resets its state.
  static llvm::Expected<ModelRunner> create(const CompiledModel &model);

  /// The bytes of a tensor of the main graph. A run may overwrite the inputs.
  /// A tensor with strips is whole here, and a run passes its bands.
  llvm::MutableArrayRef<uint8_t> getTensor(unsigned index);

  /// Runs one inference.
  llvm::Error run();

private:
  explicit ModelRunner(const CompiledGraph &graph) : graph(graph) {}

  const CompiledGraph &graph;
  /// One for each operator.
  std::vector<sim::Program> programs;
  /// Where each tensor lies in `memory`.
  std::vector<sim::ByteRange> places;
  std::vector<uint8_t> memory;
  /// For each tensor with strips, all of it.
  std::vector<std::vector<uint8_t>> wholes;
};

} // namespace ethosu::tflite

#endif // ETHOSU_TARGET_TFLITE_MODELRUNNER_H
