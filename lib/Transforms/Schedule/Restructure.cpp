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
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/EthosU/MovementOps.h"
#include "FastForm.h"
#include "Pieces.h"
#include "Resolution.h"
#include "SlidingState.h"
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

/// Makes each of the `planes` of `source` a channel of an image. A copy for
/// each plane is slow, but has the `rows` of the image.
static SmallVector<Piece> copyPlanes(Emitter &emit, Value source,
                                     int64_t planes, int64_t rows) {
  int64_t pixels = getNumElements(source) / planes;
  SmallVector<Piece> pieces;
  for (int64_t plane = 0; plane < planes; ++plane)
    pieces.push_back(
        {emit.copy(emit.view(source, {1, rows, pixels / rows, 1},
                             IndexMap(plane * pixels, {pixels}, {1}))),
         IndexMap(plane, {pixels}, {planes})});
  return pieces;
}

/// The convolution that transposes planes into pixels has a single output row.
static Value interleavePlanes(const WindowCall &call, Emitter &emit) {
  int64_t planes = call.getInputSize(0), pixels = call.getInputSize(1);
  Value result = call.op->getResult(0);
  auto image =
      result.use_empty() ? nullptr : dyn_cast<ViewOp>(*result.user_begin());
  Output same = getOutputLike(call.input);
  same.stage.rounding = call.output.stage.rounding;
  if (call.kind != WindowCall::Kind::Conv || call.getInputDepth() != 1 ||
      call.getOutputDepth() != planes || call.axes[0] != WindowAxis{planes} ||
      !call.axes[1].isPointwise() || !image || !isImage(image) ||
      getShape(image)[1] == 1 || pixels % getShape(image)[1] != 0 ||
      call.output.bits != same.bits || call.output.stage != same.stage ||
      !llvm::all_of(call.channels, [](const hw::ChannelScale &channel) {
        return channel == hw::ChannelScale();
      }))
    return nullptr;
  for (auto [index, weight] : llvm::enumerate(call.readWeights()))
    if (weight != (index % (planes + 1) == 0))
      return nullptr;
  return emit.assemble(
      getShape(result),
      copyPlanes(emit, call.input.value, planes, getShape(image)[1]));
}

/// Nor does a copy that transposes planes into pixels keep the image's rows.
static Value interleavePlanes(IdentityOp op, Emitter &emit) {
  constexpr int64_t mostPlanes = 8;
  auto image =
      op->hasOneUse() ? dyn_cast<AssembleOp>(*op->user_begin()) : nullptr;
  if (!op.isCopy() || !image || image->getNumOperands() != 1 ||
      !isImage(image) || getShape(image)[1] == 1)
    return nullptr;
  int64_t planes = getShape(image)[3], pixels = getNumElements(image) / planes;
  if (planes == 1 || planes > mostPlanes ||
      image.getMap(0) != IndexMap(0, {planes, pixels}, {1, planes}))
    return nullptr;
  Value interleaved =
      emit.assemble(getShape(image),
                    copyPlanes(emit, op.getIfm(), planes, getShape(image)[1]));
  // This view and the op's user cancel each other.
  return emit.view(interleaved, getShape(op), image.getMap(0));
}

static Value rewriteWindowOp(WindowOpInterface op, Emitter &emit,
                             const hw::Limits &limits) {
  WindowCall call(op);
  if (Value streamed = streamDense(call, emit, limits))
    return streamed;
  if (Value interleaved = interleavePlanes(call, emit))
    return interleaved;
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

/// Softmaxes and products keep 32 bits for each element, in a row for each
/// head. This gives each pixel of such an op a row, if it reads no neighbour.
static Value stackWidePixels(ComputeOpInterface op, Emitter &emit,
                             const hw::Limits &limits) {
  constexpr int64_t mostRows = 8, leastWidth = 16;
  Value result = op->getResult(0);
  int64_t height = getShape(result)[1], width = getShape(result)[2];
  auto window = dyn_cast<WindowOpInterface>(*op);
  bool isEncoded = isa<EncodedConv2DOp>(*op);
  if (height > mostRows || width < leastWidth ||
      height * width > limits.extent ||
      std::max(getBits(op->getOperand(0)), getBits(result)) != 32 ||
      op->hasAttr(bandRowsAttrName) ||
      !(isEncoded || isElementwise(op) ||
        (window && WindowCall(window).isPointwise())))
    return nullptr;
  SmallVector<Value> inputs =
      op->getOperands().take_front(isEncoded ? 1 : op.getNumInputs());
  auto countPixels = [](Value value) {
    return getShape(value)[1] * getShape(value)[2];
  };
  if (llvm::any_of(inputs, [&](Value input) {
        return countPixels(input) != 1 && countPixels(input) != height * width;
      }))
    return nullptr;
  for (Value &input : inputs)
    input = emit.reshape(input, {1, countPixels(input), 1, getShape(input)[3]});
  return emit.reshape(
      rebuild(emit, op, inputs, {1, height * width, 1, getShape(result)[3]})
          ->getResult(0),
      getShape(result));
}

static Value rewrite(ComputeOpInterface op, Emitter &emit,
                     const hw::Limits &limits) {
  if (Value stacked = stackWidePixels(op, emit, limits))
    return stacked;
  Value result = op->getResult(0);
  if (!isLarge(result) && !isLarge(op->getOperand(0)))
    return nullptr;
  if (auto windowed = dyn_cast<WindowOpInterface>(*op))
    return rewriteWindowOp(windowed, emit, limits);
  if (auto copy = dyn_cast<IdentityOp>(*op))
    if (Value interleaved = interleavePlanes(copy, emit))
      return interleaved;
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
  assembleStepsLate(body);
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

/// Whether some state of `function` can slide in `most` copies, but not in
/// `few`.
static bool slidesMore(func::FuncOp function, const hw::Limits &limits,
                       int64_t few, int64_t most) {
  if (function.getOps<StoreStateOp>().empty())
    return false;
  OwningOpRef<func::FuncOp> trial = function.clone();
  slideStateInPlace(trial->front(), limits, few);
  return slideStateInPlace(trial->front(), limits, most);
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
  // The few copies of a short state cost less than the one that they replace.
  constexpr int64_t fewCopies = 4, mostCopies = 32;
  const hw::Limits &limits = backend.getLimits();
  size_t numFaster = forms.size();
  tryForm([&](Block &body) {
    return restructure(body, backend) ||
           slidesMore(function, limits, fewCopies, mostCopies);
  });
  tryForm([&](Block &body) {
    if (!copyPiecesLate(body))
      return false;
    restructure(body, backend);
    return true;
  });
  slideStateInPlace(function.front(), limits, fewCopies);
  for (auto [index, form] : llvm::enumerate(forms))
    slideStateInPlace(form->front(), limits,
                      index < numFaster ? fewCopies : mostCopies);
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
