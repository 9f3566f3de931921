//===- Chains.cpp - Turn elementwise chains into tables -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Elementwise ops that depend only on scalars and one 8-bit tensor have 256
// cases, however they branch and join. They become one identity, which may then
// fuse into a neighbour.
//
//===----------------------------------------------------------------------===//

#include "../WindowCall.h"
#include "EthosU/Dialect/EthosU/Constants.h"
#include "Simplify.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;

/// Below this size, loading a table takes longer than one op on its own.
static constexpr int64_t minElementsForTable = 1024;
/// This keeps the search from each op short.
static constexpr size_t maxChainLength = 32;

//===----------------------------------------------------------------------===//
// One element of one op
//===----------------------------------------------------------------------===//

static bool canEvaluate(Operation *op) {
  if (!isElementwise(op) || getBits(op->getOperand(0)) > 32)
    return false;
  auto binary = dyn_cast<BinaryElementwiseOp>(op);
  if (binary && (binary.getKind() == BinaryKind::Shl ||
                 binary.getKind() == BinaryKind::Shr))
    return false;
  Output output = getOutput(cast<ComputeOpInterface>(op));
  return output.stage.activation == hw::Activation::None ||
         (output.stage.table && output.bits != 16);
}

static void scaleOperands(BinaryElementwiseOp op, int64_t &a, int64_t &b) {
  OperandScalingAttr scaling = op.getOperandScalingAttr();
  if (!scaling)
    return;
  if (scaling.getMode() == hw::OperandScaling::Factors) {
    a *= scaling.getFirst();
    b *= scaling.getSecond();
    return;
  }
  unsigned headroom = getBits(op.getLhs()) == 8 ? 20 : 15;
  bool isFirst = scaling.getMode() == hw::OperandScaling::ScaleA;
  int64_t &scaled = isFirst ? a : b;
  scaled = evaluate(scaled << headroom,
                    {scaling.getFirst(), scaling.getSecond() + headroom}, {32});
  (isFirst ? b : a) <<= headroom - 1;
}

static int64_t combine(BinaryElementwiseOp op, int64_t a, int64_t b) {
  scaleOperands(op, a, b);
  switch (op.getKind()) {
  case BinaryKind::Add:
    return a + b;
  case BinaryKind::Sub:
    return a - b;
  case BinaryKind::Mul:
    return a * b;
  case BinaryKind::Min:
    return std::min(a, b);
  case BinaryKind::Max:
    return std::max(a, b);
  default:
    llvm_unreachable("shifts are not evaluated");
  }
}

/// What `op` stores for inputs that have lost their zero points.
static int64_t evaluateOp(ComputeOpInterface op, const Output &output,
                          int64_t a, int64_t b) {
  if (auto binary = dyn_cast<BinaryElementwiseOp>(*op))
    return evaluate(combine(binary, a, b), binary.getScale(), output);
  if (auto identity = dyn_cast<IdentityOp>(*op))
    return evaluate(a, identity.getScale(), output);
  auto unary = cast<UnaryElementwiseOp>(*op);
  switch (unary.getKind()) {
  case UnaryKind::Abs:
    return evaluate(std::abs(a), unary.getScale(), output);
  case UnaryKind::LeakyRelu:
    return evaluate(a, a < 0 ? unary.getScale() : hw::Scale(), output);
  case UnaryKind::Clz:
    return evaluate(llvm::countl_zero(uint32_t(a)), {}, output);
  }
  llvm_unreachable("unknown kind");
}

//===----------------------------------------------------------------------===//
// Chains
//===----------------------------------------------------------------------===//

static std::optional<int64_t> getSplat(Value value) {
  std::optional<ConstantView> view = ConstantView::get(value);
  return view ? view->getSplat() : std::nullopt;
}

namespace {
struct Chain {
  Value source;
  /// Each op comes before those that it uses.
  SmallVector<ComputeOpInterface> ops;
};
} // namespace

/// The shortest chain that ends in `last`.
static std::optional<Chain> findChain(Operation *last) {
  Chain chain;
  llvm::SmallSetVector<Value, 4> inputs;
  for (Operation *op = last;
       canEvaluate(op) && chain.ops.size() < maxChainLength;) {
    chain.ops.push_back(cast<ComputeOpInterface>(op));
    inputs.remove(op->getResult(0));
    for (Value operand : op->getOperands())
      if (!getSplat(operand))
        inputs.insert(operand);
    if (inputs.size() == 1 && getBits(inputs.front()) == 8) {
      chain.source = inputs.front();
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

/// What the chain stores for each value of its source, read as `input`.
static SmallVector<int64_t> tabulate(const Chain &chain, Operand input) {
  DenseMap<Value, SmallVector<int64_t>> tables;
  tables[chain.source] = llvm::to_vector(
      llvm::seq_inclusive(getRange(input).min, getRange(input).max));
  auto read = [&](Operand operand) {
    SmallVector<int64_t> values = tables.lookup(operand.value);
    if (values.empty())
      values.assign(256, *getSplat(operand.value));
    for (int64_t &value : values)
      value = decode(value, operand) - operand.zeroPoint;
    return values;
  };
  for (ComputeOpInterface op : llvm::reverse(chain.ops)) {
    SmallVector<int64_t> values = read(getInput(op));
    std::ranges::transform(values, read(getInput(op, op.getNumInputs() - 1)),
                           values.begin(),
                           [&, output = getOutput(op)](int64_t a, int64_t b) {
                             return evaluateOp(op, output, a, b);
                           });
    tables[op->getResult(0)] = std::move(values);
  }
  return tables.lookup(chain.ops.front()->getResult(0));
}

static Value foldChain(ComputeOpInterface op, Rewriter &emit) {
  Value result = op->getResult(0);
  // An identity of an 8-bit tensor is what a chain becomes.
  if (getBits(result) != 8 ||
      (isa<IdentityOp>(*op) && getBits(op->getOperand(0)) == 8))
    return {};
  std::optional<Chain> chain = findChain(op);
  if (!chain || chain->source.getType() != result.getType())
    return {};

  bool isUnsigned = op.getOutput().isUnsigned;
  Operand input(chain->source, 0, isUnsigned);
  SmallVector<int64_t> entries = tabulate(*chain, input);
  int32_t low = decode(entries.front(), input),
          high = decode(entries.back(), input);
  auto isClamped = [&](auto pair) {
    int64_t value = getRange(input).min + int64_t(pair.index());
    return decode(pair.value(), input) == std::clamp<int64_t>(value, low, high);
  };
  if (low <= high && llvm::all_of(llvm::enumerate(entries), isClamped))
    return emit.identity(
        input, {8, {.isUnsigned = isUnsigned, .min = low, .max = high}});

  bool isAlone = chain->ops.size() == 1 && !op.getOutput().table &&
                 !isElementwise(chain->source.getDefiningOp()) &&
                 llvm::none_of(result.getUsers(), isElementwise);
  if (isAlone && getNumElements(result) < minElementsForTable)
    return {};
  Output output = getOutputLike(input);
  output.stage.setTable(emit.table(8, entries));
  return emit.identity(input, output);
}

void simplify::populateChainRewrites(RewriteSet &rewrites) {
  rewrites.add(foldChain);
}
