//===- Rescale.cpp - A scale for each channel -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decompose.h"
#include "Dialect/EthosU/LayerOps.h"

#include <map>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::decompose;

Value decompose::getChannelConstant(Emitter &emit, ArrayRef<int64_t> values) {
  if (llvm::all_equal(values))
    return emit.constant({}, 32, values);
  return emit.constant(std::ssize(values), 32, values);
}

Value decompose::scaleByShifts(
    Emitter &emit, ArrayRef<hw::ChannelScale> channels, const Output &output,
    function_ref<Value(ArrayRef<int64_t>, uint32_t, const Output &)> scale) {
  std::map<uint32_t, SmallVector<int64_t>> multipliers;
  for (auto [index, channel] : llvm::enumerate(channels))
    multipliers.try_emplace(channel.scale.shift, channels.size(), 0)
        .first->second[index] = channel.scale.multiplier;

  Output wide{32, {.rounding = output.stage.rounding}};
  Value total;
  for (auto [index, entry] : llvm::enumerate(multipliers)) {
    Value product = scale(entry.second, entry.first,
                          multipliers.size() == 1 ? output : wide);
    bool isLast = index + 1 == multipliers.size();
    total = total ? emit.binary(BinaryKind::Add, total, product,
                                isLast ? output : wide)
                  : product;
    // Each channel adds zeros to its one product.
    if (index > 0 && (!isLast || output.stage.zeroPoint == 0))
      assumeNoOverflow(total);
  }
  return total;
}

Value decompose::emitRescale(Emitter &emit, Value sums,
                             ArrayRef<hw::ChannelScale> channels,
                             const Output &output) {
  auto biases = llvm::map_to_vector(channels, [](auto &c) { return c.bias; });
  if (llvm::any_of(biases, [](int64_t bias) { return bias != 0; }))
    sums = combineInRange(emit, BinaryKind::Add, sums,
                          getChannelConstant(emit, biases));
  return scaleByShifts(
      emit, channels, output,
      [&](ArrayRef<int64_t> multipliers, uint32_t shift, const Output &stage) {
        return emit.binary(BinaryKind::Mul, sums,
                           getChannelConstant(emit, multipliers), stage,
                           {1, shift});
      });
}

Value decompose::expandRescale(RescaleOp op, Rewriter &emit) {
  Operand input(op.getIfm(), op.getInput());
  Output output{getBits(op), op.getOutput()};
  if (getBits(input.value) == 32)
    return emitRescale(emit, input.value, op.getChannelScales(), output);

  // A depthwise convolution by ones has a bias and a scale for each channel.
  hw::Shape shape = getFeatureMapShape(input.value);
  Value image =
      emit.reshape(input.value, {1, shape.height, shape.width, shape.depth});
  return emit.reshape(
      emit.depthwise(input.with(image),
                     emit.constant({shape.depth, 1, 1, 1}, 8, 1), {},
                     op.getChannelScales(), output),
      getShape(op));
}

void decompose::populateRescalePatterns(RewriteSet &patterns) {
  patterns.addRequired("expand-rescale", expandRescale);
}
