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

#include "Dialect/EthosU/Constants.h"
#include "Simplify.h"
#include "Transforms/Utils/WindowCall.h"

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

/// What `op` stores for inputs that have lost their zero points.
static int64_t evaluateOp(ComputeOpInterface op, const Output &output,
                          int64_t a, int64_t b) {
  if (auto binary = dyn_cast<BinaryElementwiseOp>(*op)) {
    return evaluate(applyBinary(binary.getKind(), scaleOperand(binary, 0, a),
                                scaleOperand(binary, 1, b)),
                    binary.getScale(), output);
  }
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
static Column tabulate(const Chain &chain, Operand input) {
  DenseMap<Value, Column> columns;
  columns[chain.source] = getByteCases(input.isUnsigned);
  auto read = [&](Operand operand) {
    Column stored = columns.lookup(operand.value);
    return readAs(operand,
                  stored.empty() ? Column{*getSplat(operand.value)} : stored);
  };
  for (ComputeOpInterface op : llvm::reverse(chain.ops)) {
    Column values = mapColumns(
        {read(getInput(op)), read(getInput(op, op.getNumInputs() - 1))},
        [&, output = getOutput(op)](ArrayRef<int64_t> x) {
          return evaluateOp(op, output, x[0], x[1]);
        });
    // An op on scalars alone gives one number for all cases.
    values.resize(256, values.front());
    columns[op->getResult(0)] = std::move(values);
  }
  return readAs(input, columns.lookup(chain.ops.front()->getResult(0)));
}

static Value foldChain(ComputeOpInterface op, Rewriter &emit) {
  Value result = op->getResult(0);
  // An identity of an 8-bit tensor is what a chain becomes, but its table may
  // still be no more than a clamp.
  bool isFolded = isa<IdentityOp>(*op) && getBits(op->getOperand(0)) == 8;
  if (getBits(result) != 8 || (isFolded && !op.getOutput().table))
    return {};
  std::optional<Chain> chain = findChain(op);
  if (!chain || chain->source.getType() != result.getType())
    return {};

  bool isUnsigned = op.getOutput().isUnsigned;
  Operand input(chain->source, 0, isUnsigned);
  Column entries = tabulate(*chain, input);
  int32_t low = entries.front(), high = entries.back();
  auto clamp = [&](ArrayRef<int64_t> x) {
    return std::clamp<int64_t>(x[0], low, high);
  };
  if (low <= high && entries == mapColumns(getByteCases(isUnsigned), clamp))
    return emit.identity(
        input, {8, {.isUnsigned = isUnsigned, .min = low, .max = high}});

  bool isAlone = chain->ops.size() == 1 && !op.getOutput().table &&
                 !isElementwise(chain->source.getDefiningOp()) &&
                 llvm::none_of(result.getUsers(), isElementwise);
  if (isFolded || (isAlone && getNumElements(result) < minElementsForTable))
    return {};
  return lookUpBytes(emit, input, 8, entries);
}

void simplify::populateChainPatterns(RewriteSet &patterns) {
  patterns.add("tabulate-chain", foldChain);
}
