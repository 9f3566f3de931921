//===- U55Stream.h - The simulator of the U55 and the U65 -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_U55STREAM_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_U55STREAM_H

#include "Backend/Common/Simulator/Machine.h"
#include "Backend/U55/Model/U55Target.h"

namespace ethosu::u55 {
using namespace sim;

llvm::Expected<std::unique_ptr<DecodedStream>>
decode(const U55Target &target, llvm::ArrayRef<uint32_t> words);

/// The static rules, as `sim::checkStream` describes them.
llvm::Expected<StreamEffects> checkRules(const U55Target &target,
                                         const CommandList &stream,
                                         llvm::ArrayRef<RegionState> regions);

/// As `DecodedStream::findExtensions`.
std::vector<std::string> findExtensions(const U55Target &target,
                                        const CommandList &stream,
                                        size_t index);

/// Fails if a command has no clear meaning.
llvm::Expected<Profile> profile(const CommandList &stream,
                                const System &system);

/// A CommandError for command `index` of `stream`.
llvm::Error blame(const CommandList &stream, size_t index, llvm::Error cause);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_U55STREAM_H
