//===- Footprint.h - The bytes that a command touches ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_SIMULATOR_FOOTPRINT_H
#define ETHOSU_LIB_BACKEND_U85_SIMULATOR_FOOTPRINT_H

#include "Backend/Common/Simulator/RegionTracker.h"
#include "Backend/U85/Model/Commands.h"

namespace ethosu::u85 {

using namespace sim;

/// These fail for an access that leaves its region of `memory`. An operand that
/// is not in memory has no access.
llvm::Expected<Footprint> getFootprint(const KernelOperation &op,
                                       const RegionTracker &memory);
/// An indexed side has every run that an index may select.
llvm::Expected<Footprint> getFootprint(const Dma &dma,
                                       const RegionTracker &memory);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_SIMULATOR_FOOTPRINT_H
