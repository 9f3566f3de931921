//===- AdaptToMicro.cpp - Rewrites what TFLite Micro misreads -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each pattern gives the same bytes as the original operator does in LiteRT.
// What none of them can rewrite, `findMissingKernels` reports.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/EthosUInterfaces.h"
#include "Dialect/TFL/Slicing.h"
#include "Dialect/TFL/Tensors.h"
#include "Passes.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace ethosu::tfl {
#define GEN_PASS_DEF_ADAPTTOMICRO
#include "Transforms/TFL/Passes.h.inc"
} // namespace ethosu::tfl

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

namespace {
/// Builds the CPU operators that take the place of one.
class Replacement {
public:
  using Ints = ArrayRef<int64_t>;

  Replacement(Operation *original, PatternRewriter &rewriter)
      : original(original), rewriter(rewriter) {}

  Value constant(Ints shape, unsigned bits, Ints values) {
    auto type = RankedTensorType::get(shape, rewriter.getIntegerType(bits));
    auto elements = llvm::map_to_vector(values, [&](int64_t value) {
      return APInt(bits, value, /*isSigned=*/true);
    });
    return ConstOp::create(rewriter, original->getLoc(),
                           DenseElementsAttr::get(type, elements));
  }
  Value list(Ints values) { return constant(std::ssize(values), 32, values); }

  /// The new operator is on the CPU for the same reason as the original.
  template <typename Op>
  Op create(Type type, ValueRange operands,
            ArrayRef<NamedAttribute> options = {}) {
    auto op = Op::create(rewriter, original->getLoc(), type, operands, options);
    for (StringRef name : {cpuReasonAttrName, refusalAttrName})
      if (Attribute reason = original->getDiscardableAttr(name))
        op->setDiscardableAttr(name, reason);
    return op;
  }

  Value reshape(Value input, Ints shape) {
    return create<ReshapeOp>(getTensorType(input).clone(shape),
                             {input, list(shape)});
  }
  /// `margins` has the elements before and after each axis in turn.
  Value pad(Value input, Ints margins) {
    SmallVector<int64_t> shape(getShape(input));
    for (auto [axis, size] : llvm::enumerate(shape))
      size += margins[2 * axis] + margins[2 * axis + 1];
    if (shape == getShape(input))
      return input;
    return create<PadOp>(
        getTensorType(input).clone(shape),
        {input, constant({std::ssize(shape), 2}, 32, margins)});
  }

  /// The result of a new operator becomes the original's tensor.
  LogicalResult finish(Value result) {
    Value old = original->getResult(0);
    result.setType(old.getType());
    setTensorInfo(result, getTensorInfo(old));
    rewriter.replaceOp(original, result);
    return success();
  }

private:
  Operation *original;
  PatternRewriter &rewriter;
};
} // namespace

/// The elements of a constant, if they all fit the kernels' 32 bits.
static std::optional<SmallVector<int64_t>> getIndices(Value tensor) {
  std::optional<SmallVector<int64_t>> values = getConstantIntegers(tensor);
  if (values && !llvm::all_of(*values, llvm::isInt<32>))
    return std::nullopt;
  return values;
}

static bool hasStorage(Value tensor, unsigned bits) {
  return isa<TensorType>(tensor.getType()) &&
         getStorageType(tensor).isSignlessInteger(bits);
}

/// The kernel knows only a start, an end and a step for each axis.
static LogicalResult spellOutSlice(StridedSliceOp op,
                                   PatternRewriter &rewriter) {
  auto begins = getIndices(op.getBegin()), ends = getIndices(op.getEnd()),
       strides = getIndices(op.getStrides());
  if (!(op.getEllipsisMask() || op.getNewAxisMask() || op.getOffset()) ||
      !begins || !ends || !strides)
    return failure();
  Value result = op.getInput();
  std::optional<Selection> selection = llvm::expectedToOptional(
      getSelection(op, getShape(result), *begins, *ends, *strides));
  if (!selection || selection->shape != getShape(op))
    return failure();

  Replacement replacement(op, rewriter);
  const auto &[origin, sizes, steps, shape] = *selection;
  if (sizes != getShape(result) || llvm::is_contained(steps, -1)) {
    SmallVector<int64_t> limits;
    uint32_t endMask = 0;
    for (auto [axis, first, size, step] :
         llvm::enumerate(origin, sizes, steps)) {
      limits.push_back(first + (size - 1) * step + (step > 0 ? 1 : -1));
      // An end of -1 would count from the back.
      endMask |= uint32_t(limits.back() < 0) << axis;
    }
    result = replacement.create<StridedSliceOp>(
        getTensorType(result).clone(sizes),
        {result, replacement.list(origin), replacement.list(limits),
         replacement.list(steps)},
        {{"end_mask", rewriter.getI32IntegerAttr(endMask)}});
    if (sizes == shape)
      return replacement.finish(result);
  }
  return replacement.finish(replacement.reshape(result, shape));
}

