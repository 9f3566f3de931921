//===- Restructure.cpp - Forms that need less SRAM ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A cascade is cut by rows, so it gains nothing from a tensor with one row, and
// it ends at a pool or a dense layer that needs all its rows at once. These
// rewrites remove both obstacles. Whether they pay is for the search to find
// out.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Arithmetic.h"
#include "Dialect/EthosU/MovementOps.h"
#include "FastForm.h"
#include "Pieces.h"
#include "Resolution.h"
#include "Storage.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Passes.h"
#include "Transforms/Utils/WindowCall.h"

namespace ethosu {
#define GEN_PASS_DEF_RESTRUCTURE
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

/// Below this, the commands would cost more than the bytes are worth.
constexpr int64_t leastBytes = 1024;
/// The most partial sums of one op.
constexpr int64_t mostChunks = 12;

static bool isLarge(Value value) {
  return getNumElements(value) * getBits(value) / 8 >= leastBytes;
}

static SmallVector<int64_t> getUprightShape(Value value) {
  ArrayRef<int64_t> shape = getShape(value);
  return {shape[0], shape[2], shape[1], shape[3]};
}

static bool isGlobalSum(const WindowCall &call) {
  using Kind = WindowCall::Kind;
  return (call.kind == Kind::Sum || call.kind == Kind::Average) &&
         !call.isPadded() && !call.isUpscaled() && call.getOutputSize(0) == 1 &&
         call.getOutputSize(1) == 1;
}

/// Sums a few rows at a time into int32, and scales the total.
static Value streamPool(WindowCall call, Emitter &emit,
                        const hw::Limits &limits) {
  int64_t rows = call.axes[0].taps, width = call.axes[1].taps;
  int64_t chunk = llvm::divideCeilSigned(rows, mostChunks);
  hw::Scale scale = call.channels.front().scale;
  Output output = call.output;
  if (call.kind == WindowCall::Kind::Average) {
    scale = getAwayScale(call.getNumTaps());
    output.stage.rounding = hw::Rounding::Natural;
    if (!dividesExactly(call.input, call.getNumTaps(), scale.shift))
      return nullptr;
  }
  if (rows < 4 || chunk > limits.kernelHeight ||
      chunk * width > limits.kernelArea || !llvm::isInt<32>(scale.multiplier))
    return nullptr;

  int64_t depth = call.getInputDepth();
  const Output wide = Output::getPlain(32);
  Value total;
  for (int64_t first = 0; first < rows; first += chunk) {
    int64_t count = std::min(chunk, rows - first);
    Value slice = emit.slice(call.input.value, {0, first, 0, 0},
                             {1, count, width, depth});
    Value sum = emit.depthwise(call.input.with(slice),
                               emit.constant({depth, count, width, 1}, 8, 1),
                               {}, hw::ChannelScale(), wide);
    total = total ? emit.binary(BinaryKind::Add, total, sum, wide) : sum;
  }
  return emit.binary(BinaryKind::Mul, total,
                     emit.scalar(total, scale.multiplier), output,
                     {1, scale.shift});
}

/// The same for a fully connected layer on a flattened image of bytes.
static Value streamDense(const WindowCall &call, Emitter &emit,
                         const hw::Limits &limits) {
  auto flat = call.input.value.getDefiningOp<ViewOp>();
  int64_t depth = call.getInputDepth(), outputs = call.getOutputDepth();
  if (call.kind != WindowCall::Kind::Conv || !call.isPointwise() || !flat ||
      !flat.isReshape() || getNumElements(flat) != depth ||
      getBits(flat) != 8 ||
      !flat.getSource().getDefiningOp<ComputeOpInterface>() ||
      call.output.stage.activation != hw::Activation::None)
    return nullptr;
  int64_t rows = getShape(flat.getSource())[1], length = depth / rows;
  int64_t chunk = llvm::divideCeilSigned(rows, mostChunks);
  // The partial sums have to be much smaller than what they stand in for.
  if (rows < 4 || chunk > limits.kernelHeight || 16 * outputs > depth ||
      !llvm::all_of(call.channels, [](const hw::ChannelScale &channel) {
        return llvm::isInt<32>(channel.bias) &&
               llvm::isInt<32>(channel.scale.multiplier);
      }))
    return nullptr;

  Value image = emit.reshape(flat.getSource(), {1, rows, 1, length});
  Value filters = emit.reshape(call.weights.value, {outputs, rows, 1, length});
  Value total;
  for (int64_t first = 0; first < rows; first += chunk) {
    hw::Range some{first, std::min(first + chunk, rows)};
    Value sum = emit.conv(call.input.with(emit.slice(image, 1, some)),
                          call.weights.with(emit.slice(filters, 1, some)), {},
                          hw::ChannelScale(), Output::getPlain(32));
    total = total ? combine(emit, BinaryKind::Add, total, sum) : sum;
  }
  return decompose::emitRescale(emit, total, call.channels, call.output);
}

/// Makes the one row of a window op its one column.
static void turnUpright(WindowCall &call, Emitter &emit) {
  std::swap(call.axes[0], call.axes[1]);
  for (Value *value : {&call.input.value, &call.weights.value})
    if (*value)
      *value = emit.reshape(*value, getUprightShape(*value));
}

static Value rewriteWindowOp(WindowOpInterface op, Emitter &emit,
                             const hw::Limits &limits) {
  WindowCall call(op);
  if (Value streamed = streamDense(call, emit, limits))
    return streamed;
  bool isFlat = call.getInputSize(0) == 1 && call.axes[0].isPointwise() &&
                call.getInputSize(1) > 1;
  if (isFlat)
    turnUpright(call, emit);
  if (isGlobalSum(call))
    if (Value streamed = streamPool(call, emit, limits))
      return streamed;
  if (!isFlat || call.axes[0].getSpan() > limits.kernelHeight)
    return nullptr;
  return emit.reshape(call.emit(emit), getShape(op->getResult(0)));
}

static Value rewrite(ComputeOpInterface op, Emitter &emit,
                     const hw::Limits &limits) {
  Value result = op->getResult(0);
  if (!isLarge(result) && !isLarge(op->getOperand(0)))
    return nullptr;
  if (auto windowed = dyn_cast<WindowOpInterface>(*op))
    return rewriteWindowOp(windowed, emit, limits);
  if (isRowOp(op) || getShape(result)[1] > 1 || getShape(result)[2] == 1)
    return nullptr;
  auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value input) {
    return emit.reshape(input, getUprightShape(input));
  });
  return emit.reshape(
      rebuild(emit, op, inputs, getUprightShape(result))->getResult(0),
      getShape(result));
}

