//===- Weights.h - Encoding weights and placing constants -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_WEIGHTS_H
#define ETHOSU_LIB_DIALECT_NPU_WEIGHTS_H

#include "Backend/U55/Model/U55Target.h"
#include "NPUOps.h"

#include <unordered_map>

namespace ethosu::npu {

/// The `channels` of `op`, in the order that blocks of `blockDepth` read them.
WeightsAttr getWeights(ConvolutionOpInterface op, hw::Range channels,
                       int64_t blockDepth, hw::Traversal traversal);

struct EncodedWeights {
  u55::CoreStreams weights, scales;
};

/// Encodes on the context's threads. The context keeps the results, so that the
/// cascader's encodings serve again when the weights are placed.
std::vector<const EncodedWeights *> encode(llvm::ArrayRef<WeightsAttr> weights,
                                           const u55::U55Target &target);

/// The constant region, as it is being laid out.
class ConstantPool {
public:
  ConstantPool() = default;
  explicit ConstantPool(mlir::ElementsAttr initial);

  /// Places `data` on a 16-byte boundary, unless it is there already.
  hw::Span add(llvm::ArrayRef<uint8_t> data);
  llvm::ArrayRef<uint8_t> getBytes() const { return bytes; }
  mlir::ElementsAttr getAttr(mlir::MLIRContext *context) const;

private:
  std::vector<uint8_t> bytes;
  std::unordered_multimap<uint64_t, hw::Span> spansByHash;
};

} // namespace ethosu::npu

#endif // ETHOSU_LIB_DIALECT_NPU_WEIGHTS_H
