//===- Kernels.h - What the kernel operations compute ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_KERNELS_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_KERNELS_H

#include "Backend/Common/Simulator/SlidingWindow.h"
#include "Backend/U55/Model/Weights.h"
#include "llvm/Support/Error.h"

namespace ethosu::u55 {

using namespace sim;

/// A kernel operation, with all that it reads and writes.
struct Invocation {
  const KernelOperation &op;
  const AddressSpace &memory;
  /// Each is empty if the operation does not use it.
  const Filter *filter = nullptr;
  std::vector<hw::ChannelScale> channelScales;
  llvm::ArrayRef<uint8_t> table;
};

/// These fail where the data makes the NPU's result unknown.
llvm::Error runWindowed(const Invocation &invocation);
llvm::Error runElementwise(const Invocation &invocation);

/// Applies the activation, the zero point, the clamp and the table to the
/// scaled `values`, and stores them as row `y` of the OFM.
llvm::Error writeOutputRow(const Invocation &invocation, int64_t y,
                           llvm::MutableArrayRef<int64_t> values);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_KERNELS_H
