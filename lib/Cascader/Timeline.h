//===- Timeline.h - Fetches weights ahead along a route -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_TIMELINE_H
#define ETHOSU_LIB_CASCADER_TIMELINE_H

#include "Route.h"
#include "Staging.h"

namespace ethosu::cascader {

/// Completes `route` with the quickest staging found in `budget` bytes.
///
/// The copies follow one another as closely as the free bytes allow. So while a
/// layer is bound by the MAC array, the flash fetches weights for later ones.
Plan stageRoute(CostModel &costs, const Route &route, int64_t budget);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_TIMELINE_H
