//===- Registers.cpp - Operations as register values ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Registers.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u85;
using namespace ethosu::u85::encoding;

constexpr unsigned addressWidth = 40;

bool u85::encoding::isLostInChain(unsigned reg) {
  return (reg >= IFM_WIDTH0_M1 && reg <= IFM2_STRIDE_C) ||
         is_contained({IFM_PRECISION, IFM_ZERO_POINT, IFM2_PRECISION,
                       IFM2_ZERO_POINT, OFM_PRECISION},
                      reg);
}

//===----------------------------------------------------------------------===//
// Kernel operations
//===----------------------------------------------------------------------===//

namespace {
/// The registers of one feature map.
struct OperandRegisters {
  Register precision, zeroPoint, region, firstOfPlace;
  /// Where the size of an element starts in `precision`.
  unsigned sizeBit;
};

class KernelMapper {
public:
  KernelMapper(const U85Target &target, RegisterFile &file, KernelOperation &op)
      : target(target), file(file), op(op) {}

  void map();

private:
  template <typename T>
  void mapCode(Field field, T &value, ArrayRef<std::pair<unsigned, T>> codes);
  void mapOperand(Operand &operand, const OperandRegisters &registers);
  void mapScale(Register reg, RoundedScale &scale);
  void mapOutput();
  void mapActivation();
  void mapBlock();
  void mapWeights();
  void mapWindowed();
  void mapResize();
  void mapBroadcast(Operand &input, Register reg);
  void mapElementwise();

  const U85Target &target;
  RegisterFile &file;
  KernelOperation &op;
};
} // namespace

constexpr OperandRegisters ifmRegisters = {IFM_PRECISION, IFM_ZERO_POINT,
                                           IFM_REGION, IFM_WIDTH0_M1, 2};
constexpr OperandRegisters ifm2Registers = {IFM2_PRECISION, IFM2_ZERO_POINT,
                                            IFM2_REGION, IFM2_WIDTH0_M1, 2};
constexpr OperandRegisters ofmRegisters = {OFM_PRECISION, OFM_ZERO_POINT,
                                           OFM_REGION, OFM_WIDTH0_M1, 1};

/// The field holds the code of `value`. Codes that are not listed are reserved.
template <typename T>
void KernelMapper::mapCode(Field field, T &value,
                           ArrayRef<std::pair<unsigned, T>> codes) {
  auto entry = std::ranges::find(codes, value, &std::pair<unsigned, T>::second);
  uint64_t code = file.exchange(field, entry == codes.end() ? 0 : entry->first);
  entry = std::ranges::find(codes, code, &std::pair<unsigned, T>::first);
  if (entry == codes.end())
    return file.refuse(field, code);
  value = entry->second;
}

void KernelMapper::mapOperand(Operand &operand,
                              const OperandRegisters &registers) {
  Register precision = registers.precision;
  file.map({precision, 0, 1}, operand.isSigned);
  mapCode<unsigned>({precision, registers.sizeBit, 2}, operand.elementBytes,
                    {{0, 1}, {1, 2}, {2, 4}, {3, 8}});
  file.mapElement(registers.zeroPoint, operand.zeroPoint, operand.isSigned);

  std::pair place(operand.storage, operand.hasThreeTiles);
  mapCode<decltype(place)>({precision, 14, 2}, place,
                           {{0, {Storage::Memory, false}},
                            {1, {Storage::Memory, true}},
                            {2, {Storage::Chained, false}},
                            {3, {Storage::None, false}}});
  std::tie(operand.storage, operand.hasThreeTiles) = place;
  if (operand.isInMemory())
    return file.mapPlace(operand, precision, registers.firstOfPlace,
                         addressWidth);
  if (operand.isChained()) {
    file.map(registers.region, operand.buffer);
    file.refresh(precision, unsigned(Layout::NHCWB16) << 6);
  }
}

void KernelMapper::mapScale(Register reg, RoundedScale &scale) {
  file.map({reg, 0, 31}, scale.multiplier);
  file.map({reg, 32, 6}, scale.shift);
  file.map({reg, 38, 5}, scale.headroom);
  file.mapChoice({reg, 45, 3}, scale.rounding, RoundingMode::Floor);
}

void KernelMapper::mapOutput() {
  mapOperand(op.ofm, ofmRegisters);
  file.map(OFM_HEIGHT_M1, op.shape.height, 1);
  file.map(OFM_WIDTH_M1, op.shape.width, 1);
  file.map(OFM_DEPTH_M1, op.shape.depth, 1);
  mapCode<std::optional<unsigned>>({OFM_PRECISION, 9, 2}, op.reversedAxis,
                                   {{0, std::nullopt}, {1, 0}, {2, 1}, {3, 2}});
  mapCode<AxisOrder>({OFM_PRECISION, 11, 3}, op.axisOrder,
                     {{0, {0, 1, 2}},
                      {1, {1, 0, 2}},
                      {2, {0, 2, 1}},
                      {3, {1, 2, 0}},
                      {6, {2, 0, 1}},
                      {7, {2, 1, 0}}});
  op.ofm.shape = transpose(op.shape, op.axisOrder);

  mapScale(OFM_SCALE, op.ofmScale);
  bool isGlobal = file.exchange({OFM_PRECISION, 8, 1}, !op.scales);
  // Withheld accumulators are not scaled, so the stream may be stale.
  if (isGlobal || op.accumulators.areWithheld)
    return;
  op.scales = op.scales.value_or(Span());
  file.map(SCALE_REGION, op.scales->region);
  file.map(SCALE_BASE, op.scales->offset);
  file.map(SCALE_LENGTH, op.scales->length);
}

