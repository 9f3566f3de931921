//===- U85Stream.h - A decoded stream for an Ethos-U85 --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_SIMULATOR_U85STREAM_H
#define ETHOSU_LIB_BACKEND_U85_SIMULATOR_U85STREAM_H

#include "Backend/Common/Simulator/Machine.h"
#include "Backend/U85/Model/U85Target.h"

namespace ethosu::u85 {

using namespace sim;

llvm::Expected<std::unique_ptr<DecodedStream>>
decode(const U85Target &target, llvm::ArrayRef<uint32_t> words);

/// The rules that need no memory: those of each command alone, and those of
/// chains and kept accumulators.
llvm::Error checkSequence(const U85Target &target, const CommandList &stream);

/// All the static rules, as `sim::checkStream` describes them.
llvm::Expected<StreamEffects> checkRules(const U85Target &target,
                                         const CommandList &stream,
                                         llvm::ArrayRef<RegionState> regions);

/// Fails for the first command that can be simulated, but that Arm's compiler
/// is not known to rely on.
llvm::Error checkProvenGround(const CommandList &stream);

/// As `DecodedStream::findExtensions`.
std::vector<std::string> findExtensions(const CommandList &stream,
                                        size_t index);

/// Fails if a command has no clear meaning, or is a branch.
llvm::Expected<Profile> profile(const CommandList &stream,
                                const System &system);

/// Such as `conv` or `dma_wait`.
llvm::StringRef getMnemonic(const Command &command);
/// Such as `double+20`, and `i8_to_i32`.
std::string describeRounding(const RoundedScale &scale);
llvm::StringRef getName(TableKind table);
void disassemble(const CommandList &stream, llvm::raw_ostream &os);

/// A CommandError for command `index` of `stream`.
llvm::Error blame(const CommandList &stream, size_t index, llvm::Error cause);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_SIMULATOR_U85STREAM_H
