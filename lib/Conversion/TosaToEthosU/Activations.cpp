//===- Activations.cpp - CLAMP and TABLE ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

using enum BinaryKind;

static Term lowerClamp(tosa::ClampOp op, Lowering &lowering) {
  auto getLimit = [&](Attribute limit) {
    return wrap(cast<IntegerAttr>(limit).getValue().getZExtValue(),
                getStorageBits(op), isUnsigned(op));
  };
  int64_t min = getLimit(op.getMinVal()), max = getLimit(op.getMaxVal());
  Term result = lowering.getNumbers(op.getInput());
  IntRange range = result.bounds.getRange();
  if (Output output = lowering.getOutput(); output.bits < 32) {
    IntRange type = output.stage.getClamp(output.bits);
    if (min > type.min)
      output.stage.min = min;
    if (max < type.max)
      output.stage.max = max;
    result = lowering.store(lowering.identity(result.getCheapest(), output));
    result.bounds = IntRange{min, max};
  } else {
    if (min > range.min)
      result = calculate(lowering, Max, result, Term::get(lowering, min));
    if (max < range.max)
      result = calculate(lowering, Min, result, Term::get(lowering, max));
  }
  return lowering.choose(result, 1, [&](ArrayRef<int64_t> x) {
    return std::clamp(x[0], min, max);
  });
}

/// The low bits of an int16 input, which interpolate between two entries.
constexpr unsigned fractionBits = 7;

static Output getLookUp(Emitter &emit, ArrayRef<int64_t> entries) {
  Output output = Output::getPlain(16);
  output.stage.setTable(emit.table(16, entries));
  return output;
}

/// Whether a step is beyond int16, which the NPU's tables cannot hold.
static bool isSteep(ArrayRef<int64_t> entries) {
  return std::ranges::adjacent_find(entries, [](int64_t a, int64_t b) {
           return !llvm::isInt<16>(b - a);
         }) != entries.end();
}

/// The entries at `index`, which counts from the middle of the table.
static Value lookUpEntries(Emitter &emit, Value index, const Column &entries) {
  if (!isSteep(entries))
    return emit.identity(index, getLookUp(emit, entries),
                         {1 << fractionBits, 0});
  auto lookUpPart = [&](Formula part) {
    return lookUpEntries(emit, index, mapColumns(entries, part));
  };
  Value halves = lookUpPart([](ArrayRef<int64_t> x) { return x[0] >> 1; });
  Value rests = lookUpPart([](ArrayRef<int64_t> x) { return x[0] & 1; });
  return emit.binary(Add, halves, rests, Output::getPlain(16), {},
                     emit.factors(2, 1));
}

/// The NPU rounds the fraction of an interpolation away. To keep it, both
/// neighbours are looked up where there is none.
static Term interpolate(Emitter &emit, Value input, const Column &entries) {
  constexpr int64_t unit = 1 << fractionBits;
  Output plain = Output::getPlain(16);
  Value index = emit.binary(Sub, input, emit.scalar(input, unit / 2), plain,
                            {1, fractionBits});
  Column following(entries.begin() + 1, entries.end());
  following.push_back(entries.back());
  Value fraction =
      emit.binary(Sub, input, index, plain, {}, emit.factors(1, unit));
  Value rest = emit.binary(Sub, emit.scalar(input, unit), fraction, plain);
  auto weigh = [&](const Column &table, Value weight) {
    return Term::get(
        combine(emit, Mul, lookUpEntries(emit, index, table), weight));
  };
  Term first = weigh(entries, rest), second = weigh(following, fraction);
  auto [min, max] = std::ranges::minmax(entries);
  Term term = calculate(emit, Add, first, second, 0, {min * unit, max * unit});
  if (isSteep(entries))
    return term;

  term.producer = [input, table = getLookUp(emit, entries),
                   general = term.producer](Emitter &emit,
                                            const Rescaling &rescaling) {
    if (!rescaling.isShift() || rescaling.scales[0].shift != fractionBits ||
        rescaling.output.stage.rounding != hw::Rounding::Natural)
      return general(emit, rescaling);
    return emit.identity(emit.identity(input, table), rescaling.output);
  };
  return term;
}

static Term lowerTable(tosa::TableOp op, Lowering &lowering) {
  Value input = lowering.getTerm(op.getInput1()).value;
  bool isNarrow = getBits(input) == 8;
  std::vector<int64_t> entries = lowering.getIntegers(op.getTable(), "table");
  size_t size = isNarrow ? 256 : 513;
  lowering.requireTypes(op.getTable(), isNarrow ? Int8 : Int16, "table");
  if (!lowering.require(entries.size() == size,
                        "its table has {0} entries; give it {1}",
                        entries.size(), size))
    return {};
  if (isNarrow)
    return lowering.choose(
        lowering.store(lookUpBytes(lowering, input, 8, entries)), 1,
        [&](ArrayRef<int64_t> x) { return entries[x[0] - INT8_MIN]; });
  return lowering.choose(
      interpolate(lowering, input, entries), 1, [&](ArrayRef<int64_t> x) {
        const int64_t *entry = &entries[(x[0] - INT16_MIN) >> fractionBits];
        return (entry[0] << fractionBits) +
               (entry[1] - entry[0]) * wrap(x[0], fractionBits, true);
      });
}

void fromtosa::populateActivationPatterns(Patterns &patterns) {
  patterns.add<tosa::ClampOp>(numbers | UInt8, "", lowerClamp);
  patterns.add<tosa::TableOp>(Signed, "Constant table", lowerTable);
}
