//===- Widths.cpp - Computes in the fewest bits ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// TOSA widens to 32 bits, computes, and narrows again. These patterns push each
// widening down through the ops after it, for as long as the numbers fit. They
// end because each takes 32 bits from an op, and gives them only to a widening.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Simplify.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;

bool simplify::isWidening(Operation *op) {
  auto identity = dyn_cast_if_present<IdentityOp>(op);
  if (!identity || getBits(identity) != 32 || identity.getOutput().table ||
      !isOne(identity.getScale()))
    return false;
  // The difference of a 16-bit number and a zero point has 17 bits.
  unsigned bits = getBits(identity.getIfm());
  return bits == 8 || (bits == 16 && identity.getInput().getZeroPoint() == 0);
}

std::optional<int32_t> simplify::findZeroPoint(const Bounds &bounds,
                                               unsigned bits, bool isUnsigned) {
  IntRange type = IntRange::get(bits, isUnsigned), range = bounds.getRange();
  if (bounds.fits(type))
    return 0;
  int64_t zeroPoint =
      range.min < type.min ? type.min - range.min : type.max - range.max;
  if (bits == 8 && range.max - range.min <= UINT8_MAX &&
      type.contains(zeroPoint))
    return zeroPoint;
  return std::nullopt;
}

/// The narrow tensor that the int32 `value` widens, perhaps through views.
static std::optional<Operand> findNarrowSource(Value value, Operation *user) {
  Operation *producer = findProducer(value, user);
  if (!isWidening(producer))
    return std::nullopt;
  return getInput(cast<IdentityOp>(producer));
}

