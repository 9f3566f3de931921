//===- Expansion.h - The operations of a plan -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_CASCADER_EXPANSION_H
#define ETHOSU_CASCADER_EXPANSION_H

#include "EthosU/Cascader/Plan.h"
#include "EthosU/Hardware/Target.h"

namespace ethosu::cascader {

/// One kernel operation, and the copies that go before it.
struct Kernel {
  unsigned part;
  Range channels;
  /// It lacks its weights, its scales and its layout of SHRAM.
  hw::KernelOperation operation;
  /// The buffer from which it reads its weights, and whether that has to be
  /// filled first.
  std::optional<hw::Span> staged;
  bool copiesWeights = false;
  std::optional<hw::Dma> tableLoad;
};

/// Whether an operation keeps the flash so busy that a copy beside it, which
/// gets half of the port, would slow it down.
inline bool holdsFlash(int64_t cycles, int64_t flashCycles) {
  return 2 * flashCycles > cycles;
}

/// Where the table of a part lies among the constants, if it has one.
using TableFinder = llvm::function_ref<std::optional<hw::Span>(unsigned part)>;

/// The kernel operations of the program that `parts` make, in order.
std::vector<Kernel> expand(const Graph &graph, const Plan &plan, Range parts,
                           const hw::Target &target, TableFinder findTable);

} // namespace ethosu::cascader

#endif // ETHOSU_CASCADER_EXPANSION_H
