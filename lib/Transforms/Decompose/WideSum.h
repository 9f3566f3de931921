//===- WideSum.h - Sums of 48 bits ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_DECOMPOSE_WIDESUM_H
#define ETHOSU_LIB_TRANSFORMS_DECOMPOSE_WIDESUM_H

#include "Decompose.h"

namespace ethosu::decompose {

/// A tensor of integers below 2^46, as int32 tensors: `65536 * high + low`.
class WideSum {
public:
  explicit WideSum(Emitter &emit) : emit(emit) {}

  /// Adds `term << position`, for a position below 16 and a term below
  /// `2^31 - 2^16`.
  void add(mlir::Value term, unsigned position);
  /// Subtracts 1 where the sum is negative, so that natural rounding then takes
  /// ties away from zero.
  void lowerNegatives();
  /// As `emitRescale`, for multipliers of 15 bits and natural rounding.
  mlir::Value rescale(llvm::ArrayRef<hw::ChannelScale> channels,
                      const Output &output);

private:
  /// Brings `low` within 16 bits.
  void carry();
  mlir::Value scale(llvm::ArrayRef<int64_t> multipliers, uint32_t shift,
                    const Output &output);

  Emitter &emit;
  mlir::Value high, low;
};

/// The magnitude of the largest bias, if these scales are of the only kind that
/// lets a sum exceed 32 bits: short multipliers, rounded naturally.
std::optional<int64_t>
getBiasOfWideSums(llvm::ArrayRef<hw::ChannelScale> channels,
                  const Output &output);

/// The shifts for which `rescaleByteSums` stays within 32 bits.
constexpr IntRange byteSumShifts{22, 31};

/// Scales `256 * high + low` in a third of the ops that a WideSum takes. `low`
/// must be below 2^30, `high` at most 2^29, and the multiplier below 2^15.
mlir::Value rescaleByteSums(Emitter &emit, mlir::Value low, mlir::Value high,
                            hw::Scale scale, const Output &output);

/// The `upper` and `lower` for which `value` is `(upper << bits) + lower`, with
/// `lower` as small as it can be. All three have 32 bits.
std::pair<mlir::Value, mlir::Value> splitBits(Emitter &emit, mlir::Value value,
                                              uint32_t bits);

} // namespace ethosu::decompose

#endif // ETHOSU_LIB_TRANSFORMS_DECOMPOSE_WIDESUM_H
