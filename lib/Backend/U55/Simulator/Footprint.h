//===- Footprint.h - The bytes that a command touches ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_FOOTPRINT_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_FOOTPRINT_H

#include "Backend/Common/Simulator/Access.h"
#include "Backend/U55/Model/U55Target.h"

namespace ethosu::u55 {
using namespace sim;

/// What messages call `shramRegion`.
constexpr llvm::StringLiteral shramName = "SHRAM";

/// Where in SHRAM the table of `op` lies.
hw::Span getTableSpan(const U55Target &target, const KernelOperation &op);

Footprint getFootprint(const U55Target &target, const KernelOperation &op);
Footprint getFootprint(const Dma &dma);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_FOOTPRINT_H
