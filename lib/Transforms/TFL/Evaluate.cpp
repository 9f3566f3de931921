//===- Evaluate.cpp - Arithmetic on shapes --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Operands reach this file only once `inferShapes` has accepted them.
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/Slicing.h"
#include "Dialect/TFL/Tensors.h"
#include "Facts.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static bool canBeKnown(Type type, ArrayRef<int64_t> shape) {
  return (type.isSignlessInteger(32) || type.isSignlessInteger(64) ||
          type.isF32()) &&
         llvm::product_of(shape) <= maxKnownElements;
}

/// Within int32, no kernel wraps around. This also rules out a division by 0.
static std::optional<Elements> keepIfInRange(Elements elements) {
  if (llvm::all_of(elements,
                   [](double x) { return INT32_MIN <= x && x <= INT32_MAX; }))
    return elements;
  return std::nullopt;
}

std::optional<Elements> tfl::getElements(Value tensor) {
  auto type = cast<ShapedType>(tensor.getType());
  if (!canBeKnown(type.getElementType(), type.getShape()))
    return std::nullopt;
  std::optional<ArrayRef<uint8_t>> bytes = getConstantBytes(tensor);
  if (!bytes)
    return std::nullopt;
  if (!type.getElementType().isF32())
    return keepIfInRange(Elements(ArrayRef(*getConstantIntegers(tensor))));
  Elements elements;
  for (size_t i = 0; i < bytes->size(); i += sizeof(float))
    elements.push_back(
        llvm::bit_cast<float>(llvm::support::endian::read32le(&(*bytes)[i])));
  return keepIfInRange(elements);
}

/// Calls `visit` with each index of `shape`, in the order of storage.
static void forEachIndex(ArrayRef<int64_t> shape,
                         function_ref<void(Shape)> visit) {
  for (int64_t i = 0, e = llvm::product_of(shape); i < e; ++i) {
    Shape index(shape.size());
    int64_t rest = i;
    for (size_t axis = shape.size(); axis--; rest /= shape[axis])
      index[axis] = rest % shape[axis];
    visit(index);
  }
}

/// Reads one element, broadcasting if need be.
static double read(const Fact &tensor, ArrayRef<int64_t> index) {
  int64_t offset = 0;
  for (auto [extent, i] :
       llvm::zip_equal(tensor.shape, index.take_back(tensor.shape.size())))
    offset = offset * extent + (extent == 1 ? 0 : i);
  return (*tensor.elements)[offset];
}

using Function = double (*)(double, double);

/// A unary function ignores its second argument.
static Function findElementwise(StringRef name, bool isFloat) {
  using D = double;
  Function function =
      llvm::StringSwitch<Function>(name)
          .Case("ABS", [](D a, D) { return std::abs(a); })
          .Case("ADD", [](D a, D b) { return a + b; })
          .Case("CAST", [](D a, D) { return a; })
          .Case("CEIL", [](D a, D) { return std::ceil(a); })
          .Case("DIV", [](D a, D b) { return a / b; })
          .Case("FLOOR", [](D a, D) { return std::floor(a); })
          .Case("MAXIMUM", [](D a, D b) { return std::max(a, b); })
          .Case("MINIMUM", [](D a, D b) { return std::min(a, b); })
          .Case("MUL", [](D a, D b) { return a * b; })
          .Case("NEG", [](D a, D) { return -a; })
          .Case("ROUND", [](D a, D) { return std::nearbyint(a); })
          .Case("SUB", [](D a, D b) { return a - b; })
          .Default(nullptr);
  if (function || isFloat)
    return function;
  return llvm::StringSwitch<Function>(name)
      .Case("FLOOR_DIV", [](D a, D b) { return std::floor(a / b); })
      .Case("FLOOR_MOD", [](D a, D b) { return a - std::floor(a / b) * b; })
      .Default(nullptr);
}

static Function findReduction(StringRef name) {
  return findElementwise(llvm::StringSwitch<StringRef>(name)
                             .Case("REDUCE_MAX", "MAXIMUM")
                             .Case("REDUCE_MIN", "MINIMUM")
                             .Case("REDUCE_PROD", "MUL")
                             .Case("SUM", "ADD")
                             .Default(""),
                         /*isFloat=*/false);
}

