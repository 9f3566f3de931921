//===- U55Target.h - Ethos-U55 and Ethos-U65 ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Ethos-U65 is an Ethos-U55 with wider buses and up to two cores, so one class
// serves both. Its methods are spread over this folder by subject.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_MODEL_U55TARGET_H
#define ETHOSU_LIB_BACKEND_U55_MODEL_U55TARGET_H

#include "Backend/Common/Model/Cost.h"
#include "Backend/Common/Model/Limits.h"
#include "Backend/Common/Model/Multiples.h"
#include "Weights.h"
#include "llvm/Support/Casting.h"

namespace ethosu::u55 {

/// Whether `op` takes a bias and a scale for each channel from its streams.
inline bool readsScaleStreams(const KernelOperation &op) {
  bool sums = hasWeights(op.kind) || isReducing(op.kind) ||
              (op.kind == OperationKind::AveragePool && op.padding.isZero());
  return sums && !op.ofmScale;
}

/// A 32-bit result takes neither a zero point nor a clamp, except as an index.
inline bool isClamped(const KernelOperation &op) {
  return op.ofm.elementBytes < 4 || op.activation == Activation::Table;
}

/// The block and the traversal for an operation, and its cycles with them.
struct BlockChoice {
  Shape block;
  Traversal traversal;
  int64_t cycles;
};

/// All that differs between the configurations.
struct U55Configuration {
  llvm::StringRef name;
  bool isU65;
  unsigned cores;
  /// The rest is for one core.
  Shape microBlock;
  unsigned banks;
  /// Buffers grow in steps of this many banks; twice it for 32-bit data.
  unsigned granule;
  unsigned wideAccumulatorGranule;
  unsigned outputUnits;
};

class U55Target final : public Target {
public:
  static constexpr int64_t bankBytes = 1024;
  static constexpr unsigned outputBanks = 2;
  static constexpr unsigned tableBanks = 2;
  static constexpr Shape maxBlock = {32, 64, 128};
  /// A larger window is walked in pieces of this size.
  static constexpr int64_t subKernelSize = 8;
  static constexpr int64_t ifmMicroBlockDepth = 8;
  static constexpr int64_t streamAlignment = 16;
  static constexpr int64_t scaleRecordBytes = 10;
  /// Where the fields of such a record start. The bias comes first.
  static constexpr int64_t multiplierOffset = 5, shiftOffset = 9;

  explicit U55Target(const U55Configuration &config);
  static llvm::ArrayRef<U55Target> getConfigurations();
  static bool classof(const Target *target) {
    return target->getGeneration() == Generation::U55;
  }

  llvm::StringRef getName() const override { return config.name; }
  llvm::StringRef getProduct() const override {
    return config.isU65 ? "Ethos-U65" : "Ethos-U55";
  }
  Generation getGeneration() const override { return Generation::U55; }
  Bus getBus() const override { return {config.isU65 ? 16 : 8, config.isU65}; }
  unsigned getNumCores() const override { return config.cores; }
  const Limits &getLimits() const override { return limits; }
  Concurrency getConcurrency() const { return limits.concurrency; }
  TableMemory getTableMemory() const { return limits.tables; }
  int64_t getShramBytes() const { return config.banks * bankBytes; }
  uint32_t getConfigWord() const override;
  uint32_t getIdWord() const override { return 0x10066001; }
  /// The size of SHRAM.
  uint32_t getIgnoredConfigBits() const override { return 0xFF00; }

  /// Checks all that can be known of one command alone: limits, types, zero
  /// points, alignment, block and SHRAM layout. Refuses unproven behaviour.
  llvm::Error verify(const KernelOperation &op) const;
  llvm::Error verify(const Dma &dma) const;
  llvm::Error verifyCopy(const Span &source,
                         const Span &destination) const override {
    return verify(Dma{source, destination});
  }
  /// Like `verify`, but lets unproven settings pass where it is clear what they
  /// mean. Other compilers' streams have some.
  llvm::Error verifyMeaning(const KernelOperation &op) const;

  /// Divides SHRAM for `op` and its block, or says why the block is illegal.
  llvm::Expected<ShramLayout> layOutShram(const KernelOperation &op) const;
  /// The number of input channels that one job of a reducing operation reads.
  int64_t getSlabDepth(const KernelOperation &op) const {
    return getSlabDepth(op.ifm.elementBytes, op.traversal);
  }

  /// Reads shapes, strides, layouts, regions and the lengths of the streams,
  /// but no addresses.
  Cost estimateCost(const KernelOperation &op, const System &system) const;
  Cost estimateCost(const Dma &dma, const System &system) const;
  /// The cost of the next `bytes` of a command stream, which is read ahead.
  Cost estimateFetch(int64_t bytes, const System &system) const;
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
  BlockChoice chooseBlock(const KernelOperation &op,
                          const System &system) const;

  /// The same for a convolution whose weights are already in depth-first order,
  /// for blocks of `depth`.
  BlockChoice chooseBlockOfDepth(const KernelOperation &op, int64_t depth,
                                 const System &system) const;

  /// `weights` is in OHWI order, without a zero point.
  CoreStreams encodeWeights(const WeightFormat &format,
                            llvm::ArrayRef<int16_t> weights) const;
  CoreStreams encodeScales(llvm::ArrayRef<ChannelScale> channels) const;
  /// The inverses, which refuse whatever Arm's encoders could not have written.
  llvm::Expected<std::vector<int16_t>>
  decodeWeights(const WeightFormat &format,
                llvm::ArrayRef<llvm::ArrayRef<uint8_t>> streams) const;
  llvm::Expected<std::vector<ChannelScale>>
  decodeScales(int64_t outputDepth,
               llvm::ArrayRef<llvm::ArrayRef<uint8_t>> streams) const;

  /// Spells `commands`, which must verify, and a STOP, without the writes that
  /// change no register.
  std::vector<uint32_t> encodeCommands(llvm::ArrayRef<Command> commands) const;
  /// The inverse. Refuses unknown codes, reserved bits and an operation that
  /// reads a register which was never written.
  llvm::Expected<CommandList>
  decodeCommands(llvm::ArrayRef<uint32_t> words) const;

  static int64_t getSlabDepth(unsigned ifmBytes, Traversal traversal) {
    return ifmBytes == 2 || traversal == Traversal::PartKernelFirst ? 16 : 32;
  }
  /// The cores take the output channels in turn; this many fall to `core`.
  int64_t getCoreDepth(int64_t depth, unsigned core) const {
    return ceilDiv(depth - core, config.cores);
  }

  /// The accumulators that no sum of `op` can overflow.
  static Accumulator getSafeAccumulator(const KernelOperation &op);
  /// The banks that hold one input of `block`, and its accumulators.
  unsigned getInputBanks(const KernelOperation &op, const Shape &block,
                         Traversal traversal) const;
  unsigned getAccumulatorBanks(const KernelOperation &op, const Shape &block,
                               Accumulator accumulator) const;
  /// The bank after the last one that `op` may use for them.
  unsigned getTopBank(const KernelOperation &op) const;
  /// The bank after the last one that it needs with `block`.
  unsigned getNeededBanks(const KernelOperation &op, const Shape &block,
                          Traversal traversal, Accumulator accumulator) const;
  llvm::Expected<ShramLayout> layOutShram(const KernelOperation &op,
                                          Accumulator accumulator) const;

  const U55Configuration config;

private:
  Limits limits;
};

inline const U55Target &getTarget(const System &system) {
  return *llvm::cast<U55Target>(system.target);
}

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_MODEL_U55TARGET_H
