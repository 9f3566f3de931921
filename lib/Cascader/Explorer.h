//===- Explorer.h - Chooses the budgets to plan for -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_EXPLORER_H
#define ETHOSU_LIB_CASCADER_EXPLORER_H

#include "Planner.h"

namespace ethosu::cascader {

/// The front of the plans that `planner` finds, or nothing if it gains nothing
/// over `rival`. The budgets depend on nothing but the network and the system.
std::vector<Point> explore(Planner &planner, const Graph &graph,
                           const hw::System &system,
                           llvm::ArrayRef<Point> rival);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_EXPLORER_H
