//===- Expansion.h - The operations of a plan -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_EXPANSION_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_EXPANSION_H

#include "Backend/U55/Model/U55Kernels.h"

namespace ethosu::u55 {

/// One kernel operation, and the copies that go before it.
struct Issue {
  unsigned part;
  Range channels;
  /// It lacks its weights, its scales and its layout of SHRAM.
  KernelOperation operation;
  /// The buffer from which it reads its weights, and whether that has to be
  /// filled first.
  std::optional<hw::Span> staged;
  bool copiesWeights = false;
  std::optional<Dma> tableLoad;
};

/// Where the table of a part lies among the constants, if it has one.
using TableFinder = llvm::function_ref<std::optional<hw::Span>(unsigned part)>;

/// The kernel operations of the program that `parts` make, in order.
std::vector<Issue> expand(const cascader::Graph &graph,
                          const cascader::Plan &plan, Range parts,
                          const U55Kernels &selected, TableFinder findTable);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_EXPANSION_H
