//===- Timing.cpp - What operations cost ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An operation is a pipeline: jobs are fetched into one half of the input
// buffer while the MAC array sums the other, and the output unit writes one
// block while the next is summed. So it takes as long as its busiest unit, plus
// the time to fill and to drain. Every total is a product of sums along the
// axes, which lets the block search cost a candidate in a few multiplications.
//
//===----------------------------------------------------------------------===//

#include "Timing.h"

using namespace llvm;
using namespace ethosu::u55;
using namespace ethosu::u55::timing;

using Kind = OperationKind;

/// To decode a command and to set the units up for it.
constexpr int64_t startCycles = 50;

//===----------------------------------------------------------------------===//
// Copies and commands
//===----------------------------------------------------------------------===//

Cost U55Target::estimateCost(const Dma &dma, const System &system) const {
  unsigned from = system.mode.getPort(dma.source.region);
  std::optional<unsigned> to;
  if (dma.destination.region != shramRegion)
    to = system.mode.getPort(dma.destination.region);

  Cost cost;
  for (auto [index, load] : enumerate(cost.ports)) {
    Port port(system, index);
    load = port.getLoad(port.getTraffic(index == from ? dma.source.length : 0),
                        port.getTraffic(index == to ? dma.source.length : 0));
  }
  cost.fillCycles = system.config.ports[from].readLatency;
  cost.drainCycles = to ? system.config.ports[*to].writeLatency : 0;
  cost.cycles = cost.fillCycles +
                std::max(cost.ports[0].cycles, cost.ports[1].cycles) +
                cost.drainCycles;
  return cost;
}

Cost U55Target::estimateFetch(int64_t bytes, const System &system) const {
  Port port(system, system.mode.constantPort);
  Cost cost;
  PortLoad &load = cost.ports[system.mode.constantPort];
  load = port.getLoad(port.getTraffic(bytes, 0, 1), {});
  cost.cycles = load.cycles;
  return cost;
}

//===----------------------------------------------------------------------===//
// Kernel operations
//===----------------------------------------------------------------------===//

/// The output unit's cycles for one element, by Arm's performance estimates.
static double getOutputRate(const U55Configuration &config,
                            const KernelOperation &op) {
  // Work that the units share, in the cycles that one of them would take.
  double shared = 2;
  // Work that takes the same time with any number of units.
  double serial = 0;
  if (isElementwise(op.kind) && op.ifm.elementBytes == 4) {
    shared = isBinary(op.kind) ? 3 : 2;
    serial = (isBinary(op.kind) ? 1 : 0.5) + 1.0 / config.outputUnits;
    if (config.outputUnits < 4)
      serial = 0;
  } else if (op.kind == Kind::MaxPool) {
    shared = 1;
  } else if (op.kind == Kind::Add || op.kind == Kind::Sub) {
    shared = op.operandScaling == OperandScaling::Factors ? 4 : 6;
  } else if (op.kind == Kind::Mul) {
    shared = 3;
    serial = op.ofm.elementBytes == 4 ? 0.5 : 0;
  } else if (U55Target::getSafeAccumulator(op) == Accumulator::Int40) {
    shared = 3;
  }
  double activation = op.activation == Activation::None
                          ? std::min(1.0, 2.0 / config.outputUnits)
                          : 1;
  return std::max({shared / config.outputUnits, serial, activation}) /
         config.cores;
}

/// The groups of `size` taps in `window`. The NPU cuts a window into
/// sub-kernels and pads each to whole groups. Each row of them has some of full
/// width, and perhaps a narrower one.
static int64_t countTapGroups(const Window &window, int64_t size) {
  int64_t height = U55Target::subKernelSize / window.dilationY;
  int64_t width = U55Target::subKernelSize / window.dilationX;
  int64_t groups = 0;
  for (int64_t y = window.height; y > 0; y -= height)
    groups +=
        window.width / width * ceilDiv(std::min(y, height) * width, size) +
        ceilDiv(std::min(y, height) * (window.width % width), size);
  return groups;
}

