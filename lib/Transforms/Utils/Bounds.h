//===- Bounds.h - The values that a tensor can hold -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_UTILS_BOUNDS_H
#define ETHOSU_LIB_TRANSFORMS_UTILS_BOUNDS_H

#include "Dialect/EthosU/Emitter.h"

namespace ethosu {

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

constexpr IntRange int32Range{INT32_MIN, INT32_MAX};

/// Of the elements of `operand`, less its zero point. It looks at a limited
/// number of the ops that lead to it.
Bounds getBounds(Operand operand);

/// Of what `op` computes and scales, before its output stage.
Bounds getUnclampedBounds(ScaledOpInterface op);
/// The same from the types of its operands alone, which is quick.
Bounds getUnclampedBoundsByTypes(ScaledOpInterface op);

/// Whether `operand` reads exactly that, of `producer`: the output stage never
/// clamps, has no table, and adds the zero point that `operand` takes away.
bool isUnclamped(ScaledOpInterface producer, Operand operand);

/// How far from 0 a sum of `input` times one of the constant OHWI `weights`'
/// filters can be.
int64_t getLargestSum(Operand input, Operand weights);

/// Whether `amounts` is `clz(value) - 1`. A left shift by that brings the
/// leading one to just below the sign, and cannot overflow.
bool isNormalizingAmount(mlir::Value value, mlir::Value amounts);

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_UTILS_BOUNDS_H
