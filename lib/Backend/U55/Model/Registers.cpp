//===- Registers.cpp - Where operations lie in the registers --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Registers.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace ethosu::u55;
using namespace ethosu::u55::encoding;

static Register after(Register reg, unsigned distance) {
  return Register(reg + distance);
}

void RegisterMapper::mapScale(Register reg, Scale &scale) {
  file.map({reg, 0, 32}, scale.multiplier);
  file.map({reg, 32, 6}, scale.shift);
}

void RegisterMapper::mapType(FeatureMap &type, Register precision,
                             Register zeroPoint) {
  file.map({precision, 0, 1}, type.isSigned);
  unsigned size = Log2_32(type.elementBytes);
  file.mapChoice({precision, precision == OFM_PRECISION ? 1u : 2u, 2}, size,
                 2u);
  type.elementBytes = 1 << size;
  file.mapElement(zeroPoint, type.zeroPoint, type.isSigned);
}

void RegisterMapper::mapPlace(FeatureMap &place, Register precision,
                              Register first) {
  file.mapPlace(place, precision, first,
                Log2_64(target.getLimits().regionBytes));
}

/// After `region` come a base and a length for each core.
void RegisterMapper::mapStreams(SmallVectorImpl<Span> &streams,
                                Register region) {
  streams.resize(target.getNumCores());
  file.map(region, streams[0].region);
  for (unsigned core = 0; core < streams.size(); ++core) {
    file.map(after(region, 2 * core + 2), streams[core].length);
    if (streams[core].length == 0)
      continue;
    file.map(after(region, 2 * core + 1), streams[core].offset);
    streams[core].region = streams[0].region;
  }
}

void RegisterMapper::mapOutputScale(KernelOperation &op) {
  file.mapChoice({OFM_PRECISION, 14, 2}, op.rounding, Rounding::Natural);
  if (file.exchange({OFM_PRECISION, 8, 1}, op.ofmScale.has_value())) {
    op.ofmScale = op.ofmScale.value_or(Scale());
    mapScale(OFM_SCALE, *op.ofmScale);
  } else if (isElementwise(op.kind)) {
    file.refresh(OFM_SCALE, 1);
  } else if (readsScaleStreams(op)) {
    mapStreams(op.scales, SCALE_REGION);
  }
}

void RegisterMapper::mapOperandScaling(KernelOperation &op) {
  file.mapChoice({IFM_PRECISION, 8, 2}, op.operandScaling,
                 OperandScaling::ScaleB);
  file.mapChoice({IFM_PRECISION, 14, 2}, op.operandRounding, Rounding::Natural);
  if (op.operandScaling == OperandScaling::Factors) {
    file.map({OPA_SCALE, 0, 32}, op.operandScale.multiplier);
    file.map(OPB_SCALE, op.factorB);
  } else {
    mapScale(OPA_SCALE, op.operandScale);
    file.refresh(OPB_SCALE, 0);
  }
}

void RegisterMapper::mapSecondOperand(KernelOperation &op) {
  mapType(op.ifm2, IFM2_PRECISION, IFM2_ZERO_POINT);
  file.map({IFM2_BROADCAST, 6, 1}, op.reversed);
  if (file.exchange({IFM2_BROADCAST, 7, 1}, op.scalar.has_value())) {
    op.scalar = op.scalar.value_or(0);
    file.mapElement(IFM2_SCALAR, *op.scalar, op.ifm2.isSigned);
    file.refresh(IFM2_IB_START,
                 U55Target::outputBanks +
                     target.getInputBanks(op, op.block, op.traversal));
    return;
  }
  mapPlace(op.ifm2, IFM2_PRECISION, IFM2_WIDTH0_M1);
  file.map(IFM2_IB_START, op.shram.input2Start);
  for (unsigned axis = 0; axis < 3; ++axis) {
    bool broadcasts = file.exchange({IFM2_BROADCAST, axis, 1},
                                    op.ifm2.shape[axis] != op.ofm.shape[axis]);
    op.ifm2.shape[axis] = broadcasts ? 1 : op.ofm.shape[axis];
  }
}

