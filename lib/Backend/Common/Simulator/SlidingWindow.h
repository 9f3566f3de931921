//===- SlidingWindow.h - The sums of convolutions and pools ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_SLIDINGWINDOW_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_SLIDINGWINDOW_H

#include "FeatureMaps.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace ethosu::sim {

/// Weights in the order in which the loops read them.
struct Filter {
  /// `weights` is in OHWI order.
  Filter(llvm::ArrayRef<int16_t> weights, int64_t outputDepth,
         bool isDepthwise);

  /// A row for each output channel, padded with zeros on both axes; or, for a
  /// depthwise convolution, a row for each tap.
  std::vector<int16_t> values;
  int64_t rowLength;
  /// The largest sum of one output channel's absolute weights.
  int64_t largestSum = 0;
};

/// How the elements under a window become one value for each output channel.
enum class Reduction { Conv, Depthwise, Sum, SumOfChannels, Max, Min };

/// An input, and the windows that slide over it.
class SlidingWindow {
public:
  struct Description {
    Reduction reduction;
    hw::FeatureMap input;
    hw::Upscale upscale;
    hw::Window window;
    hw::Padding padding;
    int64_t outputDepth;
    /// For the two convolutions. It must outlive the window.
    const Filter *filter;
  };

  /// Reads the whole input, so the output may then overwrite it.
  static std::unique_ptr<SlidingWindow> create(const AddressSpace &memory,
                                               const Description &description);
  virtual ~SlidingWindow() = default;

  /// Fills `results` for the output at `y` and `x`, and returns the number of
  /// its taps that are not padding.
  virtual int64_t reduce(int64_t y, int64_t x,
                         llvm::MutableArrayRef<int64_t> results) = 0;
};

/// Fails for the first of `sums` that does not fit `bits`.
llvm::Error checkAccumulators(llvm::ArrayRef<int64_t> sums, unsigned bits);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_SLIDINGWINDOW_H