/// The narrowest signed output that holds `bounds`, if one of 16 bits does.
static std::optional<Output> findNarrowOutput(const Bounds &bounds,
                                              hw::Rounding rounding) {
  for (unsigned bits : {8, 16})
    if (std::optional<int32_t> zeroPoint = findZeroPoint(bounds, bits))
      return Output{bits, {.zeroPoint = *zeroPoint, .rounding = rounding}};
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Pairs of operands
//===----------------------------------------------------------------------===//

namespace {
/// A narrow type in which two int32 tensors are both at hand.
struct CommonType {
  static std::optional<CommonType> find(ValueRange pair, Operation *user);
  std::pair<Operand, Operand> emit(Emitter &emit) const {
    Operand first = emitOne(emit, 0);
    return {first, emitOne(emit, 1)};
  }
  Operand emitOne(Emitter &emit, unsigned index) const;

  unsigned bits;
  bool isUnsigned;
  std::array<Value, 2> values;
  std::array<int32_t, 2> zeroPoints;
};
} // namespace

/// A constant can be stored in any type that holds it, and 8 bits can be copied
/// into 16 in place of being widened.
static std::optional<int32_t>
findZeroPointIn(Value value, unsigned bits, bool isUnsigned, Operation *user) {
  if (ConstantView::get(value))
    return findZeroPoint(getBounds(value), bits, isUnsigned);
  std::optional<Operand> source = findNarrowSource(value, user);
  if (!source)
    return std::nullopt;
  if (getBits(source->value) < bits)
    return 0;
  if (getBits(source->value) == bits && source->isUnsigned == isUnsigned)
    return source->zeroPoint;
  return std::nullopt;
}

std::optional<CommonType> CommonType::find(ValueRange pair, Operation *user) {
  if (getBits(pair[0]) != 32 || llvm::none_of(pair, [&](Value value) {
        return findNarrowSource(value, user).has_value();
      }))
    return std::nullopt;
  for (auto [bits, isUnsigned] :
       {std::pair(8u, false), {8u, true}, {16u, false}})
    if (auto first = findZeroPointIn(pair[0], bits, isUnsigned, user))
      if (auto second = findZeroPointIn(pair[1], bits, isUnsigned, user))
        return CommonType{
            bits, isUnsigned, {pair[0], pair[1]}, {*first, *second}};
  return std::nullopt;
}

Operand CommonType::emitOne(Emitter &emit, unsigned index) const {
  Value value = values[index];
  int32_t zeroPoint = zeroPoints[index];
  if (ConstantView::get(value)) {
    // The constant is stored before its views repeat it.
    Value whole = skipViews(value);
    Column elements = *evaluateConstant({whole, -zeroPoint});
    return {repeatViews(emit, value,
                        emit.constant(getShape(whole), bits, elements)),
            zeroPoint, isUnsigned};
  }
  Operand source = getInput(skipViews(value).getDefiningOp<IdentityOp>());
  if (getBits(source.value) != bits || source.zeroPoint != zeroPoint ||
      source.isUnsigned != isUnsigned)
    source.value = emit.identity(
        source, {bits, {zeroPoint, isUnsigned, hw::Rounding::Natural}});
  return {repeatViews(emit, value, source.value), zeroPoint, isUnsigned};
}

static Value narrowBinary(BinaryElementwiseOp op, Rewriter &emit) {
  BinaryKind kind = op.getKind();
  std::optional<CommonType> type = CommonType::find(op->getOperands(), op);
  if (!type || kind == BinaryKind::Shl || kind == BinaryKind::Shr)
    return {};
  auto [lhs, rhs] = type->emit(emit);
  Output output = getOutput(op);
  if (output.bits < 32 || (kind != BinaryKind::Min && kind != BinaryKind::Max))
    return emit.binary(kind, lhs, rhs, output, op.getScale());
  // The result is one of the operands, so it is narrow too.
  Output narrow =
      findNarrowOutput(getUnclampedBounds(op), hw::Rounding::Natural)
          .value_or(Output::getPlain(16));
  return emit.identity(
      {emit.binary(kind, lhs, rhs, narrow), narrow.stage.zeroPoint}, output);
}

static Value narrowComparison(CompareOp op, Rewriter &emit) {
  std::optional<CommonType> type = CommonType::find(op->getOperands(), op);
  if (!type)
    return {};
  auto [lhs, rhs] = type->emit(emit);
  return emit.compare(op.getPredicate(), lhs, rhs);
}

static Value narrowSelection(SelectOp op, Rewriter &emit) {
  std::optional<CommonType> type =
      CommonType::find(op->getOperands().drop_front(), op);
  if (!type)
    return {};
  // A selection moves bits, which must mean the same on both sides.
  if (type->zeroPoints[0] != type->zeroPoints[1])
    type = CommonType{16, false, type->values, {0, 0}};
  auto [onTrue, onFalse] = type->emit(emit);
  return widen(emit, onTrue.with(emit.select(op.getCondition(), onTrue.value,
                                             onFalse.value)));
}

//===----------------------------------------------------------------------===//
// Single operands, and results
//===----------------------------------------------------------------------===//

/// For the ops that can read a narrow input as well as a wide one.
static Value narrowInput(ScaledOpInterface op, Rewriter &emit) {
  auto unary = dyn_cast<UnaryElementwiseOp>(*op);
  if (!isa<IdentityOp, RescaleOp, ReduceOp>(*op) &&
      !(unary && unary.getKind() == UnaryKind::Abs))
    return {};
  Value input = op->getOperand(0), result = op->getResult(0);
  std::optional<Operand> source = findNarrowSource(input, op);
  if (!source)
    return {};
  Operand narrow = source->with(repeatViews(emit, input, source->value));
  Output output{getBits(result), op.getOutput()};
  if (unary)
    return emit.unary(UnaryKind::Abs, narrow, output, unary.getScale());
  auto reduce = dyn_cast<ReduceOp>(*op);
  if (!reduce)
    return emit.rescale(narrow, op.getScales(), output);
  if (reduce.getKind() == ReduceKind::Sum)
    return emit.reduce(ReduceKind::Sum, narrow, getShape(result), output,
                       reduce.getScale());
  return emit.identity(
      narrow.with(emit.reduce(reduce.getKind(), narrow, getShape(result),
                              getOutputLike(narrow))),
      output);
}

static Value narrowArgMax(ArgMaxOp op, Rewriter &emit) {
  std::optional<Operand> source = findNarrowSource(op.getIfm(), op);
  if (!source)
    return {};
  return ArgMaxOp::create(
      emit.getBuilder(), emit.getLoc(),
      source->with(repeatViews(emit, op.getIfm(), source->value)),
      unsigned(op.getAxis()), op.getSmallest());
}

/// Stores an int32 result in fewer bits and widens it again, so that its users
/// find a narrow operand. If none takes that, `fuse-rescale` undoes it.
static Value narrowResult(ScaledOpInterface op, Rewriter &emit) {
  Value result = op->getResult(0);
  if (getBits(result) != 32 || !isa<PointwiseOpInterface>(*op) ||
      isWidening(op) || op.getOutput().table)
    return {};
  std::optional<Output> narrow =
      findNarrowOutput(getBounds(result), op.getOutput().rounding);
  if (!narrow ||
      !emit.backend.canProduce(cast<ComputeOpInterface>(*op), *narrow))
    return {};
  return widen(emit, {rebuild(emit, op, *narrow)->getResult(0),
                      narrow->stage.zeroPoint});
}

void simplify::populateWidthPatterns(RewriteSet &patterns) {
  patterns.add("narrow-binary", narrowBinary);
  patterns.add("narrow-comparison", narrowComparison);
  patterns.add("narrow-selection", narrowSelection);
  patterns.add("narrow-input", narrowInput);
  patterns.add("narrow-argmax", narrowArgMax);
  patterns.add("narrow-result", narrowResult);
}
