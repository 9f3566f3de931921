//===- Timing.cpp - What operations cost ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Hardware/WeightCodec.h"
#include "U55Target.h"

using namespace llvm;
using namespace ethosu::hw;

int64_t U55Target::estimateCycles(const KernelOperation &,
                                  const System &) const {
  reportFatalInternalError("not implemented");
}
int64_t U55Target::estimateCycles(const Dma &, const System &) const {
  reportFatalInternalError("not implemented");
}
BlockChoice U55Target::chooseBlock(const KernelOperation &,
                                   const System &) const {
  reportFatalInternalError("not implemented");
}
std::vector<uint8_t> ethosu::hw::compressWeights(ArrayRef<int16_t>) {
  reportFatalInternalError("not implemented");
}
