//===- Goal.h - What to ask of a plan -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_CASCADER_GOAL_H
#define ETHOSU_CASCADER_GOAL_H

namespace ethosu::cascader {

enum class Goal {
  /// The fewest cycles within a limit. Without one, the least SRAM within 3% of
  /// the fewest cycles that running layer by layer has room for.
  Performance,
  /// The least SRAM within three times the fewest cycles, but no more than
  /// cascades without branches would take.
  Size,
  /// The least SRAM.
  Smallest,
};

} // namespace ethosu::cascader

#endif // ETHOSU_CASCADER_GOAL_H
