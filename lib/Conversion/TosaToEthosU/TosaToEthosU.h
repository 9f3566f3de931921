//===- TosaToEthosU.h - What the TOSA front end lowers --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TOSATOETHOSU_TOSATOETHOSU_H
#define ETHOSU_LIB_CONVERSION_TOSATOETHOSU_TOSATOETHOSU_H

#include "Conversion/Common/SupportedOperator.h"
#include "mlir/IR/BuiltinOps.h"

#include <vector>

namespace ethosu::fromtosa {

/// The specification's name for an op: CONV2D for `tosa.conv2d`.
std::string getOperatorName(llvm::StringRef opName);

/// One entry for each pattern of `--tosa-to-ethosu`, sorted by name.
std::vector<SupportedOperator> getSupportedOperators();

/// Which element types an operator may have. Converters write MLIR with types
/// beyond the specification's tables, such as an int8 MAXIMUM.
enum class TypeRules { Specified, Any };

/// Emits an error if an operator breaks one of TOSA's ERROR_IF conditions.
mlir::LogicalResult validate(mlir::ModuleOp module, TypeRules types);

} // namespace ethosu::fromtosa

#endif // ETHOSU_LIB_CONVERSION_TOSATOETHOSU_TOSATOETHOSU_H
