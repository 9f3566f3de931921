//===- SupportedOperator.h - A row of the table of operators --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_COMMON_SUPPORTEDOPERATOR_H
#define ETHOSU_LIB_CONVERSION_COMMON_SUPPORTEDOPERATOR_H

#include <string>

namespace ethosu {

struct SupportedOperator {
  /// Such as CONV_2D.
  std::string name;
  /// The types of its input, such as "int8 or int16".
  std::string types;
  /// What else must hold, in one line. It may be empty.
  std::string constraints;

  auto operator<=>(const SupportedOperator &) const = default;
};

} // namespace ethosu

#endif // ETHOSU_LIB_CONVERSION_COMMON_SUPPORTEDOPERATOR_H
