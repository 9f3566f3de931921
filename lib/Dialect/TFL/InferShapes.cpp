//===- InferShapes.cpp - The shapes of operators' results -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpSupport.h"
#include "Slicing.h"
#include "Support/Printable.h"
#include "mlir/Dialect/Traits.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

Shape ShapeInference::fail(const Twine &why) {
  if (failure.empty())
    failure = why.str();
  return {};
}

bool ShapeInference::require(bool fits) {
  if (!fits && failure.empty()) {
    // Sizes and axes say more by their values than by their shapes.
    SmallVector<std::string> inputs;
    for (auto [value, fact] : llvm::zip_equal(op->getOperands(), operands))
      if (fact.elements)
        inputs.push_back("the values " + describeList(fact.getIntegers()));
      else if (!isa<NoneType>(value.getType()))
        inputs.push_back(describeList(fact.shape));
    fail("it cannot take " + llvm::join(inputs, " and "));
  }
  return failure.empty();
}

Shape ShapeInference::getShape(unsigned operand) {
  return require(operand < operands.size()) ? operands[operand].shape : Shape();
}

Shape ShapeInference::getShape(unsigned operand, size_t rank) {
  Shape shape = getShape(operand);
  return require(shape.size() == rank) ? shape : Shape(rank, 1);
}

Shape ShapeInference::getList(unsigned operand) {
  if (!require(operand < operands.size()))
    return {};
  if (!operands[operand].elements)
    fail("it depends on values that are known only at run time");
  return operands[operand].getIntegers();
}

Shape ShapeInference::getList(unsigned operand, size_t count) {
  Shape list = getList(operand);
  return require(list.size() == count) ? list : Shape(count, 1);
}

size_t ShapeInference::getAxis(int64_t axis, size_t rank) {
  size_t index = axis < 0 ? axis + rank : axis;
  return require(index < rank) ? index : 0;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Shape ShapeInference::broadcast(ArrayRef<int64_t> lhs, ArrayRef<int64_t> rhs) {
  Shape shape;
  require(OpTrait::util::getBroadcastedShape(lhs, rhs, shape));
  return shape;
}

Shape ShapeInference::broadcastOperands() {
  Shape shape;
  for (const Fact &operand : operands)
    shape = broadcast(shape, operand.shape);
  return shape;
}

Shape ShapeInference::slide(Shape shape, Padding padding, Window height,
                            Window width) {
  for (auto [axis, window] : {std::pair(1, height), {2, width}}) {
    if (padding == Padding::Valid)
      shape[axis] -= (window.size - 1) * window.dilation;
    require(shape[axis] > 0);
    shape[axis] = llvm::divideCeilSigned(shape[axis], window.stride);
  }
  return shape;
}

template <typename Op>
static Shape convolve(Op op, ShapeInference &in, bool isDepthwise) {
  Shape shape = in.getShape(0, 4), filter = in.getShape(1, 4);
  auto divides = [](int64_t a, int64_t b) { return a > 0 && b % a == 0; };
  in.require(isDepthwise ? divides(shape[3], filter[3])
                         : divides(filter[3], shape[3]));
  shape[3] = filter[isDepthwise ? 3 : 0];
  return in.slide(shape, op.getPadding(),
                  {filter[1], op.getStrideH(), op.getDilationHFactor()},
                  {filter[2], op.getStrideW(), op.getDilationWFactor()});
}

Shape Conv2DOp::inferShape(ShapeInference &in) {
  return convolve(*this, in, /*isDepthwise=*/false);
}

Shape DepthwiseConv2DOp::inferShape(ShapeInference &in) {
  return convolve(*this, in, /*isDepthwise=*/true);
}

Shape TransposeConvOp::inferShape(ShapeInference &in) {
  Shape shape = in.getList(0, 4), input = in.getShape(2, 4);
  in.require(shape[0] == input[0] && input[3] == in.getShape(1, 4)[3]);
  return shape;
}

Shape FullyConnectedOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape(), filter = in.getShape(1, 2);
  int64_t count = llvm::product_of(shape);
  if (!in.require(filter[1] > 0 && count % filter[1] == 0))
    return {};
  if (!getKeepNumDims())
    return {count / filter[1], filter[0]};
  if (in.require(!shape.empty() && shape.back() == filter[1]))
    shape.back() = filter[0];
  return shape;
}

Shape BatchMatMulOp::inferShape(ShapeInference &in) {
  Shape lhs = in.getShape(0), rhs = in.getShape(1);
  if (!in.require(lhs.size() >= 2 && rhs.size() >= 2))
    return {};
  auto popMatrix = [](Shape &shape, bool isAdjoint) {
    int64_t columns = shape.pop_back_val(), rows = shape.pop_back_val();
    return isAdjoint ? std::pair(columns, rows) : std::pair(rows, columns);
  };
  auto [rows, lhsDepth] = popMatrix(lhs, getAdjX());
  auto [rhsDepth, columns] = popMatrix(rhs, getAdjY());
  in.require(lhsDepth == rhsDepth);
  Shape shape = in.broadcast(lhs, rhs);
  shape.append({rows, columns});
  return shape;
}

