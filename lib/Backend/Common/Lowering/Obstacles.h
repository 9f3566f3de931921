//===- Obstacles.h - What keeps an op from being native ---------*- C++ -*-===//
//-*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_OBSTACLES_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_OBSTACLES_H

#include "Backend.h"

namespace ethosu {

/// Keeps the first requirement that an op misses.
class ObstacleChecker {
public:
  /// Starts with what every generation requires.
  ObstacleChecker(mlir::Operation *op, const Backend &backend);

  void require(bool holds, const llvm::Twine &text) {
    if (!holds && !obstacle)
      obstacle = text.str();
  }
  void requireAtMost(llvm::StringRef what, int64_t value, int64_t limit) {
    require(value <= limit, "its " + what + " of " + llvm::Twine(value) +
                                " is above the limit of " + llvm::Twine(limit));
  }

  std::optional<std::string> obstacle;
};

/// Whether it may take an extension to give `op` a new input or output.
bool isUnusualInput(ComputeOpInterface op, Operand firstInput);
bool isUnusualOutput(ComputeOpInterface op, const Output &output);

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_OBSTACLES_H
