//===- Term.cpp - A lowered tensor, and other ways to get it --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Term.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/MovementOps.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

std::vector<hw::ChannelScale>
Rescaling::getChannels(ArrayRef<int64_t> own) const {
  auto pick = [](ArrayRef<int64_t> list, size_t i) {
    return list.empty() ? 0 : list[i % list.size()];
  };
  std::vector<hw::ChannelScale> channels(
      std::max({own.size(), biases.size(), scales.size()}));
  for (auto [i, channel] : llvm::enumerate(channels))
    channel = {pick(own, i) + pick(biases, i), scales[i % scales.size()]};
  return channels;
}

Producer
fromtosa::withoutScale(hw::Rounding rounding,
                       std::function<Value(Emitter &, const Output &)> emit) {
  return [rounding, emit = std::move(emit)](Emitter &emitter,
                                            const Rescaling &rescaling) {
    Output output = rescaling.output;
    output.stage.rounding = rounding;
    return rescaling.isOne() ? emit(emitter, output) : Value();
  };
}

//===----------------------------------------------------------------------===//
// Forms of a term
//===----------------------------------------------------------------------===//

/// The zero point with which `bits` can hold `bounds`, if there is one.
static std::optional<int32_t> findZeroPoint(const Bounds &bounds, unsigned bits,
                                            bool isUnsigned = false) {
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

static void setNarrow(Term &term, Operand narrow) {
  term.narrow = narrow;
  term.scaled = {narrow};
}

Term Term::get(Operand stored) {
  unsigned bits = getBits(stored.value);
  IntRange range = IntRange::get(bits, stored.isUnsigned);
  Term term{stored.value, IntRange{range.min - stored.zeroPoint,
                                   range.max - stored.zeroPoint}};
  if (bits <= 16)
    setNarrow(term, stored);
  return term;
}

Term Term::get(Emitter &emit, int64_t number) {
  return {emit.constant({}, 32, number), IntRange{number, number}};
}

Term Term::get(Emitter &emit, const Bounds &bounds, Producer producer) {
  Term term{producer(emit, Rescaling::getPlain(Output::getPlain(32))), bounds};
  for (unsigned bits : {8, 16}) {
    std::optional<int32_t> zeroPoint = findZeroPoint(bounds, bits);
    if (!zeroPoint || term.narrow)
      continue;
    Output output = Output::getPlain(bits);
    output.stage.zeroPoint = *zeroPoint;
    if (Value value = producer(emit, Rescaling::getPlain(output)))
      setNarrow(term, {value, *zeroPoint});
  }
  term.producer = std::move(producer);
  return term;
}

std::optional<int64_t> Term::getSplat() const {
  IntRange range = bounds.getRange();
  if (range.min != range.max || !value || !ConstantView::get(value))
    return std::nullopt;
  return range.min;
}

std::optional<std::vector<int64_t>> Term::getElements() const {
  Operand stored = value && getBits(value) <= 16 ? getCheapest() : value;
  std::optional<ConstantView> view =
      value ? ConstantView::get(stored.value) : std::nullopt;
  if (!view)
    return std::nullopt;
  return view->read<int64_t>(stored.getFormat());
}

/// A constant term, stored as `output` says.
static Value encode(Emitter &emit, const Term &term, const Output &output) {
  std::optional<std::vector<int64_t>> elements = term.getElements();
  if (!elements)
    return {};
  for (int64_t &element : *elements)
    element += output.stage.zeroPoint;
  return emit.constant(getShape(term.value), output.bits, *elements);
}

Value Term::getWide(Emitter &emit) const {
  if (getBits(value) == 32)
    return value;
  Value constant = encode(emit, *this, Output::getPlain(32));
  return constant ? constant
                  : emit.identity(getCheapest(), Output::getPlain(32));
}

/// A depthwise convolution by ones is the one op that has a scale for each
/// channel.
static Value rescaleChannels(Emitter &emit, Operand input,
                             const Rescaling &rescaling) {
  ArrayRef<int64_t> shape = getShape(input.value);
  int64_t depth = shape.back(), width = shape.size() > 1 ? shape.end()[-2] : 1;
  int64_t height = getNumElements(input.value) / (width * depth);
  Value image = emit.reshape(input.value, {1, height, width, depth});
  return emit.reshape(emit.depthwise(input.with(image),
                                     emit.constant({depth, 1, 1, 1}, 8, 1), {},
                                     rescaling.getChannels(), rescaling.output),
                      shape);
}

Value Term::rescale(Emitter &emit, const Rescaling &rescaling) const {
  if (Value fused = producer ? producer(emit, rescaling) : Value())
    return fused;
  if (!value || getBits(value) > 32)
    return {};
  if (rescaling.isUniform())
    return emit.identity(getCheapest(), rescaling.output, rescaling.scales[0]);
  if (narrow)
    return rescaleChannels(emit, *narrow, rescaling);
  return ethosu::rescale(emit, getWide(emit), rescaling.getChannels(),
                         rescaling.output);
}

Value Term::truncate(Emitter &emit, unsigned bits, bool isUnsigned) const {
  if (getBits(value) == bits)
    return value;
  if (bits < getBits(value) &&
      (getBits(value) > 32 || !bounds.fits(IntRange::get(bits, isUnsigned))))
    return takeLowBits(emit, value, bits);
  Output output = Output::getPlain(bits);
  output.stage.isUnsigned =
      bits < 32 && isUnsigned && bounds.getRange().min >= 0;
  return rescale(emit, Rescaling::getPlain(output));
}

//===----------------------------------------------------------------------===//
// Bits
//===----------------------------------------------------------------------===//

static Value bitcast(Emitter &emit, Value value, ArrayRef<int64_t> shape,
                     unsigned bits) {
  return BitcastOp::create(emit.getBuilder(), emit.getLoc(),
                           emit.getType(shape, bits), value);
}

Value fromtosa::takeLowBits(Emitter &emit, Value value, unsigned bits) {
  Value parts = bitcast(emit, value,
                        {getNumElements(value), getBits(value) / bits}, bits);
  return emit.reshape(emit.slice(parts, 1, {0, 1}), getShape(value));
}

Value fromtosa::joinHalves(Emitter &emit, Value low, Value high) {
  int64_t column[] = {getNumElements(low), 1};
  Value pairs =
      emit.concat({emit.reshape(low, column), emit.reshape(high, column)}, 1);
  return bitcast(emit, pairs, getShape(low), 2 * getBits(low));
}

Output fromtosa::getTest(Emitter &emit, function_ref<bool(int64_t)> test) {
  SmallVector<int64_t, 256> entries(
      llvm::map_range(llvm::seq_inclusive<int64_t>(INT8_MIN, INT8_MAX), test));
  Output output = Output::getPlain(8);
  output.stage.setTable(emit.table(8, entries));
  return output;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// `term` in the given width and signedness, if they can hold it. Only with
/// `mayConvert` can that take an op.
static std::optional<Operand> getAs(Emitter &emit, const Term &term,
                                    unsigned bits, bool isUnsigned,
                                    bool mayConvert) {
  std::optional<int32_t> zeroPoint =
      findZeroPoint(term.bounds, bits, isUnsigned);
  Output output{bits,
                {zeroPoint.value_or(0), isUnsigned, hw::Rounding::Natural}};
  if (Value constant = zeroPoint ? encode(emit, term, output) : Value())
    return Operand(constant, *zeroPoint, isUnsigned);
  if (!term.narrow)
    return std::nullopt;
  if (getBits(term.narrow->value) == bits &&
      term.narrow->isUnsigned == isUnsigned)
    return term.narrow;
  if (!mayConvert || !zeroPoint)
    return std::nullopt;
  return Operand(term.rescale(emit, Rescaling::getPlain(output)), *zeroPoint,
                 isUnsigned);
}

std::pair<Operand, Operand>
fromtosa::getOperands(Emitter &emit, const Term &lhs, const Term &rhs) {
  struct Format {
    unsigned bits;
    bool isUnsigned, mayConvert;
  };
  for (auto [bits, isUnsigned, mayConvert] :
       {Format{8, false, false}, Format{8, true, false},
        Format{16, false, true}})
    if (std::optional<Operand> a =
            getAs(emit, lhs, bits, isUnsigned, mayConvert))
      if (std::optional<Operand> b =
              getAs(emit, rhs, bits, isUnsigned, mayConvert))
        return {*a, *b};
  return {lhs.getWide(emit), rhs.getWide(emit)};
}

/// Whether a binary op on `operand` can apply the scale of `rescaling`.
static bool binaryCanScale(Operand operand, const Rescaling &rescaling) {
  return rescaling.isShift() ||
         (rescaling.isUniform() && getBits(operand.value) < 32 &&
          rescaling.output.bits < 32);
}

Term fromtosa::calculate(Emitter &emit, BinaryKind kind, const Term &lhs,
                         const Term &rhs, uint32_t shift, IntRange limits) {
  Bounds bounds =
      Bounds::combine(lhs.bounds, rhs.bounds, [&](int64_t a, int64_t b) {
        return shiftRounding(applyBinary(kind, a, b), shift);
      }).within(limits);
  auto [a, b] = getOperands(emit, lhs, rhs);
  bool isExtremum = kind == BinaryKind::Min || kind == BinaryKind::Max;
  if (shift != 0 || isExtremum) {
    Term term = Term::get(
        emit, bounds,
        withoutScale(hw::Rounding::Natural,
                     [=](Emitter &emit, const Output &output) {
                       return emit.binary(kind, a, b, output, {1, shift});
                     }));
    // Nothing shows that the NPU can widen as it compares.
    if (isExtremum && term.narrow && getBits(a.value) < 32)
      term.value = emit.identity(*term.narrow, Output::getPlain(32));
    return term;
  }

  bool isWide = getBits(a.value) == 32;
  auto producer = [=, x = lhs.scaled,
                   y = rhs.scaled](Emitter &emit, const Rescaling &rescaling) {
    bool isDirect = !isWide && x && y && x->source.value == a.value &&
                    y->source.value == b.value;
    if (kind != BinaryKind::Mul && x && y && !isDirect)
      if (Value sum = fuseSum(emit, kind, *x, *y, rescaling))
        return sum;
    return binaryCanScale(a, rescaling)
               ? emit.binary(kind, a, b, rescaling.output, rescaling.scales[0])
               : Value();
  };
  return Term::get(emit, bounds, producer);
}

/// `scale(source * factor)` as one op, if the NPU has one.
static Value emitMultiple(Emitter &emit, const Scaled &scaled,
                          const Rescaling &rescaling) {
  Operand source = scaled.source;
  if (!rescaling.isUniform())
    return {};
  if (scaled.factor == 1)
    return emit.identity(source, rescaling.output, rescaling.scales[0]);
  if (!isProvenFactor(scaled.factor) || !binaryCanScale(source, rescaling))
    return {};
  auto factors = emit.factors(scaled.factor, 1);
  return emit.binary(BinaryKind::Add, source,
                     {emit.scalar(source.value, 0), 0, source.isUnsigned},
                     rescaling.output, rescaling.scales[0], factors);
}

Term fromtosa::getScaledTerm(Emitter &emit, const Scaled &scaled,
                             const Bounds &source) {
  Bounds bounds = Bounds::combine(
      source, {}, [&](int64_t x, int64_t) { return scaled.evaluate(x); });
  Producer producer = [scaled](Emitter &emit, const Rescaling &rescaling) {
    return emitMultiple(emit, scaled, rescaling);
  };
  if (!scaled.isMultiple())
    producer = withoutScale(
        scaled.rounding, [scaled](Emitter &emit, const Output &output) {
          return emitMultiple(emit, scaled, {{scaled.scale}, output});
        });
  Term term = Term::get(emit, bounds, producer);
  term.scaled = scaled;
  if (scaled.isMultiple() && scaled.factor == 1) {
    term.narrow = scaled.source;
    term.producer = nullptr;
  }
  if (!term.value)
    term.value =
        emit.identity(emit.identity(scaled.source, Output::getPlain(32),
                                    {uint32_t(scaled.factor), 0}),
                      {32, {.rounding = scaled.rounding}}, scaled.scale);
  return term;
}