static Elements join(ArrayRef<Fact> pieces, ArrayRef<int64_t> shape,
                     int64_t axis) {
  int64_t rows =
      llvm::product_of(shape.take_front(axis < 0 ? axis + shape.size() : axis));
  Elements elements;
  for (int64_t row = 0; row < rows; ++row)
    for (const Fact &piece : pieces) {
      size_t length = piece.elements->size() / rows;
      llvm::append_range(elements,
                         ArrayRef(*piece.elements).slice(row * length, length));
    }
  return elements;
}

static Elements select(const Fact &input, const Selection &box) {
  Elements elements;
  forEachIndex(box.sizes, [&](Shape index) {
    for (auto [i, begin, step] : llvm::zip_equal(index, box.origin, box.steps))
      i = begin + i * step;
    elements.push_back(read(input, index));
  });
  return elements;
}

/// The operators that exporters apply to a list of extents, and to no matrix.
static std::optional<Elements> evaluateOnList(OpResult result, int64_t count,
                                              ArrayRef<Fact> operands,
                                              bool isFloat) {
  Operation *op = result.getOwner();
  const Fact &input = operands[isa<SplitOp>(op) ? 1 : 0];
  if (input.shape.size() != 1 || input.elements->empty())
    return std::nullopt;
  ArrayRef<double> list = *input.elements;
  if (isa<UnpackOp, SplitOp>(op))
    return Elements(list.slice(result.getResultNumber() * count, count));
  if (isa<GatherOp>(op)) {
    Elements elements;
    for (size_t index : operands[1].getIntegers()) {
      if (index >= list.size())
        return std::nullopt;
      elements.push_back(list[index]);
    }
    return elements;
  }
  if (Function function = findReduction(getOperatorName(op));
      function && count == 1 && !isFloat)
    return Elements{
        std::accumulate(list.begin() + 1, list.end(), list.front(), function)};
  return std::nullopt;
}

static std::optional<Elements> compute(OpResult result, ArrayRef<int64_t> shape,
                                       ArrayRef<Fact> operands, bool isFloat) {
  Operation *op = result.getOwner();
  if (isa<ReshapeOp, SqueezeOp, ExpandDimsOp>(op))
    return operands[0].elements;
  if (auto pack = dyn_cast<PackOp>(op))
    return join(operands, shape, pack.getAxis());
  if (auto concatenation = dyn_cast<ConcatenationOp>(op))
    return join(operands, shape, concatenation.getAxis());
  if (isa<SliceOp>(op))
    return select(operands[0], {operands[1].getIntegers(), Shape(shape),
                                Shape(shape.size(), 1)});
  if (auto slice = dyn_cast<StridedSliceOp>(op))
    return select(operands[0],
                  llvm::cantFail(getSelection(
                      slice, operands[0].shape, operands[1].getIntegers(),
                      operands[2].getIntegers(), operands[3].getIntegers())));
  Function function = findElementwise(getOperatorName(op), isFloat);
  if (!function)
    return evaluateOnList(result, llvm::product_of(shape), operands, isFloat);
  Elements elements;
  forEachIndex(shape, [&](const Shape &index) {
    elements.push_back(
        function(read(operands.front(), index), read(operands.back(), index)));
  });
  return elements;
}

std::optional<Elements> tfl::evaluate(OpResult result, ArrayRef<int64_t> shape,
                                      ArrayRef<Fact> operands) {
  Operation *op = result.getOwner();
  Type type = getElementTypeOrSelf(result);
  if (!canBeKnown(type, shape) || operands.empty())
    return std::nullopt;
  if (isa<ShapeOp>(op))
    return Elements(ArrayRef(operands[0].shape));
  if (getOperatorName(op) == "RANK")
    return Elements{double(operands[0].shape.size())};

  auto activation = op->getAttrOfType<StringAttr>("fused_activation_function");
  if ((activation && activation != "NONE") ||
      llvm::none_of(operands, [](const Fact &x) { return x.isDerived; }) ||
      llvm::any_of(operands, [](const Fact &x) { return !x.elements; }))
    return std::nullopt;
  std::optional<Elements> elements =
      compute(result, shape, operands, type.isF32());
  if (!elements)
    return std::nullopt;
  // A double has enough bits that rounding twice gives what float32 would.
  for (double &x : *elements)
    x = type.isF32() ? double(float(x)) : std::trunc(x) + 0.0;
  return keepIfInRange(*elements);
}
