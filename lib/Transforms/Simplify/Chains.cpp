//===- Chains.cpp - Turns a chain of ops on a byte into a table -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Pointwise ops that depend only on scalars and one 8-bit tensor have 256
// cases, however they branch and join. They become one identity with a table,
// which may then fuse into a neighbour.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Simplify.h"
#include "Transforms/Decompose/Decompose.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;

/// Below this size, loading a table takes longer than the op that it saves.
static constexpr int64_t minElementsForTable = 1024;
/// These keep the search from each op short. A pair spans a whole softmax.
static constexpr size_t maxChainLength = 32, maxPairChainLength = 128;

static std::optional<int64_t> getSplat(Value value) {
  std::optional<ConstantView> view = ConstantView::get(value);
  return view ? view->getSplat() : std::nullopt;
}

static bool isPointwise(Operation *op) {
  return isa_and_present<PointwiseOpInterface>(op);
}

static bool isLink(Operation *op) {
  return isPointwise(op) && getBits(op->getOperand(0)) <= 32 &&
         cast<PointwiseOpInterface>(op).getElementFunction();
}

static bool isLinkOrView(Operation *op) {
  return isLink(op) || isa_and_present<ViewOp>(op);
}

/// Whether `op` reduces a last axis of two elements, and nothing else.
static bool reducesPairs(Operation *op) {
  auto reduce = dyn_cast_if_present<ReduceOp>(op);
  return reduce && !getShape(reduce).empty() && getShape(reduce).back() == 1 &&
         getShape(reduce.getIfm()).back() == 2 &&
         getNumElements(reduce.getIfm()) == 2 * getNumElements(reduce) &&
         canEvaluate({getBits(reduce), reduce.getOutput()});
}

//===----------------------------------------------------------------------===//
// Finding and evaluating a chain
//===----------------------------------------------------------------------===//

namespace {
/// Ops that depend only on scalars and on `source`.
struct Chain {
  Value source;
  /// Each op comes before those that it uses.
  SmallVector<Operation *> ops;

  /// The bits of the result, for each of the `cases` of the source.
  Column evaluate(Column cases) const;
};
} // namespace

/// The shortest chain of at most `length` links that ends in `last`, and that
/// `accepts` takes.
static std::optional<Chain>
findChain(Operation *last, size_t length,
          function_ref<bool(Operation *)> follows,
          function_ref<bool(const Chain &)> accepts) {
  Chain chain;
  llvm::SmallSetVector<Value, 4> inputs;
  for (Operation *op = last; follows(op) && chain.ops.size() < length;) {
    // A view moves the elements, so all that the chain reads must pass it.
    if (isa<ViewOp>(op) && inputs.size() > 1)
      break;
    chain.ops.push_back(op);
    inputs.remove(op->getResult(0));
    for (Value operand : op->getOperands())
      if (!getSplat(operand))
        inputs.insert(operand);
    if (inputs.size() == 1) {
      chain.source = inputs.front();
      if (accepts(chain))
        return chain;
    }
    // The latest input cannot be the source of the others.
    op = nullptr;
    for (Value input : inputs)
      if (Operation *producer = input.getDefiningOp();
          producer && producer->getBlock() == last->getBlock() &&
          (!op || op->isBeforeInBlock(producer)))
        op = producer;
  }
  return std::nullopt;
}

/// The same, from an 8-bit tensor of the shape of the result.
static std::optional<Chain> findByteChain(Operation *last) {
  std::optional<Chain> chain =
      findChain(last, maxChainLength, isLink,
                [](const Chain &chain) { return getBits(chain.source) == 8; });
  if (chain && getShape(chain->source) != getShape(last->getResult(0)))
    return std::nullopt;
  return chain;
}

/// Case `256 * a + b` of a pair has `a` as an element, and `b` as the other.
static Column evaluatePairs(ReduceOp op, const Column &stored) {
  Column own = readAs({op.getIfm(), op.getInput()}, stored), results;
  Output output{getBits(op), op.getOutput()};
  for (auto [pair, value] : llvm::enumerate(own))
    results.push_back(evaluate(applyBinary(getCombiner(op.getKind()), value,
                                           own[pair % 256 * 256 + pair / 256]),
                               op.getScale(), output));
  return results;
}

