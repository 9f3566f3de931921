//===- TosaToEthosU.h - What the TOSA front end lowers --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_CONVERSION_TOSATOETHOSU_H
#define ETHOSU_CONVERSION_TOSATOETHOSU_H

#include "EthosU/Conversion/SupportedOperator.h"
#include "llvm/ADT/StringRef.h"

#include <vector>

namespace ethosu::fromtosa {

/// The specification's name for an op: CONV2D for `tosa.conv2d`.
std::string getOperatorName(llvm::StringRef opName);

/// One entry for each pattern of `--tosa-to-ethosu`, sorted by name.
std::vector<SupportedOperator> getSupportedOperators();

} // namespace ethosu::fromtosa

#endif // ETHOSU_CONVERSION_TOSATOETHOSU_H
