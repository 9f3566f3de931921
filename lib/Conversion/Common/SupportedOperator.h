//===- SupportedOperator.h - A row of the table of operators --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_COMMON_SUPPORTEDOPERATOR_H
#define ETHOSU_LIB_CONVERSION_COMMON_SUPPORTEDOPERATOR_H

#include <string>
#include <string_view>

namespace ethosu {

/// What else must hold of an operator, in a line for the manual.
struct Constraints {
  Constraints(const char *always = "", const char *beforeU85 = "")
      : always(always), beforeU85(beforeU85) {}

  std::string_view always;
  /// What only the U55 and the U65 need besides.
  std::string_view beforeU85;

  auto operator<=>(const Constraints &) const = default;
};

struct SupportedOperator {
  /// Such as CONV_2D.
  std::string name;
  /// The types of its input, such as "int8 or int16".
  std::string types;
  Constraints constraints;

  auto operator<=>(const SupportedOperator &) const = default;
};

} // namespace ethosu

#endif // ETHOSU_LIB_CONVERSION_COMMON_SUPPORTEDOPERATOR_H
