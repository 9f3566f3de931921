//===- Weights.h - Weight and scale streams -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_MODEL_WEIGHTS_H
#define ETHOSU_LIB_BACKEND_U55_MODEL_WEIGHTS_H

#include "Commands.h"
#include "llvm/ADT/ArrayRef.h"

namespace ethosu::u55 {

/// All that decides the order of one operation's weights in its streams.
struct WeightFormat {
  bool depthwise = false;
  int64_t outputDepth = 0;
  /// 1 for a depthwise convolution.
  int64_t inputDepth = 0;
  /// Only the taps and the dilation count.
  Window window;
  unsigned ifmBytes = 1;
  int64_t blockDepth = 0;
  Traversal traversal = Traversal::DepthFirst;

  int64_t getNumWeights() const {
    return outputDepth * window.height * window.width * inputDepth;
  }
  auto operator<=>(const WeightFormat &) const = default;
};

/// The format of the weights that the convolution `op` reads.
inline WeightFormat getWeightFormat(const KernelOperation &op) {
  bool depthwise = op.kind == OperationKind::Depthwise;
  return {.depthwise = depthwise,
          .outputDepth = op.ofm.shape.depth,
          .inputDepth = depthwise ? 1 : op.ifm.shape.depth,
          .window = op.window,
          .ifmBytes = op.ifm.elementBytes,
          .blockDepth = op.block.depth,
          .traversal = op.traversal};
}

/// One stream for each core, each a multiple of 16 bytes; an idle core's is
/// empty.
using CoreStreams = llvm::SmallVector<std::vector<uint8_t>, 2>;

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_MODEL_WEIGHTS_H
