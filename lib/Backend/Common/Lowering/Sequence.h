//===- Sequence.h - The order and the waits of commands -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The work of --npu-prefetch and --npu-synchronize, on commands that are not
// in the IR.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_SEQUENCE_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_SEQUENCE_H

#include "Backend.h"

namespace ethosu {

/// The indices of `commands`, with each copy of constants moved up to where it
/// can start, and without those that would change nothing.
std::vector<size_t> findPrefetchOrder(llvm::ArrayRef<Command> commands,
                                      const Backend &backend);

/// `commands` with the waits that they lack, and the highest safe BLOCKDEPs.
std::vector<Command> synchronize(std::vector<Command> commands,
                                 const Backend &backend);

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_SEQUENCE_H
