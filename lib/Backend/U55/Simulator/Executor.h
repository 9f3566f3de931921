//===- Executor.h - Runs commands one at a time ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_EXECUTOR_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_EXECUTOR_H

#include "Kernels.h"
#include "U55Stream.h"

#include <map>

namespace ethosu::u55 {

/// Runs the commands of a stream that has passed the static rules. It has no
/// hazard, so completing each command before the next gives the NPU's result.
class Executor final : public Machine {
public:
  Executor(const U55Target &target, const CommandList &stream)
      : target(target), stream(stream) {}

  llvm::Error run(llvm::ArrayRef<Region> regions,
                  llvm::MutableArrayRef<uint32_t> histories) override;

private:
  llvm::Error execute(const Command &command, const AddressSpace &memory);
  llvm::Error runKernel(const KernelOperation &op, const AddressSpace &memory);
  llvm::Expected<const Filter &> getFilter(const KernelOperation &op,
                                           const AddressSpace &memory);

  const U55Target &target;
  const CommandList &stream;
  /// Keyed by a hash of each core's stream rather than by address: one staging
  /// buffer holds many streams in turn, and stripes share theirs.
  std::map<std::pair<WeightFormat, std::vector<uint64_t>>, Filter> filters;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_EXECUTOR_H
