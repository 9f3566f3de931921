//===- Evaluate.cpp - Arithmetic on shapes --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpSupport.h"
#include "Slicing.h"
#include "Tensors.h"
#include "mlir/IR/TypeUtilities.h"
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

std::optional<Elements> Evaluation::map(Function function) const {
  Elements elements;
  forEachIndex(shape, [&](const Shape &index) {
    elements.push_back(
        function(read(operands.front(), index), read(operands.back(), index)));
  });
  return elements;
}

Elements Evaluation::join(int64_t axis) const {
  int64_t rows =
      llvm::product_of(shape.take_front(axis < 0 ? axis + shape.size() : axis));
  Elements elements;
  for (int64_t row = 0; row < rows; ++row)
    for (const Fact &piece : operands) {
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

std::optional<Elements> SliceOp::evaluate(const Evaluation &in) {
  return select(in.operands[0], {in.operands[1].getIntegers(), Shape(in.shape),
                                 Shape(in.shape.size(), 1)});
}

std::optional<Elements> StridedSliceOp::evaluate(const Evaluation &in) {
  auto list = [&](unsigned i) { return in.operands[i].getIntegers(); };
  return select(in.operands[0],
                llvm::cantFail(getSelection(*this, in.operands[0].shape,
                                            list(1), list(2), list(3))));
}

static bool isList(const Fact &tensor) {
  return tensor.shape.size() == 1 && !tensor.elements->empty();
}

std::optional<Elements> Evaluation::reduce(Function function) const {
  if (!isList(operands[0]) || llvm::product_of(shape) != 1 || isFloat)
    return std::nullopt;
  ArrayRef<double> list = *operands[0].elements;
  return Elements{
      std::accumulate(list.begin() + 1, list.end(), list.front(), function)};
}

std::optional<Elements> Evaluation::takePart(unsigned operand) const {
  if (!isList(operands[operand]))
    return std::nullopt;
  ArrayRef<double> list = *operands[operand].elements;
  int64_t count = llvm::product_of(shape);
  return Elements(list.slice(result * count, count));
}

std::optional<Elements> GatherOp::evaluate(const Evaluation &in) {
  if (!isList(in.operands[0]))
    return std::nullopt;
  ArrayRef<double> list = *in.operands[0].elements;
  Elements elements;
  for (size_t index : in.operands[1].getIntegers()) {
    if (index >= list.size())
      return std::nullopt;
    elements.push_back(list[index]);
  }
  return elements;
}

std::optional<Elements> ShapeOp::evaluate(const Evaluation &in) {
  return Elements(ArrayRef(in.operands[0].shape));
}

std::optional<Elements> OpaqueOp::evaluate(const Evaluation &in) {
  if (getCode() != "RANK")
    return std::nullopt;
  return Elements{double(in.operands[0].shape.size())};
}

bool tfl::readsOnlyShape(Operation *op) {
  return isa<ShapeOp>(op) || getOperatorName(op) == "RANK";
}

std::optional<Elements> tfl::evaluate(OpResult result, ArrayRef<int64_t> shape,
                                      ArrayRef<Fact> operands) {
  auto op = dyn_cast<EvaluateOp>(result.getOwner());
  Type type = getElementTypeOrSelf(result);
  if (!op || !canBeKnown(type, shape) || operands.empty())
    return std::nullopt;
  Evaluation in{operands, result.getResultNumber(), shape, type.isF32()};
  if (readsOnlyShape(op))
    return op.evaluate(in);

  auto activation = op->getAttrOfType<StringAttr>("fused_activation_function");
  if ((activation && activation != "NONE") ||
      llvm::none_of(operands, [](const Fact &x) { return x.isDerived; }) ||
      llvm::any_of(operands, [](const Fact &x) { return !x.elements; }))
    return std::nullopt;
  std::optional<Elements> elements = op.evaluate(in);
  if (!elements)
    return std::nullopt;
  // A double has enough bits that rounding twice gives what float32 would.
  for (double &x : *elements)
    x = type.isF32() ? double(float(x)) : std::trunc(x) + 0.0;
  return keepIfInRange(*elements);
}
