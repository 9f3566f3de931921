//===- ProvenGround.cpp - What Arm's compiler relies on -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each setting here has a meaning that the simulator follows, but only a manual
// or a formula vouches for it: no stream from Arm's compiler depends on it.
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Errors.h"
#include "U85Stream.h"

using namespace ethosu;
using namespace ethosu::u85;

using Kind = OperationKind;

static void checkPlace(Checker &check, const KernelOperation &op,
                       const Operand &map) {
  auto [height, width, depth] = map.shape;
  check.require(!map.hasThreeTiles, "tiles: three tiles are unproven");
  check.require(width <= map.width0, "tiles: tiles side by side are unproven");
  check.require(&map != &op.ifm2 || height <= map.height0,
                "tiles: a second tile is unproven for IFM2");

  bool isBricked = map.layout == Layout::NHCWB16;
  bool hasInnerAxis = isBricked ? depth > brickDepth : width > 1;
  check.require(
      (height == 1 || map.strideY > 0) &&
          (!hasInnerAxis || (isBricked ? map.strideC : map.strideX) > 0),
      "strides: a zero or negative stride is unproven");
}

static void checkArithmetic(Checker &check, const KernelOperation &op) {
  RoundingMode rounding = op.ofmScale.rounding;
  check.require(rounding != RoundingMode::DoubleUpward &&
                    rounding != RoundingMode::TowardZero,
                "rounding: rounding twice upward, or toward zero, is unproven");
  check.require(op.table != TableKind::Int8ToInt16,
                "table: one from int8 to int16 is unproven");
  check.require(!hasWeightStream(op.kind) || op.scales,
                "scales: a weight stream without a scale stream is unproven");
  if (rounding != RoundingMode::Double)
    return;
  check.require(
      op.ofmScale.headroom == 0,
      "rounding: moving the first of the output's roundings is unproven");
  // Up to this shift there is no second rounding.
  bool roundsOnce = !op.scales && op.ofmScale.shift <= 31;
  check.require(!isWindowed(op.kind) || op.accumulators.bits == 32 ||
                    roundsOnce,
                "rounding: double rounding of 48-bit accumulators is unproven");
}

static void checkOperation(Checker &check, const KernelOperation &op) {
  check.require(op.kind != Kind::ArgMaxY && op.kind != Kind::ResizeReplicate,
                "mode: this one is unproven");
  check.require(op.upscale != Upscale::Nearest,
                "mode: nearest-neighbour upscaling is unproven");
  check.require(op.kind != Kind::MatMul || op.shape.height == 1,
                "mode: weights in IFM2 are proven only for one row");
  check.require(
      op.kind != Kind::ReduceSum ||
          (op.window == Window() && !op.ifm.zeroPoint),
      "mode: a sum over the channels is proven only with a 1x1 kernel "
      "and no zero point");
  check.require(!op.isReoriented() || op.ofm.elementBytes < 8,
                "mode: transposing or reversing 64-bit data is unproven");
  check.require(!isWindowed(op.kind) || !op.readsIfm() || !op.ifm.isUInt16(),
                "mode: a convolution or a pool of uint16 is unproven");

  check.require(!isResize(op.kind) ||
                    (op.sampling[0].step && op.sampling[1].step),
                "mode: a resize with a step of 0 is unproven");
  for (const Operand *input : op.getInputs())
    if (input->isInMemory())
      checkPlace(check, op, *input);
  if (op.ofm.isInMemory())
    checkPlace(check, op, op.ofm);
  if (!op.accumulators.areWithheld)
    checkArithmetic(check, op);
}

llvm::Error u85::checkProvenGround(const CommandList &stream) {
  for (auto [index, command] : llvm::enumerate(stream.commands)) {
    Checker check;
    check.require(index != stream.staleChainHead,
                  "H6: the chain starts without writing its registers afresh, "
                  "which Arm lists as a defect of Vela 4.0");
    if (const auto *op = std::get_if<KernelOperation>(&command))
      checkOperation(check, *op);
    if (const auto *dma = std::get_if<Dma>(&command))
      check.require(dma->rank == 1 || dma->isIndexed(),
                    "mode: a copy with strides but no indices is unproven");
    if (check.hasFailed())
      return blame(stream, index, check.getError());
  }
  return llvm::Error::success();
}
