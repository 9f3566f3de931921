//===- TFLToEthosU.cpp - Lowers TFLite operators --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TFLToEthosU.h"
#include "Conversion/Common/Host.h"
#include "Conversion/Passes.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Inexact.h"
#include "Dialect/TFL/Tensors.h"
#include "Groups.h"
#include "Patterns.h"
#include "Placement.h"
#include "Support/PatternLog.h"
#include "Variables.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

#include <list>

namespace ethosu {
#define GEN_PASS_DEF_TFLTOETHOSU
#include "Conversion/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static const Patterns &getPatterns() {
  static const Patterns patterns = [] {
    Patterns all;
    populateActivationPatterns(all);
    populateArgMaxPatterns(all);
    populateBinaryPatterns(all);
    populateConvolutionPatterns(all);
    populateFloatIslandPatterns(all);
    populateLogicPatterns(all);
    populateLSTMPatterns(all);
    populateNormalizationPatterns(all);
    populateProductPatterns(all);
    populateRearrangementPatterns(all);
    populateReductionPatterns(all);
    populateResizePatterns(all);
    populateSlicePatterns(all);
    populateSoftmaxPatterns(all);
    populateSVDFPatterns(all);
    populateTablePatterns(all);
    populateTopKPatterns(all);
    return all;
  }();
  return patterns;
}

std::vector<SupportedOperator> tfl::getSupportedOperators() {
  std::vector<SupportedOperator> operators;
  for (const OperatorPattern &pattern : getPatterns())
    operators.push_back({pattern.operatorName.str(),
                         describeTypes(pattern.types), pattern.constraints});
  llvm::sort(operators);
  return operators;
}

static StringRef explainMissingPattern(Operation *op) {
  if (isa<BuiltinOp>(op) && !isPure(op))
    return "it manages state or control flow, which is the interpreter's job; "
           "to avoid it, pass state through the model's inputs and outputs";
  return "the compiler has no lowering for it; express it with supported "
         "operators, or keep it at an end of the model, where it splits "
         "nothing";
}

/// Checks what a pattern has emitted for `op`.
static void checkLowering(Lowering &lowering, Operation *op,
                          ArrayRef<Value> replacements) {
  for (auto [result, converted] :
       llvm::zip_equal(op->getResults(), replacements))
    if ((isa<DequantizeOp>(op) ||
         lowering.requireTypes(result, Integers, "result")) &&
        lowering.requireShape(result, getShape(converted)))
      lowering.requireValid(converted.getType() == getSignlessType(result),
                            "its result is {0}, but it computes {1} bits",
                            describeType(result), getBits(converted));
  lowering.requireVerified();
}

static DictionaryAttr describeError(const Deviation &error) {
  Builder builder(error.loc.getContext());
  auto named = Location(error.loc)->findInstanceOf<NameLoc>();
  return builder.getDictionaryAttr(
      {{"kind", builder.getStringAttr(error.kind)},
       {"name", named ? named.getName() : builder.getStringAttr("")},
       {"steps", builder.getI64IntegerAttr(error.steps)}});
}

/// Its streams hold addresses, which a new plan would not respect.
static LogicalResult refuseCompiledModel(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) {
    return getOperatorName(op) == "ethos-u" ? WalkResult::interrupt()
                                            : WalkResult::advance();
  });
  if (result.wasInterrupted())
    return emitError(UnknownLoc::get(module.getContext()),
                     "the model is already compiled for an Ethos-U; give the "
                     "original");
  return success();
}

/// Whether `module` computes in floats, and has integers only as counters,
/// indices and shapes. A call of the NPU for those costs more than it saves.
static bool isFloatModel(ModuleOp module) {
  constexpr int64_t mostIndices = 4096;
  bool hasFloats = false;
  WalkResult result = module.walk([&](BuiltinOp op) {
    for (Value tensor :
         llvm::concat<Value>(op->getOperands(), op->getResults())) {
      auto type = dyn_cast<RankedTensorType>(tensor.getType());
      if (!type || tensor.getDefiningOp<ConstOp>())
        continue;
      if (isa<FloatType>(type.getElementType()))
        hasFloats = true;
      else if (isa<quant::QuantizedType>(type.getElementType()) ||
               !type.hasStaticShape() || type.getNumElements() > mostIndices)
        return WalkResult::interrupt();
    }
    return WalkResult::advance();
  });
  return hasFloats && !result.wasInterrupted();
}

