//===- Shuffles.cpp - Reordering with the MAC array -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A copy that scatters single elements spends a bus transaction on each. A
// convolution whose filters each pick one input reads and writes whole pixels.
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Dialect/EthosU/Constants.h"
#include "Transforms/Utils/WindowCall.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

/// With fewer, the filters are larger than what they move, and never pay.
constexpr int64_t leastPixels = 4;

Value decompose::emitSelection(Emitter &emit, Operand input,
                               const WindowOptions &options,
                               ArrayRef<int64_t> picks) {
  SmallVector<int64_t> shape{std::ssize(picks), options.window.height,
                             options.window.width, getShape(input.value)[3]};
  std::vector<int64_t> weights(llvm::product_of(shape));
  for (auto [filter, pick] : llvm::enumerate(picks))
    weights[filter * weights.size() / picks.size() + pick] = 1;
  Output output = getOutputLike(input);
  output.stage.rounding = hw::Rounding::Natural;
  return emit.conv(input, emit.constant(shape, 8, weights), options,
                   hw::ChannelScale(), output);
}

static SmallVector<int64_t> getIndices(const IndexMap &map) {
  SmallVector<int64_t> indices;
  map.forEachIndex([&](int64_t index) { indices.push_back(index); });
  return indices;
}

static bool isComputedAndNarrow(ViewOp view) {
  return getBits(view) <= 16 && !ConstantView::get(view);
}

//===----------------------------------------------------------------------===//
// Shuffles of channels
//===----------------------------------------------------------------------===//

namespace {
/// A view that takes the same scattered channels of every pixel.
struct Shuffle {
  static std::optional<Shuffle> get(Value value);

  /// The source, with the view's pixels.
  Value getSource(Emitter &emit) {
    SmallVector<int64_t> shape(getShape(view));
    shape.back() = depth;
    return emit.reshape(view.getSource(), shape);
  }

  ViewOp view;
  int64_t depth;
  SmallVector<int64_t> channels;
};
} // namespace

std::optional<Shuffle> Shuffle::get(Value value) {
  // The filters grow with the square of the depth. By this one, the MAC array
  // is slower than the bus.
  constexpr int64_t mostDepth = 1024;
  auto view = value.getDefiningOp<ViewOp>();
  if (!view || !isImage(view) || !isComputedAndNarrow(view))
    return std::nullopt;
  int64_t count = getShape(view)[3], pixels = getNumElements(view) / count;
  int64_t depth = getNumElements(view.getSource()) / pixels;
  std::optional<IndexMap> first =
      IndexMap::getIdentity(count).then(view.getMap());
  if (count == 1 || pixels < leastPixels || !first ||
      depth * pixels != getNumElements(view.getSource()) ||
      std::max(depth, count) > mostDepth || first->getMaxIndex() >= depth ||
      first->getAxes().back().stride == 1 ||
      first->getAxes().back().stride == 0)
    return std::nullopt;
  SmallVector<IndexMap::Axis> axes{{pixels, depth}};
  llvm::append_range(axes, first->getAxes());
  if (IndexMap(first->getOffset(), axes) != view.getMap())
    return std::nullopt;
  return Shuffle{view, depth, getIndices(*first)};
}

/// Whether `user` had better read the channels where they are, skipping some.
static bool absorbs(Operation *user, const Shuffle &shuffle) {
  auto op = dyn_cast<Conv2DOp>(user);
  int64_t count = std::ssize(shuffle.channels);
  return op && getShape(op.getWeights())[3] == count &&
         llvm::SmallDenseSet<int64_t>(llvm::from_range, shuffle.channels)
                 .size() == size_t(count) &&
         (shuffle.depth - count) * getNumElements(op.getWeights()) <=
             2 * shuffle.depth * count * count;
}