Shape UnidirectionalSequenceLSTMOp::inferShape(ShapeInference &in) {
  enum { InputToOutput = 4, RecurrentToOutput = 8, OutputState = 18 };
  Shape shape = in.getShape(0, 3);
  in.require(shape[2] == in.getShape(InputToOutput, 2)[1]);
  shape[2] = in.getShape(RecurrentToOutput, 2)[1];
  int64_t batch = shape[getTimeMajor() ? 1 : 0];
  if (llvm::product_of(in.getShape(OutputState)) != batch * shape[2])
    in.fail("its state is not that of a batch of " + Twine(batch));
  return shape;
}

Shape ShapeInference::reduce(bool keepsAxes) {
  Shape shape = getShape();
  for (int64_t axis : getList(1))
    if (size_t index = getAxis(axis, shape.size()); failure.empty())
      shape[index] = keepsAxes ? 1 : -1;
  llvm::erase(shape, -1);
  return shape;
}

Shape TopKV2Op::inferShape(ShapeInference &in) {
  Shape shape = in.getShape();
  int64_t count = in.getList(1, 1)[0];
  if (in.require(!shape.empty() && count <= shape.back()))
    shape.back() = count;
  return shape;
}

//===----------------------------------------------------------------------===//
// Reshaping
//===----------------------------------------------------------------------===//

Shape ShapeOp::inferShape(ShapeInference &in) {
  return {int64_t(in.getShape().size())};
}

Shape ReshapeOp::inferShape(ShapeInference &in) {
  // Interpreters take the option unless the operand is a vector.
  Shape shape = in.getShape(1).size() == 1
                    ? in.getList(1)
                    : Shape(getNewShape().value_or(ArrayRef<int>()));
  int64_t count = llvm::product_of(in.getShape());
  int64_t *rest = llvm::find(shape, -1);
  if (rest != shape.end())
    *rest = 1;
  if (!in.require(isPossible(shape)))
    return {};
  if (rest != shape.end())
    *rest = count / std::max<int64_t>(llvm::product_of(shape), 1);
  in.require(llvm::product_of(shape) == count);
  return shape;
}

Shape SqueezeOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape();
  ArrayRef<int> axes = getSqueezeDims().value_or(ArrayRef<int>());
  for (int axis : axes)
    if (size_t index = in.getAxis(axis, shape.size());
        !in.hasFailed() && in.require(std::abs(shape[index]) == 1))
      shape[index] = -1;
  llvm::erase(shape, axes.empty() ? 1 : -1);
  return shape;
}

Shape ExpandDimsOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape();
  shape.insert(
      shape.begin() + in.getAxis(in.getList(1, 1)[0], shape.size() + 1), 1);
  return shape;
}

//===----------------------------------------------------------------------===//
// Joining, splitting and selecting
//===----------------------------------------------------------------------===//

Shape ConcatenationOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape();
  size_t axis = in.getAxis(getAxis(), shape.size());
  for (unsigned i = 1; i < in.operands.size() && !in.hasFailed(); ++i) {
    Shape piece = in.getShape(i, shape.size());
    piece[axis] = shape[axis] += piece[axis];
    in.require(piece == shape);
  }
  return shape;
}

Shape PackOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape();
  for (const Fact &operand : in.operands)
    in.require(operand.shape == shape);
  shape.insert(shape.begin() + in.getAxis(getAxis(), shape.size() + 1),
               in.operands.size());
  return shape;
}

Shape UnpackOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape();
  size_t axis = in.getAxis(getAxis(), shape.size());
  if (!in.hasFailed() && in.require(shape[axis] == getNumResults()))
    shape.erase(shape.begin() + axis);
  return shape;
}

Shape SplitOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape(1);
  size_t axis = in.getAxis(in.getList(0, 1)[0], shape.size());
  if (!in.hasFailed() && in.require(shape[axis] % getNumResults() == 0))
    shape[axis] /= getNumResults();
  return shape;
}

Shape SplitVOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape(), sizes = in.getList(1, getNumResults());
  size_t axis = in.getAxis(in.getList(2, 1)[0], shape.size());
  if (in.hasFailed())
    return {};
  if (int64_t *rest = llvm::find(sizes, -1); rest != sizes.end())
    *rest = shape[axis] - llvm::sum_of(sizes) - 1;
  in.require(llvm::sum_of(sizes) == shape[axis]);
  shape[axis] = sizes[in.result];
  return shape;
}

Shape SliceOp::inferShape(ShapeInference &in) {
  Shape input = in.getShape();
  Shape origin = in.getList(1, input.size()),
        shape = in.getList(2, input.size());
  for (auto [size, begin, whole] : llvm::zip_equal(shape, origin, input)) {
    size = size == -1 ? whole - begin : size;
    in.require(begin >= 0 && begin + size <= whole);
  }
  return shape;
}

