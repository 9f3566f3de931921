//===- Rules.cpp - The static rules, for any generation -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using namespace ethosu::sim;

char CommandError::ID;

CommandError::CommandError(llvm::StringRef mnemonic, size_t position,
                           size_t index, llvm::Error cause)
    : index(index),
      text(llvm::formatv("{0} at word {1} (command {2}): {3}", mnemonic,
                         position, index, llvm::toString(std::move(cause)))) {}

llvm::Expected<StreamEffects>
sim::checkStream(const hw::Target &target, const hw::DecodedStream &stream,
                 llvm::ArrayRef<RegionState> regions) {
  if (&target != &stream.getTarget())
    return llvm::createStringError("the stream was decoded for " +
                                   stream.getTarget().getName());
  return stream.check(regions);
}
