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

template <typename T>
void RegisterMapper::mapChoice(Field field, T &value, T last) {
  uint64_t bits = exchange(field, uint64_t(value));
  if (bits > uint64_t(last))
    return refuse(field, bits);
  value = T(bits);
}

void RegisterMapper::mapConstant(Field field, uint64_t value) {
  if (uint64_t bits = exchange(field, value); bits != value)
    refuse(field, bits);
}

void RegisterMapper::mapElement(Register reg, int32_t &value, bool isSigned) {
  uint64_t bits = exchange({reg, 0, 16}, value);
  value = isSigned ? SignExtend32<16>(bits) : bits;
}

void RegisterMapper::mapScale(Register reg, Scale &scale) {
  map({reg, 0, 32}, scale.multiplier);
  map({reg, 32, 6}, scale.shift);
}

void RegisterMapper::mapType(FeatureMap &type, Register precision,
                             Register zeroPoint) {
  map({precision, 0, 1}, type.isSigned);
  unsigned size = Log2_32(type.elementBytes);
  mapChoice({precision, precision == OFM_PRECISION ? 1u : 2u, 2}, size, 2u);
  type.elementBytes = 1 << size;
  mapElement(zeroPoint, type.zeroPoint, type.isSigned);
}

/// `first` is the first of the registers that FEATURE_MAP declares.
void RegisterMapper::mapPlace(FeatureMap &place, Register precision,
                              Register first) {
  auto like = [&](Register reg) { return after(first, reg - IFM_WIDTH0_M1); };
  mapChoice({precision, 6, 2}, place.layout, Layout::NHCWB16);
  map(like(IFM_REGION), place.region);
  for (unsigned tile = 0; tile < place.bases.size(); ++tile)
    map(after(like(IFM_BASE0), tile), place.bases[tile]);
  map(like(IFM_WIDTH0_M1), place.width0, 1);
  map(like(IFM_HEIGHT0_M1), place.height0, 1);
  map(like(IFM_HEIGHT1_M1), place.height1, 1);

  auto mapStride = [&](Register reg, int64_t &stride) {
    stride = SignExtend64(exchange(like(reg), stride),
                          Log2_64(target.getLimits().regionBytes));
  };
  mapStride(IFM_STRIDE_Y, place.strideY);
  // Each layout fixes one of the other two.
  if (place.layout == Layout::NHWC) {
    mapStride(IFM_STRIDE_X, place.strideX);
    place.strideC = place.elementBytes;
    refresh(like(IFM_STRIDE_C), place.strideC);
  } else {
    mapStride(IFM_STRIDE_C, place.strideC);
    place.strideX = brickDepth * place.elementBytes;
    refresh(like(IFM_STRIDE_X), place.strideX);
  }
}

void RegisterMapper::mapWindow(KernelOperation &op) {
  map(IFM_PAD_TOP, op.padding.top);
  map(IFM_PAD_LEFT, op.padding.left);
  map(IFM_PAD_BOTTOM, op.padding.bottom);
  map(IFM_PAD_RIGHT, op.padding.right);

  auto mapAxis = [&](Register size, int64_t &taps, int64_t &stride,
                     int64_t &dilation, unsigned bit, unsigned highBit) {
    uint64_t low = exchange({KERNEL_STRIDE, bit, 1}, stride - 1);
    uint64_t high = exchange({KERNEL_STRIDE, highBit, 1}, (stride - 1) / 2);
    stride = 2 * high + low + 1;
    map({KERNEL_STRIDE, 3 + bit, 1}, dilation, 1);
    int64_t span = exchange(size, (taps - 1) * dilation);
    if (span % dilation)
      refuse(size, span);
    taps = span / dilation + 1;
  };
  Window &window = op.window;
  mapAxis(KERNEL_WIDTH_M1, window.width, window.strideX, window.dilationX, 0,
          6);
  mapAxis(KERNEL_HEIGHT_M1, window.height, window.strideY, window.dilationY, 1,
          9);
  map({KERNEL_STRIDE, 2, 1}, op.traversal);
  // Sub-kernels of 4x4 taps.
  mapConstant({KERNEL_STRIDE, 5, 1}, 0);
}

/// After `region` come a base and a length for each core.
void RegisterMapper::mapStreams(SmallVectorImpl<Span> &streams,
                                Register region) {
  streams.resize(target.getNumCores());
  map(region, streams[0].region);
  for (unsigned core = 0; core < streams.size(); ++core) {
    map(after(region, 2 * core + 2), streams[core].length);
    if (streams[core].length == 0)
      continue;
    map(after(region, 2 * core + 1), streams[core].offset);
    streams[core].region = streams[0].region;
  }
}

void RegisterMapper::mapOutputScale(KernelOperation &op) {
  mapChoice({OFM_PRECISION, 14, 2}, op.rounding, Rounding::Natural);
  if (exchange({OFM_PRECISION, 8, 1}, op.ofmScale.has_value())) {
    op.ofmScale = op.ofmScale.value_or(Scale());
    mapScale(OFM_SCALE, *op.ofmScale);
  } else if (isElementwise(op.kind)) {
    refresh(OFM_SCALE, 1);
  } else if (readsScaleStreams(op)) {
    mapStreams(op.scales, SCALE_REGION);
  }
}

