//===- Island.h - Float operators between integer tensors -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A converter leaves an operator that has no quantised kernel in float32,
// between DEQUANTIZE or CAST, and QUANTIZE. Such operators make an *island*.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_ISLAND_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_ISLAND_H

#include "Lowering.h"

namespace ethosu::tfl {

/// The most error, in steps, that arithmetic on integers may make in place of
/// that on floats. A table that is as close is quicker.
constexpr int64_t closeSteps = 2;

/// Whether `op` turns integers into an island's reals.
bool isEntrance(mlir::Operation *op);

/// The operators that compute a float32 tensor from integers, element by
/// element, in order. None if no integers go in.
llvm::SmallVector<mlir::Operation *> getIsland(mlir::Value tensor);

/// A float32 tensor as a function of the integer tensors that it comes from,
/// element by element: none, one of 8 or 16 bits, or two of 8.
class Island {
public:
  /// Refuses if `tensor` is no such function.
  Island(Lowering &lowering, mlir::Value tensor);

  llvm::ArrayRef<mlir::Value> getSources() const { return sources; }
  /// The stored values of a source.
  Input getInput(unsigned source) const;
  /// The result for stored values of the sources.
  float evaluate(int64_t first = 0, int64_t second = 0) const;

private:
  /// A value for each element of the first source's type, in increasing order,
  /// and all those again for each of the second's. They repeat where a tensor
  /// does not depend on a source.
  using Cases = std::vector<float>;

  Cases getCases(mlir::Value value);
  Cases enter(mlir::Operation *op);
  Cases apply(mlir::Operation *op);

  Lowering &lowering;
  llvm::SmallVector<mlir::Value, 2> sources;
  llvm::DenseMap<mlir::Value, Cases> known;
  Cases cases;
};

/// How an entrance reads its operand.
Quantization getEntranceQuantization(Lowering &lowering, mlir::Operation *op);

/// Whether the NPU takes the one operator of a function, which is only a trial.
using RunsOnNpu = llvm::function_ref<bool(mlir::Operation *)>;

/// Whether the NPU takes `op`, given its constants and the island before it.
bool tryOnNpu(mlir::Operation *op, RunsOnNpu runsOnNpu);

/// Whether each element of the result is one of the first operand, or a zero.
bool isRearrangement(mlir::Operation *op);

/// Whether the shape of `tensor` may change when the model runs.
bool hasOpenShape(mlir::Value tensor);

/// Moves the operators that only rearrange a float32 tensor out of islands, to
/// the integers before or after. They give the same results there. One that the
/// NPU would refuse stays, since the CPU may have no kernel for those integers.
void moveRearrangementsOut(mlir::Block &body, RunsOnNpu runsOnNpu);

/// Computes the QUANTIZE that ends an island in fixed point, which is not
/// exact. Null if the island has an operator that this lacks, or would err by
/// more than `mostSteps`.
mlir::Value emitInFixedPoint(QuantizeOp op, Lowering &lowering,
                             int64_t mostSteps);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_ISLAND_H
