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

constexpr RegisterInfo registerTable[] = {
#define REGISTER(name, code, bits) {#name, code, bits},
#include "Registers.def"
};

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
class Encoder final : RegisterWriter {
public:
  explicit Encoder(const U55Target &target)
      : RegisterWriter(registerTable), mapper(target, *this) {
    if (target.config.isU65)
      write(PARALLEL_MODE, target.getNumCores() - 1);
  }

  void operator()(KernelOperation op) {
    mapper.map(op);
    issue(issueWords[unsigned(op.kind)]);
  }
  void operator()(Dma dma) {
    mapper.map(dma);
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
  void issue(uint32_t word);

  RegisterMapper mapper;
  SmallVector<uint32_t> waits;
};
} // namespace

void Encoder::issue(uint32_t word) {
  flush();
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
class Decoder final : RegisterReader {
public:
  explicit Decoder(const U55Target &target)
      : RegisterReader(registerTable), target(target), mapper(target, *this) {}

  Expected<CommandList> decode(ArrayRef<uint32_t> words);

private:
  void write(Register reg, uint64_t value);
  std::optional<Command> decodeOperation(uint32_t word);

  const U55Target &target;
  RegisterMapper mapper;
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
  auto [name, code, bits] = registerTable[reg];
  if (bits == addressBits)
    bits = target.getLimits().regionBytes - 1;
  RegisterReader::write(reg, value, bits);
  bool needsU65 =
      is_contained({PARALLEL_MODE, WEIGHT1_BASE, WEIGHT1_LENGTH, SCALE1_BASE,
                    SCALE1_LENGTH, DMA0_SKIP0, DMA0_SKIP1},
                   reg);
  check.require(!needsU65 || target.config.isU65, "{0} has no register {1}",
                target.getName(), name);
  check.require(reg != PARALLEL_MODE || value < target.getNumCores(),
                "PARALLEL_MODE asks for a second core, which {0} lacks",
                target.getName());
}

std::optional<Command> Decoder::decodeOperation(uint32_t word) {
  if (const uint32_t *issue = find(issueWords, word);
      issue != std::end(issueWords)) {
    KernelOperation op;
    op.kind = OperationKind(issue - issueWords);
    mapper.map(op);
    return op;
  }
  if (word == makeWord(DmaStartCode, 0)) {
    Dma dma;
    mapper.map(dma);
    return dma;
  }
  uint32_t code = word & 0xFFFF, parameter = word >> 16;
  if (code == KernelWaitCode && parameter < 4)
    return KernelWait{parameter};
  if (code == DmaWaitCode && parameter < 16)
    return DmaWait{parameter};
  check.require(isForHost(word), "unknown command {0:x8}", word);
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
