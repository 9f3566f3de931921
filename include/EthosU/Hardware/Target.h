//===- Target.h - Limits, costs and encodings of an NPU -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The one place that knows how the products differ. Passes ask a Target, and
// never test its name.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_HARDWARE_TARGET_H
#define ETHOSU_HARDWARE_TARGET_H

#include "EthosU/Hardware/Commands.h"
#include "EthosU/Hardware/System.h"
#include "EthosU/Hardware/Weights.h"
#include "llvm/Support/Error.h"

namespace ethosu::hw {

/// What one operation can take.
struct Limits {
  int64_t extent;
  int64_t stride;
  int64_t dilation;
  /// Convolutions, after dilation.
  int64_t kernelHeight, kernelArea;
  /// Max pools, and average pools without padding.
  int64_t poolHeight, poolArea;
  /// Either side of an average pool with padding.
  int64_t paddedAveragePool;
  int64_t paddingBefore, paddingAfter;
  /// The sum of one output channel's absolute weights.
  int64_t weightSum;
  /// The size of a region, and of a command stream, in bytes.
  int64_t regionBytes, streamBytes;
  /// The results that are computed at once, the input channels that a
  /// convolution reads at once, and the channels of an NHCWB16 brick. Any size
  /// is legal, but it costs as much as the next multiple.
  Shape microBlock;
  int64_t inputLanes, brickDepth;
};

/// How much may be under way at once.
struct Concurrency {
  unsigned kernelOperations;
  unsigned dmas;
  unsigned maxBlockDependency;
};

/// The part of SHRAM that holds activation tables.
struct TableMemory {
  int64_t offset;
  int64_t slotBytes;
  unsigned numSlots;
  /// If not, an operation without a table uses these bytes for accumulators.
  bool isReserved;
};

/// The two AXI ports.
struct Bus {
  int64_t beatBytes;
  bool canWritePort1;
};

/// What one command asks of an AXI port.
struct PortLoad {
  int64_t readBeats = 0, writeBeats = 0;
  /// The least time for them, given the memory's bandwidth and latency.
  int64_t cycles = 0;
};

/// What one command takes with the NPU to itself.
struct Cost {
  int64_t cycles = 0;
  /// How long each unit is busy. They work side by side.
  int64_t macCycles = 0, outputCycles = 0;
  std::array<PortLoad, 2> ports;
  /// The parts of `cycles` before the first job has its input and after the
  /// last has been summed, in which a neighbouring operation can work.
  int64_t fillCycles = 0, drainCycles = 0;
  /// The part that nothing hides, however little the command does.
  int64_t fixedCycles = 0;
  int64_t numJobs = 1, numBlocks = 1;
};

/// The block and the traversal for an operation, and its cycles with them.
struct BlockChoice {
  Shape block;
  Traversal traversal;
  int64_t cycles;
};

class Target {
public:
  virtual ~Target();

  /// Every supported NPU.
  static llvm::ArrayRef<const Target *> getAll();
  /// The error is one line that lists the known names.
  static llvm::Expected<const Target &> get(llvm::StringRef name);

  /// As in `ethos-u55-128`.
  virtual llvm::StringRef getName() const = 0;
  /// As in `Ethos-U55`.
  virtual llvm::StringRef getProduct() const = 0;
  virtual Bus getBus() const = 0;
  virtual unsigned getNumCores() const = 0;
  virtual const Limits &getLimits() const = 0;
  virtual Concurrency getConcurrency() const = 0;
  virtual TableMemory getTableMemory() const = 0;
  virtual int64_t getShramBytes() const = 0;
  /// The words by which the driver recognises this NPU.
  virtual uint32_t getConfigWord() const = 0;
  virtual uint32_t getIdWord() const = 0;

  /// Checks all that can be known of one command alone: limits, types, zero
  /// points, alignment, block and SHRAM layout. Refuses unproven behaviour.
  virtual llvm::Error verify(const KernelOperation &op) const = 0;
  virtual llvm::Error verify(const Dma &dma) const = 0;
  /// Like `verify`, but lets unproven settings pass where it is clear what they
  /// mean. Other compilers' streams have some.
  virtual llvm::Error verifyMeaning(const KernelOperation &op) const = 0;

  /// Divides SHRAM for `op` and its block, or says why the block is illegal.
  virtual llvm::Expected<ShramLayout>
  layOutShram(const KernelOperation &op) const = 0;
  /// The number of input channels that one job of a reducing operation reads.
  virtual int64_t getSlabDepth(const KernelOperation &op) const = 0;

  /// Reads shapes, strides, layouts, regions and the lengths of the streams,
  /// but no addresses.
  virtual Cost estimateCost(const KernelOperation &op,
                            const System &system) const = 0;
  virtual Cost estimateCost(const Dma &dma, const System &system) const = 0;
  /// The cost of the next `bytes` of a command stream, which is read ahead.
  virtual Cost estimateFetch(int64_t bytes, const System &system) const = 0;
  /// The cycles that a command takes with the NPU to itself.
  int64_t estimateCycles(const KernelOperation &op,
                         const System &system) const {
    return estimateCost(op, system).cycles;
  }
  int64_t estimateCycles(const Dma &dma, const System &system) const {
    return estimateCost(dma, system).cycles;
  }
  /// The legal block and traversal with the least estimate; near ties go to
  /// larger blocks and less traffic. Those in `op` are ignored; its weight
  /// streams are taken as estimates of the encoded size.
  virtual BlockChoice chooseBlock(const KernelOperation &op,
                                  const System &system) const = 0;

  /// `weights` is in OHWI order, without a zero point.
  virtual CoreStreams encodeWeights(const WeightFormat &format,
                                    llvm::ArrayRef<int16_t> weights) const = 0;
  virtual CoreStreams
  encodeScales(llvm::ArrayRef<ChannelScale> channels) const = 0;
  /// The inverses, which refuse whatever Arm's encoders could not have written.
  virtual llvm::Expected<std::vector<int16_t>>
  decodeWeights(const WeightFormat &format,
                llvm::ArrayRef<llvm::ArrayRef<uint8_t>> streams) const = 0;
  virtual llvm::Expected<std::vector<ChannelScale>>
  decodeScales(int64_t outputDepth,
               llvm::ArrayRef<llvm::ArrayRef<uint8_t>> streams) const = 0;

  /// Spells `commands`, which must verify, and a STOP, without the writes that
  /// change no register.
  virtual std::vector<uint32_t>
  encodeCommands(llvm::ArrayRef<Command> commands) const = 0;
  /// The inverse. Refuses unknown codes, reserved bits and an operation that
  /// reads a register which was never written.
  virtual llvm::Expected<DecodedStream>
  decodeCommands(llvm::ArrayRef<uint32_t> words) const = 0;
};

} // namespace ethosu::hw

#endif // ETHOSU_HARDWARE_TARGET_H
