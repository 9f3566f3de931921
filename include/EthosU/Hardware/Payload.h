//===- Payload.h - The driver's wrapper around a stream -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_HARDWARE_PAYLOAD_H
#define ETHOSU_HARDWARE_PAYLOAD_H

#include "EthosU/Hardware/Target.h"

#include <vector>

namespace ethosu::hw {

/// The regions of a payload that has separate ones for its inputs and outputs.
constexpr unsigned inputRegion = 3, outputRegion = 4;

/// The region of the constants that stay in a faster memory between inferences.
/// A payload has this one or the two above, but not both.
constexpr unsigned residentRegion = 3;

/// The region of a model's state, if that lies apart from its scratch memory.
/// Such a payload has no separate regions for inputs and outputs.
constexpr unsigned stateRegion = 4;
/// The region in which ExecuTorch keeps a delegate's state instead.
constexpr unsigned persistentRegion = 5;

/// That of a Cortex-M55 or M85. The driver's cache hooks ask for base addresses
/// that are multiples of it.
constexpr int64_t cacheLineBytes = 32;

struct Payload {
  const Target *target = nullptr;
  std::vector<uint32_t> words;
  /// Whether inputs lie in region 3 and outputs in region 4, rather than in the
  /// arena. Only COP2 can say so.
  bool hasSeparateIo = false;
  bool isCop2 = false;
  /// The size of region 2, which COP2 lets the driver check.
  int64_t fastBytes = 0;
};

/// Wraps a command stream as COP1, which every driver release accepts, unless
/// it needs COP2.
std::vector<uint8_t> writePayload(const Payload &payload);

/// The little-endian words of a payload or of a bare command stream.
llvm::Expected<std::vector<uint32_t>> readWords(llvm::ArrayRef<uint8_t> bytes);

/// Reads COP1 or COP2, making the checks that the driver makes.
llvm::Expected<Payload> readPayload(llvm::ArrayRef<uint8_t> bytes);

} // namespace ethosu::hw

#endif // ETHOSU_HARDWARE_PAYLOAD_H
