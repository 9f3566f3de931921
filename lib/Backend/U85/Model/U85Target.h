//===- U85Target.h - The five configurations of the Ethos-U85 -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_U85TARGET_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_U85TARGET_H

#include "Backend/Common/Model/Limits.h"
#include "Backend/Common/Model/Multiples.h"
#include "Commands.h"
#include "llvm/Support/Casting.h"

namespace ethosu::u85 {

/// The bytes that each read channel can have in flight.
struct ReadBuffers {
  /// The IFM of a convolution or a pool, and every other feature map.
  int64_t windowedInput, otherInputs;
  int64_t weights, fastWeights;
  int64_t dma;
  static constexpr int64_t scales = 256, commands = 256;
};

/// All that differs between the configurations.
struct U85Configuration {
  llvm::StringRef name;
  /// Multiplications of 8-bit numbers in a cycle.
  int64_t macs;
  /// The standard weight decoders.
  unsigned decoders;
  unsigned sramPorts, externalPorts;
  /// The buffers that a block must fit.
  int64_t inputBufferBytes, accumulatorBytes;
  llvm::SmallVector<Shape, 3> microBlocks;
  ReadBuffers readBuffers;
};

class U85Target final : public Target {
public:
  /// How many may be incomplete at once. A chain is one kernel operation.
  static constexpr unsigned kernelQueueDepth = 2, dmaQueueDepth = 4;
  static constexpr unsigned maxBlockDependency = 7;
  static constexpr unsigned numChainingBuffers = 3;
  /// The most feature maps that a chain reads from memory.
  static constexpr unsigned mostChainInputs = 3;
  /// A resize shrinks by less than this.
  static constexpr int64_t mostPixelsPerStep = 16;
  static constexpr int64_t tableMemoryBytes = 2048;
  /// A larger window is walked in pieces of this size.
  static constexpr int64_t subKernelSize = 8;
  static constexpr int64_t streamAlignment = 16;
  static constexpr int64_t scaleRecordBytes = 10;

  explicit U85Target(const U85Configuration &config);

  static llvm::ArrayRef<U85Target> getConfigurations();
  static bool classof(const Target *target) {
    return target->getGeneration() == Generation::U85;
  }

  llvm::StringRef getName() const override { return config.name; }
  llvm::StringRef getProduct() const override { return "Ethos-U85"; }
  Generation getGeneration() const override { return Generation::U85; }
  Bus getBus() const override {
    return {16, true, {config.sramPorts, config.externalPorts}};
  }
  unsigned getNumCores() const override { return 1; }
  const Limits &getLimits() const override { return limits; }
  llvm::Error verifyCopy(const Span &source,
                         const Span &destination) const override;
  uint32_t getConfigWord() const override;
  uint32_t getIdWord() const override { return 0x20007000; }
  /// The number of weight decoders.
  uint32_t getIgnoredConfigBits() const override { return 0x3000; }

  /// Every micro-block has this many outputs.
  int64_t getMicroBlockSize() const { return config.macs / 8; }
  int64_t getChainingBufferBytes() const { return config.macs; }

  const U85Configuration config;

private:
  Limits limits;
};

inline const U85Target &getTarget(const System &system) {
  return *llvm::cast<U85Target>(system.target);
}

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_U85TARGET_H
