//===- Registers.h - Where operations lie in the registers ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Says once, for both directions, which bits hold each field of an operation.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_MODEL_REGISTERS_H
#define ETHOSU_LIB_BACKEND_U55_MODEL_REGISTERS_H

#include "Backend/Common/Model/RegisterFile.h"
#include "U55Target.h"

namespace ethosu::u55::encoding {

using namespace hw::encoding;

enum Register : unsigned {
#define REGISTER(name, code, bits) name,
#include "Registers.def"
};

/// Copies the fields of operations to registers or from them. Registers that an
/// operation ignores are not visited, since they may be stale.
class RegisterMapper {
public:
  RegisterMapper(const U55Target &target, RegisterFile &file)
      : target(target), file(file) {}

  /// Maps all but the kind, which is in the command that issues `op`.
  void map(KernelOperation &op);
  void map(Dma &dma);

private:
  void mapScale(Register reg, Scale &scale);
  void mapType(FeatureMap &type, Register precision, Register zeroPoint);
  void mapPlace(FeatureMap &place, Register precision, Register first);
  void mapStreams(llvm::SmallVectorImpl<Span> &streams, Register region);
  void mapOutputScale(KernelOperation &op);
  void mapOperandScaling(KernelOperation &op);
  void mapSecondOperand(KernelOperation &op);
  void mapActivation(KernelOperation &op);
  void mapBlock(KernelOperation &op);

  const U55Target &target;
  RegisterFile &file;
};

} // namespace ethosu::u55::encoding

#endif // ETHOSU_LIB_BACKEND_U55_MODEL_REGISTERS_H