namespace {

class FunctionConverter {
public:
  FunctionConverter(Block &body, const Backend *backend, Variables &variables,
                    ArrayRef<std::string> ignoredOperators, bool allowInexact,
                    bool isInFloatModel, SmallVectorImpl<Attribute> &inexact)
      : body(body), variables(variables), isInFloatModel(isInFloatModel),
        inexact(inexact) {
    state.ignoredOperators = ignoredOperators;
    state.allowInexact = allowInexact;
    state.backend = backend;
  }

  /// Lowers all that can be, and leaves the source operators in place.
  void lowerAll();
  /// Whether the host then has anything left to do.
  bool hasHostOperators() const;
  /// Takes back the operators that the CPU would finish sooner.
  void keepSmallWorkOnHost();
  /// Replaces the source operators that are lowered.
  void finish();

private:
  bool runsExactly(Operation *op);
  DenseSet<Location> shrinkFloats();
  std::optional<Refusal> lower(Operation *op);
  std::optional<Refusal> apply(const OperatorPattern &pattern, Operation *op);
  void keepIslandOnHost(QuantizeOp op, const Refusal &refusal);
  void handToHost(OpResult result);

  Block &body;
  ConversionState state;
  HostTensors hostTensors;
  /// The operators that stand for float ones.
  DenseSet<Operation *> folded;
  Variables &variables;
  bool isInFloatModel;
  SmallVectorImpl<Attribute> &inexact;
};

struct TFLToEthosUPass : ethosu::impl::TFLToEthosUBase<TFLToEthosUPass> {
  using TFLToEthosUBase::TFLToEthosUBase;

  void runOnOperation() override {
    std::unique_ptr<Backend> backend;
    if (failed(refuseCompiledModel(getOperation())) ||
        failed(findBackend(getOperation(), backend)))
      return signalPassFailure();
    SmallVector<Attribute> inexact;
    if (auto earlier =
            getOperation()->getAttrOfType<ArrayAttr>(inexactAttrName))
      llvm::append_range(inexact, earlier);
    bool isFloat = isFloatModel(getOperation());
    Variables variables;
    if (!isFloat)
      variables = Variables(getOperation(), ignoreOps);
    std::list<FunctionConverter> converters;
    for (auto function : getOperation().getOps<func::FuncOp>())
      for (Block &body : function)
        converters
            .emplace_back(body, backend.get(), variables, ignoreOps,
                          allowInexact, isFloat, inexact)
            .lowerAll();
    // A model that needs no interpreter must not come to need one.
    bool isSplit = llvm::any_of(
        converters, std::mem_fn(&FunctionConverter::hasHostOperators));
    for (FunctionConverter &converter : converters) {
      if (isSplit && backend)
        converter.keepSmallWorkOnHost();
      converter.finish();
    }
    if (!inexact.empty())
      getOperation()->setAttr(inexactAttrName,
                              ArrayAttr::get(&getContext(), inexact));
    if (remarks)
      getOperation().walk(
          [](Operation *op) { remarkIfOnHost(op, getOperatorName(op)); });
  }
};

} // namespace

std::optional<Refusal> FunctionConverter::apply(const OperatorPattern &pattern,
                                                Operation *op) {
  OpBuilder builder(op);
  Lowering lowering(builder, op->getLoc(), op->getOperand(pattern.dataOperand),
                    state);
  lowering.isFolded = folded.contains(op);
  for (Value result : op->getResults())
    if (!lowering.requirePlain(result, "result"))
      return lowering.getRefusal();

  SmallVector<Value> replacements = pattern.lower(op, lowering);
  assert(!(lowering.hasRefused() && lowering.hasEmittedWork()) &&
         "a lowering must check before it emits");
  if (!lowering.hasRefused())
    checkLowering(lowering, op, replacements);
  if (state.backend)
    lowering.requireRunnable(*state.backend, replacements);
  if (lowering.hasRefused()) {
    lowering.eraseStores();
    return lowering.getRefusal();
  }
  for (auto [result, converted] :
       llvm::zip_equal(op->getResults(), replacements))
    state.converted[result] = converted;
  if (lowering.getError() > 0)
    inexact.push_back(describeError(
        {getOperatorName(op), op->getLoc(), lowering.getError()}));
  logPattern("tfl-to-ethosu", pattern.operatorName,
             [&](raw_ostream &os) { os << op->getLoc(); });
  return std::nullopt;
}

