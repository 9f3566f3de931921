//===- Timing.cpp - The cycles that a command takes -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing.h"

#include "Traffic.h"
#include "Weights.h"

#include <cmath>
#include <numeric>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u85;

using Kind = OperationKind;

/// To decode a command and to set the units up for it.
constexpr double startCycles = 50;
/// What the NPU's own pipeline adds to the latency of a memory.
constexpr double internalLatency = 20;
/// The share of its buffer that a read channel keeps in flight.
constexpr double bufferUse = 0.9;

/// A damaged stream may ask for more cycles than an integer holds.
static int64_t toCycles(double cycles) {
  return std::llround(std::min(cycles, 0x1p40));
}

//===----------------------------------------------------------------------===//
// The bus
//===----------------------------------------------------------------------===//

namespace {
/// Adds up the traffic of one command.
class Ports {
public:
  explicit Ports(const System &system) : system(system) {}

  /// Returns the time that `runs` take through a channel that can have only
  /// `bufferBytes` in flight.
  double read(const Runs &runs, int64_t bufferBytes);
  void write(const Runs &runs);
  std::array<PortLoad, 2> getLoads() const;

  /// The longest of the memories that were read, and written.
  double readLatency = 0, writeLatency = 0;

private:
  /// One direction of one port.
  struct Flow {
    double beats = 0, bursts = 0;

    void add(const Runs &runs, const Memory &memory) {
      beats += runs.getBeats();
      bursts += runs.count * std::ceil(runs.bytes / memory.burstBytes);
    }
    /// The bandwidth bounds it, and so do the bursts that may be outstanding.
    double getCycles(const Memory &memory, int64_t latency,
                     int64_t outstanding) const {
      return std::max(beats / memory.clockScale,
                      bursts * (latency + internalLatency) /
                          std::max<int64_t>(outstanding, 1)) /
             memory.numPorts;
    }
  };

  const System &system;
  std::array<Flow, 2> reads, writes;
};
} // namespace

double Ports::read(const Runs &runs, int64_t bufferBytes) {
  unsigned port = system.mode.getPort(runs.region);
  const Memory &memory = system.config.ports[port];
  reads[port].add(runs, memory);
  double latency = memory.readLatency + internalLatency;
  readLatency = std::max(readLatency, latency);
  return runs.getBeats() * system.target->getBus().beatBytes * latency /
         (bufferUse * bufferBytes);
}

void Ports::write(const Runs &runs) {
  unsigned port = system.mode.getPort(runs.region);
  const Memory &memory = system.config.ports[port];
  writes[port].add(runs, memory);
  writeLatency = std::max(writeLatency, memory.writeLatency + internalLatency);
}

std::array<PortLoad, 2> Ports::getLoads() const {
  std::array<PortLoad, 2> loads;
  for (auto [load, memory, in, out] :
       zip_equal(loads, system.config.ports, reads, writes))
    load = {toCycles(in.beats), toCycles(out.beats),
            toCycles(std::max(
                in.getCycles(memory, memory.readLatency, memory.maxReads),
                out.getCycles(memory, memory.writeLatency, memory.maxWrites)))};
  return loads;
}

//===----------------------------------------------------------------------===//
// Copies and commands
//===----------------------------------------------------------------------===//

/// The cost of a transfer that takes `channelCycles` in its read channel.
static Cost getTransferCost(const Ports &ports, double channelCycles) {
  Cost cost;
  cost.ports = ports.getLoads();
  cost.cycles = std::max(
      {toCycles(channelCycles), cost.ports[0].cycles, cost.ports[1].cycles});
  return cost;
}

Cost u85::estimateCost(const Dma &dma, const System &system) {
  auto getRuns = [&](const Dma::Side &side) {
    return Runs{side.region, double(dma.numPlanes * dma.numRuns),
                double(dma.length),
                std::gcd(std::gcd(side.offset, side.runStride), int64_t(16))};
  };
  Ports ports(system);
  int64_t bufferBytes = getTarget(system).config.readBuffers.dma;
  double cycles = ports.read(getRuns(dma.source), bufferBytes);
  if (dma.isIndexed()) {
    // The first run can be read only once its index has arrived.
    cycles += ports.read(
        {dma.indices.region, double(dma.numPlanes), 4.0 * dma.numRuns, 4},
        bufferBytes);
    cycles += ports.readLatency;
  }
  if (dma.destination.region != tableRegion)
    ports.write(getRuns(dma.destination));

  Cost cost = getTransferCost(ports, cycles);
  cost.fillCycles = toCycles(ports.readLatency);
  cost.drainCycles = toCycles(ports.writeLatency);
  cost.cycles += cost.fillCycles + cost.drainCycles;
  return cost;
}

Cost u85::estimateFetch(int64_t bytes, const System &system) {
  // The stream is one long run, of which these bytes are a share of a burst.
  double burst = std::max<int64_t>(
      system.config.ports[system.mode.constantPort].burstBytes, 16);
  Ports ports(system);
  double cycles =
      ports.read({constantRegion, bytes / burst, burst}, ReadBuffers::commands);
  return getTransferCost(ports, cycles);
}

