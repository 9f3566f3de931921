//===- Executor.h - Runs the commands of a stream -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_SIMULATOR_EXECUTOR_H
#define ETHOSU_LIB_BACKEND_U85_SIMULATOR_EXECUTOR_H

#include "Backend/U85/Model/Weights.h"
#include "Kernels.h"
#include "U85Stream.h"

#include <map>

namespace ethosu::u85 {

/// Runs the commands of a stream that has passed the static rules. It has no
/// hazard, so completing each command before the next gives the NPU's result.
/// That holds for the operations of a chain too.
class Executor final : public Machine {
public:
  /// A stream that branches back more often is taken never to end.
  static constexpr int64_t mostIterations = 1 << 16;

  Executor(const U85Target &target, const CommandList &stream)
      : target(target), stream(stream) {}

  llvm::Error run(llvm::ArrayRef<Region> regions,
                  llvm::MutableArrayRef<uint32_t> histories) override;

private:
  /// All that one run has besides the stream.
  struct State;

  llvm::Error execute(KernelOperation op, State &state);
  llvm::Error execute(const Dma &dma, State &state);
  llvm::Error execute(Branch branch, State &state);
  llvm::Error execute(KernelWait, State &) { return llvm::Error::success(); }
  llvm::Error execute(DmaWait, State &) { return llvm::Error::success(); }
  llvm::Error decodeStreams(Invocation &invocation);

  const U85Target &target;
  const CommandList &stream;
  /// Keyed by a hash of each stream rather than by address: one staging buffer
  /// holds many streams in turn, and stripes share theirs.
  std::map<std::pair<WeightFormat, std::vector<uint64_t>>, Filter> filters;
};

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_SIMULATOR_EXECUTOR_H
