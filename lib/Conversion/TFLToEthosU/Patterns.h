//===- Patterns.h - The patterns of each operator family ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_PATTERNS_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_PATTERNS_H

#include "Conversion/Common/SupportedOperator.h"
#include "Lowering.h"

#include <functional>

namespace ethosu::tfl {

/// One way to lower an operator.
struct OperatorPattern {
  llvm::StringRef operatorName;
  /// The `Types` that the data operand may have.
  unsigned types;
  Constraints constraints;
  unsigned dataOperand;
  /// Gives the converted value of each result. The pass has checked the types,
  /// and checks afterwards that the converted values match the results.
  std::function<llvm::SmallVector<mlir::Value>(mlir::Operation *, Lowering &)>
      lower;
};

/// An operator's patterns are tried in order. The last one that takes its type,
/// and does not decline, gives the reason.
struct Patterns : std::vector<OperatorPattern> {
  /// `lower` takes an `Op` and a `Lowering &`, and gives a value or a vector.
  template <typename Op, typename Function>
  void add(unsigned types, Constraints constraints, Function lower,
           unsigned dataOperand = 0) {
    push_back({Op::getBuiltin().name, types, constraints, dataOperand,
               [lower](mlir::Operation *op, Lowering &lowering) {
                 return llvm::SmallVector<mlir::Value>{
                     lower(llvm::cast<Op>(op), lowering)};
               }});
  }
};

void populateActivationPatterns(Patterns &patterns);
void populateArgMaxPatterns(Patterns &patterns);
void populateBinaryPatterns(Patterns &patterns);
void populateConvolutionPatterns(Patterns &patterns);
void populateFloatIslandPatterns(Patterns &patterns);
void populateLogicPatterns(Patterns &patterns);
void populateLSTMPatterns(Patterns &patterns);
void populateNormalizationPatterns(Patterns &patterns);
void populateProductPatterns(Patterns &patterns);
void populateRearrangementPatterns(Patterns &patterns);
void populateReductionPatterns(Patterns &patterns);
void populateResizePatterns(Patterns &patterns);
void populateSlicePatterns(Patterns &patterns);
void populateSoftmaxPatterns(Patterns &patterns);
void populateSVDFPatterns(Patterns &patterns);
void populateTablePatterns(Patterns &patterns);
void populateTopKPatterns(Patterns &patterns);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_PATTERNS_H
