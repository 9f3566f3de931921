//===- Layers.h - A source network as layers and tensors ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_BOUNDSRAM_LAYERS_H
#define ETHOSU_LIB_TRANSFORMS_BOUNDSRAM_LAYERS_H

#include "EthosU/Hardware/System.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace mlir {
class Block;
} // namespace mlir

namespace ethosu::bounds {

struct Tensor {
  /// The layer that computes it, unless it is an input of the network.
  std::optional<unsigned> producer;
  /// The tensor whose bytes it can share: itself, unless it is a view.
  unsigned storage;
  int64_t elementBytes, bytes;
  /// More than one only for an image.
  int64_t rows;
};

/// One operator of the source, described by what it needs of memory.
struct Layer {
  enum class Kind {
    /// It needs no storage: its readers could read its input instead.
    View,
    /// Its result can take the bytes of the inputs that it is the last to read.
    InPlace,
    /// Its inputs and its results are all stored while it runs.
    Separate,
  };
  Kind kind = Kind::Separate;
  /// Places in Network::tensors. Constants are left out.
  llvm::SmallVector<unsigned, 2> inputs, outputs;
  /// Whether it can compute its result a few rows at a time.
  bool canCascade = false;
  /// The input rows that one row of a convolution or a pool reads, or else 0.
  int64_t windowRows = 0;
  /// The SRAM that holds its weights while it runs.
  int64_t weightBufferBytes = 0;
  /// The least that it takes while it runs, in place of its own tensors.
  int64_t workingBytes = 0;
};

struct Network {
  std::vector<Tensor> tensors;
  /// In the source's order. The last one only reads the network's outputs.
  std::vector<Layer> layers;

  /// Reads a function's body of `tfl` or `tosa` ops.
  static Network get(mlir::Block &body, const hw::System &system,
                     bool preserveInputs);
};

} // namespace ethosu::bounds

#endif // ETHOSU_LIB_TRANSFORMS_BOUNDSRAM_LAYERS_H
