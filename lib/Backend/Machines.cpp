//===- Machines.cpp - The simulator of each generation --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Simulator/U55Stream.h"
#include "Backend/U85/Simulator/U85Stream.h"

using namespace ethosu::hw;

llvm::Expected<std::unique_ptr<DecodedStream>>
DecodedStream::decode(const Target &target, llvm::ArrayRef<uint32_t> words) {
  switch (target.getGeneration()) {
  case Generation::U55:
    return u55::decode(llvm::cast<u55::U55Target>(target), words);
  case Generation::U85:
    return u85::decode(llvm::cast<u85::U85Target>(target), words);
  }
  llvm_unreachable("unknown generation");
}
