//===- Disassembler.h - Commands as text ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_SIMULATOR_DISASSEMBLER_H
#define ETHOSU_SIMULATOR_DISASSEMBLER_H

#include "EthosU/Hardware/Commands.h"
#include "llvm/Support/raw_ostream.h"

namespace ethosu::sim {

/// The kind of `command`, as in `conv` or `dma_wait`.
llvm::StringRef getMnemonic(const hw::Command &command);

/// Prints a line for each command: the index of the word that issues it, its
/// kind, and the registers that it reads, but for those at an obvious default.
void disassemble(const hw::DecodedStream &stream, llvm::raw_ostream &os);

} // namespace ethosu::sim

#endif // ETHOSU_SIMULATOR_DISASSEMBLER_H
