//===- BlockSearch.h - Choose the block of a chain --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_BLOCKSEARCH_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_BLOCKSEARCH_H

#include "U85Target.h"

namespace ethosu::u85 {

/// The traversal with the fewest cycles for the convolution `op`, on its
/// micro-block. It does not depend on the size of the result, so all the ways
/// to cut a layer encode its weights about equally well.
Traversal chooseTraversal(const U85Target &target, KernelOperation op);

/// Gives all of `chain` the legal block and micro-block with the least
/// estimate, and its first operation a traversal. The lengths of its streams
/// are taken as estimates.
void chooseBlock(llvm::MutableArrayRef<KernelOperation> chain,
                 const System &system);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_BLOCKSEARCH_H
