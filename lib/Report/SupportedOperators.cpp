//===- SupportedOperators.cpp - The table of operators --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SupportedOperators.h"
#include "Conversion/TFLToEthosU/TFLToEthosU.h"
#include "Conversion/TosaToEthosU/TosaToEthosU.h"

using namespace ethosu;

static constexpr llvm::StringLiteral introduction = R"(# Supported operators

These operators run on the NPU, with exactly the bytes of their reference. Their
shapes must be static, and may have any rank, batch or size; strides, dilations
and kernels may also have any size. Every other operator stays on the CPU, and
the compiler says why. So does one with scales at which the reference's own
arithmetic is undefined; where the reference can overflow and the NPU would
saturate, `--allow-inexact` places it. An operator with several rows needs to
meet only one. The U55 and the U65 keep sums and biases to 40 bits. The U85
keeps them to 48, or to 32 for 8-bit inputs, and stores an int48 in 64 bits if
one operation can make it.

`ethosu-compile --supported-ops-report` prints this page.

| Front end | Operator | Input types | Constraints | On a U55 or a U65, also |
| --- | --- | --- | --- | --- |
)";

void ethosu::printSupportedOperators(llvm::raw_ostream &os) {
  os << introduction;
  for (const auto &[frontEnd, operators] :
       {std::pair("TFLite", tfl::getSupportedOperators()),
        std::pair("TOSA", fromtosa::getSupportedOperators())})
    for (const auto &[name, types, constraints] : operators)
      os << "| " << frontEnd << " | " << name << " | " << types << " | "
         << constraints.always << " | " << constraints.beforeU85 << " |\n";
}