/// The kernel pads with a value that it never sets.
static LogicalResult padFirst(SpaceToBatchNdOp op, PatternRewriter &rewriter) {
  Value input = op.getInput();
  auto block = getIndices(op.getBlockShape()),
       margins = getIndices(op.getPaddings());
  if (!(hasStorage(input, 8) || getStorageType(input).isF32()) || !block ||
      !margins || block->size() + 2 != getShape(input).size() ||
      margins->size() != 2 * block->size() || margins->empty() ||
      std::ranges::min(*margins) < 0 || std::ranges::max(*margins) == 0)
    return failure();

  Replacement replacement(op, rewriter);
  Value none = replacement.constant({std::ssize(*block), 2}, 32, 0);
  // The batch and the channels get none.
  margins->insert(margins->begin(), 2, 0);
  margins->append(2, 0);
  return replacement.finish(replacement.create<SpaceToBatchNdOp>(
      op.getType(),
      {replacement.pad(input, *margins), replacement.list(*block), none}));
}

/// The kernel clamps, and does not rescale.
static LogicalResult rescaleFirst(Relu6Op op, PatternRewriter &rewriter) {
  Value input = op.getInput();
  if (input.getType() == op.getType() ||
      op->hasAttr(TFLDialect::staleShapeAttrName) ||
      !(hasStorage(input, 8) || hasStorage(input, 16)))
    return failure();
  // Where 6 is beyond 32 bits, no kernel has a result to keep to.
  auto result =
      dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(op.getType()));
  if (result && 6 / result.getScale() >= 0x1p30)
    return failure();
  Replacement replacement(op, rewriter);
  Value rescaled = replacement.create<ReluOp>(op.getType(), input);
  return replacement.finish(
      replacement.create<Relu6Op>(op.getType(), rescaled));
}

/// The int16 kernel reads any bias as int64.
static LogicalResult widenBias(DepthwiseConv2DOp op,
                               PatternRewriter &rewriter) {
  if (!hasStorage(op.getInput(), 16) || !hasStorage(op.getBias(), 32))
    return failure();
  std::optional<SmallVector<int64_t>> biases = getIndices(op.getBias());
  if (!biases)
    return failure();
  Value wide =
      Replacement(op, rewriter).constant(getShape(op.getBias()), 64, *biases);
  rewriter.modifyOpInPlace(op, [&] { op.getBiasMutable().assign(wide); });
  return success();
}

/// Turns each window of an OHWI filter of bytes by half a turn.
static std::vector<uint8_t> reverseTaps(ArrayRef<uint8_t> weights,
                                        ArrayRef<int64_t> shape) {
  std::vector<uint8_t> reversed;
  int64_t taps = shape[1] * shape[2], depth = shape[3];
  for (int64_t channel = 0; channel < shape[0]; ++channel)
    for (int64_t tap = taps - 1; tap >= 0; --tap)
      llvm::append_range(reversed,
                         weights.slice((channel * taps + tap) * depth, depth));
  return reversed;
}

