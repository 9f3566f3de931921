//===- RegisterFile.h - Command words and registers -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every generation has the same two formats of word, and the same registers for
// addresses and windows. Its own Registers.def lists them among the rest.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_REGISTERFILE_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_REGISTERFILE_H

#include "Errors.h"
#include "FeatureMap.h"
#include "Formats.h"

#include <vector>

namespace ethosu::hw::encoding {

/// The low half of a word that issues a command.
enum Opcode : uint32_t {
  StopCode = 0x00,
  IrqCode = 0x01,
  ConvCode = 0x02,
  DepthwiseCode = 0x03,
  PoolCode = 0x05,
  ElementwiseCode = 0x06,
  DmaStartCode = 0x10,
  DmaWaitCode = 0x11,
  KernelWaitCode = 0x12,
  PmuMaskCode = 0x13,
};

/// Set in the code of a command that takes a second word.
constexpr uint32_t longCommand = 0x4000;

constexpr uint32_t makeWord(uint32_t code, uint32_t parameter) {
  return parameter << 16 | code;
}

/// Whether `word` speaks to the host, and changes nothing that the NPU
/// computes.
constexpr bool isForHost(uint32_t word) {
  return (word & 0xFFFF) == IrqCode ||
         ((word & 0xFFFF) == PmuMaskCode && word >> 16 < 2);
}

/// A register is known by its index in a generation's table of these.
struct RegisterInfo {
  llvm::StringLiteral name;
  uint32_t code;
  /// The bits that are not reserved.
  uint64_t bits;
};

constexpr uint64_t addressBits = llvm::maskTrailingOnes<uint64_t>(40);
/// The sign of a stride may fill the whole parameter.
constexpr uint64_t strideBits = llvm::maskTrailingOnes<uint64_t>(48);

/// Some bits of a register.
struct Field {
  /// A whole register, for one that has a single field.
  Field(unsigned reg) : reg(reg), first(0), width(40) {}
  Field(unsigned reg, unsigned first, unsigned width)
      : reg(reg), first(first), width(width) {}

  unsigned reg, first, width;
};

/// Copies values to registers or from them. Each `map` leaves a value that is
/// being written as it was, so the same code fills one that is being read.
class RegisterFile {
public:
  virtual ~RegisterFile() = default;

  /// Writes `value` to the field, or reads it; returns what the field holds.
  virtual uint64_t exchange(Field field, uint64_t value) = 0;
  /// Keeps up to date a register that the operation is not known to read, as
  /// Arm's compiler does.
  virtual void refresh(unsigned reg, uint64_t value) {}
  /// Reports that what was read means nothing, or nothing proven.
  virtual void refuse(Field field, uint64_t value) {}

  /// The field holds `value - bias`.
  template <typename T>
  void map(Field field, T &value, int64_t bias = 0) {
    value = T(exchange(field, int64_t(value) - bias) + bias);
  }
  /// Values above `last` are reserved.
  template <typename T>
  void mapChoice(Field field, T &value, T last) {
    uint64_t bits = exchange(field, uint64_t(value));
    if (bits > uint64_t(last))
      return refuse(field, bits);
    value = T(bits);
  }
  void mapConstant(Field field, uint64_t value);
  /// The field is in two's complement.
  void mapSigned(Field field, int64_t &value);
  /// A zero point or a bound, in 16 bits.
  void mapElement(unsigned reg, int32_t &value, bool isSigned);

  /// Where a feature map lies. `first` is its first register in
  /// FeatureMapRegisters.def, and a stride has `strideWidth` bits.
  void mapPlace(FeatureMap &place, unsigned precision, unsigned first,
                unsigned strideWidth);
  /// `first` is IFM_PAD_TOP, and the left, right and bottom follow it.
  void mapPadding(Padding &padding, unsigned first);
  /// `first` is KERNEL_WIDTH_M1, and the height and KERNEL_STRIDE follow it.
  void mapWindow(Window &window, Traversal &traversal, unsigned first);
};

/// Builds a stream, without the writes that change no register.
class RegisterWriter : public RegisterFile {
public:
  explicit RegisterWriter(llvm::ArrayRef<RegisterInfo> registers)
      : registers(registers), current(registers.size()),
        wanted(registers.size()) {}

  uint64_t exchange(Field field, uint64_t value) final;
  void refresh(unsigned reg, uint64_t value) final {
    wanted[reg] = wanted[reg].value_or(0) | value;
  }

protected:
  void write(unsigned reg, uint64_t value);
  /// Writes the registers that were mapped since the last call.
  void flush();
  /// Makes the next write of `reg` appear, whatever its value.
  void forget(unsigned reg) { current[reg].reset(); }

  std::vector<uint32_t> words;

private:
  llvm::ArrayRef<RegisterInfo> registers;
  std::vector<std::optional<uint64_t>> current, wanted;
};

/// Holds what a stream has written so far.
class RegisterReader : public RegisterFile {
public:
  explicit RegisterReader(llvm::ArrayRef<RegisterInfo> registers)
      : registers(registers), values(registers.size()) {}

  uint64_t exchange(Field field, uint64_t) override;
  void refuse(Field field, uint64_t value) final;

protected:
  /// `value` may set only `bits`.
  void write(unsigned reg, uint64_t value, uint64_t bits);
  void forgetAll() { llvm::fill(values, std::nullopt); }

  Checker check;

private:
  llvm::ArrayRef<RegisterInfo> registers;
  std::vector<std::optional<uint64_t>> values;
};

} // namespace ethosu::hw::encoding

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_REGISTERFILE_H
