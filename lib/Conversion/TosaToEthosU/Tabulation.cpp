//===- Tabulation.cpp - Elementwise operators as constants or tables ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// However many operators compute a function of one 8-bit tensor, the NPU needs
// one lookup. TOSA spells a leaky ReLU, a gated activation and the exponential
// of a softmax as such chains.
//
// A reduction of two elements makes a function of both. The NPU can still look
// it up if only their difference matters, as in any softmax of two classes.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/CompositeOps.h"
#include "Dialect/EthosU/ComputeOps.h"
#include "Dialect/EthosU/Constants.h"
#include "Lowering.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

using TabulationRef = std::shared_ptr<const Tabulation>;

/// `formula`, with results that keep the bits of the type of `tensor`.
static auto wrapLike(Value tensor, Formula formula) {
  unsigned bits = getStorageBits(tensor);
  return [=, hasNoSign = bits == 1 || isUnsigned(tensor)](ArrayRef<int64_t> x) {
    return wrap(formula(x), bits, hasNoSign);
  };
}

/// Whether `value` takes more than `budget` ops, beyond those that exist
/// anyway.
static bool exceeds(Value value, function_ref<bool(Value)> exists,
                    int &budget) {
  Operation *op = value.getDefiningOp();
  if (!op || exists(value))
    return false;
  if (isa<ComputeOpInterface, ReduceOp>(op))
    --budget;
  // Fitting splits these: the NPU cannot multiply as it widens.
  if (auto identity = dyn_cast<IdentityOp>(op))
    budget -= getBits(value) == 32 && getBits(identity.getIfm()) < 32 &&
              identity.getScale().multiplier != 1;
  return budget < 0 ||
         llvm::any_of(
             op->getOperands(),
             [&](Value operand) { return exceeds(operand, exists, budget); });
}

/// Gives the index in `small` of each element of its broadcast to `large`.
static void forEachBroadcast(ArrayRef<int64_t> small, ArrayRef<int64_t> large,
                             function_ref<void(int64_t)> visit) {
  SmallVector<int64_t> origin(small.size(), 0);
  auto steps = llvm::map_to_vector(
      small, [](int64_t size) { return int64_t(size != 1); });
  IndexMap::getSlice(small, origin, large, steps).forEachIndex(visit);
}

Value Lowering::fold(ArrayRef<Term> inputs, Formula formula) {
  ArrayRef<int64_t> shape = getShape(result);
  SmallVector<Column, 3> columns;
  for (const Term &input : inputs) {
    std::optional<Column> elements = input.getElements();
    if (!elements)
      return {};
    columns.push_back(std::move(*elements));
  }
  for (auto [column, input] : llvm::zip_equal(columns, inputs))
    if (column.size() != 1) {
      Column own = std::exchange(column, {});
      forEachBroadcast(getShape(input.value), shape,
                       [&](int64_t index) { column.push_back(own[index]); });
    }
  return constant(shape, getOutput().bits, mapColumns(columns, formula));
}

Value Lowering::foldReduction(const Term &input, Formula formula) {
  std::optional<Column> elements = input.getElements();
  if (!elements)
    return {};
  std::vector<std::optional<int64_t>> totals(getNumElements(result));
  auto element = elements->begin();
  forEachBroadcast(getShape(result), getShape(input.value), [&](int64_t index) {
    std::optional<int64_t> &total = totals[index];
    total = total ? formula({*total, *element}) : *element;
    ++element;
  });
  return constant(
      getShape(result), getOutput().bits,
      llvm::map_to_vector(totals, [](auto total) { return *total; }));
}

//===----------------------------------------------------------------------===//
// Functions of one byte
//===----------------------------------------------------------------------===//

/// Whether a second table costs less than keeping `value` for a second user, as
/// the exponentials of a softmax are kept until their sum is inverted.
static bool isBulky(Value value) {
  constexpr int64_t minElements = 4096;
  return getBits(value) == 32 && getNumElements(value) >= minElements;
}

/// `term` as a function of the nearest 8-bit tensor, or null.
static TabulationRef getTabulation(const Term &term) {
  if (!term.value || (term.tabulation && getBits(term.value) > 8))
    return term.tabulation;
  if (!term.narrow || getBits(term.narrow->value) != 8)
    return nullptr;
  return std::make_shared<Tabulation>(term.narrow->value,
                                      readAs(*term.narrow, getByteCases()),
                                      term.tabulation);
}

/// The same function in terms of `argument`, if that is among its origins.
static TabulationRef rebase(TabulationRef function, Value argument) {
  while (function && function->argument != argument) {
    if (!function->origin)
      return nullptr;
    Tabulation composed = *function->origin;
    for (int64_t &value : composed.values)
      value = function->values[wrap(value, 8) - INT8_MIN];
    function = std::make_shared<Tabulation>(composed);
  }
  return function;
}

/// Rewrites the non-null `functions` to their nearest common argument, and
/// gives one of them; or else null.
static TabulationRef unify(MutableArrayRef<TabulationRef> functions) {
  auto present =
      llvm::make_filter_range(functions, [](auto &f) { return bool(f); });
  for (TabulationRef common = present.empty() ? nullptr : *present.begin();
       common; common = common->origin) {
    if (!llvm::all_of(present, [&](auto &f) {
          return bool(rebase(f, common->argument));
        }))
      continue;
    for (TabulationRef &function : present)
      function = rebase(function, common->argument);
    return common;
  }
  return nullptr;
}