Shape StridedSliceOp::inferShape(ShapeInference &in) {
  llvm::Expected<Selection> selection = getSelection(
      *this, in.getShape(), in.getList(1), in.getList(2), in.getList(3));
  if (selection)
    return selection->shape;
  return in.fail(llvm::toString(selection.takeError()));
}

Shape GatherOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape(), indices = in.getShape(1);
  size_t axis = in.getAxis(getAxis(), shape.size());
  int64_t batches = getBatchDims();
  size_t shared = batches < 0 ? batches + indices.size() : batches;
  if (in.require(shared <= std::min(axis, indices.size())) &&
      in.require(std::equal(shape.begin(), &shape[shared], indices.begin())))
    shape.insert(shape.erase(&shape[axis]), indices.begin() + shared,
                 indices.end());
  return shape;
}

Shape GatherNdOp::inferShape(ShapeInference &in) {
  Shape table = in.getShape(0), shape = in.getShape(1);
  if (in.require(!shape.empty() && size_t(shape.back()) <= table.size()))
    llvm::append_range(shape, ArrayRef(table).drop_front(shape.pop_back_val()));
  return shape;
}

//===----------------------------------------------------------------------===//
// Padding, repeating and rearranging
//===----------------------------------------------------------------------===//

Shape ShapeInference::pad() {
  Shape shape = getShape();
  for (auto [i, margin] : llvm::enumerate(getList(1, 2 * shape.size())))
    shape[i / 2] += margin;
  return shape;
}

Shape TileOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape();
  for (auto [i, multiple] : llvm::enumerate(in.getList(1, shape.size())))
    shape[i] *= multiple;
  return shape;
}

Shape TransposeOp::inferShape(ShapeInference &in) {
  Shape input = in.getShape(), shape = in.getList(1, input.size());
  for (int64_t &axis : shape)
    axis = input[in.getAxis(axis, input.size())];
  return shape;
}

Shape DepthToSpaceOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape(0, 4);
  int64_t block = getBlockSize();
  in.require(shape[3] % (block * block) == 0);
  return {shape[0], shape[1] * block, shape[2] * block,
          shape[3] / (block * block)};
}

Shape SpaceToDepthOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape(0, 4);
  int64_t block = getBlockSize();
  if (!in.require(shape[1] >= block && shape[2] >= block &&
                  shape[1] % block == 0 && shape[2] % block == 0))
    return {};
  return {shape[0], shape[1] / block, shape[2] / block,
          shape[3] * block * block};
}

Shape BatchToSpaceNdOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape(), blocks = in.getList(1);
  Shape crops = in.getList(2, 2 * blocks.size());
  for (auto [i, block] : llvm::enumerate(blocks)) {
    if (!in.require(i + 1 < shape.size() && block > 0 && shape[0] % block == 0))
      return {};
    shape[0] /= block;
    shape[i + 1] = shape[i + 1] * block - crops[2 * i] - crops[2 * i + 1];
  }
  return shape;
}

Shape SpaceToBatchNdOp::inferShape(ShapeInference &in) {
  Shape shape = in.getShape(), blocks = in.getList(1);
  Shape margins = in.getList(2, 2 * blocks.size());
  for (auto [i, block] : llvm::enumerate(blocks)) {
    if (!in.require(i + 1 < shape.size() && block > 0 && isPossible(shape)))
      return {};
    shape[i + 1] += margins[2 * i] + margins[2 * i + 1];
    in.require(shape[i + 1] % block == 0);
    shape[0] *= block;
    shape[i + 1] /= block;
  }
  return shape;
}

Shape ShapeInference::resize() {
  Shape shape = getShape(0, 4);
  llvm::copy(getList(1, 2), &shape[1]);
  return shape;
}

//===----------------------------------------------------------------------===//
// Any operator
//===----------------------------------------------------------------------===//

static constexpr StringLiteral noRule =
    "the compiler has no rule for its shapes";

Shape OpaqueOp::inferShape(ShapeInference &in) {
  // A custom operator may have any name.
  StringRef code = getCustom() ? "" : getCode();
  if (code == "CUMSUM" || code == "LOCAL_RESPONSE_NORMALIZATION")
    return in.getShape();
  if (code == "ADD_N")
    return in.broadcastOperands();
  if (code == "FILL")
    return in.getList(0);
  return code == "RANK" ? Shape() : in.fail(noRule);
}

llvm::Expected<SmallVector<Shape>> tfl::inferShapes(Operation *op,
                                                    ArrayRef<Fact> operands) {
  auto rule = dyn_cast<InferShapeOp>(op);
  if (!rule || op->getNumResults() == 0)
    return llvm::createStringError(noRule);
  SmallVector<Shape> shapes;
  for (ShapeInference in{op, operands}; in.result < op->getNumResults();
       ++in.result) {
    shapes.push_back(rule.inferShape(in));
    if (!isPossible(shapes.back()))
      in.fail("its result would have the shape " + describeList(shapes.back()));
    if (in.hasFailed())
      return llvm::createStringError(in.failure);
  }
  return shapes;
}
