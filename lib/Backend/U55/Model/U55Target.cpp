//===- U55Target.cpp - Configurations and SHRAM ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U55Target.h"
#include "Backend/Common/Model/Errors.h"

using namespace llvm;
using namespace ethosu::u55;

ArrayRef<U55Target> U55Target::getConfigurations() {
  static const U55Target targets[] = {
      U55Target({"ethos-u55-32", false, 1, {1, 1, 4}, 16, 2, 4, 1}),
      U55Target({"ethos-u55-64", false, 1, {1, 1, 8}, 16, 2, 8, 2}),
      U55Target({"ethos-u55-128", false, 1, {1, 2, 8}, 24, 4, 12, 4}),
      U55Target({"ethos-u55-256", false, 1, {2, 2, 8}, 48, 8, 20, 8}),
      U55Target({"ethos-u65-256", true, 1, {2, 2, 8}, 48, 8, 20, 8}),
      U55Target({"ethos-u65-512", true, 2, {2, 2, 8}, 48, 8, 20, 8}),
  };
  return targets;
}

U55Target::U55Target(const U55Configuration &config)
    : config(config),
      limits{.extent = 65536,
             .stride = 3,
             .dilation = 2,
             .kernelHeight = 64,
             .kernelArea = 4096,
             .poolHeight = 256,
             .poolArea = 65536,
             .paddedAveragePool = 8,
             .paddingBefore = 127,
             .paddingAfter = 128,
             .weightSum = 127 * 65536,
             .regionBytes = int64_t(1) << (config.isU65 ? 40 : 32),
             .streamBytes = 16 << 20,
             .microBlock = {config.microBlock.height, config.microBlock.width,
                            config.microBlock.depth * config.cores},
             .inputLanes = ifmMicroBlockDepth,
             .brickDepth = brickDepth,
             .accumulatorBytes = getShramBytes(),
             .sumBits = 40,
             .storesWideSums = false,
             .upscales = true,
             .sumsAnyWindow = false,
             .concurrency = {2, config.isU65 ? 2u : 1u, 3},
             .tables = {(config.banks - tableBanks) * bankBytes, 256, 8,
                        config.banks > 16}} {}

uint32_t U55Target::getConfigWord() const {
  int64_t macs =
      config.cores * config.microBlock.getNumElements() * ifmMicroBlockDepth;
  return uint32_t(config.isU65) << 28 | config.cores * config.banks << 8 |
         Log2_64(macs);
}

Accumulator U55Target::getSafeAccumulator(const KernelOperation &op) {
  bool sums = hasWeights(op.kind) || isReducing(op.kind);
  return sums && op.ifm.elementBytes == 2 ? Accumulator::Int40
                                          : Accumulator::Int32;
}

/// Every buffer has two halves, so that one fills while the other is used.
static unsigned getBanks(int64_t halfBytes, unsigned granule) {
  return roundUp(2 * ceilDiv(halfBytes, U55Target::bankBytes), granule);
}

unsigned U55Target::getInputBanks(const KernelOperation &op, const Shape &block,
                                  Traversal traversal) const {
  auto getExtent = [&](unsigned axis, int64_t stride, int64_t kernel) {
    int64_t extent = (block[axis] - 1) * stride +
                     std::min(kernel, subKernelSize) +
                     (op.upscale == Upscale::Nearest);
    if (op.upscale != Upscale::None)
      extent = ceilDiv(extent, 2);
    return alignToPowerOf2(extent, config.microBlock[axis]);
  };
  int64_t pixels =
      getExtent(0, op.window.strideY, op.window.getDilatedHeight()) *
      getExtent(1, op.window.strideX, op.window.getDilatedWidth());

  unsigned bytes = op.ifm.elementBytes;
  int64_t depth = block.depth;
  if (isReducing(op.kind))
    depth = alignToPowerOf2(
        std::min(op.ifm.shape.depth, getSlabDepth(bytes, traversal)),
        bytes == 2 ? 4 : 8);
  return getBanks(pixels * roundUp(depth * bytes, 8),
                  config.granule * (bytes == 4 ? 2 : 1));
}

unsigned U55Target::getAccumulatorBanks(const KernelOperation &op,
                                        const Shape &block,
                                        Accumulator accumulator) const {
  bool isOneRow = config.microBlock.height == 2 && op.ofm.shape.height == 1 &&
                  op.window.height == 1;
  int64_t count =
      (isOneRow ? 1 : block.height) * block.width * roundUp(block.depth, 8);
  if (accumulator == Accumulator::Int40)
    return getBanks(5 * count, config.wideAccumulatorGranule);
  return getBanks(4 * count, 2 * config.granule);
}

unsigned U55Target::getTopBank(const KernelOperation &op) const {
  bool keepsTables =
      getTableMemory().isReserved || op.activation == Activation::Table;
  return config.banks - (keepsTables ? tableBanks : 0);
}

unsigned U55Target::getNeededBanks(const KernelOperation &op,
                                   const Shape &block, Traversal traversal,
                                   Accumulator accumulator) const {
  unsigned input = getInputBanks(op, block, traversal);
  if (!isElementwise(op.kind))
    return outputBanks + input + getAccumulatorBanks(op, block, accumulator);
  // Only a scalar operand is known to free the second buffer; a unary operation
  // is not.
  return outputBanks + (op.scalar ? input : 2 * input);
}

Expected<ShramLayout> U55Target::layOutShram(const KernelOperation &op) const {
  return layOutShram(op, getSafeAccumulator(op));
}

Expected<ShramLayout> U55Target::layOutShram(const KernelOperation &op,
                                             Accumulator accumulator) const {
  const Shape &block = op.block;
  Checker check;
  static constexpr StringLiteral names[] = {"height", "width", "depth"};
  for (auto [axis, name] : enumerate(names)) {
    check.requireRange(name, block[axis], 1, maxBlock[axis]);
    check.requireMultiple(name, block[axis], config.microBlock[axis]);
  }
  if (check.hasFailed())
    return check.getError("B1: block ");
  check.require(op.ofm.shape.depth <= block.depth ||
                    block.depth % brickDepth == 0,
                "depth {0} is below the OFM's {1}, and not a multiple of {2}",
                block.depth, op.ofm.shape.depth, brickDepth);
  if (check.hasFailed())
    return check.getError("B2: block ");

  unsigned top = getTopBank(op);
  unsigned needed = getNeededBanks(op, block, op.traversal, accumulator);
  if (needed > top)
    return makeError(
        "B3: block {0}x{1}x{2} overflows SHRAM: it needs {3} banks of {4}",
        block.height, block.width, block.depth, needed, top);

  unsigned inputEnd = outputBanks + getInputBanks(op, block, op.traversal);
  if (isElementwise(op.kind))
    return ShramLayout{top, op.hasIfm2Tensor() ? inputEnd : 0, top};
  return ShramLayout{inputEnd, 0,
                     top - getAccumulatorBanks(op, block, accumulator),
                     accumulator};
}
