//===- TFLToEthosU.h - The TFLite operators that are lowered --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_CONVERSION_TFLTOETHOSU_H
#define ETHOSU_CONVERSION_TFLTOETHOSU_H

#include <string>
#include <vector>

namespace ethosu::tfl {

struct SupportedOperator {
  /// Such as CONV_2D.
  std::string name;
  /// The types of its input, such as "int8 or int16".
  std::string types;
  /// What else must hold, in one line. It may be empty.
  std::string constraints;

  auto operator<=>(const SupportedOperator &) const = default;
};

/// One entry for each pattern of `--tfl-to-ethosu`, sorted by name.
std::vector<SupportedOperator> getSupportedOperators();

} // namespace ethosu::tfl

#endif // ETHOSU_CONVERSION_TFLTOETHOSU_H
