//===- Scales.cpp - Fit scales and output stages to a U85 -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms.h"
#include "Transforms/Decompose/Decompose.h"
#include "Transforms/Utils/WindowCall.h"
#include "U85Backend.h"

using namespace mlir;
using namespace ethosu;

/// Passes the promise of `op` on to the op that makes `result`.
static Value keepPromise(Operation *op, Value result) {
  return hasNoOverflow(op) ? assumeNoOverflow(result) : result;
}

static Value fitOutput(ComputeOpInterface op, Rewriter &emit) {
  auto scaled = dyn_cast<ScaledOpInterface>(*op);
  Output output = getOutput(op);
  if (!scaled || u85::fitsOutputUnit(output))
    return {};
  OutputStage &stage = output.stage;
  if (stage.activation != hw::Activation::None && !stage.table) {
    Output bare{
        16,
        {.rounding = stage.rounding,
         .activation = std::exchange(stage.activation, hw::Activation::None)}};
    return emit.identity(
        keepPromise(op, rebuild(emit, scaled, bare)->getResult(0)), output);
  }
  // The register is too short for the zero point, so that becomes an operand.
  Value wide = keepPromise(
      op,
      rebuild(emit, scaled, {32, {.rounding = stage.rounding}})->getResult(0));
  Value zeroPoint = emit.scalar(wide, std::exchange(stage.zeroPoint, 0));
  return keepPromise(op, emit.binary(BinaryKind::Add, wide, zeroPoint, output));
}

/// With a longer multiplier, or two roundings, the sums fit 32 bits. So they
/// are stored, and scaled by an op with narrow accumulators.
static Value fitLongScales(ComputeOpInterface op, Rewriter &emit) {
  if (!u85::hasWideAccumulators(op))
    return {};
  auto scaled = cast<ScaledOpInterface>(*op);
  std::vector<hw::ChannelScale> channels = scaled.getScales();
  Output output = getOutput(op);
  if (allowsWideSums(channels, output))
    return {};

  if (auto shortened = u85::shorten(channels, output.stage.rounding)) {
    output.stage.rounding = hw::Rounding::Natural;
    ScaledOpInterface copy = rebuild(emit, scaled, output);
    copy.setScales(*shortened);
    return keepPromise(op, copy->getResult(0));
  }
  SmallVector<hw::ChannelScale> biases;
  biases.reserve(channels.size());
  for (hw::ChannelScale &channel : channels)
    biases.push_back({std::exchange(channel.bias, 0)});
  ScaledOpInterface sums = rebuild(emit, scaled, Output::getPlain(32));
  sums.setScales(biases);
  return keepPromise(op, emit.rescale(sums->getResult(0), channels, output));
}

/// The NPU loads its accumulators from an image of their own width.
static Value fitRescale(RescaleOp op, Rewriter &emit) {
  Operand input = getInput(op);
  Output output = getOutput(op);
  unsigned bits = getBits(input.value), needed = std::max(output.bits, 32u);
  hw::Shape shape = getFeatureMapShape(op);
  if ((bits == 8 && needed == 32) ||
      (bits == 32 && shape.depth > emit.limits.extent))
    return decompose::expandRescale(op, emit);
  if (bits >= needed && isImage(op))
    return {};
  if (bits < needed)
    input = emit.cast(widen(emit, input), needed);
  input.value =
      emit.reshape(input.value, {1, shape.height, shape.width, shape.depth});
  return emit.reshape(
      keepPromise(op, emit.rescale(input, op.getScales(), output)),
      getShape(op));
}

void u85::populateScalePatterns(RewriteSet &patterns) {
  patterns.addRequired("fit-rescale", fitRescale);
  patterns.addRequired("fit-long-scales", fitLongScales);
  patterns.addRequired("fit-output", fitOutput);
}
