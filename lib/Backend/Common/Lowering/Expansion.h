//===- Expansion.h - The operations of a plan -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_EXPANSION_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_EXPANSION_H

#include "KernelSelector.h"

namespace ethosu {

/// One stripe, and the copies that go before it.
struct Issue : Stripe {
  unsigned part;
  hw::Range channels;
  /// The buffer from which it reads its weights, and whether that has to be
  /// filled first.
  std::optional<hw::Span> staged;
  bool copiesWeights = false;
  /// Whether that buffer has only the scales.
  bool stagesScalesOnly = false;
  llvm::SmallVector<Copy, 1> tableLoads;
  /// How many times the host has filled or emptied a band before it.
  unsigned step = 0;

  cascader::WeightSlice getSlice() const {
    return {kernel, channels, configuration};
  }
};

/// Gives a table its place among the constants.
using TablePlacer = llvm::function_ref<hw::Span(KernelSelector::Table)>;

/// The stripes of the program that `parts` make, in order.
std::vector<Issue> expand(const cascader::Graph &graph,
                          const cascader::Plan &plan, hw::Range parts,
                          const KernelSelector &selector,
                          TablePlacer placeTable);

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_EXPANSION_H
