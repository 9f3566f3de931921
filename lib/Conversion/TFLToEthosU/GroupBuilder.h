//===- GroupBuilder.h - The integer operators of a group ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_GROUPBUILDER_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_GROUPBUILDER_H

#include "Island.h"
#include "RealConstants.h"

namespace ethosu::tfl {

inline bool isReal(mlir::Value tensor) { return getTypes(tensor) == Float32; }

/// That of a plain 8-bit tensor with one scale.
std::optional<Quantization> getByteQuantization(mlir::Value tensor);

/// Whether `real` depends on one integer tensor, element by element. Its
/// QUANTIZE is then a table, which is exact.
bool isTable(mlir::Value real);

/// Builds integer operators backwards from the end of one group, and just
/// before it. A null value means that the group cannot be folded.
class GroupBuilder {
public:
  /// The integers that stand for a float tensor, by their element type. Groups
  /// that meet share them.
  using Built = llvm::DenseMap<std::pair<mlir::Value, mlir::Type>, mlir::Value>;

  /// `end` is a QUANTIZE, or the CAST that follows the operators of `spelling`.
  GroupBuilder(mlir::Operation *end, llvm::ArrayRef<mlir::Operation *> spelling,
               llvm::ArrayRef<std::string> ignored, Built &built)
      : end(end), spelling(spelling), ignored(ignored), built(built),
        builder(end), loc(end->getLoc()) {}

  /// A new tensor that is close to the result of the end.
  mlir::Value buildResult(Quantization result);
  /// Erases all that it has built.
  void undo();

  llvm::SmallVector<mlir::Operation *> created;
  /// The float operators that compute, each with the error that their integers
  /// have before they are rounded, in steps.
  llvm::SmallVector<std::pair<mlir::Operation *, double>> errors;

private:
  using Value = mlir::Value;

  /// An integer tensor whose reals are those of a float one.
  struct Stored : Input {
    /// The most by which they differ.
    double error = 0;

    double getLargestReal() const { return double(scale) * getMagnitude(); }
  };

  mlir::Type getElementType(Quantization x);
  Value record(mlir::Operation *op);
  Value createConstant(llvm::ArrayRef<int64_t> shape, mlir::Type element,
                       llvm::ArrayRef<int64_t> values);
  Value createConstant(Value like, llvm::ArrayRef<float> reals,
                       Quantization result);
  std::pair<Value, Value> createParameters(const Parameters &parameters,
                                           llvm::ArrayRef<int64_t> shape,
                                           unsigned axis);
  Value createQuantize(Value tensor, Quantization result);
  Value requantize(Input tensor, Quantization result);
  /// The same reals, in bytes of the given sign.
  Value giveSign(Input tensor, bool isUnsigned);
  /// Most integer kernels take no uint8.
  Value makeSigned(Input tensor) {
    return giveSign(tensor, /*isUnsigned=*/false);
  }
  /// A copy of `op` that gives `own`, which is then requantised to `result`.
  Value cloneThrough(mlir::Operation *op, mlir::ValueRange operands,
                     Quantization own, Quantization result);
  /// A copy of the producer of `real` on other operands.
  Value clone(Value real, mlir::ValueRange operands, Quantization result);

  Stored getStored(Value real);
  /// Integers that are close to the QUANTIZE of `real`.
  Value quantize(Value real, Quantization result);
  Value build(Value real, Quantization result);
  Value buildSelection(Value real, Quantization result);
  Value buildBinary(mlir::Operation *op, Quantization result);
  Value buildAverage(mlir::Operation *op, Quantization result);
  Value buildSoftmax(SoftmaxOp op, Quantization result);
  Value buildConvolution(mlir::Operation *op, unsigned inputIndex,
                         Quantization result);
  Value buildMatrixProduct(BatchMatMulOp op, Quantization result);

  mlir::Operation *end;
  llvm::ArrayRef<mlir::Operation *> spelling;
  llvm::ArrayRef<std::string> ignored;
  Built &built;
  /// Its own entries in `built`.
  llvm::SmallVector<Built::key_type> keys;
  mlir::OpBuilder builder;
  mlir::Location loc;
};

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_GROUPBUILDER_H