/// This int16 kernel also reads any bias as int64. But a wider bias would
/// change how the sums are rounded, so CONV_2D, which takes both, runs the
/// reversed filter over an input with zeros between its pixels.
static LogicalResult convolveInstead(TransposeConvOp op,
                                     PatternRewriter &rewriter) {
  Value input = op.getInput(), filter = op.getWeights();
  if (!hasStorage(input, 16) || !hasStorage(op.getBias(), 32) ||
      !hasStorage(filter, 8))
    return failure();
  std::optional<ArrayRef<uint8_t>> weights = getConstantBytes(filter);
  ArrayRef<int64_t> from = getShape(input), taps = getShape(filter),
                    to = getShape(op);
  int64_t strides[] = {op.getStrideH(), op.getStrideW()};
  if (!weights || from.size() != 4 || taps.size() != 4 || to.size() != 4 ||
      llvm::SaturatingMultiply<uint64_t>(strides[0] * strides[1],
                                         getNumElements(input)) > INT32_MAX / 2)
    return failure();

  Replacement replacement(op, rewriter);
  Value spread = replacement.pad(
      replacement.reshape(input, {from[0] * from[1], 1, from[2], 1, from[3]}),
      {0, 0, 0, strides[0] - 1, 0, 0, 0, strides[1] - 1, 0, 0});
  spread = replacement.reshape(
      spread, {from[0], from[1] * strides[0], from[2] * strides[1], from[3]});

  SmallVector<int64_t> needed(getShape(spread)), margins(8, 0);
  for (int axis : {1, 2}) {
    // The operator crops what a convolution of its result would pad.
    int64_t stride = strides[axis - 1];
    int64_t excess = (to[axis] - 1) / stride * stride + taps[axis] - to[axis];
    int64_t crop =
        op.getPadding() == Padding::Same ? std::max<int64_t>(excess, 0) / 2 : 0;
    needed[axis] = to[axis] + taps[axis] - 1;
    margins[2 * axis] = taps[axis] - 1 - crop;
    margins[2 * axis + 1] =
        std::max<int64_t>(to[axis] + crop - getShape(spread)[axis], 0);
  }
  spread = replacement.pad(spread, margins);
  if (getShape(spread) != ArrayRef(needed))
    spread = replacement.create<SliceOp>(
        getTensorType(spread).clone(needed),
        {spread, replacement.list({0, 0, 0, 0}), replacement.list(needed)});

  Value reversed = ConstOp::create(rewriter, op.getLoc(), getTensorType(filter),
                                   reverseTaps(*weights, taps));
  setTensorInfo(reversed, getTensorInfo(filter));
  return replacement.finish(replacement.create<Conv2DOp>(
      op.getType(), {spread, reversed, op.getBias()},
      {{"padding", rewriter.getStringAttr("VALID")},
       {"fused_activation_function", op.getFusedActivationFunctionAttr()}}));
}

/// Every kernel library quantises floats in one forward loop. C lets a store of
/// a byte alias any load, so no compiler moves such a store ahead of a load.
static void markForwardLoop(QuantizeOp op) {
  auto result = dyn_cast<quant::UniformQuantizedType>(
      getElementTypeOrSelf(op->getResult(0)));
  if (result && result.getStorageTypeIntegralWidth() == 8 &&
      getElementTypeOrSelf(op->getOperand(0)).isF32())
    op->setAttr(runsForwardAttrName, UnitAttr::get(op.getContext()));
}

namespace {
/// These kernels take their axes, sizes and indices to be int32.
struct NarrowIndices : OpInterfaceRewritePattern<BuiltinOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(BuiltinOp op,
                                PatternRewriter &rewriter) const override {
    if (!isa<ArgMaxOp, ArgMinOp, BatchToSpaceNdOp, ExpandDimsOp, GatherNdOp,
             GatherOp, MeanOp, PadOp, PadV2Op, ReduceAllOp, ReduceMaxOp,
             ReduceMinOp, ResizeBilinearOp, ResizeNearestNeighborOp,
             ReverseV2Op, SpaceToBatchNdOp, StridedSliceOp, SumOp, TransposeOp>(
            op))
      return failure();
    // The first operand is data, and so is the value that PADV2 pads with.
    MutableArrayRef<OpOperand> lists = op->getOpOperands().drop_front();
    bool hasChanged = false;
    for (OpOperand &list : isa<PadV2Op>(op) ? lists.take_front() : lists) {
      if (!hasStorage(list.get(), 64))
        continue;
      std::optional<SmallVector<int64_t>> values = getIndices(list.get());
      if (!values)
        continue;
      Value narrow =
          Replacement(op, rewriter).constant(getShape(list.get()), 32, *values);
      rewriter.modifyOpInPlace(op, [&] { list.set(narrow); });
      hasChanged = true;
    }
    return success(hasChanged);
  }
};

struct AdaptToMicroPass : tfl::impl::AdaptToMicroBase<AdaptToMicroPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(spellOutSlice)
        .add(padFirst)
        .add(rescaleFirst)
        .add(widenBias)
        .add(convolveInstead);
    // An operator gets one pattern, and the others make their own indices.
    patterns.add<NarrowIndices>(&getContext(), /*benefit=*/0);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
    getOperation().walk(markForwardLoop);
    getOperation().walk([](ConstOp op) {
      if (op.use_empty())
        op.erase();
    });
  }
};
} // namespace
