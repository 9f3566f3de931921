//===- Elementwise.cpp - Fit elementwise ops ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Dialect/EthosU/Constants.h"
#include "Transforms/Utils/Tiling.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// An identity of a narrow input, as a binary op with a scalar.
static Value emitScaled(Rewriter &emit, Operand input, const Output &output,
                        hw::Scale scale) {
  auto getScalar = [&](int64_t value) {
    return Operand(emit.scalar(input.value, value), 0, input.isUnsigned);
  };
  if (hasWideZeroPoint(input))
    return emit.binary(BinaryKind::Sub, {input.value, 0, input.isUnsigned},
                       getScalar(input.zeroPoint), output, scale);
  // Arm's compiler has a table of 32 bits only after a subtraction.
  if (output.stage.table && !emit.backend.allowsExtensions())
    return emit.binary(BinaryKind::Sub, input, getScalar(0), output, scale);
  return emit.binary(BinaryKind::Mul, input, getScalar(1), output, scale);
}

static Value fitIdentity(IdentityOp op, Rewriter &emit) {
  Operand input = getInput(op);
  Output output = getOutput(op);
  unsigned bits = getBits(input.value);
  if (op.isCopy())
    return hasWideZeroPoint(input) ? emit.copy(input.value) : Value();
  if (bits < 32 && output.bits < 32 && !hasWideZeroPoint(input))
    return {};

  // A narrow operand can be shifted into 32 bits, but not multiplied.
  hw::Scale scale = op.getScale();
  bool isClamped = output.stage.getClampedBits(output.bits) < 32;
  if (bits < 32 && (isClamped || scale.multiplier == 1))
    return emitScaled(emit, input, output, scale);
  return emitRescale(emit, widen(emit, input), {{0, scale}}, output);
}

/// The NPU compares only 8 and 16 bits.
static Value expandWideExtremum(BinaryElementwiseOp op, Rewriter &emit) {
  bool isMax = op.getKind() == BinaryKind::Max;
  if (getBits(op.getLhs()) != 32 || !(isMax || op.getKind() == BinaryKind::Min))
    return {};
  Value lhs = op.getLhs(), rhs = op.getRhs();
  // Saturation keeps the sign, and the shift leaves nothing else.
  Value difference = combine(emit, BinaryKind::Sub, lhs, rhs);
  Value isAtLeast = combine(emit, BinaryKind::Add, difference, 1 << 30, 31);
  Value isLess =
      combine(emit, BinaryKind::Sub, emit.scalar(isAtLeast, 1), isAtLeast);
  lhs = combine(emit, BinaryKind::Mul, lhs, isMax ? isAtLeast : isLess);
  rhs = combine(emit, BinaryKind::Mul, rhs, isMax ? isLess : isAtLeast);
  return emit.binary(BinaryKind::Add, lhs, rhs, getOutput(op));
}

/// Multiplies by 1 or -1, since the NPU's own has at most 16 bits.
static Value expandWideAbs(UnaryElementwiseOp op, Rewriter &emit) {
  if (op.getKind() != UnaryKind::Abs ||
      std::max(getBits(op.getIfm()), getBits(op)) < 32)
    return {};
  Value wide = widen(emit, getInput(op)), signs = getSigns(emit, wide);
  Value factor = combine(emit, BinaryKind::Add,
                         combine(emit, BinaryKind::Add, signs, signs), 1);
  if (op.getScale().multiplier == 1)
    return emit.binary(BinaryKind::Mul, wide, factor, getOutput(op),
                       op.getScale());
  return emit.identity(combine(emit, BinaryKind::Mul, wide, factor),
                       getOutput(op), op.getScale());
}

