//===- Entries.h - The subgraphs that firmware calls ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_TFL_ENTRIES_H
#define ETHOSU_LIB_TRANSFORMS_TFL_ENTRIES_H

#include "Dialect/TFL/TFLDialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu::tfl {

/// How often the operators of `module` name each function.
llvm::DenseMap<mlir::StringAttr, unsigned> countCalls(mlir::ModuleOp module);

llvm::SmallVector<SignatureAttr> getSignatures(mlir::ModuleOp module);

/// The first subgraph and those of the signatures, unless an operator calls
/// them too. Only these may change their interface.
llvm::SmallVector<mlir::func::FuncOp> getEntries(mlir::ModuleOp module);

/// A tensor's name, which may be empty.
llvm::StringRef getTensorName(mlir::Value tensor);

/// Makes the type of `function` agree with its body.
void updateType(mlir::func::FuncOp function);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_TRANSFORMS_TFL_ENTRIES_H
