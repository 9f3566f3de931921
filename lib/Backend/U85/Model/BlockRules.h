//===- BlockRules.h - Which blocks are legal ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_BLOCKRULES_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_BLOCKRULES_H

#include "U85Target.h"

namespace ethosu::u85 {

constexpr Shape largestBlock = {128, 128, 1024};

/// Whether the MAC array can run `op` on its micro-block, which `target` has.
bool suitsMicroBlock(const U85Target &target, const KernelOperation &op);

/// The bytes of the accumulators for one block of `op`.
inline int64_t getAccumulatorBytes(const KernelOperation &op) {
  return op.block.height * op.block.width *
         roundUp(op.block.depth, brickDepth) *
         (op.accumulators.bits == 48 ? 8 : 4);
}

/// The part of the IFM that the windowed operation `op` has in its input buffer
/// at once, for a block of `block`.
Shape getInputBlock(const U85Target &target, const KernelOperation &op,
                    Shape block);
/// The bytes of the input buffer that `input`, such a part, takes.
int64_t getInputBytes(const U85Target &target, const KernelOperation &op,
                      Shape input);

/// Checks the block and the micro-block of `op`, whose other fields must be
/// valid. docs/internals/u85-simulator.md lists the rules.
llvm::Error checkBlock(const U85Target &target, const KernelOperation &op);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_BLOCKRULES_H