void KernelMapper::mapActivation() {
  Field table(ACTIVATION, 0, 5);
  file.mapChoice(table, op.table, TableKind::Sigmoid);
  if (is_contained({2u, 3u, 6u}, unsigned(op.table)))
    file.refuse(table, unsigned(op.table));
  if (op.table != TableKind::None)
    file.map({ACTIVATION, 5, 3}, op.tableSlot);

  op.isClamped = !file.exchange({ACTIVATION, 12, 1}, !op.isClamped);
  if (!op.isClamped) {
    file.refresh(ACTIVATION_MIN, 0x8000);
    file.refresh(ACTIVATION_MAX, 0x7FFF);
    return;
  }
  file.mapElement(ACTIVATION_MIN, op.activationMin, op.ofm.isSigned);
  file.mapElement(ACTIVATION_MAX, op.activationMax, op.ofm.isSigned);
}

void KernelMapper::mapBlock() {
  file.map(OFM_BLK_HEIGHT_M1, op.block.height, 1);
  file.map(OFM_BLK_WIDTH_M1, op.block.width, 1);
  file.map(OFM_BLK_DEPTH_M1, op.block.depth, 1);
  file.map(BLOCKDEP, op.blockDependency);

  Accumulators &accumulators = op.accumulators;
  mapCode<unsigned>({ACC_FORMAT, 0, 2}, accumulators.bits, {{0, 32}, {1, 48}});
  file.mapChoice({ACC_FORMAT, 4, 2}, accumulators.start,
                 Accumulators::Start::Load);
  file.map({ACC_FORMAT, 6, 1}, accumulators.areWithheld);
  // The height and the width of a micro-block fix its depth.
  auto getCode = [&](unsigned code, int64_t height, int64_t width) {
    return std::pair(
        code,
        Shape{height, width, target.getMicroBlockSize() / (height * width)});
  };
  mapCode<Shape>({ACC_FORMAT, 8, 3}, op.microBlock,
                 {getCode(0, 1, 1), getCode(1, 1, 2), getCode(2, 1, 4),
                  getCode(3, 2, 2), getCode(4, 2, 4), getCode(5, 4, 4)});
}

void KernelMapper::mapWeights() {
  file.map({WEIGHT_FORMAT, 0, 1}, op.hasFastWeights);
  file.map({WEIGHT_FORMAT, 4, 1}, op.hasSparseWeights);
  op.weights.resize(op.hasFastWeights ? 1 : target.config.decoders);
  for (auto [decoder, stream] : enumerate(op.weights)) {
    file.map(WEIGHT_REGION, stream.region);
    file.map(WEIGHT_BASE + 2 * decoder, stream.offset);
    file.map(WEIGHT_LENGTH + 2 * decoder, stream.length);
  }
  for (unsigned idle = op.weights.size(); idle < target.config.decoders; ++idle)
    file.refresh(WEIGHT_LENGTH + 2 * idle, 0);
}

void KernelMapper::mapWindowed() {
  file.mapPadding(op.padding, IFM_PAD_TOP);
  file.mapWindow(op.window, op.traversal, KERNEL_WIDTH_M1);
  // No register holds the height or the width of the IFM.
  for (unsigned axis : {0, 1})
    op.ifm.shape[axis] =
        ceilDiv(op.getReach(axis), op.upscale == Upscale::None ? 1 : 2);
  if (isReducing(op.kind))
    file.map(IFM_DEPTH_M1, op.ifm.shape.depth, 1);
  else
    op.ifm.shape.depth = op.shape.depth;

  if (hasWeightStream(op.kind))
    mapWeights();
  if (op.kind == OperationKind::MatMul) {
    file.mapConstant(WEIGHT_FORMAT, 0);
    op.ifm2.shape = {1, op.shape.depth, op.ifm.shape.depth};
  } else if (op.readsIfm2()) {
    op.ifm2.shape = op.shape;
  }
}