std::optional<Refusal> FunctionConverter::lower(Operation *op) {
  StringRef name = getOperatorName(op);
  if (auto refusal = findUserRefusal(op, name, state.ignoredOperators))
    return refusal;
  if (variables.contains(op))
    return variables.lower(op, state);

  std::optional<Refusal> refusal;
  Value data;
  unsigned types = 0;
  for (const OperatorPattern &pattern : getPatterns()) {
    if (pattern.operatorName != name || !isa<BuiltinOp>(op))
      continue;
    data = op->getOperand(pattern.dataOperand);
    types |= pattern.types;
    if (!(getTypes(data) & pattern.types))
      continue;
    if (isInFloatModel && getTypes(data) != Float32)
      return Refusal::getUnsupported(
          "it only counts or indexes in a float32 model; quantise the model");
    std::optional<Refusal> own = apply(pattern, op);
    if (!own)
      return std::nullopt;
    if (!own->reason.empty())
      refusal = own;
  }
  if (!data)
    return Refusal::getUnsupported(explainMissingPattern(op));
  OpBuilder builder(op);
  Lowering lowering(builder, op->getLoc(), data, state);
  return lowering.requireTypes(data, types, "input") ? refusal
                                                     : lowering.getRefusal();
}

/// The operators of a float island can only be placed together.
void FunctionConverter::keepIslandOnHost(QuantizeOp op,
                                         const Refusal &refusal) {
  for (Operation *member : getIsland(op.getInput()))
    if (!state.lowered.contains(member) &&
        !findUserRefusal(member, getOperatorName(member),
                         state.ignoredOperators))
      keepOnHost(member, {refusal.kind,
                          "it is in a float island whose QUANTIZE stays: " +
                              refusal.reason});
}

void FunctionConverter::handToHost(OpResult result) {
  OpBuilder builder(result.getOwner());
  Location loc = result.getLoc();
  Value converted =
      hostTensors.claim({builder, loc}, state.converted.lookup(result));
  Value replacement = createCast(builder, loc, converted, result.getType());
  setTensorInfo(replacement, getTensorInfo(result));
  result.replaceAllUsesWith(replacement);
}

bool FunctionConverter::runsExactly(Operation *op) {
  Variables none;
  FunctionConverter trial(*op->getBlock(), state.backend, none,
                          state.ignoredOperators, /*allowInexact=*/false,
                          isInFloatModel, inexact);
  return !trial.lower(op);
}

/// Leaves as little in floats as it may. Returns the places of the operators
/// that only --allow-inexact would take out.
DenseSet<Location> FunctionConverter::shrinkFloats() {
  auto runsOnNpu = [&](Operation *op) { return runsExactly(op); };
  moveRearrangementsOut(body, runsOnNpu);
  if (!mayHaveGroups(body))
    return {};
  if (!state.allowInexact)
    return findFoldable(body, state.ignoredOperators, runsOnNpu);
  Folding folding = foldGroups(body, state.ignoredOperators, runsOnNpu);
  llvm::append_range(inexact, llvm::map_range(folding.errors, describeError));
  folded = std::move(folding.operators);
  return {};
}

void FunctionConverter::lowerAll() {
  DenseSet<Location> foldable = shrinkFloats();
  for (Operation &op : body) {
    if (!isa<BuiltinOp, OpaqueOp>(op))
      continue;
    std::optional<Refusal> refusal = lower(&op);
    if (!refusal) {
      state.lowered.insert(&op);
      continue;
    }
    keepOnHost(&op, *refusal);
    if (auto quantize = dyn_cast<QuantizeOp>(op))
      keepIslandOnHost(quantize, *refusal);
  }
  for (Operation &op : body)
    if (foldable.contains(op.getLoc()) && op.hasAttr(cpuReasonAttrName) &&
        getRefusalKind(&op) != RefusalKind::Inexact)
      keepOnHost(&op, {RefusalKind::Inexact,
                       "it is part of a quantised operator that is spelled in "
                       "float32; fold that with --allow-inexact"});
}

/// A float operator whose island is lowered is dead, and does not count.
bool FunctionConverter::hasHostOperators() const {
  auto isOnHost = [&](Operation *op) {
    return isa<BuiltinOp, OpaqueOp>(op) && !state.lowered.contains(op);
  };
  return llvm::any_of(llvm::make_pointer_range(body), [&](Operation *op) {
    return isOnHost(op) &&
           (!isPure(op) || llvm::any_of(op->getResults(), [&](Value result) {
             return getTypes(result) != Float32 ||
                    llvm::any_of(result.getUsers(),
                                 llvm::IsaPred<func::ReturnOp>);
           }));
  });
}

void FunctionConverter::keepSmallWorkOnHost() {
  for (Operation *op : findQuickerOnCpu(body, state.lowered)) {
    state.lowered.erase(op);
    keepOnHost(op, Refusal::getUnsupported(
                       "the CPU does it sooner than it calls the NPU; nothing "
                       "need change"));
  }
}

void FunctionConverter::finish() {
  eraseLowered(body, state.lowered,
               [&](OpResult result) { handToHost(result); });
}
