//===- Cost.h - The estimated time and traffic of a command ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_COST_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_COST_H

#include <array>
#include <cstdint>

namespace ethosu::hw {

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

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_COST_H
