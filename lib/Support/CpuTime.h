//===- CpuTime.h - Rough costs of the CPU ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The figures are instructions of TFLite Micro on a Cortex-M55, as Arm's
// evaluation kit builds it. benchmarks/cpu.py counts them.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_CPUTIME_H
#define ETHOSU_LIB_SUPPORT_CPUTIME_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace ethosu::cpu {

/// What the interpreter spends on an inference, besides its operators.
constexpr int64_t inferenceInstructions = 850;
/// The interpreter's kernel for an NPU operator, and the driver.
constexpr int64_t driverInstructions = 3050;

enum class Numbers { Quantised, Plain, Float };

/// All that an operator's cost depends on.
struct Work {
  using Shape = llvm::SmallVector<int64_t, 4>;

  /// Such as CONV_2D.
  llvm::StringRef name;
  /// Those of its first input.
  Numbers kind = Numbers::Plain;
  llvm::SmallVector<Shape, 3> inputs, outputs;
};

int64_t estimateInstructions(const Work &work);

} // namespace ethosu::cpu

#endif // ETHOSU_LIB_SUPPORT_CPUTIME_H
