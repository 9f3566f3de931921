//===- CompiledModel.h - A TFLite file with NPU operators -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads a compiled model, ours or Vela's, as a runtime sees it: `ethos-u`
// operators, their base addresses, and the plan of the arena. Nothing here
// depends on MLIR.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TARGET_TFLITE_COMPILEDMODEL_H
#define ETHOSU_TARGET_TFLITE_COMPILEDMODEL_H

#include "EthosU/Hardware/Origin.h"
#include "EthosU/Hardware/Payload.h"
#include "EthosU/Simulator/ByteSet.h"

namespace ethosu::tflite {

/// How an input or an output comes or goes a band of rows at a time.
struct Strips {
  int64_t rows = 0, bandRows = 0;
  /// For each band, the NPU operator that reads or writes it.
  std::vector<int64_t> steps;
};

struct CompiledTensor {
  llvm::StringRef name;
  /// In lower case, as in `int8`.
  std::string type;
  llvm::ArrayRef<int32_t> shape;
  int64_t elementBytes = 0, numBytes = 0;
  /// The contents of a constant.
  llvm::ArrayRef<uint8_t> data;
  /// Whether `data` leaves out zeros.
  bool isSparse = false;
  /// The place in the arena, unless that is left to the runtime.
  std::optional<int64_t> offset;
  /// Set for state: the byte that a runtime's reset fills it with.
  std::optional<uint8_t> resetByte;
  /// 0, unless the whole tensor has one scale.
  double scale = 0;
  int64_t zeroPoint = 0;
  /// If set, the arena has only one band of it, at `offset`.
  std::optional<Strips> strips;

  /// What it takes in the arena.
  int64_t getPlacedBytes() const {
    return strips ? numBytes / strips->rows * strips->bandRows : numBytes;
  }
  /// Which of its bytes are the band of NPU operator `step`. Empty without one.
  sim::ByteRange getBand(size_t step) const;

  /// As in `int8[1,12] 'logits'`.
  std::string describe() const;
  /// The same, followed by the first few integers in `contents`.
  std::string preview(llvm::ArrayRef<uint8_t> contents) const;
};

struct CompiledGraph;
struct Operator;

struct CompiledOperator {
  /// The builtin's name, or the custom code.
  std::string name;
  /// Indices of tensors; omitted ones are left out. So is an NPU operator's
  /// payload, which puts the tensor of region `i` at `inputs[i]` for regions 0
  /// to 2. Without a fast region, the arena's tensor is there twice.
  std::vector<unsigned> inputs, outputs;
  /// Absent for a CPU operator.
  std::optional<hw::Payload> payload;
  /// The payload as the file has it.
  llvm::ArrayRef<uint8_t> payloadBytes;
  /// The operator's table in the file, which has its options.
  const Operator *source = nullptr;

  /// The tensors of region 3 or 4, if the payload has separate ones.
  std::vector<unsigned> getSeparateTensors(const CompiledGraph &graph,
                                           unsigned region) const;
};

struct CompiledGraph {
  std::vector<CompiledTensor> tensors;
  std::vector<CompiledOperator> operators;
  std::vector<unsigned> inputs, outputs;

  /// Says that `error` is about operator `index`, where there is a choice.
  llvm::Error locate(llvm::Error error, size_t index) const;
};

/// Refers to the bytes of its file, which must outlive it.
struct CompiledModel {
  /// The first is the one that an inference runs.
  std::vector<CompiledGraph> graphs;
  /// Null if no operator is for an NPU.
  const hw::Target *target = nullptr;
  /// Only our own files have one.
  std::optional<hw::Origin> origin;
  /// What the file says of itself. Vela gives its version there.
  llvm::StringRef description;
  /// The size of the weights that one of our files copies into the arena once.
  /// They are shown as a constant with a place there. The subgraph that copies
  /// them, and its calls, are left out.
  int64_t residentBytes = 0;

  /// Checks indices, sizes and payloads, but no commands. `file` must be 8-byte
  /// aligned.
  static llvm::Expected<CompiledModel> read(llvm::StringRef file);

  /// The operators of every graph that run on the NPU, or on the CPU.
  std::vector<const CompiledOperator *> getNpuOperators() const;
  std::vector<const CompiledOperator *> getCpuOperators() const;

  /// The end of the last planned tensor, but for the fast region's.
  int64_t getPlannedBytes() const;
  /// The size of the fast region's tensor, if that is not the arena's.
  int64_t getFastBytes() const;
  bool hasStrips() const;
  /// The tensor that stands for the state, if that has a region of its own.
  const CompiledTensor *getSeparateState() const;
};

/// The built-in memory mode that the streams show signs of, if they do. It is
/// for a file without an origin.
llvm::Expected<llvm::StringRef> inferMemoryMode(const CompiledModel &model);

/// Prints what each region of the NPU operator `op` holds, a line each.
void printRegions(const CompiledGraph &graph, const CompiledOperator &op,
                  llvm::raw_ostream &os);

/// Prints the NPU, the sizes, the inputs and outputs and the CPU operators.
llvm::Error printModelInfo(const CompiledModel &model, llvm::raw_ostream &os);

} // namespace ethosu::tflite

#endif // ETHOSU_TARGET_TFLITE_COMPILEDMODEL_H