Column Chain::evaluate(Column cases) const {
  size_t count = cases.size();
  DenseMap<Value, Column> columns;
  columns[source] = std::move(cases);
  for (Operation *op : llvm::reverse(ops)) {
    auto inputs = llvm::map_to_vector<3>(op->getOperands(), [&](Value operand) {
      Column stored = columns.lookup(operand);
      return stored.empty() ? Column(count, *getSplat(operand)) : stored;
    });
    Column &result = columns[op->getResult(0)];
    if (auto pointwise = dyn_cast<PointwiseOpInterface>(op))
      result = mapColumns(inputs, pointwise.getElementFunction());
    else if (auto reduce = dyn_cast<ReduceOp>(op))
      result = evaluatePairs(reduce, inputs.front());
    else
      result = inputs.front();
  }
  return columns.lookup(ops.front()->getResult(0));
}

/// About how many operations an NPU needs for `op`.
static int countOperations(Operation *op) {
  if (auto logic = dyn_cast<LogicOp>(op))
    return logic.getBoolean() ? 1 : 2;
  // Widening and multiplying are two.
  if (auto identity = dyn_cast<IdentityOp>(op))
    return 1 + (getBits(identity) == 32 && getBits(identity.getIfm()) < 32 &&
                identity.getScale().multiplier != 1);
  return isa<BinaryElementwiseOp, UnaryElementwiseOp, ScaledAddOp, CompareOp>(
             op) &&
                 !(isa<ScaledAddOp>(op) && getBits(op->getResult(0)) == 32)
             ? 1
             : 2;
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

static Value tabulateChain(PointwiseOpInterface op, Rewriter &emit) {
  Value result = op->getResult(0);
  auto scaled = dyn_cast<ScaledOpInterface>(*op);
  OutputStage stage = scaled ? scaled.getOutput() : OutputStage();
  // An identity of an 8-bit tensor is what a chain becomes, but its table may
  // still be no more than a clamp.
  bool isFolded = isa<IdentityOp>(*op) && getBits(op->getOperand(0)) == 8;
  if (getBits(result) != 8 || (isFolded && !stage.table))
    return {};
  std::optional<Chain> chain = findByteChain(op);
  if (!chain)
    return {};

  bool isUnsigned = stage.isUnsigned;
  Operand input(chain->source, 0, isUnsigned);
  Column entries = readAs(input, chain->evaluate(getByteCases(isUnsigned)));
  int32_t low = entries.front(), high = entries.back();
  auto clamp = [&](ArrayRef<int64_t> x) {
    return std::clamp<int64_t>(x[0], low, high);
  };
  if (low <= high && entries == mapColumns(getByteCases(isUnsigned), clamp))
    return emit.identity(
        input, {8, {.isUnsigned = isUnsigned, .min = low, .max = high}});

  bool isAlone = chain->ops.size() == 1 && countOperations(op) == 1 &&
                 !stage.table && !isPointwise(chain->source.getDefiningOp()) &&
                 llvm::none_of(result.getUsers(), isPointwise);
  bool mayFuse = getNumElements(result) >= minElementsForTable &&
                 chain->source.getDefiningOp<WindowOpInterface>() &&
                 chain->source.hasOneUse();
  if (isFolded || (isAlone && !mayFuse))
    return {};
  return lookUpBytes(emit, input, 8, entries);
}

/// A table for one op saves no operation, but may be quicker to apply.
static Value tabulateLoneOp(BinaryElementwiseOp op, Rewriter &emit) {
  std::optional<Chain> chain =
      getBits(op) == 8 ? findByteChain(op) : std::nullopt;
  if (!chain || chain->ops.size() != 1)
    return {};
  return emit.improve({[&] {
    return lookUpBytes(emit, chain->source, 8, chain->evaluate(getByteCases()));
  }});
}

/// A table of int32 is large, so it must stand in for more than one operation.
static Value tabulateWideChain(PointwiseOpInterface op, Rewriter &emit) {
  Value result = op->getResult(0);
  if (getBits(result) != 32)
    return {};
  std::optional<Chain> chain = findByteChain(op);
  if (!chain)
    return {};
  int saved = 0;
  llvm::SmallPtrSet<Operation *, 8> needless{op};
  for (Operation *link : chain->ops) {
    Value value = link->getResult(0);
    bool isBulky = getBits(value) == 32 &&
                   getNumElements(value) >= decompose::minElementsForTwoTables;
    bool dies =
        link == op || llvm::all_of(link->getUsers(), [&](Operation *user) {
          return needless.contains(user);
        });
    if (dies)
      needless.insert(link);
    if ((dies || isBulky) && !isWidening(link))
      saved += countOperations(link);
  }
  if (saved < 2)
    return {};
  return lookUpBytes(emit, chain->source, 32, chain->evaluate(getByteCases()));
}

/// The same, unless the ops after it only narrow it, and may yet take it in.
static Value tabulateWideOperand(PointwiseOpInterface op, Rewriter &emit) {
  bool isOnlyNarrowed = llvm::all_of(op->getUsers(), [](Operation *user) {
    return isa<IdentityOp>(user) && getBits(user->getResult(0)) < 32;
  });
  return isOnlyNarrowed ? Value() : tabulateWideChain(op, emit);
}

/// What is left saves one operation, so it needs more elements than entries.
static Value tabulateLargeWideChain(PointwiseOpInterface op, Rewriter &emit) {
  return getNumElements(op->getResult(0)) > 256 ? tabulateWideChain(op, emit)
                                                : Value();
}

/// The entries for `lookUpDifferences`, or none if more than the difference
/// matters.
static Column getByDifferences(const Column &values, Operand pairs) {
  Column numbers = readAs(pairs, getByteCases());
  auto getIndex = [&](size_t pair) {
    return maxDifference + numbers[pair / 256] - numbers[pair % 256];
  };
  Column entries(2 * maxDifference + 1);
  for (auto [pair, value] : llvm::enumerate(values))
    entries[getIndex(pair)] = value;
  for (auto [pair, value] : llvm::enumerate(values))
    if (entries[getIndex(pair)] != value)
      return {};
  return entries;
}

/// A reduction of two elements makes a function of both. The NPU can still look
/// it up if only their difference matters, as in any softmax of two classes.
static Value tabulatePairs(PointwiseOpInterface op, Rewriter &emit) {
  // Looking up a difference takes up to three operations.
  constexpr size_t leastLinks = 4;
  Value result = op->getResult(0), table;
  if (getBits(result) != 8 || getShape(result).empty() ||
      getShape(result).back() != 2)
    return {};
  size_t reductions = 0;
  auto tryChain = [&](const Chain &chain) {
    // A longer chain is worth evaluating only if it has another reduction.
    size_t count = llvm::count_if(chain.ops, reducesPairs);
    if (chain.source.getType() != result.getType() ||
        chain.ops.size() < leastLinks ||
        std::exchange(reductions, count) == count)
      return false;
    Column cases;
    for (int64_t value : getByteCases())
      cases.insert(cases.end(), 256, value);
    Column values = readAs(result, chain.evaluate(std::move(cases)));
    for (bool isUnsigned : {false, true}) {
      Operand pairs(chain.source, 0, isUnsigned);
      if (Column entries = getByDifferences(values, pairs); !entries.empty())
        return bool(table = lookUpDifferences(emit, pairs, entries));
    }
    return false;
  };
  findChain(
      op, maxPairChainLength,
      [](Operation *link) { return isLink(link) || reducesPairs(link); },
      tryChain);
  return table;
}

Value simplify::absorb(Operation *op, Rewriter &emit) {
  if (auto scaled = dyn_cast<ScaledOpInterface>(op))
    if (Value fused = fuseIntoSums(scaled, emit))
      return fused;

  // Any source will do that has no more than 256 values.
  Value result = op->getResult(0);
  std::optional<int32_t> zeroPoint;
  std::optional<Chain> chain =
      findChain(op, maxChainLength, isLinkOrView, [&](const Chain &chain) {
        zeroPoint = findZeroPoint(getBounds(chain.source), 8);
        return zeroPoint.has_value();
      });
  if (!chain || getBits(result) > 32)
    return {};
  Value bytes = chain->source;
  if (getBits(bytes) != 8)
    bytes = emit.identity(bytes, {8, {.zeroPoint = *zeroPoint}});
  for (Operation *link : llvm::reverse(chain->ops))
    if (auto view = dyn_cast<ViewOp>(link))
      bytes = emit.view(emit.broadcast(bytes, getShape(view.getSource())),
                        getShape(view), view.getMap());
  bytes = emit.broadcast(bytes, getShape(result));
  return lookUpBytes(
      emit, bytes, getBits(result),
      chain->evaluate(readAs({bytes, *zeroPoint}, getByteCases())));
}

void simplify::populateChainPatterns(RewriteSet &patterns) {
  patterns.add("tabulate-chain", tabulateChain);
}

void simplify::populateLoneOpPatterns(RewriteSet &patterns) {
  patterns.add("tabulate-lone-op", tabulateLoneOp);
}

void simplify::populateWideChainPatterns(RewriteSet &patterns) {
  patterns.add("tabulate-wide-chain", tabulateLargeWideChain);
}

void simplify::populateWideOperandPatterns(RewriteSet &patterns) {
  patterns.add("tabulate-wide-operand", tabulateWideOperand);
  patterns.add("tabulate-pairs", tabulatePairs);
}
