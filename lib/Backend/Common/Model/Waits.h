//===- Waits.h - The commands that wait for a queue -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_WAITS_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_WAITS_H

namespace ethosu::hw {

/// Stalls until at most `count` kernel operations are incomplete.
struct KernelWait {
  unsigned count = 0;

  bool operator==(const KernelWait &) const = default;
};

/// Stalls until at most `count` copies are incomplete.
struct DmaWait {
  unsigned count = 0;

  bool operator==(const DmaWait &) const = default;
};

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_WAITS_H