OperationModel::OperationModel(const U55Target &target,
                               const KernelOperation &op, Traversal traversal,
                               const System &system)
    : traversal(traversal), config(target.config), op(op), system(system),
      ports{Port(system, 0), Port(system, 1)}, microBlock(config.microBlock),
      slabDepth(U55Target::getSlabDepth(op.ifm.elementBytes, traversal)),
      outputCycles(getOutputRate(config, op) * op.ofm.shape.getNumElements()) {
  int64_t bytes = op.ifm.elementBytes, depth = op.ifm.shape.depth;
  bool isSmallest = config.outputUnits == 1;
  if (isReducing(op.kind)) {
    numSlabs = ceilDiv(depth, slabDepth);
    steps = traversal == Traversal::DepthFirst
                ? countTapGroups(op.window, 1) * numSlabs
                : countTapGroups(op.window, 4 / bytes) *
                      ceilDiv(depth, U55Target::ifmMicroBlockDepth);
  } else if (op.kind == Kind::Depthwise) {
    steps = countTapGroups(op.window, 4);
    microBlockCycles *= bytes;
  } else if (!isElementwise(op.kind)) {
    steps = std::max(1.0, double(countTapGroups(op.window, 1)) / stepCycles);
    microBlockCycles *= isSmallest ? 1 : bytes;
  }
  if (hasWeights(op.kind) || isReducing(op.kind)) {
    weightCycles = stepCycles * microBlock.depth;
    bool isWide = U55Target::getSafeAccumulator(op) == Accumulator::Int40;
    bubbleCycles = isSmallest ? (isWide ? 7 : 3)
                              : (isWide && microBlock.height == 1 ? 3 : 2);
  }

  // On a single row, a micro-block of 2x2 pixels works as one of 1x4.
  if (op.kind == Kind::Conv && microBlock.height == 2 &&
      op.window.height == 1 && op.ofm.shape.height == 1 &&
      op.ofm.shape.width % 2 == 0)
    microBlock = {1, 4, microBlock.depth};
  microBlock.depth *= config.cores;

  auto noteRead = [&](unsigned region) {
    readLatency =
        std::max(readLatency, ports[getPort(region)].memory.readLatency);
  };
  noteRead(op.ifm.region);
  if (op.hasIfm2Tensor())
    noteRead(op.ifm2.region);
  for (const Span &span : concat<const Span>(op.weights, op.scales)) {
    unsigned port = getPort(span.region);
    streams[port].add(ports[port].getTraffic(span.length));
    if (span.length)
      noteRead(span.region);
  }
}

Cut OperationModel::cut(unsigned axis, int64_t block) const {
  int64_t size = op.ofm.shape[axis];
  int64_t count = ceilDiv(size, block);
  int64_t full = std::min(block, size), last = size - (count - 1) * block;
  Cut cut{block,
          count,
          full,
          last,
          ceilDiv(full, microBlock[axis]),
          ceilDiv(last, microBlock[axis]),
          size,
          count};
  if (axis == 2)
    return cut;

  // Each sub-kernel fetches what its own taps cover: (n - 1) * stride + taps
  // for a block of n. Over all blocks n - 1 sums to size - count, and over all
  // sub-kernels the taps sum to `kernel`. Padding is not fetched.
  const Window &window = op.window;
  int64_t stride = axis ? window.strideX : window.strideY;
  int64_t kernel = axis ? window.getDilatedWidth() : window.getDilatedHeight();
  int64_t padding = axis ? op.padding.left + op.padding.right
                         : op.padding.top + op.padding.bottom;
  int64_t subKernels = ceilDiv(kernel, U55Target::subKernelSize);
  cut.inputPieces = subKernels * count;
  cut.input = subKernels * (size - count) * stride + count * kernel - padding;
  if (op.upscale != Upscale::None)
    cut.input = ceilDiv(cut.input, 2);
  return cut;
}

SmallVector<Cut, 32> OperationModel::getEvenCuts(unsigned axis) const {
  int64_t size = op.ofm.shape[axis];
  int64_t unit = axis == 2 ? microBlock.depth : config.microBlock[axis];
  // If there are several blocks along the depth, each must start at a brick.
  int64_t step = axis == 2 ? brickDepth : unit;
  SmallVector<Cut, 32> cuts;
  for (int64_t block = step; block < size && block <= U55Target::maxBlock[axis];
       block += step)
    if (cuts.empty() || ceilDiv(size, block) < cuts.back().count)
      cuts.push_back(cut(axis, block));
  if (roundUp(size, unit) <= U55Target::maxBlock[axis])
    cuts.push_back(cut(axis, roundUp(size, unit)));
  return cuts;
}

/// The largest power of two that divides all of `values`.
template <typename... Values>
static int64_t getAlignment(Values... values) {
  int64_t bits = (values | ...);
  return bits & -bits;
}

Traffic OperationModel::getTraffic(const FeatureMap &map,
                                   const Accesses &accesses) const {
  auto [rows, columns, columnPieces, columnStep, channels, channelStep] =
      accesses;
  int64_t bytes = map.elementBytes;
  int64_t rowStride = map.shape.height > 1 ? map.strideY : 0;
  const Port &port = ports[getPort(map.region)];
  if (map.layout == Layout::NHCWB16) {
    // A run is a row of one brick.
    int64_t bricks = ceilDiv(channels, brickDepth);
    int64_t pixelBytes = brickDepth * bytes;
    return port.getTraffic(rows * bricks * columns * pixelBytes,
                           rows * bricks * columnPieces, pixelBytes);
  }

  double total = rows * columns * channels * bytes;
  if (channelStep >= channels && map.strideX == channels * bytes)
    return port.getTraffic(total, rows * columnPieces,
                           getAlignment(rowStride, columnStep * map.strideX,
                                        map.shape.width * map.strideX));
  // Otherwise each pixel's channels are a run of their own.
  int64_t pieces = ceilDiv(channels, channelStep);
  return port.getTraffic(total, rows * columns * pieces,
                         getAlignment(rowStride, map.strideX, channels * bytes,
                                      pieces > 1 ? channelStep * bytes : 0));
}

