//===- Kernels.h - What the kernel operations compute ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_SIMULATOR_KERNELS_H
#define ETHOSU_LIB_BACKEND_U85_SIMULATOR_KERNELS_H

#include "Backend/Common/Simulator/SlidingWindow.h"
#include "Backend/U85/Model/Commands.h"

namespace ethosu::u85 {

using namespace sim;

/// A kernel operation, with all that it reads and writes.
struct Invocation {
  /// Its chained operands, and an OFM without storage, have been given a place.
  const KernelOperation &op;
  const AddressSpace &memory;
  /// The sums that an operation withholds, in NHWC order, for the next one.
  std::vector<int64_t> &accumulators;
  /// Each is empty if the operation has no such stream.
  const Filter *filter = nullptr;
  std::vector<ChannelScale> channelScales;
};

/// These fail where the data makes the NPU's result unknown.
llvm::Error runWindowed(const Invocation &invocation);
llvm::Error runResize(const Invocation &invocation);
llvm::Error runElementwise(const Invocation &invocation);

/// Applies the zero point, the clamp and the table to the scaled `values`,
/// which are row `y` of the result, and stores them in the OFM.
llvm::Error writeOutputRow(const Invocation &invocation, int64_t y,
                           llvm::MutableArrayRef<int64_t> values);

/// What the table memory must hold for `TableKind::Tanh` or `Sigmoid`.
std::vector<uint8_t> getBuiltInTable(TableKind kind);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_SIMULATOR_KERNELS_H
