//===- Stream.h - Between commands and words ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_STREAM_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_STREAM_H

#include "U85Target.h"

namespace ethosu::u85 {

/// Spells `commands`, which must verify, and a STOP. It leaves out the writes
/// that change no register, but for those that a chain or a branch calls for.
std::vector<uint32_t> encodeCommands(const U85Target &target,
                                     llvm::ArrayRef<Command> commands);

/// The inverse. Refuses unknown codes, reserved bits and an operation that
/// reads a register which may hold no value.
llvm::Expected<CommandList> decodeCommands(const U85Target &target,
                                           llvm::ArrayRef<uint32_t> words);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_STREAM_H