double OperationModel::getMacCycles(const Cut &y, const Cut &x,
                                    const Cut &z) const {
  auto getStep = [&](int64_t microBlocks) {
    // With one micro-block, each step waits for the sum of the step before.
    return std::max(weightCycles, microBlocks * microBlockCycles) +
           (microBlocks == 1 ? bubbleCycles : 0);
  };
  auto getRow = [&](int64_t height) {
    return (x.count - 1) * getStep(height * x.fullMicroBlocks) +
           getStep(height * x.lastMicroBlocks);
  };
  int64_t plane =
      (y.count - 1) * getRow(y.fullMicroBlocks) + getRow(y.lastMicroBlocks);
  return steps * plane *
         ((z.count - 1) * z.fullMicroBlocks + z.lastMicroBlocks);
}

double OperationModel::getLeastCycles() const {
  const Shape &ofm = op.ofm.shape;
  return getMacCycles(cut(0, ofm.height), cut(1, ofm.width), cut(2, ofm.depth));
}

Cost OperationModel::getCost(const Cut &y, const Cut &x, const Cut &z) const {
  Cost cost;
  cost.numBlocks = y.count * x.count * z.count;
  cost.numJobs = cost.numBlocks * numSlabs;
  const Shape &ofm = op.ofm.shape;

  std::array<Traffic, 2> reads, writes;
  bool reduces = isReducing(op.kind);
  // Windows start at any column, unless there is one block in a row.
  int64_t columnStep = x.count == 1 ? 0 : isElementwise(op.kind) ? x.block : 1;
  reads[getPort(op.ifm.region)].add(
      getTraffic(op.ifm, {y.input, x.input, x.inputPieces, columnStep,
                          op.ifm.shape.depth, reduces ? slabDepth : z.block}),
      reduces ? z.count : 1);
  if (op.hasIfm2Tensor()) {
    // Every block reads a broadcast axis again.
    const Shape &shape = op.ifm2.shape;
    reads[getPort(op.ifm2.region)].add(
        getTraffic(op.ifm2, {std::max(shape.height, y.count),
                             std::max(shape.width, x.count), x.count,
                             columnStep, shape.depth, z.block}),
        shape.depth == 1 ? z.count : 1);
  }
  double fetch = std::max(ports[0].getCycles(reads[0], {}),
                          ports[1].getCycles(reads[1], {}));

  unsigned outputPort = getPort(op.ofm.region);
  writes[outputPort] =
      getTraffic(op.ofm, {ofm.height, ofm.width, x.count,
                          x.count == 1 ? 0 : x.block, ofm.depth, z.block});
  double output = std::max(outputCycles,
                           ports[outputPort].getCycles({}, writes[outputPort]));

  double mac = getMacCycles(y, x, z);
  // Each half of the input buffer waits for the memory, is filled and is summed
  // in turn. The two halves share the jobs, so that takes half of the total.
  double inputLatency = ports[getPort(op.ifm.region)].memory.readLatency;
  double inputSide =
      std::max(mac, (cost.numJobs * inputLatency + fetch + mac) / 2);
  for (unsigned port : {0, 1}) {
    reads[port].add(streams[port], y.count * x.count);
    cost.ports[port] = ports[port].getLoad(reads[port], writes[port]);
    inputSide = std::max<double>(inputSide, cost.ports[port].cycles);
  }

  // Nothing overlaps the fetch of the first job or the output of the last
  // block. Between them, the slower of two sets the pace: fetching and summing
  // all blocks, or summing the first and then writing all but the last.
  double perElement = 1.0 / ofm.getNumElements();
  double firstBlock = y.full * x.full * z.full * perElement;
  double lastBlock = y.last * x.last * z.last * perElement;
  double fill = readLatency + std::min(fetch, mac) * firstBlock / numSlabs;
  double drain = ports[outputPort].memory.writeLatency + output * lastBlock;
  double body = std::max(inputSide, std::max(mac, fetch) * firstBlock +
                                        output * (1 - lastBlock));

  cost.macCycles = mac;
  cost.outputCycles = outputCycles;
  cost.fillCycles = fill;
  cost.drainCycles = drain;
  cost.fixedCycles = startCycles;
  cost.cycles = startCycles + fill + body + drain;
  return cost;
}

Cost U55Target::estimateCost(const KernelOperation &op,
                             const System &system) const {
  OperationModel model(*this, op, op.traversal, system);
  return model.getCost(model.cut(0, op.block.height),
                       model.cut(1, op.block.width),
                       model.cut(2, op.block.depth));
}
