//===- Stream.cpp - Commands to words and back ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Errors.h"
#include "Registers.h"

using namespace llvm;
using namespace ethosu::u55;
using namespace ethosu::u55::encoding;

namespace {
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

struct RegisterInfo {
  StringLiteral name;
  uint32_t code;
  uint64_t bits;
};
} // namespace

constexpr uint64_t addressBits = maskTrailingOnes<uint64_t>(40);
/// The sign of a stride may fill the whole parameter.
constexpr uint64_t strideBits = maskTrailingOnes<uint64_t>(48);

constexpr RegisterInfo registers[] = {
#define REGISTER(name, code, bits) {#name, code, bits},
#include "Registers.def"
};

static constexpr uint32_t makeWord(uint32_t code, uint32_t parameter) {
  return parameter << 16 | code;
}

/// The word that issues each OperationKind.
constexpr uint32_t issueWords[] = {
    makeWord(ConvCode, 0),        makeWord(DepthwiseCode, 0),
    makeWord(PoolCode, 0),        makeWord(PoolCode, 1),
    makeWord(PoolCode, 2),        makeWord(ElementwiseCode, 0),
    makeWord(ElementwiseCode, 1), makeWord(ElementwiseCode, 2),
    makeWord(ElementwiseCode, 3), makeWord(ElementwiseCode, 4),
    makeWord(ElementwiseCode, 8), makeWord(ElementwiseCode, 9),
    makeWord(ElementwiseCode, 5), makeWord(ElementwiseCode, 6),
    makeWord(ElementwiseCode, 7)};
static_assert(std::size(issueWords) == size_t(OperationKind::Clz) + 1);

//===----------------------------------------------------------------------===//
// Encoding
//===----------------------------------------------------------------------===//

namespace {
class Encoder final : RegisterMapper {
public:
  explicit Encoder(const U55Target &target) : RegisterMapper(target) {
    if (target.config.isU65)
      write(PARALLEL_MODE, target.getNumCores() - 1);
  }

  void operator()(KernelOperation op) {
    map(op);
    issue(issueWords[unsigned(op.kind)]);
  }
  void operator()(Dma dma) {
    map(dma);
    issue(makeWord(DmaStartCode, 0));
  }
  void operator()(KernelWait wait) {
    waits.push_back(makeWord(KernelWaitCode, wait.count));
  }
  void operator()(DmaWait wait) {
    waits.push_back(makeWord(DmaWaitCode, wait.count));
  }

  std::vector<uint32_t> finish() && {
    issue(makeWord(StopCode, 0xFFFF));
    return std::move(words);
  }

private:
  uint64_t exchange(Field field, uint64_t value) override {
    value &= maskTrailingOnes<uint64_t>(field.width);
    refresh(field.reg, value << field.first);
    return value;
  }
  void refresh(Register reg, uint64_t value) override {
    wanted[reg] = wanted[reg].value_or(0) | value;
  }
  void write(Register reg, uint64_t value);
  void issue(uint32_t word);

  std::array<std::optional<uint64_t>, NumRegisters> current, wanted;
  SmallVector<uint32_t> waits;
  std::vector<uint32_t> words;
};
} // namespace

void Encoder::write(Register reg, uint64_t value) {
  if (std::exchange(current[reg], value) == value)
    return;
  uint32_t code = registers[reg].code;
  if (code & longCommand)
    words.insert(words.end(), {makeWord(code, Hi_32(value)), Lo_32(value)});
  else
    words.push_back(makeWord(code, value));
}

void Encoder::issue(uint32_t word) {
  for (unsigned reg = 0; reg < NumRegisters; ++reg)
    if (std::optional<uint64_t> value = std::exchange(wanted[reg], {}))
      write(Register(reg), *value);
  // A wait stalls all that follows it, so the writes go first.
  append_range(words, std::exchange(waits, {}));
  words.push_back(word);
}

std::vector<uint32_t>
U55Target::encodeCommands(ArrayRef<Command> commands) const {
  Encoder encoder(*this);
  for (const Command &command : commands)
    std::visit(encoder, command);
  return std::move(encoder).finish();
}

