//===- TransposeConv.cpp - Expand transposed convolutions -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The outputs of one phase, which lie a stride apart, all use the same taps. So
// each phase is a plain convolution, and nothing is multiplied by an inserted
// zero.
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

namespace {
/// Neighbouring phases along one axis, which one convolution computes. Its
/// output `i` reads the inputs `i + reach`.
struct Phases {
  Phases(TransposeConv2DOp op, unsigned axis, hw::Range phases);

  /// The tap that the `step`-th input of a window has in the `index`-th phase.
  std::optional<int64_t> getTap(int64_t index, int64_t step) const {
    int64_t tap = phases.begin + index - offset - stride * (reach.begin + step);
    return 0 <= tap && tap < taps ? std::optional(tap) : std::nullopt;
  }
  hw::Range getInputs() const { return {reach.begin, reach.end + outputs - 1}; }

  hw::Range phases, reach;
  int64_t stride, offset, taps, outputs;
};
} // namespace

Phases::Phases(TransposeConv2DOp op, unsigned axis, hw::Range phases)
    : phases(phases), stride(op.getStride()[axis]),
      offset(op.getOffset()[axis]), taps(getShape(op.getWeights())[axis + 1]),
      outputs(llvm::divideCeilSigned(getShape(op)[axis + 1] - phases.begin,
                                     stride)) {
  reach = {llvm::divideCeilSigned(phases.begin - offset - taps + 1, stride),
           llvm::divideFloorSigned(phases.end - 1 - offset, stride) + 1};
  if (reach.empty() || getInputs().end <= 0 ||
      getInputs().begin >= getShape(op.getIfm())[axis + 1]) {
    // No input reaches these outputs, so any window of zeros will do.
    reach = {0, 1};
    taps = 0;
  }
}

/// The filters of all of `columns` follow each other, as their outputs do.
static Value getWeights(TransposeConv2DOp op, ArrayRef<int64_t> source,
                        const Phases &rows, const Phases &columns,
                        Emitter &emit) {
  ArrayRef<int64_t> from = getShape(op.getWeights());
  int64_t depth = from[3];
  SmallVector<int64_t> shape{columns.phases.size() * from[0], rows.reach.size(),
                             columns.reach.size(), depth};
  std::vector<int64_t> weights(llvm::product_of(shape),
                               op.getWeightInput().getZeroPoint());
  for (int64_t i = 0; i * depth < std::ssize(weights); ++i) {
    int64_t filter = i / (shape[1] * shape[2]);
    std::optional<int64_t> y = rows.getTap(0, i / shape[2] % shape[1]);
    std::optional<int64_t> x = columns.getTap(filter / from[0], i % shape[2]);
    if (y && x)
      std::copy_n(
          &source[((filter % from[0] * from[1] + *y) * from[2] + *x) * depth],
          depth, &weights[i * depth]);
  }
  return emit.constant(shape, getBits(op.getWeights()), weights);
}

static Piece convolve(TransposeConv2DOp op, ArrayRef<int64_t> weights,
                      const Phases &rows, const Phases &columns,
                      Emitter &emit) {
  Value input = op.getIfm();
  auto crop = [&](unsigned axis, hw::Range read) {
    hw::Range kept{std::max<int64_t>(read.begin, 0),
                   std::min(read.end, getShape(input)[axis])};
    input = emit.slice(input, axis, kept);
    return std::pair(kept.begin - read.begin, read.end - kept.end);
  };
  auto [top, bottom] = crop(1, rows.getInputs());
  auto [left, right] = crop(2, columns.getInputs());
  std::vector<hw::ChannelScale> channels, own = op.getChannelScales();
  for (int64_t i = 0; i < columns.phases.size(); ++i)
    llvm::append_range(channels, own);
  Value result = emit.conv(
      {input, op.getInput()},
      {getWeights(op, weights, rows, columns, emit), op.getWeightInput()},
      {{}, {top, left, bottom, right}}, channels,
      {getBits(op), op.getOutput()});

  ArrayRef<int64_t> shape = getShape(op);
  int64_t row = shape[2] * shape[3];
  return {result,
          IndexMap(rows.phases.begin * row + columns.phases.begin * shape[3],
                   getShape(result),
                   {shape[1] * row, rows.stride * row,
                    columns.stride * shape[3], 1})};
}

/// Few filters leave the MAC array idle, which the other phases of the same row
/// can fill, at the price of a window that covers them all.
static SmallVector<Phases> groupColumns(TransposeConv2DOp op,
                                        const hw::Limits &limits) {
  int64_t stride = op.getStride()[1], width = getShape(op)[2];
  auto getCost = [&](const Phases &group) {
    return group.reach.size() *
           llvm::alignTo(group.phases.size() * getShape(op)[3],
                         limits.microBlock.depth);
  };
  SmallVector<Phases> apart;
  for (int64_t phase = 0; phase < std::min(stride, width); ++phase)
    apart.emplace_back(op, 1, hw::Range{phase, phase + 1});
  Phases together(op, 1, {0, stride});
  if (width % stride == 0 &&
      getCost(together) <= llvm::sum_of(llvm::map_range(apart, getCost)))
    return {together};
  return apart;
}

static Value expandTransposeConv(TransposeConv2DOp op, Rewriter &emit) {
  std::vector<int64_t> weights =
      ConstantView::get(op.getWeights())->read<int64_t>();
  SmallVector<Phases> groups = groupColumns(op, emit.limits);
  SmallVector<Piece> pieces;
  for (int64_t phase : llvm::seq(std::min(op.getStride()[0], getShape(op)[1])))
    for (const Phases &columns : groups)
      pieces.push_back(convolve(op, weights, Phases(op, 0, {phase, phase + 1}),
                                columns, emit));
  return emit.assemble(getShape(op), pieces);
}

void decompose::populateTransposeConvPatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-transpose-conv", expandTransposeConv);
}
