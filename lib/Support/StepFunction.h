//===- StepFunction.h - A value for every address -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_STEPFUNCTION_H
#define ETHOSU_LIB_SUPPORT_STEPFUNCTION_H

#include "llvm/ADT/STLExtras.h"
#include <map>

namespace ethosu {

/// Maps each address to a value, which is `T()` at first. Unlike in an
/// llvm::IntervalMap, a range may be assigned over others.
template <typename T>
class StepFunction {
public:
  void assign(int64_t begin, int64_t end, const T &value) {
    if (begin >= end)
      return;
    auto above = steps.upper_bound(end);
    auto last = steps.try_emplace(above, end, std::prev(above)->second);
    steps.erase(std::next(steps.insert_or_assign(last, begin, value)), last);
  }

  /// The values from `begin` up to `end`, one for each step.
  auto getValues(int64_t begin, int64_t end) const {
    return llvm::make_second_range(llvm::make_range(
        std::prev(steps.upper_bound(begin)), steps.lower_bound(end)));
  }

private:
  /// Each value holds up to the next address.
  std::map<int64_t, T> steps = {{INT64_MIN, T()}};
};

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_STEPFUNCTION_H