//===----------------------------------------------------------------------===//
// Decoding
//===----------------------------------------------------------------------===//

namespace {
class Decoder final : RegisterMapper {
public:
  using RegisterMapper::RegisterMapper;

  Expected<CommandList> decode(ArrayRef<uint32_t> words);

private:
  uint64_t exchange(Field field, uint64_t) override {
    check.require(values[field.reg].has_value(),
                  "the operation reads {0}, which was never written",
                  registers[field.reg].name);
    return values[field.reg].value_or(0) >> field.first &
           maskTrailingOnes<uint64_t>(field.width);
  }
  void refuse(Field field, uint64_t value) override {
    check.require(false,
                  "{0} holds {1} from bit {2}, which is reserved or unproven",
                  registers[field.reg].name, value, field.first);
  }
  void write(Register reg, uint64_t value);
  std::optional<Command> decodeOperation(uint32_t word);

  std::array<std::optional<uint64_t>, NumRegisters> values;
  Checker check;
};
} // namespace

static std::optional<Register> findRegister(uint32_t code) {
  switch (code) {
#define REGISTER(name, code, bits)                                             \
  case code:                                                                   \
    return name;
#include "Registers.def"
  default:
    return std::nullopt;
  }
}

void Decoder::write(Register reg, uint64_t value) {
  auto [name, code, bits] = registers[reg];
  if (bits == addressBits)
    bits = target.getLimits().regionBytes - 1;
  check.require(!(value & ~bits), "{0:x} sets reserved bits of {1}", value,
                name);
  bool needsU65 =
      is_contained({PARALLEL_MODE, WEIGHT1_BASE, WEIGHT1_LENGTH, SCALE1_BASE,
                    SCALE1_LENGTH, DMA0_SKIP0, DMA0_SKIP1},
                   reg);
  check.require(!needsU65 || target.config.isU65, "{0} has no register {1}",
                target.getName(), name);
  check.require(reg != PARALLEL_MODE || value < target.getNumCores(),
                "PARALLEL_MODE asks for a second core, which {0} lacks",
                target.getName());
  values[reg] = value;
}

std::optional<Command> Decoder::decodeOperation(uint32_t word) {
  if (const uint32_t *issue = find(issueWords, word);
      issue != std::end(issueWords)) {
    KernelOperation op;
    op.kind = OperationKind(issue - issueWords);
    map(op);
    return op;
  }
  if (word == makeWord(DmaStartCode, 0)) {
    Dma dma;
    map(dma);
    return dma;
  }
  uint32_t code = word & 0xFFFF, parameter = word >> 16;
  if (code == KernelWaitCode && parameter < 4)
    return KernelWait{parameter};
  if (code == DmaWaitCode && parameter < 16)
    return DmaWait{parameter};
  // These two speak to the host, and change nothing that the NPU computes.
  check.require(code == IrqCode || (code == PmuMaskCode && parameter < 2),
                "unknown command {0:x8}", word);
  return std::nullopt;
}

Expected<CommandList> Decoder::decode(ArrayRef<uint32_t> words) {
  CommandList stream;
  for (size_t next = 0; next < words.size();) {
    size_t position = next++;
    uint32_t code = words[position] & 0xFFFF;
    uint64_t value = words[position] >> 16;
    if (code == StopCode)
      return stream;

    if (std::optional<Register> reg = findRegister(code)) {
      if (code & longCommand && next == words.size())
        break;
      write(*reg, code & longCommand ? Make_64(value, words[next++]) : value);
    } else if (auto command = decodeOperation(words[position])) {
      stream.commands.push_back(std::move(*command));
      stream.positions.push_back(position);
    }
    if (check.hasFailed())
      return check.getError("word " + Twine(position) + ": ");
  }
  return makeError("the command stream ends without STOP");
}

Expected<CommandList>
U55Target::decodeCommands(ArrayRef<uint32_t> words) const {
  return Decoder(*this).decode(words);
}
