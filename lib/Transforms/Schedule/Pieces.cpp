//===- Pieces.cpp - Computing results piece by piece ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pieces.h"
#include "Dialect/EthosU/Annotations.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/OpUtils.h"
#include "Transforms/Utils/WindowCall.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace ethosu;

/// How many time steps go together. More read the input weights less often, but
/// keep more projected steps in SRAM.
constexpr size_t stepsInGroup = 3;

namespace {
/// Some channels of some pixels.
struct Slice {
  /// Nothing if `view` is not such a slice.
  static std::optional<Slice> get(ViewOp view);

  /// The same pixels, with all their channels, of a tensor as wide as the one
  /// that was sliced.
  Value selectPixels(Emitter &emit, Value tensor) {
    int64_t depth = getShape(tensor)[3];
    ArrayRef<int64_t> shape = getShape(view);
    SmallVector<int64_t> sizes{1, shape[1], shape[2], depth};
    return emit.view(tensor, sizes,
                     IndexMap(first * depth, sizes,
                              {0, rowStep * depth, columnStep * depth, 1}));
  }

  ViewOp view;
  int64_t first, rowStep, columnStep;
  hw::Range channels;
};
} // namespace

std::optional<Slice> Slice::get(ViewOp view) {
  if (!view || !isImage(view))
    return std::nullopt;
  IndexMap map = view.getMap();
  std::optional<SmallVector<int64_t>> strides = map.getStrides(getShape(view));
  int64_t depth = getShape(view.getSource())[3];
  int64_t begin = map.getOffset() % depth, end = begin + getShape(view)[3];
  if (!strides || (*strides)[1] % depth != 0 || (*strides)[2] % depth != 0 ||
      (*strides)[3] != 1 || end > depth)
    return std::nullopt;
  return Slice{view,
               map.getOffset() / depth,
               (*strides)[1] / depth,
               (*strides)[2] / depth,
               {begin, end}};
}

/// Whether each result of `op` depends only on its own pixel of each input.
static bool isSliceable(ComputeOpInterface op) {
  if (auto convolution = dyn_cast<Conv2DOp>(*op))
    return WindowCall(convolution).isPointwise();
  return isElementwise(op) && !op->hasAttr(bandRowsAttrName) &&
         llvm::all_of(op->getOperands(), [&](Value input) {
           return getNumElements(input) == 1 ||
                  getShape(input) == getShape(op->getResult(0));
         });
}

/// The users of `op`, if all are slices and together are no larger than its
/// result, so that computing them separately adds no work.
static SmallVector<Slice> getSlices(ComputeOpInterface op) {
  SmallVector<Slice> slices;
  int64_t unread = getNumElements(op->getResult(0));
  for (Operation *user : op->getUsers()) {
    std::optional<Slice> slice = Slice::get(dyn_cast<ViewOp>(user));
    if (!slice || getNumElements(slice->view) > unread)
      return {};
    unread -= getNumElements(slice->view);
    slices.push_back(*slice);
  }
  return slices;
}

/// Whether `slices` look like the gates of a recurrent layer: a few ranges of
/// the channels of a few vectors. A larger tensor has rows to cascade instead.
static bool areGates(ArrayRef<Slice> slices) {
  // Raising these cuts more ops, which may save SRAM but adds operations.
  constexpr size_t maxGates = 8, maxVectors = 16;
  return slices.size() <= maxGates && llvm::all_of(slices, [](Slice slice) {
           ArrayRef<int64_t> whole = getShape(slice.view.getSource());
           return slice.channels.size() < whole[3] &&
                  size_t(whole[1] * whole[2]) <= maxVectors;
         });
}

static Value emitSlice(ComputeOpInterface op, Slice slice) {
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  ViewOp view = slice.view;
  if (auto convolution = dyn_cast<Conv2DOp>(*op)) {
    WindowCall call(convolution);
    call.input.value = slice.selectPixels(emit, call.input.value);
    call.weights.value = emit.slice(call.weights.value, 0, slice.channels);
    call.channels = ArrayRef(call.channels)
                        .slice(slice.channels.begin, slice.channels.size())
                        .vec();
    return call.emit(emit);
  }
  auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value input) {
    return getNumElements(input) == 1
               ? input
               : emit.view(input, getShape(view), view.getMap());
  });
  return rebuild(emit, op, inputs, getShape(view))->getResult(0);
}

/// Erases `op` if it is unused, and then likewise the views that it read.
static void eraseIfUnused(Operation *op) {
  if (!op->use_empty())
    return;
  llvm::SmallSetVector<Operation *, 2> views;
  for (Value input : op->getOperands())
    if (auto view = input.getDefiningOp<ViewOp>())
      views.insert(view);
  op->erase();
  llvm::for_each(views, eraseIfUnused);
}

