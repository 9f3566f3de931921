//===- Bounds.h - The values that a tensor can hold -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TOSATOETHOSU_BOUNDS_H
#define ETHOSU_LIB_CONVERSION_TOSATOETHOSU_BOUNDS_H

#include "Dialect/EthosU/EthosUAttrs.h"

namespace ethosu::fromtosa {

/// Bounds the elements of a tensor, perhaps case by case. Cases keep an
/// iteration such as Newton's from looking as if it diverged.
class Bounds {
public:
  using Function = llvm::function_ref<int64_t(int64_t, int64_t)>;

  Bounds(IntRange range = {0, 0}) : cases{range} {}
  /// Each element of `variable` lies in one of `cases`.
  Bounds(mlir::Value variable, llvm::ArrayRef<IntRange> cases)
      : variable(variable), cases(cases) {}

  /// Of `function`, which is monotonic in each argument, of two tensors.
  static Bounds combine(const Bounds &lhs, const Bounds &rhs,
                        Function function);
  /// Leaves out what is beyond `limits`, which a valid graph never reaches.
  Bounds within(IntRange limits) const;

  IntRange getRange() const;
  bool fits(IntRange limits) const {
    return limits.contains(getRange().min) && limits.contains(getRange().max);
  }

private:
  mlir::Value variable;
  /// A case that cannot occur has its minimum above its maximum.
  llvm::SmallVector<IntRange, 1> cases;
};

} // namespace ethosu::fromtosa

#endif // ETHOSU_LIB_CONVERSION_TOSATOETHOSU_BOUNDS_H