void KernelMapper::mapResize() {
  file.map(KERNEL_HEIGHT_M1, op.ifm.shape.height, 1);
  file.map(KERNEL_WIDTH_M1, op.ifm.shape.width, 1);
  op.ifm.shape.depth = op.shape.depth;
  for (Register reg : {IFM_PAD_TOP, IFM_PAD_LEFT, IFM_PAD_RIGHT, IFM_PAD_BOTTOM,
                       IFM2_ZERO_POINT})
    file.mapConstant(reg, 0);

  for (auto [axis, sampling] : enumerate(op.sampling)) {
    // Each register for the rows follows the one for the columns.
    unsigned next = axis == 0;
    auto &[divisor, step, offset] = sampling;
    file.map(RESIZE_X_SCALE_N_M1 + next, divisor, 1);
    file.mapSigned({RESIZE_X_OFFSET + next, 0, 12}, offset);

    // The NPU does not divide. It takes the step as whole pixels and a
    // remainder, and again so for the distance across a block.
    unsigned reg = RESIZE_X_STEP + next;
    int64_t pixels = file.exchange({reg, 32, 4}, step / divisor);
    int64_t remainder = step % divisor;
    file.mapChoice({reg, 0, 11}, remainder, divisor - 1);
    step = pixels * divisor + remainder;
    int64_t across = (op.block[axis] - 1) * step;
    file.mapConstant({reg, 36, 11}, across / divisor);
    file.mapConstant({reg, 16, 11}, across % divisor);
  }
}

void KernelMapper::mapBroadcast(Operand &input, Register reg) {
  bool isScalar = input.storage == Storage::None;
  file.mapConstant({reg, 3, 1}, isScalar);
  if (isScalar) {
    file.map({OP_SCALAR, 0, 32}, op.scalar);
    input.shape = {1, 1, 1};
    return;
  }
  for (unsigned axis : {0, 1, 2}) {
    bool broadcasts =
        file.exchange({reg, axis, 1}, input.shape[axis] != op.shape[axis]);
    input.shape[axis] = broadcasts ? 1 : op.shape[axis];
  }
}

void KernelMapper::mapElementwise() {
  mapBroadcast(op.ifm, IFM_BROADCAST);
  mapScale(IFM_SCALE, op.ifmScale);
  if (isBinary(op.kind))
    mapBroadcast(op.ifm2, IFM2_BROADCAST);
  else
    file.refresh(IFM2_BROADCAST, 0);
  if (isBinary(op.kind) || op.kind == OperationKind::LeakyRelu)
    mapScale(IFM2_SCALE, op.ifm2Scale);
}

void KernelMapper::map() {
  mapBlock();
  mapOutput();
  mapActivation();
  mapOperand(op.ifm, ifmRegisters);
  if (op.readsIfm2())
    mapOperand(op.ifm2, ifm2Registers);
  file.mapChoice(IFM_UPSCALE, op.upscale, Upscale::Zeros);

  if (isWindowed(op.kind))
    mapWindowed();
  else if (isResize(op.kind))
    mapResize();
  else
    mapElementwise();
  // Linux's driver checks addresses by this depth, whatever the operation.
  if (op.ifm.isInMemory() && !op.isLink())
    file.refresh(IFM_DEPTH_M1, op.ifm.shape.depth - 1);
}

void u85::encoding::mapRegisters(const U85Target &target, RegisterFile &file,
                                 KernelOperation &op) {
  KernelMapper(target, file, op).map();
}

//===----------------------------------------------------------------------===//
// DMA
//===----------------------------------------------------------------------===//

void u85::encoding::mapRegisters(RegisterFile &file, Dma &dma) {
  unsigned mode = dma.rank - 1;
  file.mapChoice({DMA0_SRC_REGION, 9, 2}, mode, 2u);
  dma.rank = mode + 1;
  file.map(DMA0_LEN, dma.length);
  if (dma.rank > 1)
    file.map(DMA0_SIZE0, dma.numRuns);
  else
    file.refresh(DMA0_SIZE0, 1);
  if (dma.rank > 2)
    file.map(DMA0_SIZE1, dma.numPlanes);

  // Bit 8 selects the table memory, which a DMA cannot read.
  file.mapConstant({DMA0_SRC_REGION, 8, 1}, 0);
  file.map({DMA0_SRC_REGION, 0, 3}, dma.source.region);
  if (file.exchange({DMA0_DST_REGION, 8, 1},
                    dma.destination.region == tableRegion)) {
    // On a U65 the low bits were a mask of cores, and Vela still sets them.
    file.refresh(DMA0_DST_REGION, 3);
    dma.destination.region = tableRegion;
  } else {
    file.map({DMA0_DST_REGION, 0, 3}, dma.destination.region);
  }

  auto mapSide = [&](Dma::Side &side, Register flags, Register address,
                     Register firstStride) {
    file.map({flags, 11, 1}, side.isIndexed);
    file.map(address, side.offset);
    if (dma.rank > 1 || side.isIndexed)
      file.mapSigned(firstStride, side.runStride);
    if (dma.rank > 2)
      file.mapSigned(firstStride + 1, side.planeStride);
  };
  mapSide(dma.source, DMA0_SRC_REGION, DMA0_SRC, DMA0_SRC_STRIDE0);
  mapSide(dma.destination, DMA0_DST_REGION, DMA0_DST, DMA0_DST_STRIDE0);

  if (!dma.isIndexed())
    return;
  file.map(DMA0_IDX_REGION, dma.indices.region);
  file.map(DMA0_IDX, dma.indices.offset);
  file.map(DMA0_IDX_MAX, dma.indices.largest);
  if (dma.rank > 2)
    file.mapSigned(DMA0_IDX_SKIP1, dma.indices.planeGap);
}
