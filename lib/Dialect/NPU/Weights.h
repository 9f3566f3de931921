//===- Weights.h - Encoding weights and placing constants -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_WEIGHTS_H
#define ETHOSU_LIB_DIALECT_NPU_WEIGHTS_H

#include "NPUOps.h"

#include <unordered_map>

namespace ethosu::npu {

/// What an encoding depends on, besides the op.
struct StreamFormat {
  int64_t blockDepth;
  hw::Traversal traversal;
  /// These are 0 for an NPU whose streams depend on neither them nor the
  /// stride.
  int64_t microBlockDepth = 0;
  unsigned accumulatorBits = 0;
};

/// The `channels` of a convolution or of a `rescale`.
WeightsAttr getWeights(ScaledOpInterface op, hw::Range channels,
                       const StreamFormat &format);
/// The same weights, of which a copy moves only the scales.
WeightsAttr stageScalesOnly(WeightsAttr weights);

std::vector<hw::ChannelScale> readChannelScales(WeightsAttr weights);
/// In OHWI order, less their zero point.
std::vector<int16_t> readWeights(WeightsAttr weights);

/// A stream for each core, or for each decoder.
struct EncodedWeights {
  llvm::SmallVector<std::vector<uint8_t>, 2> weights, scales;
};

/// Encodes on the context's threads. The context keeps the results, so that the
/// cascader's encodings serve again when the weights are placed.
std::vector<const EncodedWeights *>
encode(llvm::ArrayRef<WeightsAttr> weights, const hw::Target &target,
       llvm::function_ref<EncodedWeights(WeightsAttr)> encodeOne);

/// The constant region, as it is being laid out.
class ConstantPool {
public:
  ConstantPool() = default;
  explicit ConstantPool(mlir::ElementsAttr initial);

  static constexpr int64_t alignment = 16;

  /// Places `data` at the end, aligned.
  hw::Span append(llvm::ArrayRef<uint8_t> data);
  /// The same, unless it is there already.
  hw::Span add(llvm::ArrayRef<uint8_t> data);
  llvm::ArrayRef<uint8_t> getBytes() const { return bytes; }
  mlir::ElementsAttr getAttr(mlir::MLIRContext *context) const;

private:
  std::vector<uint8_t> bytes;
  std::unordered_multimap<uint64_t, hw::Span> spansByHash;
};

} // namespace ethosu::npu

#endif // ETHOSU_LIB_DIALECT_NPU_WEIGHTS_H
