//===- WeightCache.h - Encodings that a context has computed --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_WEIGHTCACHE_H
#define ETHOSU_LIB_DIALECT_NPU_WEIGHTCACHE_H

#include "Weights.h"

#include <mutex>

namespace ethosu::npu {

struct WeightCache {
  std::mutex mutex;
  llvm::DenseMap<std::pair<mlir::Attribute, const hw::Target *>,
                 std::unique_ptr<EncodedWeights>>
      entries;
};

} // namespace ethosu::npu

#endif // ETHOSU_LIB_DIALECT_NPU_WEIGHTCACHE_H