void RegisterMapper::mapOperandScaling(KernelOperation &op) {
  mapChoice({IFM_PRECISION, 8, 2}, op.operandScaling, OperandScaling::ScaleB);
  mapChoice({IFM_PRECISION, 14, 2}, op.operandRounding, Rounding::Natural);
  if (op.operandScaling == OperandScaling::Factors) {
    map({OPA_SCALE, 0, 32}, op.operandScale.multiplier);
    map(OPB_SCALE, op.factorB);
  } else {
    mapScale(OPA_SCALE, op.operandScale);
    refresh(OPB_SCALE, 0);
  }
}

void RegisterMapper::mapSecondOperand(KernelOperation &op) {
  mapType(op.ifm2, IFM2_PRECISION, IFM2_ZERO_POINT);
  map({IFM2_BROADCAST, 6, 1}, op.reversed);
  if (exchange({IFM2_BROADCAST, 7, 1}, op.scalar.has_value())) {
    op.scalar = op.scalar.value_or(0);
    mapElement(IFM2_SCALAR, *op.scalar, op.ifm2.isSigned);
    refresh(IFM2_IB_START,
            U55Target::outputBanks +
                target.getInputBanks(op, op.block, op.traversal));
    return;
  }
  mapPlace(op.ifm2, IFM2_PRECISION, IFM2_WIDTH0_M1);
  map(IFM2_IB_START, op.shram.input2Start);
  for (unsigned axis = 0; axis < 3; ++axis) {
    bool broadcasts = exchange({IFM2_BROADCAST, axis, 1},
                               op.ifm2.shape[axis] != op.ofm.shape[axis]);
    op.ifm2.shape[axis] = broadcasts ? 1 : op.ofm.shape[axis];
  }
}

void RegisterMapper::mapActivation(KernelOperation &op) {
  constexpr uint64_t tanh = 3, sigmoid = 4, firstTable = 16, int8Range = 3;
  const uint64_t codes[] = {0, tanh, sigmoid, firstTable + op.tableSlot};
  Field function(ACTIVATION, 0, 5), range(ACTIVATION, 12, 3);
  uint64_t code = exchange(function, codes[unsigned(op.activation)]);
  if (code >= firstTable) {
    op.activation = Activation::Table;
    op.tableSlot = code - firstTable;
  } else if (code == tanh || code == sigmoid) {
    op.activation = code == tanh ? Activation::Tanh : Activation::Sigmoid;
  } else if (code) {
    refuse(function, code);
  }

  uint64_t forced = exchange(range, op.int8TableIndex ? int8Range : 0);
  if (forced && forced != int8Range)
    refuse(range, forced);
  op.int8TableIndex = forced;

  if (!isClamped(op)) {
    // Older releases of Arm's compiler leave a zero point that has no effect.
    op.ofm.zeroPoint = 0;
    refresh(ACTIVATION_MIN, 0x8000);
    refresh(ACTIVATION_MAX, 0x7FFF);
    return;
  }
  mapElement(ACTIVATION_MIN, op.activationMin, op.ofm.isSigned);
  mapElement(ACTIVATION_MAX, op.activationMax, op.ofm.isSigned);
}

void RegisterMapper::mapBlock(KernelOperation &op) {
  map(OFM_BLK_HEIGHT_M1, op.block.height, 1);
  map(OFM_BLK_WIDTH_M1, op.block.width, 1);
  map(OFM_BLK_DEPTH_M1, op.block.depth, 1);
  map(IFM_IB_END, op.shram.inputEnd);
  map(AB_START, op.shram.accumulatorStart);
  if (isElementwise(op.kind))
    refresh(ACC_FORMAT, 0);
  else
    mapChoice(ACC_FORMAT, op.shram.accumulator, Accumulator::Int40);
  map(BLOCKDEP, op.blockDependency);
}

void RegisterMapper::map(KernelOperation &op) {
  if (target.getNumCores() > 1)
    mapConstant(PARALLEL_MODE, 1);
  mapType(op.ifm, IFM_PRECISION, IFM_ZERO_POINT);
  mapPlace(op.ifm, IFM_PRECISION, IFM_WIDTH0_M1);
  map(IFM_DEPTH_M1, op.ifm.shape.depth, 1);
  mapChoice(IFM_UPSCALE, op.upscale, Upscale::Zeros);

  mapType(op.ofm, OFM_PRECISION, OFM_ZERO_POINT);
  mapPlace(op.ofm, OFM_PRECISION, OFM_WIDTH0_M1);
  map(OFM_HEIGHT_M1, op.ofm.shape.height, 1);
  map(OFM_WIDTH_M1, op.ofm.shape.width, 1);
  map(OFM_DEPTH_M1, op.ofm.shape.depth, 1);

  if (!isElementwise(op.kind))
    mapWindow(op);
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
  mapConstant({DMA0_SRC_REGION, 8, 3}, 0);
  mapConstant({DMA0_DST_REGION, 9, 2}, 0);

  map({DMA0_SRC_REGION, 0, 3}, dma.source.region);
  if (exchange({DMA0_DST_REGION, 8, 1},
               dma.destination.region == shramRegion)) {
    constexpr uint64_t bothCores = 3;
    mapConstant({DMA0_DST_REGION, 0, 3}, bothCores);
    dma.destination.region = shramRegion;
  } else {
    map({DMA0_DST_REGION, 0, 3}, dma.destination.region);
  }
  map(DMA0_SRC, dma.source.offset);
  map(DMA0_DST, dma.destination.offset);
  map(DMA0_LEN, dma.source.length);
  dma.destination.length = dma.source.length;
}
