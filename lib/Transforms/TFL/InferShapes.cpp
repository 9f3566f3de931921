//===- InferShapes.cpp - The shapes of operators' results -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/Slicing.h"
#include "Facts.h"
#include "Support/Printable.h"
#include "mlir/Dialect/Traits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

namespace {

/// The rules for one operator. The first failure sticks, and accessors return
/// something harmless after it, so that a rule seldom has to stop early.
class Inference {
public:
  Inference(Operation *op, ArrayRef<Fact> operands)
      : op(op), operands(operands) {}

  llvm::Expected<SmallVector<Shape>> run();

private:
  using Rule = Shape (Inference::*)();
  static Rule findRule(StringRef name);

  void fail(const Twine &why) {
    if (failure.empty())
      failure = why.str();
  }
  /// False after any failure.
  bool require(bool fits);

  Shape getShape(unsigned operand = 0);
  Shape getShape(unsigned operand, size_t rank);
  Shape getList(unsigned operand);
  Shape getList(unsigned operand, size_t count);
  /// Counts a negative axis from the end. It is 0 after a failure.
  size_t getAxis(int64_t axis, size_t rank);
  /// Options go by name, since operators of one family share no base class.
  int64_t getOption(StringRef name, int64_t otherwise = 0);
  Shape broadcast(ArrayRef<int64_t> lhs, ArrayRef<int64_t> rhs);
  Shape slide(Shape shape, int64_t height, int64_t width);

  Shape same() { return getShape(); }
  Shape scalar() { return {}; }
  Shape extents() { return {int64_t(getShape().size())}; }
  Shape fill() { return getList(0); }
  Shape elementwise();
  Shape convolution();
  Shape transposeConvolution();
  Shape pool();
  Shape fullyConnected();
  Shape matMul();
  Shape lstm();
  Shape reduce();
  Shape reshape();
  Shape squeeze();
  Shape expandDims();
  Shape concatenate();
  Shape pack();
  Shape unpack();
  Shape split();
  Shape splitV();
  Shape slice();
  Shape stridedSlice();
  Shape gather();
  Shape gatherNd();
  Shape pad();
  Shape tile();
  Shape broadcastTo() { return broadcast(getShape(), getList(1)); }
  Shape transpose();
  Shape depthToSpace();
  Shape spaceToDepth();
  Shape batchToSpace();
  Shape spaceToBatch();
  Shape resize();
  Shape topK();

  Operation *op;
  ArrayRef<Fact> operands;
  /// The result that the rule is asked about.
  unsigned result = 0;
  std::string failure;
};

} // namespace

