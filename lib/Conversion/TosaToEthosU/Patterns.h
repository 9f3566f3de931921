//===- Patterns.h - The lowerings of TOSA operators -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TOSATOETHOSU_PATTERNS_H
#define ETHOSU_LIB_CONVERSION_TOSATOETHOSU_PATTERNS_H

#include "Conversion/Common/SupportedOperator.h"
#include "Lowering.h"

namespace ethosu::fromtosa {

struct OperatorPattern {
  /// The `Types` that the data operand may have.
  unsigned types;
  Constraints constraints;
  unsigned dataOperand;
  /// The pass has checked the types, and checks the result afterwards.
  std::function<mlir::Value(mlir::Operation *, Lowering &)> lower;
};

/// By the name of the op.
struct Patterns : llvm::StringMap<OperatorPattern> {
  /// `lower` takes an `Op` and a `Lowering &`, and gives the result's signless
  /// converted value.
  template <typename Op, typename Function>
  void add(unsigned types, Constraints constraints, Function lower,
           unsigned dataOperand = 0) {
    try_emplace(
        Op::getOperationName(), types, constraints, dataOperand,
        [lower](mlir::Operation *op, Lowering &lowering) -> mlir::Value {
          return lower(llvm::cast<Op>(op), lowering);
        });
  }
};

/// The types of TOSA's arithmetic.
constexpr unsigned numbers = Signed | Int32;

void populateElementwisePatterns(Patterns &patterns);
void populateConvolutionPatterns(Patterns &patterns);
void populateMovementPatterns(Patterns &patterns);
void populateReductionPatterns(Patterns &patterns);
void populateRescalePatterns(Patterns &patterns);

} // namespace ethosu::fromtosa

#endif // ETHOSU_LIB_CONVERSION_TOSATOETHOSU_PATTERNS_H
