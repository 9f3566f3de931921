//===- Importer.h - The parts of the TFLite importer ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_IMPORTER_H
#define ETHOSU_LIB_TARGET_TFLITE_IMPORTER_H

#include "Dialect/TFL/TFLDialect.h"
#include "Model.h"
#include "Reflection.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ethosu::tflite {

/// The file that is being imported: what its subgraphs have in common.
class Source {
public:
  Source(const Model &model, std::shared_ptr<const llvm::MemoryBuffer> file,
         mlir::MLIRContext *context);

  llvm::StringRef getFile() const { return file->getBuffer(); }
  llvm::ArrayRef<uint8_t> getData(uint32_t buffer) const;

  /// Views the start of a buffer as a tensor. Views of the same bytes share one
  /// resource.
  mlir::ElementsAttr getResource(uint32_t buffer, mlir::ShapedType type,
                                 size_t mostBytes = SIZE_MAX);

  mlir::FlatSymbolRefAttr getSymbol(size_t subgraph) const;

  mlir::MLIRContext *context;
  std::vector<const Buffer *> buffers;
  std::vector<const SubGraph *> subgraphs;
  std::vector<const OperatorCode *> codes;
  /// The ops of the dialect, by the name of their operator.
  llvm::StringMap<mlir::RegisteredOperationName> builtinOps;

private:
  std::shared_ptr<const llvm::MemoryBuffer> file;
  llvm::DenseMap<std::pair<uint32_t, size_t>, mlir::DenseResourceElementsAttr>
      resources;
};

/// Reports an index that is not below `count`, the number of `what`s.
mlir::LogicalResult checkIndex(int64_t index, size_t count,
                               llvm::StringRef what, EmitError emitError);

/// Sets `tfl.fields`, unless there are none.
void keepFields(mlir::Operation *op, const mlir::NamedAttrList &fields);

/// Builds the function for a subgraph. `plan` starts at its first tensor.
mlir::LogicalResult importSubgraph(Source &source, size_t index, ArenaPlan plan,
                                   mlir::OpBuilder builder,
                                   EmitError emitError);

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_IMPORTER_H