bool u85::isScaleChannelSlow(const System &system) {
  Ports ports(system);
  double cycles =
      ports.read({constantRegion, 1, ReadBuffers::scales}, ReadBuffers::scales);
  return cycles > ports.getLoads()[system.mode.constantPort].cycles;
}

//===----------------------------------------------------------------------===//
// The units
//===----------------------------------------------------------------------===//

/// The micro-blocks of `op`. A block at an edge is clipped to the result, and
/// then takes whole ones.
static double countMicroBlocks(const KernelOperation &op) {
  double count = 1;
  for (unsigned axis : {0, 1, 2}) {
    int64_t size = op.shape[axis], block = op.block[axis],
            unit = op.microBlock[axis];
    int64_t wholeBlocks = size / block;
    count *= wholeBlocks * ceilDiv(block, unit) + ceilDiv(size % block, unit);
  }
  return count;
}

/// Adds up `getCycles(size)` over the pieces of at most `piece` that make
/// `total`.
static double sumOverPieces(int64_t total, int64_t piece, auto getCycles) {
  int64_t whole = total / piece, rest = total % piece;
  return double(whole) * getCycles(piece) + (rest ? getCycles(rest) : 0);
}

double u85::getMicroBlockCycles(const U85Target &target,
                                const KernelOperation &op) {
  constexpr int64_t shortestStep = 4;
  int64_t bytes = op.ifm.elementBytes, depth = op.ifm.shape.depth;
  // A step takes some taps over some channels, 8 bytes of them in a cycle.
  auto getStep = [&](int64_t taps, int64_t channels) {
    return std::max(shortestStep, taps * ceilDiv(channels * bytes,
                                                 op.hasSparseWeights ? 16 : 8));
  };
  int64_t groupTaps = 1, passDepth = getSlabDepth(target, op);
  if (op.kind == Kind::Conv) {
    WeightFormat format = WeightFormat::get(target, op);
    groupTaps = format.groupTaps;
    passDepth = format.passDepth;
  }

  double cycles = 0;
  for (auto [taps, count] : countSubKernels(op.window)) {
    if (!isReducing(op.kind)) {
      cycles += double(count) * std::max(shortestStep, taps * bytes);
      continue;
    }
    cycles += count * sumOverPieces(taps, groupTaps, [&](int64_t group) {
                return sumOverPieces(depth, passDepth, [&](int64_t channels) {
                  return getStep(group, channels);
                });
              });
  }
  return cycles;
}

/// The time to decode the weights of `op` once.
static double getDecodeCycles(const U85Target &target,
                              const KernelOperation &op) {
  WeightFormat format = WeightFormat::get(target, op);
  double values = format.getStreamLength(), bytes = op.weights.front().length;
  // Raw values take a byte each, and come at half the rate of indices.
  if (op.hasFastWeights)
    return values / (bytes >= values ? 32 : 64);
  // Zeros are decoded faster. Filler is zero, and a stream is taken to hold at
  // most two other values in a byte.
  double weights = double(format.outputDepth * format.inputDepth) *
                   op.window.height * op.window.width;
  double zeros = 1 - std::min(weights / format.numDecoders, 2 * bytes) / values;
  return values / std::lerp(8, 32, std::clamp((zeros - 0.5) / 0.4, 0.0, 1.0));
}

/// By how much the types and the kind of `op` slow the output unit down.
static double getOutputFactor(const U85Target &target,
                              const KernelOperation &op) {
  int64_t macs = target.config.macs;
  bool hasWideInputs = isBinary(op.kind) && op.ifm.elementBytes == 4;
  if (op.ofm.isChained() &&
      std::max(op.ifm.elementBytes, op.ofm.elementBytes) == 4)
    return 2;
  // The wider the NPU, the more its output is bound by bytes and not elements.
  double factor = op.ofm.elementBytes / (macs <= 256   ? 4.0
                                         : macs == 512 ? 2.0
                                                       : 1.0);
  bool isSlowResize = isResize(op.kind) && (op.ifm.elementBytes == 2 ||
                                            512 * op.sampling[1].divisor <
                                                macs * op.sampling[1].step);
  bool movesColumns =
      op.reversedAxis == 1 || find(op.axisOrder, 1u) < find(op.axisOrder, 0u);
  return std::max(factor,
                  hasWideInputs || isSlowResize || movesColumns ? 2.0 : 1.0);
}

static double getOutputCycles(const U85Target &target,
                              const KernelOperation &op) {
  if (op.kind == Kind::Div)
    return 33.0 * op.shape.getNumElements();
  // A resize has single rows.
  double numMicroBlocks =
      isResize(op.kind) ? double(op.shape.height * op.shape.width) *
                              roundUp(op.shape.depth, op.microBlock.depth) /
                              target.getMicroBlockSize()
                        : countMicroBlocks(op);
  return op.accumulators.areWithheld ? 0
                                     : microBlockOutputCycles * numMicroBlocks *
                                           getOutputFactor(target, op);
}