/// The time steps of a recurrent layer's projected input, in order, if there
/// are enough to make groups of. Each is some consecutive pixels.
static SmallVector<Slice> getSteps(Conv2DOp op) {
  if (!isSliceable(op))
    return {};
  SmallVector<Slice> steps = getSlices(op);
  std::ranges::sort(steps, {}, &Slice::first);
  int64_t next = 0, depth = getShape(op)[3];
  for (Slice &step : steps) {
    int64_t count = getNumElements(step.view);
    if (step.view.getMap() != IndexMap(next, {count}, {1}) || count % depth)
      return {};
    next += count;
  }
  return steps.size() >= 2 * stepsInGroup ? steps : SmallVector<Slice>();
}

/// A recurrent layer's result takes all its bytes from the first step on. If
/// the steps are put together in groups first, and the groups only at the end,
/// each can take the bytes of the inputs that have been read by then.
static void assembleLate(AssembleOp op) {
  size_t count = op.getPieces().size();
  int64_t size = getNumElements(op) / count;
  for (size_t index = 0; index < count; ++index)
    if (op.getMap(index) != IndexMap(index * size, {size}, {1}))
      return;
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  SmallVector<Piece> groups;
  for (size_t first = 0; first < count; first += stepsInGroup) {
    SmallVector<Piece> steps;
    for (size_t index = 0; index < std::min(stepsInGroup, count - first);
         ++index)
      steps.push_back({op.getPieces()[first + index], op.getMap(index)});
    int64_t length = steps.size() * size;
    groups.push_back({emit.copy(emit.assemble({1, 1, 1, length}, steps)),
                      IndexMap(first * size, {length}, {1})});
  }
  op.replaceAllUsesWith(emit.assemble(getShape(op), groups));
  op.erase();
}

void ethosu::assembleStepsLate(Block &body) {
  DenseMap<size_t, int64_t> inputBytes;
  for (Conv2DOp op : body.getOps<Conv2DOp>())
    if (size_t count = getSteps(op).size())
      inputBytes[count] = getNumBytes(op.getIfm());
  for (AssembleOp op : llvm::to_vector(body.getOps<AssembleOp>()))
    if (getNumBytes(op) <= inputBytes.lookup(op.getPieces().size()))
      assembleLate(op);
}

/// The view that `op` reads, if it is a dense layer on one run of a tensor's
/// bytes, and int32 ops could scale its sums.
static ViewOp getStepInput(Conv2DOp op) {
  auto view = op.getIfm().getDefiningOp<ViewOp>();
  WindowCall call(op);
  int64_t depth = call.getInputDepth();
  if (!view || !call.isPointwise() || getBits(view) != 8 ||
      view.getMap() != IndexMap(view.getMap().getOffset(), {depth}, {1}) ||
      call.output.stage.activation != hw::Activation::None ||
      !llvm::all_of(call.channels, [](const hw::ChannelScale &channel) {
        return llvm::isInt<32>(channel.bias);
      }))
    return nullptr;
  return view;
}

/// Has one convolution take the sums of `steps`, whose inputs follow each
/// other, and scales each step's sums by themselves.
static void joinSteps(ArrayRef<Conv2DOp> steps) {
  Conv2DOp earliest = *llvm::min_element(
      steps, [](Conv2DOp a, Conv2DOp b) { return a->isBeforeInBlock(b); });
  OpBuilder builder(earliest);
  Emitter emit(builder, earliest.getLoc());
  WindowCall joint(earliest);
  ViewOp first = getStepInput(steps.front());
  int64_t count = steps.size(), depth = joint.getInputDepth();
  joint.input.value =
      emit.view(first.getSource(), {1, 1, count, depth},
                IndexMap(first.getMap().getOffset(), {count * depth}, {1}));
  joint.output = Output::getPlain(32);
  for (hw::ChannelScale &channel : joint.channels)
    channel.scale = {};
  Value sums = joint.emit(emit);
  for (auto [index, step] : llvm::enumerate(steps)) {
    WindowCall call(step);
    for (auto [own, added] : llvm::zip_equal(call.channels, joint.channels))
      own.bias -= added.bias;
    builder.setInsertionPoint(step);
    int64_t column = index;
    step->getResult(0).replaceAllUsesWith(
        decompose::emitRescale(emit, emit.slice(sums, 2, {column, column + 1}),
                               call.channels, call.output));
  }
}