void RegisterMapper::mapActivation(KernelOperation &op) {
  constexpr uint64_t tanh = 3, sigmoid = 4, firstTable = 16, int8Range = 3;
  const uint64_t codes[] = {0, tanh, sigmoid, firstTable + op.tableSlot};
  Field function(ACTIVATION, 0, 5), range(ACTIVATION, 12, 3);
  uint64_t code = file.exchange(function, codes[unsigned(op.activation)]);
  if (code >= firstTable) {
    op.activation = Activation::Table;
    op.tableSlot = code - firstTable;
  } else if (code == tanh || code == sigmoid) {
    op.activation = code == tanh ? Activation::Tanh : Activation::Sigmoid;
  } else if (code) {
    file.refuse(function, code);
  }

  uint64_t forced = file.exchange(range, op.int8TableIndex ? int8Range : 0);
  if (forced && forced != int8Range)
    file.refuse(range, forced);
  op.int8TableIndex = forced;

  if (!isClamped(op)) {
    // Older releases of Arm's compiler leave a zero point that has no effect.
    op.ofm.zeroPoint = 0;
    file.refresh(ACTIVATION_MIN, 0x8000);
    file.refresh(ACTIVATION_MAX, 0x7FFF);
    return;
  }
  file.mapElement(ACTIVATION_MIN, op.activationMin, op.ofm.isSigned);
  file.mapElement(ACTIVATION_MAX, op.activationMax, op.ofm.isSigned);
}

void RegisterMapper::mapBlock(KernelOperation &op) {
  file.map(OFM_BLK_HEIGHT_M1, op.block.height, 1);
  file.map(OFM_BLK_WIDTH_M1, op.block.width, 1);
  file.map(OFM_BLK_DEPTH_M1, op.block.depth, 1);
  file.map(IFM_IB_END, op.shram.inputEnd);
  file.map(AB_START, op.shram.accumulatorStart);
  if (isElementwise(op.kind))
    file.refresh(ACC_FORMAT, 0);
  else
    file.mapChoice(ACC_FORMAT, op.shram.accumulator, Accumulator::Int40);
  file.map(BLOCKDEP, op.blockDependency);
}

void RegisterMapper::map(KernelOperation &op) {
  if (target.getNumCores() > 1)
    file.mapConstant(PARALLEL_MODE, 1);
  mapType(op.ifm, IFM_PRECISION, IFM_ZERO_POINT);
  mapPlace(op.ifm, IFM_PRECISION, IFM_WIDTH0_M1);
  file.map(IFM_DEPTH_M1, op.ifm.shape.depth, 1);
  file.mapChoice(IFM_UPSCALE, op.upscale, Upscale::Zeros);

  mapType(op.ofm, OFM_PRECISION, OFM_ZERO_POINT);
  mapPlace(op.ofm, OFM_PRECISION, OFM_WIDTH0_M1);
  file.map(OFM_HEIGHT_M1, op.ofm.shape.height, 1);
  file.map(OFM_WIDTH_M1, op.ofm.shape.width, 1);
  file.map(OFM_DEPTH_M1, op.ofm.shape.depth, 1);

  if (!isElementwise(op.kind)) {
    file.mapPadding(op.padding, IFM_PAD_TOP);
    file.mapWindow(op.window, op.traversal, KERNEL_WIDTH_M1);
  }
  // No register holds the height or the width of the IFM.
  for (unsigned axis : {0, 1})
    op.ifm.shape[axis] =
        ceilDiv(op.getReach(axis), op.upscale == Upscale::None ? 1 : 2);

  if (hasWeights(op.kind))
    mapStreams(op.weights, WEIGHT_REGION);
  mapOutputScale(op);
  mapActivation(op);
  mapBlock(op);
  if (op.kind == OperationKind::Add || op.kind == OperationKind::Sub)
    mapOperandScaling(op);
  if (isBinary(op.kind))
    mapSecondOperand(op);
}

void RegisterMapper::map(Dma &dma) {
  // The upper bits select a source in SHRAM, and copies of several dimensions.
  file.mapConstant({DMA0_SRC_REGION, 8, 3}, 0);
  file.mapConstant({DMA0_DST_REGION, 9, 2}, 0);

  file.map({DMA0_SRC_REGION, 0, 3}, dma.source.region);
  if (file.exchange({DMA0_DST_REGION, 8, 1},
                    dma.destination.region == shramRegion)) {
    constexpr uint64_t bothCores = 3;
    file.mapConstant({DMA0_DST_REGION, 0, 3}, bothCores);
    dma.destination.region = shramRegion;
  } else {
    file.map({DMA0_DST_REGION, 0, 3}, dma.destination.region);
  }
  file.map(DMA0_SRC, dma.source.offset);
  file.map(DMA0_DST, dma.destination.offset);
  file.map(DMA0_LEN, dma.source.length);
  dma.destination.length = dma.source.length;
}
