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
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/EthosU/ComputeOps.h"
#include "Lowering.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

using TabulationRef = std::shared_ptr<const Tabulation>;

int64_t Lowering::wrapResult(int64_t value) const {
  unsigned bits = getStorageBits(result);
  return wrap(value, bits, bits == 1 || isUnsigned(result));
}

Value Lowering::fold(ArrayRef<Term> inputs, Formula formula) {
  ArrayRef<int64_t> shape = getShape(result);
  SmallVector<std::vector<int64_t>, 3> columns;
  for (const Term &input : inputs) {
    std::optional<std::vector<int64_t>> elements = input.getElements();
    if (!elements || (elements->size() != 1 && getShape(input.value) != shape))
      return {};
    columns.push_back(std::move(*elements));
  }
  std::vector<int64_t> values(getNumElements(result));
  SmallVector<int64_t, 3> row(inputs.size());
  for (auto [index, value] : llvm::enumerate(values)) {
    for (auto [element, column] : llvm::zip_equal(row, columns))
      element = column[index % column.size()];
    value = wrapResult(formula(row));
  }
  return constant(shape, getOutput().bits, values);
}

/// `term` as a function of the nearest 8-bit tensor, or null.
static TabulationRef getTabulation(const Term &term) {
  if (!term.value || (term.tabulation && getBits(term.value) > 8))
    return term.tabulation;
  if (!term.narrow || getBits(term.narrow->value) != 8)
    return nullptr;
  Tabulation own{term.narrow->value, {}, term.tabulation};
  for (auto [index, value] : llvm::enumerate(own.values))
    value = wrap(index + INT8_MIN, 8, term.narrow->isUnsigned) -
            term.narrow->zeroPoint;
  return std::make_shared<Tabulation>(own);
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

TabulationRef Lowering::tabulate(ArrayRef<Term> inputs, Formula formula) {
  SmallVector<TabulationRef, 3> functions;
  SmallVector<int64_t, 3> row;
  for (const Term &input : inputs) {
    std::optional<int64_t> splat = input.getSplat();
    row.push_back(splat.value_or(0));
    if (!functions.emplace_back(splat ? nullptr : getTabulation(input)) &&
        !splat)
      return nullptr;
  }
  TabulationRef common = unify(functions);
  if (!common || getShape(common->argument) != getShape(result))
    return nullptr;
  Tabulation own = *common;
  for (auto [index, value] : llvm::enumerate(own.values)) {
    for (auto [element, function] : llvm::zip_equal(row, functions))
      if (function)
        element = function->values[index];
    value = wrapResult(formula(row));
  }
  return std::make_shared<Tabulation>(own);
}

/// Whether `value` takes more than `budget` ops that nothing else needs.
bool Lowering::exceeds(Value value, Value argument, int &budget) const {
  Operation *op = value.getDefiningOp();
  if (!op || value == argument || state.shared.contains(value))
    return false;
  if (isa<ComputeOpInterface>(op))
    --budget;
  // Fitting splits these: the NPU cannot multiply as it widens.
  if (auto identity = dyn_cast<IdentityOp>(op))
    budget -= getBits(value) == 32 && getBits(identity.getIfm()) < 32 &&
              identity.getScale().multiplier != 1;
  return budget < 0 ||
         llvm::any_of(
             op->getOperands(),
             [&](Value operand) { return exceeds(operand, argument, budget); });
}

Term Lowering::choose(Term direct, unsigned numInputs, Formula formula) {
  if (hasRefused())
    return direct;
  auto inputs = llvm::map_to_vector<3>(
      result.getDefiningOp()->getOperands().take_front(numInputs),
      [&](Value input) { return getNumbers(input); });
  if (Value folded = fold(inputs, formula)) {
    Term term = store(folded);
    if (getBits(folded) == 32)
      term.scaled = direct.scaled;
    return term;
  }
  TabulationRef function = tabulate(inputs, formula);
  if (!function)
    return direct;

  unsigned bits = getOutput().bits;
  int budget = 1;
  auto [min, max] = std::ranges::minmax(function->values);
  Bounds bounds =
      direct.value ? direct.bounds.within({min, max}) : IntRange{min, max};
  if ((bits == 8 || bits == 32) &&
      (!direct.value || exceeds(direct.value, function->argument, budget))) {
    Output output{bits};
    output.stage.setTable(table(bits, function->values));
    direct.value = identity(function->argument, output);
    if (bits == 8)
      direct = store(direct.value);
  }
  direct.bounds = bounds;
  direct.tabulation = function;
  return direct;
}
