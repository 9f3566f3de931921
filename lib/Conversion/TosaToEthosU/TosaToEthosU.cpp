//===- TosaToEthosU.cpp - Lowers TOSA to the ethosu dialect ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TosaToEthosU.h"
#include "Conversion/Common/Host.h"
#include "Conversion/Passes.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/TFL/TFLDialect.h"
#include "Patterns.h"
#include "Support/PatternLog.h"
#include "Transforms/Simplify/Simplify.h"
#include "Variables.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ethosu {
#define GEN_PASS_DEF_TOSATOETHOSU
#include "Conversion/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

static const Patterns &getPatterns() {
  static const Patterns patterns = [] {
    Patterns all;
    populateConvolutionPatterns(all);
    populateElementwisePatterns(all);
    populateMovementPatterns(all);
    populateReductionPatterns(all);
    populateRescalePatterns(all);
    return all;
  }();
  return patterns;
}

std::string fromtosa::getOperatorName(StringRef opName) {
  return opName.split('.').second.upper();
}

std::vector<SupportedOperator> fromtosa::getSupportedOperators() {
  std::vector<SupportedOperator> operators;
  for (const auto &[name, pattern] : getPatterns())
    operators.push_back({getOperatorName(name), describeTypes(pattern.types),
                         pattern.constraints});
  llvm::sort(operators);
  return operators;
}

/// Whether `op` does work, unlike a constant or a terminator.
static bool isOperator(Operation *op) {
  return isa_and_present<tosa::TosaDialect>(op->getDialect()) &&
         !isa<tosa::ConstOp, tosa::ConstShapeOp, tosa::YieldOp,
              tosa::VariableOp>(op);
}

static StringRef explainMissingPattern(Operation *op) {
  if (op->getNumRegions() != 0)
    return "it is control flow, which is the host's job; to avoid it, unroll "
           "it or use SELECT";
  if (isa<tosa::VariableReadOp, tosa::VariableWriteOp>(op))
    return "it manages state, which is the host's job unless that is integers "
           "of up to 32 bits, outside control flow, in raw output; to avoid "
           "it, pass state through the graph's inputs and outputs";
  if (llvm::any_of(op->getOperands(), [](Value x) {
        return isa<FloatType>(getElementTypeOrSelf(x));
      }))
    return "it works on floats; quantise it, as a TABLE if it is a function of "
           "one tensor";
  return "the compiler has no lowering for it; express it with supported "
         "operators, or move it to an end of the graph";
}

static bool requireStatic(Lowering &lowering, Operation *op) {
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults())) {
    auto type = dyn_cast<TensorType>(value.getType());
    if (type && lowering.require(type.hasStaticShape(),
                                 "it has the dynamic shape {0}; make every "
                                 "size static, or give --input-shape",
                                 type))
      lowering.require(type.getNumElements() != 0,
                       "a tensor of it has no elements; remove the operator");
  }
  return !lowering.hasRefused();
}

/// The caller expects every result in the arena, so something must write it.
static void copyConstantResults(func::ReturnOp op) {
  OpBuilder builder(op);
  for (OpOperand &result : op->getOpOperands())
    if (auto constant = result.get().getDefiningOp<tosa::ConstOp>())
      result.set(tosa::IdentityOp::create(builder, constant.getLoc(),
                                          constant.getType(), constant));
}

namespace {

/// Lowers the operators of one block. What a block takes from outside comes
/// from the host, so nothing is ever fused into a loop or a branch.
class BlockConverter {
public:
  BlockConverter(Block &block, const Backend *backend, Variables &variables,
                 ArrayRef<std::string> ignoredOperators)
      : state(block, backend && backend->getLimits().storesWideSums),
        backend(backend), variables(variables),
        ignoredOperators(ignoredOperators) {}

  void convert();

private:
  std::optional<Refusal> lower(Operation *op);
  Value foldOrAbsorb(Value converted, Lowering &lowering);
  std::optional<std::string> findRefusal(Operation *op) const;
  void handToHost(OpResult result);

  ConversionState state;
  /// Null if the module names no NPU.
  const Backend *backend;
  Variables &variables;
  ArrayRef<std::string> ignoredOperators;
  HostTensors hostTensors;
};

struct TosaToEthosUPass : ethosu::impl::TosaToEthosUBase<TosaToEthosUPass> {
  using TosaToEthosUBase::TosaToEthosUBase;

  void runOnOperation() override {
    std::unique_ptr<Backend> backend;
    if (failed(validate(getOperation(), TypeRules::Any)) ||
        failed(findBackend(getOperation(), backend)))
      return signalPassFailure();
    Variables variables;
    if (keepsState)
      variables = Variables(getOperation());
    getOperation().walk(copyConstantResults);
    getOperation().walk<WalkOrder::PreOrder>([&](Block *block) {
      if (llvm::any_of(llvm::make_pointer_range(*block), isOperator))
        BlockConverter(*block, backend.get(), variables, ignoreOps).convert();
    });
    variables.eraseUnused();
    // Only now is it known which constants the inner blocks still need.
    getOperation().walk([&](Operation *op) {
      if (isa<tosa::ConstOp, tosa::ConstShapeOp>(op) && op->use_empty())
        return op->erase();
      if (remarks && isOperator(op))
        remarkIfOnHost(op, getOperatorName(op->getName().getStringRef()));
    });
  }
};

} // namespace

/// Whether `converted value` is better left for later than folded to a constant
/// now. Views cost nothing, and a sum can take in a narrow constant with its
/// scales.
static bool shouldStayUnfolded(Value converted) {
  unsigned numScales = 0;
  for (converted = skipViews(converted);
       auto scale = converted.getDefiningOp<IdentityOp>();
       converted = skipViews(scale.getIfm()))
    if (getBits(scale) != 32 || ++numScales > 2)
      return false;
  return converted.getDefiningOp<ConstantOp>() &&
         (numScales == 0 || getBits(converted) < 32);
}

