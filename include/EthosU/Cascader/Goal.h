//===- Goal.h - What to ask of a plan -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_CASCADER_GOAL_H
#define ETHOSU_CASCADER_GOAL_H

namespace ethosu::cascader {

enum class Goal {
  /// The fewest cycles.
  Performance,
  /// The least SRAM within three times the fewest cycles.
  Size,
  /// The least SRAM.
  Smallest,
};

} // namespace ethosu::cascader

#endif // ETHOSU_CASCADER_GOAL_H