/// A constant for each channel is a depthwise filter of one tap, and the
/// MAC array multiplies faster than the output unit.
static Value useWeights(BinaryElementwiseOp op, Rewriter &emit) {
  Output output = getOutput(op);
  int64_t depth = getShape(op).back();
  if (op.getKind() != BinaryKind::Mul || getBits(op.getLhs()) != 8 ||
      output.bits != 8 || output.stage.activation != hw::Activation::None ||
      depth < emit.limits.microBlock.depth ||
      getShape(op)[2] < emit.limits.microBlock.width ||
      !llvm::isInt<32>(op.getScale().multiplier))
    return {};
  for (unsigned side : {0, 1}) {
    Operand factors = getInput(op, side);
    if (getShape(factors.value) == ArrayRef<int64_t>{1, 1, 1, depth} &&
        ConstantView::get(factors.value))
      return emit.improve({[&] {
        return emit.depthwise(
            getInput(op, 1 - side),
            factors.with(emit.reshape(factors.value, {depth, 1, 1, 1})), {},
            {{0, op.getScale()}}, output);
      }});
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

static Value fitTwoSidedBroadcast(BinaryElementwiseOp op, Rewriter &emit) {
  ArrayRef<int64_t> shape = getShape(op);
  SmallVector<Value> inputs = op->getOperands();
  if (getShape(inputs[0]) == shape || getShape(inputs[1]) == shape)
    return {};
  // Repeat the larger operand, but not a constant, which would fill the flash.
  Value &repeated = *std::ranges::max_element(inputs, {}, [](Value input) {
    return ConstantView::get(input) ? 0 : getNumElements(input);
  });
  repeated = emit.broadcast(repeated, shape);
  return rebuild(emit, op, inputs, shape)->getResult(0);
}

namespace {
/// The shapes of an op's inputs, and last that of its result.
struct Shapes : SmallVector<SmallVector<int64_t>, 3> {
  explicit Shapes(Operation *op) {
    for (Value input : op->getOperands())
      emplace_back(getShape(input));
    emplace_back(getShape(op->getResult(0)));
  }

  size_t getRank() const { return back().size(); }
  /// Whether `axis` and the next are broadcast in the same inputs.
  bool canMerge(size_t axis) const {
    int64_t size = back()[axis] * back()[axis + 1];
    return llvm::all_of(*this, [&](ArrayRef<int64_t> shape) {
      return llvm::is_contained({size, int64_t(1)},
                                shape[axis] * shape[axis + 1]);
    });
  }
  Shapes merge(size_t axis) const {
    Shapes merged = *this;
    for (SmallVector<int64_t> &shape : merged) {
      shape[axis + 1] *= shape[axis];
      shape.erase(shape.begin() + axis);
    }
    return merged;
  }
};
} // namespace

/// Merges two axes: best where one has size 1, or else where that forces no
/// copy, and the outermost such, so that the channels stay as they are.
static std::optional<Shapes> mergeAxes(Operation *op, const Shapes &shapes) {
  std::optional<Shapes> best;
  int bestScore = -1;
  for (size_t axis = 0; axis + 1 < shapes.getRank(); ++axis) {
    if (!shapes.canMerge(axis))
      continue;
    Shapes merged = shapes.merge(axis);
    int score = llvm::is_contained(ArrayRef(shapes.back()).slice(axis, 2), 1)
                    ? 2
                    : !forcesCopy(op, merged);
    if (score > bestScore) {
      best = merged;
      bestScore = score;
    }
  }
  return best;
}

/// Repeats the input that is broadcast along its shortest such axis.
static Value growInput(ComputeOpInterface op, Rewriter &emit) {
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  SmallVector<Value> inputs = op->getOperands();
  Value &partial = inputs[getShape(inputs[0]) == shape];
  SmallVector<int64_t> grown(getShape(partial));
  size_t axis = std::ranges::min(
      llvm::to_vector(llvm::seq(shape.size())), {},
      [&](size_t i) { return grown[i] == 1 ? shape[i] : INT64_MAX; });
  grown[axis] = shape[axis];
  partial = emit.broadcast(partial, grown);
  return rebuild(emit, op, inputs, shape)->getResult(0);
}

/// Gets rid of an axis, although broadcast and full ones alternate.
static Value removeAxis(ComputeOpInterface op, Rewriter &emit) {
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  const int64_t *smallest = llvm::min_element(shape.drop_back());
  auto tile = [&] {
    return *smallest <= mostTiles
               ? emitTiled(emit, op, smallest - shape.begin(), 1)
               : Value();
  };
  return emit.choose({tile, [&] { return growInput(op, emit); }});
}

static Value fitRank(ComputeOpInterface op, Rewriter &emit) {
  if (!isElementwise(op))
    return {};
  if (isImage(op->getResult(0)))
    return fitExtents(op, emit);

  Shapes shapes(op);
  while (shapes.getRank() > 3) {
    std::optional<Shapes> merged = mergeAxes(op, shapes);
    if (!merged)
      break;
    shapes = *merged;
  }
  if (shapes.getRank() <= 3)
    for (SmallVector<int64_t> &shape : shapes)
      shape.insert(shape.begin(), 4 - shape.size(), 1);
  else if (shapes == Shapes(op))
    return removeAxis(op, emit);
  return emitReshaped(emit, op, shapes);
}

void decompose::populateNarrowingPatterns(RewriteSet &patterns) {
  patterns.addRequired("fit-identity", fitIdentity);
  patterns.addRequired("expand-wide-extremum", expandWideExtremum);
  patterns.addRequired("expand-wide-abs", expandWideAbs);
}

void decompose::populateTwoSidedBroadcastPatterns(RewriteSet &patterns) {
  patterns.addRequired("fit-two-sided-broadcast", fitTwoSidedBroadcast);
}

void decompose::populateRankPatterns(RewriteSet &patterns) {
  patterns.addRequired("fit-rank", fitRank);
}

void decompose::populateChannelFactorPatterns(RewriteSet &patterns) {
  patterns.add("multiply-by-weights", useWeights);
}
