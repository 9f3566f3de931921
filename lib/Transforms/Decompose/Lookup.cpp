//===- Lookup.cpp - Wide tables, as narrow ones ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Transforms/Utils/Bounds.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;
using enum BinaryKind;

constexpr unsigned fractionBits = LookupOp::fractionBits;

bool decompose::isSteep(ArrayRef<int64_t> entries) {
  return std::ranges::adjacent_find(entries, [](int64_t a, int64_t b) {
           return !llvm::isInt<16>(b - a);
         }) != entries.end();
}

/// Each byte of the entries has a table.
static Value lookUpHalves(Emitter &emit, Value bytes, const Column &entries) {
  auto lookUpPart = [&](Formula part) {
    return lookUpBytes(emit, bytes, 8, mapColumns(entries, part));
  };
  Value high = lookUpPart([](ArrayRef<int64_t> x) { return x[0] >> 8; });
  Value low =
      lookUpPart([](ArrayRef<int64_t> x) { return (x[0] & 255) + INT8_MIN; });
  return emit.binary(Add, high, {low, INT8_MIN}, {16}, {},
                     emit.factors(256, 1));
}

static Output getLookUp(Emitter &emit, ArrayRef<int64_t> entries) {
  Output output = Output::getPlain(16);
  output.stage.setTable(emit.table(16, entries));
  return output;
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
static Value interpolate(Emitter &emit, Value input, const Column &entries) {
  constexpr int64_t unit = 1 << fractionBits;
  Output plain = Output::getPlain(16);
  Value index = emit.binary(Sub, input, emit.scalar(input, unit / 2), plain,
                            {1, fractionBits});
  Column following(entries.begin() + 1, entries.end());
  following.push_back(entries.back());
  Value fraction =
      emit.binary(Sub, input, index, plain, {}, emit.factors(1, unit));
  Value rest = emit.binary(Sub, emit.scalar(input, unit), fraction, plain);
  Value first = combine(emit, Mul, lookUpEntries(emit, index, entries), rest);
  Value second =
      combine(emit, Mul, lookUpEntries(emit, index, following), fraction);
  return combine(emit, Add, first, second);
}

Value decompose::expandLookup(LookupOp op, Rewriter &emit) {
  return getBits(op) == 16 ? lookUpHalves(emit, op.getSource(), op.getEntries())
                           : interpolate(emit, op.getSource(), op.getEntries());
}

/// The entries of `op`, with those that no input reaches made like their
/// nearest neighbour. A reciprocal is steep only across zero.
static Column getReachedEntries(LookupOp op) {
  Column entries(op.getEntries());
  if (!isSteep(entries))
    return entries;
  IntRange range = getBounds(op.getSource()).getRange();
  auto getIndex = [](int64_t value) {
    return (std::clamp<int64_t>(value, INT16_MIN, INT16_MAX) - INT16_MIN) >>
           fractionBits;
  };
  int64_t first = getIndex(range.min), last = getIndex(range.max) + 1;
  for (auto [index, entry] : llvm::enumerate(entries))
    entry = op.getEntries()[std::clamp<int64_t>(index, first, last)];
  return entries;
}

/// With the fraction rounded away, it is the table of an output stage.
static Value roundLookup(IdentityOp op, Rewriter &emit) {
  auto lookup = skipViews(op.getIfm()).getDefiningOp<LookupOp>();
  hw::Scale scale = op.getScale();
  if (!lookup || getBits(lookup) != 32 ||
      lookup->getBlock() != op->getBlock() ||
      scale != hw::Scale{1, fractionBits} ||
      op.getOutput().rounding == hw::Rounding::Truncate)
    return {};
  Column entries = getReachedEntries(lookup);
  if (isSteep(entries))
    return {};
  Value rounded = emit.identity(lookup.getSource(), getLookUp(emit, entries));
  return emit.identity(repeatViews(emit, op.getIfm(), rounded), getOutput(op));
}

void decompose::populateLookupFusionPatterns(RewriteSet &patterns) {
  patterns.add("round-lookup", roundLookup);
}

void decompose::populateLookupPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-lookup", expandLookup);
}