static Value absorbShuffle(Conv2DOp op, Rewriter &emit) {
  std::optional<Shuffle> shuffle = Shuffle::get(op.getIfm());
  if (!shuffle || !absorbs(op, *shuffle))
    return {};
  WindowCall call(op);
  SmallVector<int64_t> shape(getShape(call.weights.value));
  size_t count = std::exchange(shape.back(), shuffle->depth);
  std::vector<int64_t> old = call.readWeights();
  std::vector<int64_t> weights(llvm::product_of(shape));
  for (auto [index, weight] : llvm::enumerate(old))
    weights[index / count * shuffle->depth + shuffle->channels[index % count]] =
        weight;
  call.setWeights(emit, shape, weights);
  call.input.value = shuffle->getSource(emit);
  return call.emit(emit);
}

static Value convolveShuffle(ViewOp op, Rewriter &emit) {
  std::optional<Shuffle> shuffle = Shuffle::get(op);
  if (!shuffle || llvm::all_of(op->getUsers(), [&](Operation *user) {
        return isa<ViewOp>(user) || absorbs(user, *shuffle);
      }))
    return {};
  return emit.improve({[&] {
    return emitSelection(emit, shuffle->getSource(emit), {}, shuffle->channels);
  }});
}

//===----------------------------------------------------------------------===//
// Transposes
//===----------------------------------------------------------------------===//

/// Reads `step` rows of the source at a time, as a shallow image. A window as
/// tall as that turns each of its columns into a pixel. Null if `op` is no such
/// transpose.
static Value emitTranspose(ViewOp op, int64_t step, Rewriter &emit) {
  // So many ops cover more bytes than a microcontroller has SRAM.
  constexpr int64_t mostOps = 8192;
  int64_t lanes = emit.limits.inputLanes;
  IndexMap map = op.getMap();
  SmallVector<IndexMap::Axis> from(map.getAxes()), to = from;
  auto *along = llvm::find_if(from, [&](IndexMap::Axis axis) {
    return axis.size >= leastPixels && 0 < axis.stride &&
           axis.stride <= lanes / 2;
  });
  if (along == from.end() || along == &from.back())
    return {};
  auto [rows, rowStride] = from.back();
  auto [width, depth] = *along;
  int64_t numMatrices = getNumElements(op) / (rows * width);
  if (rowStride < width * depth || rowStride % depth != 0 ||
      getNumElements(op.getSource()) % depth != 0 ||
      numMatrices * llvm::divideCeilSigned(rows, step) > mostOps)
    return {};

  int64_t stride = 1;
  for (IndexMap::Axis &axis : llvm::reverse(to))
    axis.stride = std::exchange(stride, stride * axis.size);
  size_t position = along - from.begin();
  int64_t pixelStride = to[position].stride;
  for (auto *axes : {&from, &to})
    (*axes)[position].size = axes->back().size = 1;
  SmallVector<Piece> pieces;
  for (auto [source, target] : llvm::zip_equal(
           getIndices({map.getOffset(), from}), getIndices({0, to}))) {
    int64_t channel = source % depth;
    for (int64_t row = 0; row < rows; row += step) {
      int64_t height = std::min(step, rows - row);
      Value image = emit.view(op.getSource(), {1, height, width, depth},
                              {source - channel + row * rowStride,
                               {height, width * depth},
                               {rowStride, 1}});
      pieces.push_back({emitSelection(emit, image, {{height, 1}},
                                      getIndices({channel, {{height, depth}}})),
                        {target + row, {width, height}, {pixelStride, 1}}});
    }
  }
  return emit.assemble(getShape(op), pieces);
}

/// A taller window takes fewer ops, and more multiplications by zero.
static Value convolveTranspose(ViewOp op, Rewriter &emit) {
  if (!isComputedAndNarrow(op) || getShape(op).empty() ||
      getShape(op).back() == 1 ||
      llvm::all_of(op->getUsers(), llvm::IsaPred<ViewOp>))
    return {};
  int64_t lanes = emit.limits.inputLanes;
  return emit.improve({[&] { return emitTranspose(op, 2 * lanes, emit); },
                       [&] { return emitTranspose(op, lanes, emit); }});
}

void decompose::populateShufflePatterns(RewriteSet &patterns) {
  patterns.add("absorb-shuffle", absorbShuffle);
  patterns.add("convolve-shuffle", convolveShuffle);
  patterns.add("convolve-transpose", convolveTranspose);
}
