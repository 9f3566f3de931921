//===- TFLToEthosU.h - The TFLite operators that are lowered --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_TFLTOETHOSU_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_TFLTOETHOSU_H

#include "Conversion/Common/SupportedOperator.h"

#include <vector>

namespace ethosu::tfl {

/// One entry for each pattern of `--tfl-to-ethosu`, sorted by name.
std::vector<SupportedOperator> getSupportedOperators();

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_TFLTOETHOSU_H
