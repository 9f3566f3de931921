//===- Tables.h - Functions of one tensor as tables -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_TABLES_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_TABLES_H

#include "Lowering.h"

namespace ethosu::tfl {

/// Applies `function` to an 8-bit tensor. It takes an element less its zero
/// point, and gives the value to store, which is then saturated to 8 or 16
/// bits. Null if `function` refuses.
mlir::Value lookUp(Lowering &lowering, const Input &input, Quantization result,
                   llvm::function_ref<int64_t(int64_t)> function);

/// The same for an int16 tensor, by interpolation.
class Curve {
public:
  /// `function` gives nothing where the reference has no result.
  Curve(Quantization input, Quantization result,
        llvm::function_ref<std::optional<int64_t>(int64_t)> function);

  /// The largest, in steps of the result.
  int64_t getError() const { return error; }
  /// Null unless the lowering tolerates that error.
  mlir::Value emit(Lowering &lowering, mlir::Value input) const;

private:
  Quantization result;
  llvm::SmallVector<int64_t> points;
  int64_t error;
};

/// Rounds a float to the nearest integer, and saturates it to int32. A NaN
/// gives the minimum.
int64_t roundToInteger(float value);

/// The 513 points through which the int16 kernels interpolate `function`.
llvm::SmallVector<int64_t>
tabulateInt16(Quantization input, Quantization result,
              llvm::function_ref<float(float)> function);

/// The output that looks up an 8-bit value, after adding `zeroPoint`, in a
/// table of int32. `function` takes the value as it was before.
Output getWideTable(Emitter &emit, int32_t zeroPoint,
                    llvm::function_ref<int64_t(int64_t)> function);

/// What an elementwise operator does to float32 operands, or null. An operator
/// with one input ignores the second.
std::function<float(float, float)> getRealFunction(mlir::Operation *op);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_TABLES_H
