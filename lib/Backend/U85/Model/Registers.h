//===- Registers.h - Operations as register values ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Says once, for both directions, which bits hold each field of an operation.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_REGISTERS_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_REGISTERS_H

#include "Backend/Common/Model/RegisterFile.h"
#include "U85Target.h"

namespace ethosu::u85::encoding {

using namespace hw::encoding;

enum Register : unsigned {
#define REGISTER(name, code, bits) name,
#include "Registers.def"
  NumRegisters
};

/// Copies the fields of `op` to `file` or from it, all but the kind, which is
/// in the command that issues it. Registers that it ignores are not visited,
/// since they may be stale.
void mapRegisters(const U85Target &target, RegisterFile &file,
                  KernelOperation &op);
void mapRegisters(RegisterFile &file, Dma &dma);

/// Whether each operation of a chain, and the one after it, must write `reg`
/// before it reads it, even if the value is the same.
bool isLostInChain(unsigned reg);

} // namespace ethosu::u85::encoding

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_REGISTERS_H