/// Why the NPU cannot run `op`, or store the 64-bit sums that it reads.
std::optional<std::string> BlockConverter::findRefusal(Operation *op) const {
  if (!backend || !isEthosUOp(op))
    return std::nullopt;
  if (std::optional<std::string> reason = backend->findRefusal(op))
    return reason;
  for (Value operand : op->getOperands())
    if (getBits(operand) == 64)
      if (std::optional<std::string> reason =
              findRefusal(operand.getDefiningOp()))
        return reason;
  return std::nullopt;
}

/// Folds constants, and replaces an op that the NPU lacks where that can be
/// done.
Value BlockConverter::foldOrAbsorb(Value converted, Lowering &lowering) {
  if (!shouldStayUnfolded(converted))
    converted = foldToConstant(lowering, converted);
  Operation *op = converted.getDefiningOp();
  if (!findRefusal(op))
    return converted;
  IRRewriter rewriter(lowering.getBuilder());
  Rewriter emit(rewriter, lowering.getLoc(), *backend);
  Value absorbed = simplify::absorb(op, emit);
  if (!absorbed)
    return converted;
  logPattern("tosa-to-ethosu", "absorb-refused-op",
             [&](raw_ostream &os) { os << op->getLoc(); });
  return absorbed;
}

std::optional<Refusal> BlockConverter::lower(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (auto refusal =
          findUserRefusal(op, getOperatorName(name), ignoredOperators))
    return refusal;
  if (variables.lower(op, state))
    return std::nullopt;
  auto entry = getPatterns().find(name);
  if (entry == getPatterns().end())
    return Refusal::getUnsupported(explainMissingPattern(op));
  const OperatorPattern &pattern = entry->second;

  OpBuilder builder(op);
  Lowering lowering(builder, op, state);
  Value result = op->getResult(0);
  if (!lowering.requireTypes(op->getOperand(pattern.dataOperand), pattern.types,
                             "input") ||
      !(getStorageType(result).isInteger() ||
        lowering.requireTypes(result, Integers, "result")) ||
      !requireStatic(lowering, op) || !lowering.prepareOperands())
    return lowering.getRefusal();
  Value converted = pattern.lower(op, lowering);
  assert(!(lowering.hasRefused() && lowering.hasEmittedWork()) &&
         "a lowering must check before it emits");
  if (!lowering.hasRefused())
    lowering.requireValid(converted.getType() == getSignlessType(result),
                          "its result is {0}, but it computes {1}",
                          result.getType(), converted.getType());
  lowering.requireVerified();
  if (lowering.hasRefused())
    return lowering.getRefusal();

  converted = foldOrAbsorb(converted, lowering);
  // Whether the NPU can make int48 sums depends on the RESCALE that takes them.
  if (backend &&
      (getStorageBits(result) != 48 || converted.getDefiningOp<BitcastOp>())) {
    lowering.requireRunnable(*backend, converted);
    if (std::optional<std::string> reason =
            findRefusal(converted.getDefiningOp()))
      lowering.refuse("{0}", *reason);
  }
  if (lowering.hasRefused())
    return lowering.getRefusal();
  state.converted[result] = converted;
  state.lowered.insert(op);
  logPattern("tosa-to-ethosu", getOperatorName(name),
             [&](raw_ostream &os) { os << op->getLoc(); });
  return std::nullopt;
}

/// A constant of the source's own dialect, so that the host can fold it.
static Value createHostConstant(OpBuilder &builder, Value result,
                                ArrayRef<int64_t> elements) {
  auto values = llvm::map_to_vector(
      elements, [bits = getStorageBits(result)](int64_t element) {
        return APInt(64, element).trunc(bits);
      });
  auto data = DenseElementsAttr::get(
      getTensorType(result).clone(getStorageType(result)), values);
  return tosa::ConstOp::create(builder, result.getLoc(), result.getType(),
                               data);
}

void BlockConverter::handToHost(OpResult result) {
  Operation *op = result.getOwner();
  OpBuilder builder(op);
  Value value = state.converted.at(result);
  bool isReturned = llvm::all_of(result.getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>();
  });
  bool isStorable = classifyType(getStorageType(result)) &
                    ~(Int4 | (state.storesInt48 ? 0 : Int48));
  if (auto elements = evaluateConstant({value, 0, isUnsigned(result)});
      elements && !(isReturned && isStorable))
    return result.replaceAllUsesWith(
        createHostConstant(builder, result, *elements));
  if (getStorageBits(result) == 48) {
    std::optional<std::string> reason = findRefusal(value.getDefiningOp());
    if (!state.storesInt48)
      reason = "the CPU needs its int48 result, which has no layout in memory; "
               "give it only to a RESCALE that runs on the NPU";
    if (reason)
      return keepOnHost(op, Refusal::getUnsupported(*reason));
  }
  Emitter emit(builder, op->getLoc());
  value = foldToConstant(emit, value);
  value = ConstantView::get(value) ? emit.copy(value)
                                   : hostTensors.claim(emit, value);
  result.replaceAllUsesWith(
      createCast(builder, op->getLoc(), value, result.getType()));
}

void BlockConverter::convert() {
  for (Operation &op : *state.block) {
    if (!isOperator(&op))
      continue;
    if (std::optional<Refusal> refusal = lower(&op))
      keepOnHost(&op, *refusal);
  }
  eraseLowered(*state.block, state.lowered,
               [&](OpResult result) { handToHost(result); });
}
