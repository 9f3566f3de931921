//===- Timing.h - The cost of one kernel operation ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_MODEL_TIMING_H
#define ETHOSU_LIB_BACKEND_U55_MODEL_TIMING_H

#include "U55Target.h"

namespace ethosu::u55::timing {

/// The MAC array's time for one micro-block and one group of taps.
constexpr int64_t stepCycles = 4;

struct Traffic {
  double beats = 0, transactions = 0;

  void add(const Traffic &other, double times = 1) {
    beats += other.beats * times;
    transactions += other.transactions * times;
  }
};

/// An AXI port, with the memory behind it.
class Port {
public:
  Port(const System &system, unsigned index)
      : memory(system.config.ports[index]),
        beatBytes(getTarget(system).getBus().beatBytes),
        transactionBytes(std::max<int64_t>(memory.burstBytes, 64)),
        beatCycles(1 / memory.clockScale), perRead(1.0 / memory.maxReads),
        perWrite(1.0 / std::max<int64_t>(memory.maxWrites, 1)) {}

  /// The traffic of `bytes` in `runs` contiguous runs, which start at multiples
  /// of `alignment`, a power of two. Beats and transactions are aligned units.
  /// A run starts on average (unit - alignment) / 2 bytes into one and leaves
  /// as much of its last unused, so each run is charged unit - alignment more.
  Traffic getTraffic(double bytes, double runs, int64_t alignment) const {
    auto getUnits = [&](int64_t unit) {
      return (bytes + runs * (unit - std::min(alignment, unit))) / unit;
    };
    return {getUnits(beatBytes), getUnits(transactionBytes)};
  }
  Traffic getTraffic(int64_t bytes) const {
    return {double(ceilDiv(bytes, beatBytes)),
            double(ceilDiv(bytes, transactionBytes))};
  }

  /// Reads and writes share the bandwidth, and each kind can have only so many
  /// transactions waiting on the memory.
  double getCycles(const Traffic &reads, const Traffic &writes) const {
    auto getWait = [&](const Traffic &traffic, int64_t latency) {
      return traffic.transactions * latency + traffic.beats * beatCycles;
    };
    return std::max({(reads.beats + writes.beats) * beatCycles,
                     getWait(reads, memory.readLatency) * perRead,
                     getWait(writes, memory.writeLatency) * perWrite});
  }
  PortLoad getLoad(const Traffic &reads, const Traffic &writes) const {
    return {int64_t(reads.beats), int64_t(writes.beats),
            int64_t(getCycles(reads, writes))};
  }

  const Memory &memory;

private:
  int64_t beatBytes, transactionBytes;
  double beatCycles, perRead, perWrite;
};

/// One axis of the OFM, cut into blocks.
struct Cut {
  int64_t block;
  /// All but the last block have the full size.
  int64_t count, full, last;
  /// The micro-blocks in a full block, and in the last.
  int64_t fullMicroBlocks, lastMicroBlocks;
  /// Along this axis, the IFM that all blocks read, with overlaps counted
  /// again, and the number of separate reads.
  int64_t input, inputPieces;
};

/// The boxes in which an operation moves a feature map, summed along each axis.
struct Accesses {
  int64_t rows;
  int64_t columns, columnPieces, columnStep;
  int64_t channels, channelStep;
};

class OperationModel {
public:
  OperationModel(const U55Target &target, const KernelOperation &op,
                 Traversal traversal, const System &system);

  Cut cut(unsigned axis, int64_t block) const;
  /// Cuts an axis into 1, 2, 3 and more even parts. Uneven ones only add a
  /// poorly filled block. The smallest come first.
  llvm::SmallVector<Cut, 32> getEvenCuts(unsigned axis) const;
  Cost getCost(const Cut &y, const Cut &x, const Cut &z) const;
  /// The MAC array's cycles with the whole OFM as one block: a lower bound.
  double getLeastCycles() const;

  const Traversal traversal;

private:
  Traffic getTraffic(const FeatureMap &map, const Accesses &accesses) const;
  double getMacCycles(const Cut &y, const Cut &x, const Cut &z) const;
  unsigned getPort(unsigned region) const {
    return system.mode.getPort(region);
  }

  const U55Configuration &config;
  const KernelOperation &op;
  const System &system;
  std::array<Port, 2> ports;
  Shape microBlock;
  /// The steps for which one micro-block occupies the MAC array.
  double steps = 0;
  /// A step of a block takes `microBlockCycles` for each micro-block, but at
  /// least `weightCycles` to decode its weights. A lone one adds the bubble.
  int64_t microBlockCycles = stepCycles, weightCycles = 0, bubbleCycles = 0;
  int64_t slabDepth, numSlabs = 1;
  double outputCycles;
  /// One reading of the weights and the scales, for each port.
  std::array<Traffic, 2> streams;
  int64_t readLatency = 0;
};

} // namespace ethosu::u55::timing

#endif // ETHOSU_LIB_BACKEND_U55_MODEL_TIMING_H
