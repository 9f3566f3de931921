//===- U85Target.cpp - The five configurations of the Ethos-U85 -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U85Target.h"

#include "Verify.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace ethosu::u85;

ArrayRef<U85Target> U85Target::getConfigurations() {
  constexpr int64_t kib = 1024;
  // clang-format off
  static const U85Target targets[] = {
      U85Target({"ethos-u85-128", 128, 1, 2, 1, 8 * kib, 8 * kib,
                 {{1, 2, 8}, {1, 1, 16}},
                 {1664, 1024, 2048, 2048, 1024}}),
      U85Target({"ethos-u85-256", 256, 1, 2, 1, 16 * kib, 16 * kib,
                 {{2, 2, 8}, {1, 4, 8}, {1, 2, 16}},
                 {2048, 1664, 2048, 2048, 1664}}),
      U85Target({"ethos-u85-512", 512, 2, 2, 1, 16 * kib, 32 * kib,
                 {{2, 2, 16}, {1, 4, 16}},
                 {2048, 2048, 4096, 4096, 2048}}),
      U85Target({"ethos-u85-1024", 1024, 4, 2, 2, 16 * kib, 64 * kib,
                 {{2, 2, 32}, {1, 4, 32}, {2, 4, 16}},
                 {4096, 4096, 6656, 3328, 4096}}),
      U85Target({"ethos-u85-2048", 2048, 4, 4, 2, 32 * kib, 128 * kib,
                 {{2, 2, 64}, {1, 4, 64}, {4, 4, 16}},
                 {4096, 4096, 8192, 4096, 4096}}),
  };
  // clang-format on
  return targets;
}

U85Target::U85Target(const U85Configuration &config)
    : config(config),
      limits{.extent = 65536,
             .stride = 3,
             .dilation = 2,
             .kernelHeight = 64,
             .kernelArea = 4096,
             .poolHeight = 65536,
             .poolArea = 65536,
             .paddedAveragePool = 8,
             .paddingBefore = 127,
             .paddingAfter = 128,
             .weightSum = 127 * 65536,
             .regionBytes = int64_t(1) << 40,
             .streamBytes = 16 << 20,
             .microBlock = config.microBlocks.front(),
             .inputLanes = 8,
             .brickDepth = brickDepth,
             .accumulatorBytes = config.accumulatorBytes,
             .sumBits = 48,
             .storesWideSums = true,
             .upscales = false,
             .sumsAnyWindow = true,
             .concurrency = {kernelQueueDepth, dmaQueueDepth,
                             maxBlockDependency, /*provenDmaWait=*/1},
             .tables = {0, 256, tableMemoryBytes / 256, true}} {}

Error U85Target::verifyCopy(const Span &source, const Span &destination) const {
  if (source.length != destination.length || source.region >= numRegions ||
      destination.region > tableRegion)
    return createStringError("a copy takes as many bytes as it gives, and "
                             "reads one of the regions 0 to 7");
  return verify(Dma::getPlain(source, destination));
}

uint32_t U85Target::getConfigWord() const {
  constexpr uint32_t product = 2, streamVersion = 1;
  return product << 28 | Log2_32(config.decoders) << 12 |
         Log2_32(config.externalPorts) << 10 | Log2_32(config.sramPorts) << 8 |
         streamVersion << 4 | Log2_64(config.macs);
}