//===----------------------------------------------------------------------===//
// Kernel operations
//===----------------------------------------------------------------------===//

namespace {
/// How long each unit is busy with one chain.
class ChainModel {
public:
  ChainModel(ArrayRef<const KernelOperation *> chain, const System &system);

  Cost getCost() const;

private:
  void addInputs(const KernelOperation &op);
  void addStreams(const System &system);

  const U85Target &target;
  const KernelOperation &head;
  Ports ports;
  double mac = 0, decoder = 0, output = 0;
  /// The read channels.
  double windowedInput = 0, otherInputs = 0, weights = 0, scales = 0;
};
} // namespace

ChainModel::ChainModel(ArrayRef<const KernelOperation *> chain,
                       const System &system)
    : target(getTarget(system)), head(*chain.front()), ports(system) {
  if (isWindowed(head.kind) && head.readsIfm())
    mac = countMicroBlocks(head) * getMicroBlockCycles(target, head);
  addStreams(system);
  for (const KernelOperation *op : chain) {
    addInputs(*op);
    output += getOutputCycles(target, *op);
  }
  if (chain.back()->ofm.isInMemory())
    ports.write(getWrites(*chain.back()));
}

void ChainModel::addInputs(const KernelOperation &op) {
  const ReadBuffers &buffers = target.config.readBuffers;
  for (const Operand *input : op.getInputs()) {
    if (!input->isInMemory())
      continue;
    Runs runs = getReads(target, op, *input);
    if (isWindowed(op.kind) && input == &op.ifm)
      windowedInput += ports.read(runs, buffers.windowedInput);
    else
      otherInputs += ports.read(runs, buffers.otherInputs);
  }
}

/// Every column of blocks reads and decodes the streams anew.
void ChainModel::addStreams(const System &system) {
  const ReadBuffers &buffers = target.config.readBuffers;
  double readings = ceilDiv(head.shape.height, head.block.height) *
                    ceilDiv(head.shape.width, head.block.width);
  auto read = [&](const Span &stream, int64_t bufferBytes) {
    return ports.read({stream.region, readings, double(stream.length)},
                      bufferBytes);
  };
  for (const Span &stream : head.weights)
    weights += read(stream, head.hasFastWeights ? buffers.fastWeights
                                                : buffers.weights);
  if (head.scales) {
    // The first scales arrive while the pipeline fills. Their buffer is so
    // small that this is much of the stream.
    const Memory &memory =
        system.config.ports[system.mode.getPort(head.scales->region)];
    scales = std::max(0.0, read(*head.scales, ReadBuffers::scales) -
                               memory.readLatency - internalLatency);
  }
  if (!head.weights.empty())
    decoder = readings * getDecodeCycles(target, head);
}

/// Units that work side by side take the sixth-order norm of their times. It is
/// a little above the longest, since they sometimes wait for each other.
static double overlap(ArrayRef<double> times) {
  double sum = 0;
  for (double time : times) {
    double cube = time * time * time;
    sum += cube * cube;
  }
  return std::cbrt(std::sqrt(sum));
}

Cost ChainModel::getCost() const {
  Cost cost;
  cost.macCycles = toCycles(mac);
  cost.outputCycles = toCycles(output);
  cost.ports = ports.getLoads();
  for (unsigned axis : {0, 1, 2})
    cost.numBlocks *= ceilDiv(head.shape[axis], head.block[axis]);
  int64_t numSlabs = isReducing(head.kind) ? ceilDiv(head.ifm.shape.depth,
                                                     getSlabDepth(target, head))
                                           : 1;
  cost.numJobs = toCycles(double(cost.numBlocks) * numSlabs);

  double port0 = cost.ports[0].cycles, port1 = cost.ports[1].cycles;
  double steady = overlap({mac, decoder, output, windowedInput, otherInputs,
                           weights, scales, port0, port1});
  // The MAC array waits for its first job's input, and the output unit for the
  // last block. An elementwise operation streams, so it has only the latencies.
  double fill = windowedInput / cost.numJobs;
  double drain =
      mac ? std::min(output, std::max({mac, decoder, weights, windowedInput})) /
                cost.numBlocks
          : 0;
  cost.fillCycles = toCycles(ports.readLatency + fill);
  cost.drainCycles = toCycles(ports.writeLatency + drain);
  cost.cycles =
      toCycles(startCycles + steady) + cost.fillCycles + cost.drainCycles;
  // A neighbour cannot hide the time that the decoders and the channels add.
  cost.fixedCycles =
      toCycles(startCycles + steady - std::max({mac, output, port0, port1}));
  return cost;
}

Cost u85::estimateCost(ArrayRef<const KernelOperation *> chain,
                       const System &system) {
  return ChainModel(chain, system).getCost();
}
