//===- OpSupport.h - What the generated tfl ops call ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_OPSUPPORT_H
#define ETHOSU_LIB_DIALECT_TFL_OPSUPPORT_H

#include "mlir/IR/OpImplementation.h"

namespace ethosu::tfl {

void buildBuiltinOp(mlir::OperationState &state, mlir::TypeRange types,
                    mlir::ValueRange operands,
                    llvm::ArrayRef<mlir::NamedAttribute> options);

/// `operands attr-dict : functional-type`
mlir::ParseResult parseBuiltinOp(mlir::OpAsmParser &parser,
                                 mlir::OperationState &state);
void printBuiltinOp(mlir::OpAsmPrinter &printer, mlir::Operation *op);

/// `(as element-type)?`
mlir::ParseResult parseConstantType(mlir::OpAsmParser &parser,
                                    mlir::ElementsAttr value, mlir::Type &type);
void printConstantType(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                       mlir::ElementsAttr value, mlir::ShapedType type);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_DIALECT_TFL_OPSUPPORT_H