/// A converter that unrolls a recurrent layer gives each step a projection of
/// its own, with its own scales. Joining them reads the weights less often.
static bool joinUnrolledSteps(Block &body) {
  // By the sequence and the weights, each with the way to read it.
  llvm::MapVector<std::tuple<Value, Attribute, Value, Attribute>,
                  SmallVector<Conv2DOp>>
      layers;
  for (Conv2DOp op : body.getOps<Conv2DOp>())
    if (ViewOp view = getStepInput(op))
      layers[{view.getSource(), op.getInput(), op.getWeights(),
              op.getWeightInputAttr()}]
          .push_back(op);

  auto getOffset = [](Conv2DOp op) {
    return op.getIfm().getDefiningOp<ViewOp>().getMap().getOffset();
  };
  bool changed = false;
  for (SmallVector<Conv2DOp> &steps : llvm::make_second_range(layers)) {
    std::ranges::sort(steps, {}, getOffset);
    auto isGap = [&](Conv2DOp a, Conv2DOp b) {
      return getOffset(b) - getOffset(a) != getNumElements(a.getIfm());
    };
    if (steps.size() < 2 * stepsInGroup ||
        llvm::adjacent_find(steps, isGap) != steps.end())
      continue;
    for (ArrayRef<Conv2DOp> rest = steps; rest.size() >= stepsInGroup;
         rest = rest.drop_front(stepsInGroup))
      joinSteps(rest.take_front(stepsInGroup));
    changed = true;
  }
  return changed;
}

bool ethosu::projectInGroups(Block &body) {
  assembleStepsLate(body);
  bool changed = joinUnrolledSteps(body);
  for (Conv2DOp op : llvm::to_vector(body.getOps<Conv2DOp>())) {
    SmallVector<Slice> steps = getSteps(op);
    WindowCall call(op);
    Value input = call.input.value;
    OpBuilder builder(op);
    Emitter emit(builder, op.getLoc());
    int64_t depth = call.getInputDepth(), outputs = call.getOutputDepth();
    for (size_t index = 0; index < steps.size(); index += stepsInGroup) {
      auto group = MutableArrayRef(steps).drop_front(index).take_front(
          std::min(stepsInGroup, steps.size() - index));
      int64_t first = group.front().first;
      int64_t pixels = group.back().first - first +
                       getNumElements(group.back().view) / outputs;
      call.input.value =
          emit.view(input, {1, 1, pixels, depth},
                    IndexMap(first * depth, {pixels * depth}, {1}));
      Value projected = call.emit(emit);
      for (Slice &step : group)
        step.view.replaceAllUsesWith(
            emit.view(projected, getShape(step.view),
                      IndexMap((step.first - first) * outputs,
                               {getNumElements(step.view)}, {1})));
      changed = true;
    }
  }
  return changed;
}

bool ethosu::computeInPieces(Block &body) {
  // The ops whose results an op that has been cut reads.
  DenseSet<Operation *> feeders;
  auto ops = llvm::to_vector(body.getOps<ComputeOpInterface>());
  for (ComputeOpInterface op : llvm::reverse(ops)) {
    SmallVector<Slice> slices = getSlices(op);
    if (slices.size() < 2 || !(areGates(slices) || feeders.contains(op)) ||
        !isSliceable(op))
      continue;
    for (Slice &slice : slices) {
      slice.view.replaceAllUsesWith(emitSlice(op, slice));
      slice.view.erase();
    }
    for (Value input : op->getOperands()) {
      auto view = input.getDefiningOp<ViewOp>();
      feeders.insert((view ? view.getSource() : input).getDefiningOp());
    }
    eraseIfUnused(op);
  }
  return !feeders.empty();
}

bool ethosu::copyPiecesLate(Block &body) {
  // Each further form takes time to plan, so the empty part of a concatenation
  // must be at least this share of the largest tensor, for so many ops.
  constexpr int64_t leastShareDivisor = 4, leastOps = 3;
  DenseMap<Operation *, int64_t> positions;
  int64_t count = 0, largest = 0;
  for (Operation &op : body) {
    count += isa<ComputeOpInterface>(op);
    positions[&op] = count;
    if (isa<ComputeOpInterface, AssembleOp>(op))
      largest = std::max(largest, getNumBytes(op.getResult(0)));
  }

  bool changed = false;
  for (AssembleOp op : llvm::to_vector(body.getOps<AssembleOp>())) {
    SmallVector<OpOperand *> pieces(
        llvm::make_pointer_range(op->getOpOperands()));
    auto getPosition = [&](OpOperand *piece) {
      return positions.lookup(piece->get().getDefiningOp());
    };
    std::ranges::sort(pieces, {}, getPosition);
    int64_t empty = getNumBytes(op);
    size_t numEarly = 0;
    for (size_t index = 0; index + 1 < pieces.size(); ++index) {
      empty -= getNumBytes(pieces[index]->get());
      if (empty * leastShareDivisor >= largest &&
          getPosition(pieces[index + 1]) - getPosition(pieces[index]) >
              leastOps)
        numEarly = index + 1;
    }
    OpBuilder builder(op);
    for (OpOperand *piece : ArrayRef(pieces).take_front(numEarly)) {
      if (!isImage(piece->get()))
        continue;
      piece->set(Emitter(builder, op.getLoc()).copy(piece->get()));
      changed = true;
    }
  }
  return changed;
}