/// Returns whether it changed `body`.
static bool restructure(Block &body, const Backend &backend) {
  bool changed = computeInPieces(body);
  for (auto op : llvm::to_vector(body.getOps<ComputeOpInterface>())) {
    OpBuilder builder(op);
    Emitter emit(builder, op.getLoc());
    if (Value replacement = rewrite(op, emit, backend.getLimits())) {
      op->getResult(0).replaceAllUsesWith(replacement);
      op->erase();
      changed = true;
    }
  }
  return changed;
}

/// Resolves and orders a changed body again. Returns whether it can be planned.
static bool settle(Block &body, const Backend &backend) {
  // This also removes what a rewrite built before it gave up.
  orderOps(body);
  auto isNative = [&](Operation *op) { return !backend.findObstacle(op); };
  if (!llvm::all_of(body.getOps<ComputeOpInterface>(), isNative) ||
      failed(resolveMovement(body, backend)))
    return false;
  orderOps(body);
  return true;
}

void ethosu::addLeanForm(func::FuncOp function, OwningOpRef<func::FuncOp> lean,
                         SymbolTable &symbols) {
  lean->setName((function.getName() + "_lean").str());
  StringAttr name =
      symbols.insert(lean.release(), std::next(function->getIterator()));
  function->setAttr(leanFormAttrName, FlatSymbolRefAttr::get(name));
}

/// Makes `function` the first of a list of forms, each leaner than the last.
static void addForms(func::FuncOp function, const Backend &backend,
                     SymbolTable &symbols) {
  SmallVector<OwningOpRef<func::FuncOp>> forms;
  auto tryForm = [&](function_ref<bool(Block &)> rewrite) {
    OwningOpRef<func::FuncOp> form = function.clone();
    bool isNew = rewrite(form->front()) && settle(form->front(), backend);
    if (isNew)
      forms.push_back(std::move(form));
    return isNew;
  };
  bool hasFast =
      tryForm([&](Block &body) { return fillMacArray(body, backend); });
  tryForm(projectInGroups);
  tryForm([&](Block &body) { return restructure(body, backend); });
  if (hasFast) {
    Region own;
    own.takeBody(function.getBody());
    function.getBody().takeBody(forms.front()->getBody());
    forms.front()->getBody().takeBody(own);
  }
  for (OwningOpRef<func::FuncOp> &form : forms) {
    func::FuncOp next = *form;
    addLeanForm(std::exchange(function, next), std::move(form), symbols);
  }
}

namespace {
struct Restructure : ethosu::impl::RestructureBase<Restructure> {
  void runOnOperation() override {
    std::unique_ptr<Backend> backend = Backend::get(getOperation());
    if (!backend)
      return signalPassFailure();
    SmallVector<func::FuncOp> functions = getNpuFunctions(getOperation());
    if (llvm::any_of(functions, [](func::FuncOp function) {
          return function->hasAttr(leanFormAttrName) || isPlanned(function);
        }))
      return;

    SymbolTable symbols(getOperation());
    for (func::FuncOp function : functions)
      addForms(function, *backend, symbols);
  }
};
} // namespace