bool Inference::require(bool fits) {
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

Shape Inference::getShape(unsigned operand) {
  return require(operand < operands.size()) ? operands[operand].shape : Shape();
}

Shape Inference::getShape(unsigned operand, size_t rank) {
  Shape shape = getShape(operand);
  return require(shape.size() == rank) ? shape : Shape(rank, 1);
}

Shape Inference::getList(unsigned operand) {
  if (!require(operand < operands.size()))
    return {};
  if (!operands[operand].elements)
    fail("it depends on values that are known only at run time");
  return operands[operand].getIntegers();
}

Shape Inference::getList(unsigned operand, size_t count) {
  Shape list = getList(operand);
  return require(list.size() == count) ? list : Shape(count, 1);
}

size_t Inference::getAxis(int64_t axis, size_t rank) {
  size_t index = axis < 0 ? axis + rank : axis;
  return require(index < rank) ? index : 0;
}

int64_t Inference::getOption(StringRef name, int64_t otherwise) {
  auto attr = op->getAttrOfType<IntegerAttr>(name);
  return attr ? attr.getValue().getSExtValue() : otherwise;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Shape Inference::broadcast(ArrayRef<int64_t> lhs, ArrayRef<int64_t> rhs) {
  Shape shape;
  require(OpTrait::util::getBroadcastedShape(lhs, rhs, shape));
  return shape;
}

Shape Inference::elementwise() {
  Shape shape;
  for (const Fact &operand : operands)
    shape = broadcast(shape, operand.shape);
  return shape;
}

Shape Inference::slide(Shape shape, int64_t height, int64_t width) {
  bool isValid = op->getAttrOfType<StringAttr>("padding") == "VALID";
  auto apply = [&](int64_t &extent, int64_t kernel, StringRef stride,
                   StringRef dilation) {
    if (isValid)
      extent -= (kernel - 1) * getOption(dilation, 1);
    require(extent > 0);
    extent = llvm::divideCeilSigned(extent, getOption(stride, 1));
  };
  apply(shape[1], height, "stride_h", "dilation_h_factor");
  apply(shape[2], width, "stride_w", "dilation_w_factor");
  return shape;
}

Shape Inference::convolution() {
  Shape shape = getShape(0, 4), filter = getShape(1, 4);
  bool isDepthwise = isa<DepthwiseConv2DOp>(op);
  auto divides = [](int64_t a, int64_t b) { return a > 0 && b % a == 0; };
  require(isDepthwise ? divides(shape[3], filter[3])
                      : divides(filter[3], shape[3]));
  shape[3] = filter[isDepthwise ? 3 : 0];
  return slide(shape, filter[1], filter[2]);
}

Shape Inference::transposeConvolution() {
  Shape shape = getList(0, 4), input = getShape(2, 4);
  require(shape[0] == input[0] && input[3] == getShape(1, 4)[3]);
  return shape;
}

Shape Inference::pool() {
  return slide(getShape(0, 4), getOption("filter_height"),
               getOption("filter_width"));
}

Shape Inference::fullyConnected() {
  Shape shape = getShape(), filter = getShape(1, 2);
  int64_t count = llvm::product_of(shape);
  if (!require(filter[1] > 0 && count % filter[1] == 0))
    return {};
  if (!getOption("keep_num_dims"))
    return {count / filter[1], filter[0]};
  if (require(!shape.empty() && shape.back() == filter[1]))
    shape.back() = filter[0];
  return shape;
}

Shape Inference::matMul() {
  Shape lhs = getShape(0), rhs = getShape(1);
  if (!require(lhs.size() >= 2 && rhs.size() >= 2))
    return {};
  auto popMatrix = [&](Shape &shape, StringRef adjoint) {
    int64_t columns = shape.pop_back_val(), rows = shape.pop_back_val();
    return getOption(adjoint) ? std::pair(columns, rows)
                              : std::pair(rows, columns);
  };
  auto [rows, lhsDepth] = popMatrix(lhs, "adj_x");
  auto [rhsDepth, columns] = popMatrix(rhs, "adj_y");
  require(lhsDepth == rhsDepth);
  Shape shape = broadcast(lhs, rhs);
  shape.append({rows, columns});
  return shape;
}

Shape Inference::lstm() {
  enum { InputToOutput = 4, RecurrentToOutput = 8, OutputState = 18 };
  Shape shape = getShape(0, 3);
  require(shape[2] == getShape(InputToOutput, 2)[1]);
  shape[2] = getShape(RecurrentToOutput, 2)[1];
  int64_t batch = shape[getOption("time_major") ? 1 : 0];
  if (llvm::product_of(getShape(OutputState)) != batch * shape[2])
    fail("its state is not that of a batch of " + Twine(batch));
  return shape;
}

Shape Inference::reduce() {
  Shape shape = getShape();
  for (int64_t axis : getList(1))
    if (size_t index = getAxis(axis, shape.size()); failure.empty())
      shape[index] = getOption("keep_dims") ? 1 : -1;
  llvm::erase(shape, -1);
  return shape;
}

Shape Inference::topK() {
  Shape shape = getShape();
  int64_t count = getList(1, 1)[0];
  if (require(!shape.empty() && count <= shape.back()))
    shape.back() = count;
  return shape;
}

//===----------------------------------------------------------------------===//
// Reshaping
//===----------------------------------------------------------------------===//

Shape Inference::reshape() {
  auto reshapeOp = cast<ReshapeOp>(op);
  // Interpreters take the option unless the operand is a vector.
  Shape shape = getShape(1).size() == 1
                    ? getList(1)
                    : Shape(reshapeOp.getNewShape().value_or(ArrayRef<int>()));
  int64_t count = llvm::product_of(getShape());
  int64_t *rest = llvm::find(shape, -1);
  if (rest != shape.end())
    *rest = 1;
  if (!require(isPossible(shape)))
    return {};
  if (rest != shape.end())
    *rest = count / std::max<int64_t>(llvm::product_of(shape), 1);
  require(llvm::product_of(shape) == count);
  return shape;
}

Shape Inference::squeeze() {
  Shape shape = getShape();
  ArrayRef<int> axes =
      cast<SqueezeOp>(op).getSqueezeDims().value_or(ArrayRef<int>());
  for (int axis : axes)
    if (size_t index = getAxis(axis, shape.size());
        failure.empty() && require(std::abs(shape[index]) == 1))
      shape[index] = -1;
  llvm::erase(shape, axes.empty() ? 1 : -1);
  return shape;
}

Shape Inference::expandDims() {
  Shape shape = getShape();
  shape.insert(shape.begin() + getAxis(getList(1, 1)[0], shape.size() + 1), 1);
  return shape;
}

//===----------------------------------------------------------------------===//
// Joining, splitting and selecting
//===----------------------------------------------------------------------===//

Shape Inference::concatenate() {
  Shape shape = getShape();
  size_t axis = getAxis(getOption("axis"), shape.size());
  for (unsigned i = 1; i < operands.size() && failure.empty(); ++i) {
    Shape piece = getShape(i, shape.size());
    piece[axis] = shape[axis] += piece[axis];
    require(piece == shape);
  }
  return shape;
}

Shape Inference::pack() {
  Shape shape = getShape();
  for (const Fact &operand : operands)
    require(operand.shape == shape);
  shape.insert(shape.begin() + getAxis(getOption("axis"), shape.size() + 1),
               operands.size());
  return shape;
}

Shape Inference::unpack() {
  Shape shape = getShape();
  size_t axis = getAxis(getOption("axis"), shape.size());
  if (failure.empty() && require(shape[axis] == op->getNumResults()))
    shape.erase(shape.begin() + axis);
  return shape;
}

Shape Inference::split() {
  Shape shape = getShape(1);
  size_t axis = getAxis(getList(0, 1)[0], shape.size());
  if (failure.empty() && require(shape[axis] % op->getNumResults() == 0))
    shape[axis] /= op->getNumResults();
  return shape;
}

Shape Inference::splitV() {
  Shape shape = getShape(), sizes = getList(1, op->getNumResults());
  size_t axis = getAxis(getList(2, 1)[0], shape.size());
  if (!failure.empty())
    return {};
  if (int64_t *rest = llvm::find(sizes, -1); rest != sizes.end())
    *rest = shape[axis] - llvm::sum_of(sizes) - 1;
  require(llvm::sum_of(sizes) == shape[axis]);
  shape[axis] = sizes[result];
  return shape;
}

Shape Inference::slice() {
  Shape input = getShape();
  Shape origin = getList(1, input.size()), shape = getList(2, input.size());
  for (auto [size, begin, whole] : llvm::zip_equal(shape, origin, input)) {
    size = size == -1 ? whole - begin : size;
    require(begin >= 0 && begin + size <= whole);
  }
  return shape;
}

Shape Inference::stridedSlice() {
  llvm::Expected<Selection> selection = getSelection(
      cast<StridedSliceOp>(op), getShape(), getList(1), getList(2), getList(3));
  if (selection)
    return selection->shape;
  fail(llvm::toString(selection.takeError()));
  return {};
}

Shape Inference::gather() {
  Shape shape = getShape(), indices = getShape(1);
  size_t axis = getAxis(getOption("axis"), shape.size());
  int64_t batches = getOption("batch_dims");
  size_t shared = batches < 0 ? batches + indices.size() : batches;
  if (require(shared <= std::min(axis, indices.size())) &&
      require(std::equal(shape.begin(), &shape[shared], indices.begin())))
    shape.insert(shape.erase(&shape[axis]), indices.begin() + shared,
                 indices.end());
  return shape;
}

Shape Inference::gatherNd() {
  Shape table = getShape(0), shape = getShape(1);
  if (require(!shape.empty() && size_t(shape.back()) <= table.size()))
    llvm::append_range(shape, ArrayRef(table).drop_front(shape.pop_back_val()));
  return shape;
}

//===----------------------------------------------------------------------===//
// Padding, repeating and rearranging
//===----------------------------------------------------------------------===//

Shape Inference::pad() {
  Shape shape = getShape();
  for (auto [i, margin] : llvm::enumerate(getList(1, 2 * shape.size())))
    shape[i / 2] += margin;
  return shape;
}

Shape Inference::tile() {
  Shape shape = getShape();
  for (auto [i, multiple] : llvm::enumerate(getList(1, shape.size())))
    shape[i] *= multiple;
  return shape;
}

Shape Inference::transpose() {
  Shape input = getShape(), shape = getList(1, input.size());
  for (int64_t &axis : shape)
    axis = input[getAxis(axis, input.size())];
  return shape;
}

Shape Inference::depthToSpace() {
  Shape shape = getShape(0, 4);
  int64_t block = getOption("block_size");
  require(shape[3] % (block * block) == 0);
  return {shape[0], shape[1] * block, shape[2] * block,
          shape[3] / (block * block)};
}

Shape Inference::spaceToDepth() {
  Shape shape = getShape(0, 4);
  int64_t block = getOption("block_size");
  if (!require(shape[1] >= block && shape[2] >= block &&
               shape[1] % block == 0 && shape[2] % block == 0))
    return {};
  return {shape[0], shape[1] / block, shape[2] / block,
          shape[3] * block * block};
}

Shape Inference::batchToSpace() {
  Shape shape = getShape(), blocks = getList(1);
  Shape crops = getList(2, 2 * blocks.size());
  for (auto [i, block] : llvm::enumerate(blocks)) {
    if (!require(i + 1 < shape.size() && block > 0 && shape[0] % block == 0))
      return {};
    shape[0] /= block;
    shape[i + 1] = shape[i + 1] * block - crops[2 * i] - crops[2 * i + 1];
  }
  return shape;
}

Shape Inference::spaceToBatch() {
  Shape shape = getShape(), blocks = getList(1);
  Shape margins = getList(2, 2 * blocks.size());
  for (auto [i, block] : llvm::enumerate(blocks)) {
    if (!require(i + 1 < shape.size() && block > 0 && isPossible(shape)))
      return {};
    shape[i + 1] += margins[2 * i] + margins[2 * i + 1];
    require(shape[i + 1] % block == 0);
    shape[0] *= block;
    shape[i + 1] /= block;
  }
  return shape;
}

Shape Inference::resize() {
  Shape shape = getShape(0, 4);
  llvm::copy(getList(1, 2), &shape[1]);
  return shape;
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

Inference::Rule Inference::findRule(StringRef name) {
  using I = Inference;
  return llvm::StringSwitch<Rule>(name)
      .Cases({"ABS", "CAST", "CEIL", "COS", "CUMSUM", "DEQUANTIZE", "ELU",
              "EXP", "FLOOR", "GELU", "HARD_SWISH", "L2_NORMALIZATION",
              "LEAKY_RELU", "LOCAL_RESPONSE_NORMALIZATION", "LOG"},
             &I::same)
      .Cases({"LOGICAL_NOT", "LOGISTIC", "LOG_SOFTMAX", "NEG", "QUANTIZE",
              "RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1", "REVERSE_V2",
              "ROUND", "RSQRT", "SIGN", "SIN", "SOFTMAX", "SQRT", "SQUARE",
              "TANH", "ZEROS_LIKE"},
             &I::same)
      .Cases({"ADD", "ADD_N", "DIV", "FLOOR_DIV", "FLOOR_MOD", "MAXIMUM",
              "MINIMUM", "MUL", "POW", "PRELU", "SQUARED_DIFFERENCE", "SUB"},
             &I::elementwise)
      .Cases({"EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL",
              "LOGICAL_AND", "LOGICAL_OR", "NOT_EQUAL", "SELECT_V2"},
             &I::elementwise)
      .Cases({"ARG_MAX", "ARG_MIN", "MEAN", "REDUCE_ALL", "REDUCE_ANY",
              "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD", "SUM"},
             &I::reduce)
      .Cases({"AVERAGE_POOL_2D", "MAX_POOL_2D"}, &I::pool)
      .Cases({"CONV_2D", "DEPTHWISE_CONV_2D"}, &I::convolution)
      .Cases({"MIRROR_PAD", "PAD", "PADV2"}, &I::pad)
      .Cases({"RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"}, &I::resize)
      .Case("BATCH_MATMUL", &I::matMul)
      .Case("BATCH_TO_SPACE_ND", &I::batchToSpace)
      .Case("BROADCAST_TO", &I::broadcastTo)
      .Case("CONCATENATION", &I::concatenate)
      .Case("DEPTH_TO_SPACE", &I::depthToSpace)
      .Case("EXPAND_DIMS", &I::expandDims)
      .Case("FILL", &I::fill)
      .Case("FULLY_CONNECTED", &I::fullyConnected)
      .Case("GATHER", &I::gather)
      .Case("GATHER_ND", &I::gatherNd)
      .Case("PACK", &I::pack)
      .Case("RANK", &I::scalar)
      .Case("RESHAPE", &I::reshape)
      .Case("SHAPE", &I::extents)
      .Case("SLICE", &I::slice)
      .Case("SPACE_TO_BATCH_ND", &I::spaceToBatch)
      .Case("SPACE_TO_DEPTH", &I::spaceToDepth)
      .Case("SPLIT", &I::split)
      .Case("SPLIT_V", &I::splitV)
      .Case("SQUEEZE", &I::squeeze)
      .Case("STRIDED_SLICE", &I::stridedSlice)
      .Case("TILE", &I::tile)
      .Case("TOPK_V2", &I::topK)
      .Case("TRANSPOSE", &I::transpose)
      .Case("TRANSPOSE_CONV", &I::transposeConvolution)
      .Case("UNIDIRECTIONAL_SEQUENCE_LSTM", &I::lstm)
      .Case("UNPACK", &I::unpack)
      .Default(nullptr);
}

llvm::Expected<SmallVector<Shape>> Inference::run() {
  Rule rule = findRule(getOperatorName(op));
  // These may have any name, and their options are out of the rules' reach.
  if (auto opaque = dyn_cast<OpaqueOp>(op);
      opaque && (opaque.getCustom() ||
                 RegisteredOperationName::lookup(
                     "tfl." + opaque.getCode().lower(), op->getContext())))
    rule = nullptr;
  if (!rule)
    fail("the compiler has no rule for its shapes");
  SmallVector<Shape> shapes;
  for (; result < op->getNumResults() && failure.empty(); ++result) {
    shapes.push_back((this->*rule)());
    if (!isPossible(shapes.back()))
      fail("its result would have the shape " + describeList(shapes.back()));
  }
  if (!failure.empty())
    return llvm::createStringError(failure);
  return shapes;
}

llvm::Expected<SmallVector<Shape>> tfl::inferShapes(Operation *op,
                                                    ArrayRef<Fact> operands) {
  return Inference(op, operands).run();
}