TabulationRef fromtosa::tabulate(ArrayRef<Term> inputs, Formula formula) {
  SmallVector<TabulationRef, 3> functions;
  for (const Term &input : inputs) {
    bool isSplat = input.getSplat().has_value();
    if (!functions.emplace_back(isSplat ? nullptr : getTabulation(input)) &&
        !isSplat)
      return nullptr;
  }
  TabulationRef common = unify(functions);
  if (!common)
    return nullptr;
  SmallVector<Column, 3> columns;
  for (auto [input, function] : llvm::zip_equal(inputs, functions))
    columns.push_back(function ? function->values : Column{*input.getSplat()});
  return std::make_shared<Tabulation>(
      common->argument, mapColumns(columns, formula), common->origin);
}

Term Lowering::chooseByBytes(Term direct, ArrayRef<Term> inputs,
                             Formula formula) {
  TabulationRef function = tabulate(inputs, formula);
  if (!function || getShape(function->argument) != getShape(result))
    return direct;

  unsigned bits = getOutput().bits;
  int budget = 1;
  auto exists = [&](Value value) {
    return value == function->argument || (isShared(value) && !isBulky(value));
  };
  auto [min, max] = std::ranges::minmax(function->values);
  Bounds bounds =
      direct.value ? direct.bounds.within({min, max}) : IntRange{min, max};
  if ((bits == 8 || bits == 32) &&
      (!direct.value || exceeds(direct.value, exists, budget))) {
    direct.value =
        lookUpBytes(*this, function->argument, bits, function->values);
    if (bits == 8)
      direct = store(direct.value);
  }
  direct.bounds = bounds;
  direct.tabulation = function;
  return direct;
}

//===----------------------------------------------------------------------===//
// Functions of two neighbours
//===----------------------------------------------------------------------===//

/// The cases of `term` as a `PairFunction` of `argument`, or none.
static Column getPairCases(const Term &term, Value argument) {
  if (std::optional<int64_t> splat = term.getSplat())
    return {*splat};
  if (term.pairFunction && term.pairFunction->argument == argument)
    return term.pairFunction->values;
  Column cases;
  if (TabulationRef function = rebase(getTabulation(term), argument))
    for (int64_t value : function->values)
      cases.insert(cases.end(), 256, value);
  return cases;
}

/// The entries for `lookUpLeads`, or none if more than the lead matters.
static Column getByLeads(const Column &values, Operand pairs) {
  Column numbers = readAs(pairs, getByteCases());
  auto getIndex = [&](size_t pair) {
    return maxLead + numbers[pair / 256] - numbers[pair % 256];
  };
  Column entries(2 * maxLead + 1);
  for (auto [pair, value] : llvm::enumerate(values))
    entries[getIndex(pair)] = value;
  for (auto [pair, value] : llvm::enumerate(values))
    if (entries[getIndex(pair)] != value)
      return {};
  return entries;
}

Term Lowering::chooseByPairs(Term direct, PairFunction function) {
  ArrayRef<int64_t> shape = getShape(function.argument);
  if (getShape(result).drop_back() != shape.drop_back())
    return direct;
  int budget = 3;
  auto exists = [&](Value value) { return value == function.argument; };
  if (getOutput().bits == 8 && getShape(result) == shape &&
      (!direct.value || exceeds(direct.value, exists, budget)))
    for (bool isUnsigned : {false, true}) {
      Operand pairs(function.argument, 0, isUnsigned);
      if (Column entries = getByLeads(function.values, pairs);
          !entries.empty()) {
        direct = store(lookUpLeads(*this, pairs, entries));
        break;
      }
    }
  direct.pairFunction = std::make_shared<PairFunction>(std::move(function));
  return direct;
}

Term Lowering::chooseReduction(Term direct, const Term &input,
                               BinaryKind kind) {
  auto apply = [&](ArrayRef<int64_t> x) {
    return applyBinary(kind, x[0], x[1]);
  };
  auto formula = wrapLike(result, apply);
  if (Value folded = foldReduction(input, formula))
    return store(folded);
  ArrayRef<int64_t> shape = getShape(input.value);
  if (shape.empty() || shape.back() != 2 || getShape(result).back() != 1)
    return direct;
  TabulationRef function = getTabulation(input);
  if (!input.pairFunction && !function)
    return direct;
  Value argument =
      input.pairFunction ? input.pairFunction->argument : function->argument;
  Column own = getPairCases(input, argument), other(256 * 256);
  if (own.size() != other.size())
    return direct;
  for (auto [pair, value] : llvm::enumerate(other))
    value = own[pair % 256 * 256 + pair / 256];
  return chooseByPairs(direct, {argument, mapColumns({own, other}, formula)});
}

//===----------------------------------------------------------------------===//
// The choice
//===----------------------------------------------------------------------===//

Term Lowering::choose(Term direct, unsigned numInputs, Formula unwrapped) {
  if (hasRefused())
    return direct;
  auto formula = wrapLike(result, unwrapped);
  auto inputs = llvm::map_to_vector<3>(
      result.getDefiningOp()->getOperands().take_front(numInputs),
      [&](Value input) { return getNumbers(input); });
  if (Value folded = fold(inputs, formula)) {
    Term term = store(folded);
    if (getBits(folded) == 32)
      term.scaled = direct.scaled;
    return term;
  }
  // A pattern may have passed its input's term on.
  direct.pairFunction = nullptr;
  direct = chooseByBytes(direct, inputs, formula);

  auto *paired =
      llvm::find_if(inputs, [](const Term &x) { return bool(x.pairFunction); });
  if (paired == inputs.end())
    return direct;
  Value argument = paired->pairFunction->argument;
  auto columns = llvm::map_to_vector<3>(
      inputs, [&](const Term &x) { return getPairCases(x, argument); });
  if (llvm::any_of(columns, [](const Column &x) { return x.empty(); }))
    return direct;
  Column values = mapColumns(columns, formula);
  values.resize(256 * 256, values.front());
  return chooseByPairs(direct, {argument, std::move(values)});
}
