//===- Executor.h - Runs commands one at a time ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SIMULATOR_EXECUTOR_H
#define ETHOSU_LIB_SIMULATOR_EXECUTOR_H

#include "EthosU/Hardware/Target.h"
#include "Kernels.h"

#include <map>

namespace ethosu::sim {

/// Runs the commands of a stream that has passed the static rules. It has no
/// hazard, so completing each command before the next gives the NPU's result.
class Executor {
public:
  explicit Executor(const hw::Target &target) : target(target) {}

  llvm::Error execute(const hw::Command &command, const Memory &memory);

private:
  llvm::Error runKernel(const hw::KernelOperation &op, const Memory &memory);
  llvm::Expected<const Filter &> getFilter(const hw::KernelOperation &op,
                                           const Memory &memory);

  const hw::Target &target;
  /// Keyed by a hash of each core's stream rather than by address: one staging
  /// buffer holds many streams in turn, and stripes share theirs.
  std::map<std::pair<hw::WeightFormat, std::vector<uint64_t>>, Filter> filters;
};

} // namespace ethosu::sim

#endif // ETHOSU_LIB_SIMULATOR_EXECUTOR_H
