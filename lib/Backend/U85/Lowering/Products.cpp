//===- Products.cpp - Matrix products on a U85 ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms.h"
#include "Transforms/Decompose/MatMul.h"
#include "U85Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

bool u85::canMultiplyRows(MatMulOp op, const hw::Limits &limits) {
  ArrayRef<int64_t> shape = getShape(op);
  return std::max({llvm::product_of(shape.drop_back(2)),
                   shape[shape.size() - 2], shape.back(),
                   getShape(op.getLhs()).back()}) <= limits.extent;
}

/// `operand` with `bits`, and with a row for each matrix of `batches`.
static Operand getImage(Emitter &emit, Operand operand,
                        ArrayRef<int64_t> batches, unsigned bits) {
  if (getBits(operand.value) != bits)
    operand =
        foldToConstant(emit, emit.identity(operand, Output::getPlain(bits)));
  SmallVector<int64_t> shape(batches);
  ArrayRef<int64_t> matrix = getShape(operand.value).take_back(2);
  llvm::append_range(shape, matrix);
  return operand.with(
      emit.reshape(emit.broadcast(operand.value, shape),
                   {1, llvm::product_of(batches), matrix[0], matrix[1]}));
}

static Value multiplyRows(const Product &product, Rewriter &emit) {
  auto [lhs, rhs, channels, output] = product;
  SmallVector<int64_t> shape = product.getResultShape();
  ArrayRef<int64_t> batches = ArrayRef(shape).drop_back(2),
                    own = getShape(rhs.value).drop_back(2);
  unsigned bits = std::max(getBits(lhs.value), getBits(rhs.value));
  bool isShared = llvm::product_of(own) == 1;
  lhs = getImage(emit, lhs, batches, bits);
  rhs = getImage(emit, rhs, isShared ? own : batches, bits);
  // With one right operand, the left ones are just more pixels.
  if (int64_t pixels = getNumElements(lhs.value) / product.getDepth();
      isShared && pixels <= emit.limits.extent)
    lhs.value = emit.reshape(lhs.value, {1, 1, pixels, product.getDepth()});

  auto multiply = [&](hw::Scale scale, const Output &stage) {
    SmallVector<int64_t> image(getShape(lhs.value));
    image.back() = shape.back();
    return RowProductOp::create(emit.getBuilder(), emit.getLoc(),
                                emit.getType(image, stage.bits), lhs.value,
                                rhs.value, lhs.getFormat(), rhs.getFormat(),
                                scale, stage.stage);
  };
  if (llvm::all_equal(channels) && channels.front().bias == 0)
    return emit.reshape(multiply(channels.front().scale, output), shape);
  // The operation has no bias, and only one scale.
  bool isWide =
      output.bits == 64 || (bits == 16 && allowsWideSums(channels, output));
  return emit.reshape(
      emit.rescale(Value(multiply({}, Output::getPlain(isWide ? 64 : 32))),
                   channels, output),
      shape);
}

static Value fitMatMul(MatMulOp op, Rewriter &emit) {
  if (!u85::canMultiplyRows(op, emit.limits))
    return {};
  return rewriteProduct(op, emit, [&](const Product &product) {
    // Weights are split by bytes only where their sums fit 32 bits.
    bool isSplit = getBits(product.lhs.value) < getBits(product.rhs.value) &&
                   allowsWideSums(product.channels, product.output);
    return hasWeights(product) && !isSplit ? convolve(product, emit)
                                           : multiplyRows(product, emit);
  });
}

void u85::populateProductPatterns(RewriteSet &patterns) {
  patterns.addRequired("multiply-rows", fitMatMul);
}
