//===- Disassembler.h - Commands as text ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_DISASSEMBLER_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_DISASSEMBLER_H

#include "Backend/U55/Model/Commands.h"
#include "llvm/Support/raw_ostream.h"

namespace ethosu::u55 {

/// The kind of `command`, as in `conv` or `dma_wait`.
llvm::StringRef getMnemonic(const Command &command);

/// Prints a line for each command: the index of the word that issues it, its
/// kind, and the registers that it reads, but for those at an obvious default.
void disassemble(const CommandList &stream, llvm::raw_ostream &os);

llvm::StringRef getName(hw::Rounding rounding);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_DISASSEMBLER_H
