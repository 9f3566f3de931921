//===- BudgetSweep.h - Chooses the budgets to plan for --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_BUDGETSWEEP_H
#define ETHOSU_LIB_CASCADER_BUDGETSWEEP_H

#include "Planner.h"

namespace ethosu::cascader {

/// Plans for a series of SRAM budgets and returns the front, or nothing if it
/// would gain nothing over `baseline`. The budgets do not depend on the goal.
std::vector<Point> sweepBudgets(Planner &planner, const Graph &graph,
                                const hw::System &system,
                                llvm::ArrayRef<Point> baseline);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_BUDGETSWEEP_H
