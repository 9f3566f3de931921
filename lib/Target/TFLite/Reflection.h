//===- Reflection.h - Flatbuffer tables as attributes ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Converts any table of Schema.fbs to and from a dictionary of its fields,
// guided by the binary schema. An enumerator is a string, a vector of scalars a
// dense array, and a union `u` the two entries `u_type` and `u`.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_REFLECTION_H
#define ETHOSU_LIB_TARGET_TFLITE_REFLECTION_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OperationSupport.h"

namespace ethosu::tflite {

/// In the IR, the name of the metadata that stands for a zip archive after the
/// flatbuffer. That is where a model carries its labels.
inline constexpr llvm::StringLiteral appendedZipName = "ethosu.appended_zip";

using EmitError = llvm::function_ref<mlir::InFlightDiagnostic()>;

/// Reads a verified `table` whose type is called `tableName`, leaving out the
/// fields in `skip` and those at their default. Tables inside it are read
/// whole.
mlir::FailureOr<mlir::NamedAttrList>
readFields(mlir::MLIRContext *context, llvm::StringRef tableName,
           const void *table, llvm::ArrayRef<llvm::StringRef> skip,
           EmitError emitError);

/// Writes the file whose root table has the fields of `model`. A vector of
/// bytes may also be an `ElementsAttr`; `dataSize` is the total size of those.
/// The files of the archive `zip`, if there is one, follow the flatbuffer.
mlir::LogicalResult writeModel(mlir::DictionaryAttr model, size_t dataSize,
                               llvm::StringRef zip, llvm::raw_ostream &os,
                               EmitError emitError);

/// Returns the value that an enumeration or a union gives to `name`.
std::optional<int64_t> findEnumerator(llvm::StringRef enumName,
                                      llvm::StringRef name);

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_REFLECTION_H
