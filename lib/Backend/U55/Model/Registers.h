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

#include "U55Target.h"

namespace ethosu::u55::encoding {

enum Register : unsigned {
#define REGISTER(name, code, bits) name,
#include "Registers.def"
  NumRegisters
};

/// Set in the code of a command that takes a second word.
constexpr uint32_t longCommand = 0x4000;

/// Some bits of a register.
struct Field {
  /// A whole register, for one that has a single field.
  Field(Register reg) : reg(reg), first(0), width(40) {}
  Field(Register reg, unsigned first, unsigned width)
      : reg(reg), first(first), width(width) {}

  Register reg;
  unsigned first, width;
};

/// Copies the fields of operations to registers or from them. Each step leaves
/// an operation that is being written as it was, so the same code fills one
/// that is being read. Registers that an operation ignores are not visited,
/// since they may be stale.
class RegisterMapper {
public:
  explicit RegisterMapper(const U55Target &target) : target(target) {}
  virtual ~RegisterMapper() = default;

  /// Maps all but the kind, which is in the command that issues `op`.
  void map(KernelOperation &op);
  void map(Dma &dma);

protected:
  /// Writes `value` to the field, or reads it; returns what the field holds.
  virtual uint64_t exchange(Field field, uint64_t value) = 0;
  /// Keeps up to date a register that the operation is not known to read, as
  /// Arm's compiler does.
  virtual void refresh(Register reg, uint64_t value) {}
  /// Reports that what was read means nothing, or nothing proven.
  virtual void refuse(Field field, uint64_t value) {}

  const U55Target &target;

private:
  /// The field holds `value - bias`.
  template <typename T>
  void map(Field field, T &value, int64_t bias = 0) {
    value = T(exchange(field, int64_t(value) - bias) + bias);
  }
  template <typename T>
  void mapChoice(Field field, T &value, T last);
  void mapConstant(Field field, uint64_t value);
  void mapElement(Register reg, int32_t &value, bool isSigned);
  void mapScale(Register reg, Scale &scale);
  void mapType(FeatureMap &type, Register precision, Register zeroPoint);
  void mapPlace(FeatureMap &place, Register precision, Register first);
  void mapWindow(KernelOperation &op);
  void mapStreams(llvm::SmallVectorImpl<Span> &streams, Register region);
  void mapOutputScale(KernelOperation &op);
  void mapOperandScaling(KernelOperation &op);
  void mapSecondOperand(KernelOperation &op);
  void mapActivation(KernelOperation &op);
  void mapBlock(KernelOperation &op);
};

} // namespace ethosu::u55::encoding

#endif // ETHOSU_LIB_BACKEND_U55_MODEL_REGISTERS_H
