//===- Traffic.h - What an operation moves over the bus -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_TRAFFIC_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_TRAFFIC_H

#include "U85Target.h"

namespace ethosu::u85 {

/// `count` runs of contiguous bytes. The figures are averages, so they need not
/// be whole.
struct Runs {
  unsigned region = 0;
  double count = 0, bytes = 0;
  /// Each starts at a multiple of this.
  int64_t alignment = 16;

  /// A run takes every 16-byte beat that it touches.
  double getBeats() const;
};

/// The reads of `input`, which lies in memory, over all the jobs of `op`.
Runs getReads(const U85Target &target, const KernelOperation &op,
              const Operand &input);
/// The writes of the OFM of `op`, which lies in memory.
Runs getWrites(const KernelOperation &op);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_TRAFFIC_H
