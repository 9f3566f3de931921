//===- Verify.h - What can be known of one command alone ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_VERIFY_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_VERIFY_H

#include "U85Target.h"

namespace ethosu::u85 {

/// Checks that a command has a clear meaning: its limits, types, zero points,
/// alignment and block. Whether Arm's compiler relies on it is another matter.
llvm::Error verify(const U85Target &target, const KernelOperation &op);
llvm::Error verify(const Dma &dma);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_VERIFY_H
