//===- MatMul.h - Matrix products -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_DECOMPOSE_MATMUL_H
#define ETHOSU_LIB_TRANSFORMS_DECOMPOSE_MATMUL_H

#include "Decompose.h"

namespace ethosu::decompose {

/// `...xMxK` by `...xNxK`, so that both operands are read along their rows.
struct Product {
  Operand lhs, rhs;
  std::vector<hw::ChannelScale> channels;
  Output output;

  int64_t getDepth() const { return getShape(lhs.value).back(); }
  llvm::SmallVector<int64_t> getResultShape() const {
    llvm::SmallVector<int64_t> shape(getShape(lhs.value));
    llvm::ArrayRef<int64_t> other = getShape(rhs.value).drop_back();
    for (auto [size, batch] : llvm::zip(shape, other.drop_back()))
      size = std::max(size, batch);
    shape.back() = other.back();
    return shape;
  }
};

/// Replaces `op` with what `multiply` makes of it. A constant goes to the right
/// where it can.
mlir::Value
rewriteProduct(MatMulOp op, Emitter &emit,
               llvm::function_ref<mlir::Value(const Product &)> multiply);

/// Whether the right operand can be the weights of a convolution.
bool hasWeights(const Product &product);
/// One convolution for each matrix of weights.
mlir::Value convolve(const Product &product, Emitter &emit);

/// Computes `product`, whose sums may be wide, from the `bytes` of its right
/// operand, the lowest first. `multiply` gets depths of `step`, for which the
/// sums must fit 32 bits.
mlir::Value
sumByteProducts(const Product &product, Emitter &emit,
                llvm::ArrayRef<Operand> bytes, int64_t step,
                llvm::function_ref<mlir::Value(const Product &)> multiply);

} // namespace ethosu::decompose

#endif // ETHOSU_LIB_TRANSFORMS_DECOMPOSE_MATMUL_H
