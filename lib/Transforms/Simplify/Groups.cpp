//===- Groups.cpp - Grouped convolutions ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// TOSA has no grouped convolution, so converters slice the channels, convolve
// each group and concatenate the results. This finds the one convolution again.
// Each `join` gives its pieces side by side on the last axis, or null.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Simplify.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;

/// The ops that make `pieces`, if all are an `Op` with the same types and, but
/// for those that are `own`, the same attributes. Otherwise none.
template <typename Op>
static SmallVector<Op> getAlike(ArrayRef<Value> pieces,
                                ArrayRef<StringRef> own = {}) {
  auto getCommon = [&](Op op) {
    NamedAttrList attributes(op->getAttrDictionary());
    for (StringRef name : own)
      attributes.erase(name);
    return attributes;
  };
  SmallVector<Op> ops;
  for (Value piece : pieces) {
    Op op = ops.emplace_back(piece.getDefiningOp<Op>());
    if (!op || piece.getType() != pieces.front().getType() ||
        !llvm::equal(op->getOperandTypes(), ops.front()->getOperandTypes()) ||
        getCommon(op) != getCommon(ops.front()))
      return {};
  }
  return ops;
}

template <typename Op>
static SmallVector<Value> getInputs(ArrayRef<Op> ops) {
  return llvm::map_to_vector(ops, [](Op op) { return op->getOperand(0); });
}

/// Each view must go on where the one before it ends.
static Value joinViews(Emitter &emit, ArrayRef<Value> pieces) {
  SmallVector<ViewOp> views = getAlike<ViewOp>(pieces, {"map"});
  if (views.empty() || !llvm::all_equal(getInputs<ViewOp>(views)))
    return {};
  SmallVector<int64_t> shape(getShape(pieces.front()));
  IndexMap first = views.front().getMap();
  std::optional<SmallVector<int64_t>> strides = first.getStrides(shape);
  if (!strides)
    return {};
  strides->back() = 1;
  for (auto [i, view] : llvm::enumerate(views))
    if (view.getMap() != IndexMap(first.getOffset() + int64_t(i) * shape.back(),
                                  shape, *strides))
      return {};
  shape.back() *= std::ssize(views);
  return emit.view(views.front().getSource(), shape,
                   IndexMap(first.getOffset(), shape, *strides));
}

static Value joinInputs(Emitter &emit, ArrayRef<Value> pieces) {
  SmallVector<PadOp> pads = getAlike<PadOp>(pieces);
  if (pads.empty())
    return joinViews(emit, pieces);
  PadOp first = pads.front();
  SmallVector<int64_t> after = first.getAfter();
  if (first.getBefore().back() != 0 || after.back() != 0)
    return {};
  Value source = joinInputs(emit, getInputs<PadOp>(pads));
  return source ? emit.pad(source, first.getBefore(), after, first.getValue())
                : Value();
}

/// The stage that serves all of `groups`, if there is one. A second rounding
/// has no effect up to a shift of 31, so such a group may have dropped it.
static std::optional<OutputStage> joinStages(ArrayRef<Conv2DOp> groups) {
  auto roundsTwice = [](Conv2DOp op) {
    return op.getOutput().rounding == hw::Rounding::TFL;
  };
  bool anyRoundsTwice = llvm::any_of(groups, roundsTwice);
  SmallVector<OutputStage> stages;
  for (Conv2DOp op : groups) {
    OutputStage &stage = stages.emplace_back(op.getOutput());
    if (anyRoundsTwice && stage.rounding == hw::Rounding::Natural &&
        getBits(op.getIfm()) == 8 &&
        llvm::all_of(op.getChannelScales(), [](hw::ChannelScale channel) {
          return channel.scale.shift <= 31;
        }))
      stage.rounding = hw::Rounding::TFL;
  }
  return llvm::all_equal(stages) ? std::optional(stages.front()) : std::nullopt;
}

/// Sums of int16 may take 48 bits with short multipliers, but then no group can
/// have a long one.
static bool mayHaveWideSums(Conv2DOp op) {
  return getBits(op.getIfm()) == 16 &&
         llvm::all_of(op.getMultiplier(), llvm::isUInt<15>);
}

static Value joinConvolutions(Emitter &emit, ArrayRef<Value> pieces) {
  SmallVector<Conv2DOp> groups =
      getAlike<Conv2DOp>(pieces, {"bias", "multiplier", "shift", "output"});
  if (groups.empty() ||
      !llvm::all_equal(llvm::map_range(groups, mayHaveWideSums)))
    return {};
  std::optional<OutputStage> stage = joinStages(groups);
  Value input = stage ? joinInputs(emit, getInputs<Conv2DOp>(groups)) : Value();
  if (!input)
    return {};
  Conv2DOp first = groups.front();
  InputAttr format = first.getWeightInputAttr();
  std::vector<int64_t> weights;
  std::vector<hw::ChannelScale> channels;
  for (Conv2DOp op : groups) {
    for (int64_t weight :
         ConstantView::get(op.getWeights())->read<int64_t>(format))
      weights.push_back(weight + format.getZeroPoint());
    llvm::append_range(channels, op.getChannelScales());
  }
  SmallVector<int64_t> filter(getShape(first.getWeights()));
  filter.front() *= std::ssize(groups);
  return emit.conv(
      {input, first.getInputFormat(0)},
      {emit.constant(filter, getBits(first.getWeights()), weights), format},
      WindowOptions::get(first), channels, {getBits(first), *stage});
}

static Value joinGroups(Emitter &emit, ArrayRef<Value> pieces) {
  if (pieces.size() < 2 ||
      llvm::any_of(pieces, [&](Value x) { return !x.hasOneUse(); }))
    return {};
  // Each group may have a CLAMP or a TABLE of its own.
  SmallVector<IdentityOp> activations = getAlike<IdentityOp>(pieces);
  if (activations.empty())
    return joinConvolutions(emit, pieces);
  IdentityOp first = activations.front();
  Value joined = joinGroups(emit, getInputs<IdentityOp>(activations));
  return joined ? emit.identity({joined, first.getInputFormat(0)},
                                {getBits(first), first.getOutput()},
                                first.getScale())
                : Value();
}

static Value joinConcatenation(AssembleOp op, Rewriter &emit) {
  SmallVector<Value> pieces = op.getPieces();
  ArrayRef<int64_t> whole = getShape(op), part = getShape(pieces.front());
  if (whole.empty() || part.size() != whole.size() ||
      part.drop_back() != whole.drop_back())
    return {};
  SmallVector<int64_t> origin(whole.size(), 0);
  for (size_t index = 0; index < pieces.size();
       ++index, origin.back() += part.back())
    if (op.getMap(index) != IndexMap::getSlice(whole, origin, part))
      return {};
  return joinGroups(emit, pieces);
}

void simplify::populateGroupPatterns(RewriteSet &patterns) {
  patterns.add("join-groups", joinConcatenation);
}
