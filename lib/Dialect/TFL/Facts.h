//===- Facts.h - What is known of tensors before a model runs -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_FACTS_H
#define ETHOSU_LIB_DIALECT_TFL_FACTS_H

#include "TFLOps.h"
#include "llvm/Support/Error.h"

namespace ethosu::tfl {

using Shape = llvm::SmallVector<int64_t>;
/// Sizes and indices, or the float32 values on the way to one. A double holds
/// either exactly.
using Elements = llvm::SmallVector<double>;

/// Shapes and paddings are far smaller than this.
constexpr int64_t maxKnownElements = 256;

struct Fact {
  /// The elements, or an empty list if they are unknown.
  Shape getIntegers() const {
    return elements ? Shape(llvm::ArrayRef(*elements)) : Shape();
  }

  Shape shape;
  std::optional<Elements> elements;
  /// Whether the elements come from a shape, and not straight from the file.
  bool isDerived = false;
  /// Whether it differs from what the file's other shapes assume.
  bool isChanged = false;
};

/// Whether a file can hold a tensor of this shape.
bool isPossible(llvm::ArrayRef<int64_t> shape);

bool isStaticTensor(mlir::Value value);
/// The shape in the file, where an open dimension has a placeholder.
llvm::ArrayRef<int64_t> getStoredShape(mlir::Value tensor);
/// The shape, with -1 for each open dimension.
Shape getSignature(mlir::Value tensor);
/// Whether `value` is a tensor with an open dimension.
bool isOpen(mlir::Value value);

/// Whether the file gives `value` no shape. That looks like a scalar's, and
/// LiteRT works the real one out as it runs.
bool isBlank(mlir::Value value);

/// Returns the shapes of the results of any operator but control flow. An error
/// is a clause that says why there are none.
llvm::Expected<llvm::SmallVector<Shape>>
inferShapes(mlir::Operation *op, llvm::ArrayRef<Fact> operands);

/// Whether the result of `op` depends on no element of its operand.
bool readsOnlyShape(mlir::Operation *op);

/// Returns the elements of a constant that could take part in a shape.
std::optional<Elements> getElements(mlir::Value tensor);

/// Computes a result whose `shape` has been inferred from `operands`, if it is
/// such a constant too.
std::optional<Elements> evaluate(mlir::OpResult result,
                                 llvm::ArrayRef<int64_t> shape,
                                 llvm::ArrayRef<Fact> operands);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_DIALECT_TFL_FACTS_H
