//===- OpSupport.h - What the generated tfl ops call ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_OPSUPPORT_H
#define ETHOSU_LIB_DIALECT_TFL_OPSUPPORT_H

#include "Facts.h"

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

/// What `InferShapeOp` is asked. The first failure sticks, and accessors return
/// something harmless after it, so that a rule seldom has to stop early.
class ShapeInference {
public:
  Shape fail(const llvm::Twine &why);
  /// False after any failure.
  bool require(bool fits);
  bool hasFailed() const { return !failure.empty(); }

  Shape getShape(unsigned operand = 0);
  Shape getShape(unsigned operand, size_t rank);
  Shape getList(unsigned operand);
  Shape getList(unsigned operand, size_t count);
  /// Counts a negative axis from the end. It is 0 after a failure.
  size_t getAxis(int64_t axis, size_t rank);

  /// One axis of a sliding window.
  struct Window {
    int64_t size, stride, dilation = 1;
  };

  // The rules that several ops share.
  Shape broadcast(llvm::ArrayRef<int64_t> lhs, llvm::ArrayRef<int64_t> rhs);
  Shape broadcastOperands();
  Shape slide(Shape shape, Padding padding, Window height, Window width);
  Shape reduce(bool keepsAxes);
  Shape pad();
  Shape resize();

  mlir::Operation *op;
  llvm::ArrayRef<Fact> operands;
  /// The result that the rule is asked about.
  unsigned result = 0;
  std::string failure;
};

/// What `EvaluateOp` is asked, once its shape rule has accepted the operands.
/// Their elements are known, unless the op `readsOnlyShape`.
struct Evaluation {
  using Function = double (*)(double, double);

  /// Applies `function` to the first and last operands, which may be the same.
  std::optional<Elements> map(Function function) const;
  Elements join(int64_t axis) const;
  // Exporters apply these to a list of extents, so they take no matrix.
  std::optional<Elements> reduce(Function function) const;
  std::optional<Elements> takePart(unsigned operand) const;

  llvm::ArrayRef<Fact> operands;
  /// The result that is asked for, its shape, and whether it is of float32.
  unsigned result;
  llvm::ArrayRef<int64_t> shape;
  bool isFloat;
};

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_DIALECT_TFL_OPSUPPORT_H
