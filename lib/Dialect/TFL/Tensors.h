//===- Tensors.h - Facts about the tensors of a model ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_TENSORS_H
#define ETHOSU_LIB_DIALECT_TFL_TENSORS_H

#include "Dialect/StorageTypes.h"
#include "TFLDialect.h"

namespace ethosu::tfl {

/// Returns what is recorded about a function argument or a result of any op.
/// The answer is never null, though each of its parts may be. The dialect must
/// have been loaded.
TensorInfoAttr getTensorInfo(mlir::Value value);

/// Records `info` for a function argument or a result of any op.
void setTensorInfo(mlir::Value value, TensorInfoAttr info);

/// Records the `infos` of all results at once, which takes linear time.
void setTensorInfos(mlir::Operation *op, llvm::ArrayRef<TensorInfoAttr> infos);
/// The same for all arguments of a function.
void setArgumentInfos(mlir::Operation *function,
                      llvm::ArrayRef<TensorInfoAttr> infos);

/// Returns the intermediate tensors of an operator, such as an LSTM's five.
llvm::SmallVector<IntermediateAttr> getIntermediates(mlir::Operation *op);

using ethosu::getStorageType;

/// Returns the bytes that a dense tensor takes in a file, or nothing if its
/// elements vary in size. Booleans take a byte each; narrow integers are
/// packed.
std::optional<int64_t> getByteSize(mlir::ShapedType type);

/// Returns a `dense` or `dense_resource` attribute as a file would hold it.
/// Fails for other attributes and for resources that were elided. The bytes
/// live as long as the context, and may have any alignment.
std::optional<llvm::ArrayRef<uint8_t>> getBytes(mlir::ElementsAttr elements);

/// Returns the `getBytes` of a constant that is neither sparse nor a variable.
/// A tensor without elements counts as a constant.
std::optional<llvm::ArrayRef<uint8_t>> getConstantBytes(mlir::Value value);

/// Returns the stored integers of such a constant, with no zero point applied.
std::optional<llvm::SmallVector<int64_t>>
getConstantIntegers(mlir::Value value);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_DIALECT_TFL_TENSORS_H
