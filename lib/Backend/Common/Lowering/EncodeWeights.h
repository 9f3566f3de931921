//===- EncodeWeights.h - Encode and place weights -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_ENCODEWEIGHTS_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_ENCODEWEIGHTS_H

#include "Backend.h"
#include "Dialect/NPU/Weights.h"

namespace ethosu {

/// What layers have in common if they differ only in their scales.
using Filters = std::pair<mlir::Attribute, mlir::Attribute>;

inline Filters getFilters(npu::WeightsAttr weights) {
  return {weights.getData(), weights.getMap()};
}

/// Replaces every `#npu.weights` by spans. Those of the `resident` filters lie
/// in region 3, and are read in place.
mlir::LogicalResult placeWeights(mlir::ModuleOp module, const Backend &backend,
                                 const llvm::DenseSet<Filters> &resident);

/// The filters that save the most cycles if they stay in `budget` bytes of the
/// arena's memory. The module's weights must not be placed yet.
mlir::FailureOr<llvm::DenseSet<Filters>>
chooseResidentFilters(mlir::ModuleOp module, const Backend &backend,
                      int64_t budget);

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_ENCODEWEIGHTS_H
