//===- Kernels.h - What the kernel operations compute ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_KERNELS_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_KERNELS_H

#include "Backend/U55/Model/Weights.h"
#include "FeatureMaps.h"
#include "llvm/Support/Error.h"

namespace ethosu::u55 {

/// Weights in the order in which the loops read them.
struct Filter {
  /// `weights` is in OHWI order.
  Filter(const WeightFormat &format, llvm::ArrayRef<int16_t> weights);

  /// A row for each output channel, padded with zeros on both axes; or, for a
  /// depthwise convolution, a row for each tap.
  std::vector<int16_t> values;
  int64_t rowLength;
  /// The largest sum of one output channel's absolute weights.
  int64_t largestSum = 0;
};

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
