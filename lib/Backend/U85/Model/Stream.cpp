//===- Stream.cpp - Between commands and words ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stream.h"

#include "Registers.h"

#include <bitset>
#include <map>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u85;
using namespace ethosu::u85::encoding;

constexpr uint32_t resizeCode = 0x07, branchCode = 0x4100;

constexpr RegisterInfo registerTable[] = {
#define REGISTER(name, code, bits) {#name, code, bits},
#include "Registers.def"
};

using Kind = OperationKind;

/// The word that issues each kind of operation.
constexpr std::pair<Kind, uint32_t> issueWords[] = {
    {Kind::Conv, makeWord(ConvCode, 0)},
    {Kind::MatMul, makeWord(ConvCode, 1)},
    {Kind::Depthwise, makeWord(DepthwiseCode, 0)},
    {Kind::MaxPool, makeWord(PoolCode, 0)},
    {Kind::AveragePool, makeWord(PoolCode, 1)},
    {Kind::ReduceSum, makeWord(PoolCode, 2)},
    {Kind::SumPool, makeWord(PoolCode, 3)},
    {Kind::Rescale, makeWord(PoolCode, 4)},
    {Kind::MinPool, makeWord(PoolCode, 5)},
    {Kind::ArgMaxX, makeWord(PoolCode, 6)},
    {Kind::ArgMaxY, makeWord(PoolCode, 7)},
    {Kind::ResizeBilinear, makeWord(resizeCode, 0)},
    {Kind::ResizeReplicate, makeWord(resizeCode, 1)},
    {Kind::ResizeNearest, makeWord(resizeCode, 2)},
    {Kind::Mul, makeWord(ElementwiseCode, 0x00)},
    {Kind::Add, makeWord(ElementwiseCode, 0x01)},
    {Kind::Sub, makeWord(ElementwiseCode, 0x02)},
    {Kind::Min, makeWord(ElementwiseCode, 0x03)},
    {Kind::Max, makeWord(ElementwiseCode, 0x04)},
    {Kind::LeakyRelu, makeWord(ElementwiseCode, 0x05)},
    {Kind::Abs, makeWord(ElementwiseCode, 0x06)},
    {Kind::Clz, makeWord(ElementwiseCode, 0x07)},
    {Kind::Shr, makeWord(ElementwiseCode, 0x08)},
    {Kind::Shl, makeWord(ElementwiseCode, 0x09)},
    {Kind::Lsr, makeWord(ElementwiseCode, 0x0A)},
    {Kind::Div, makeWord(ElementwiseCode, 0x0B)},
    {Kind::Equal, makeWord(ElementwiseCode, 0x10)},
    {Kind::NotEqual, makeWord(ElementwiseCode, 0x11)},
    {Kind::GreaterEqual, makeWord(ElementwiseCode, 0x12)},
    {Kind::Greater, makeWord(ElementwiseCode, 0x13)},
    {Kind::And, makeWord(ElementwiseCode, 0x21)},
    {Kind::Or, makeWord(ElementwiseCode, 0x22)},
    {Kind::Xor, makeWord(ElementwiseCode, 0x23)},
    {Kind::Not, makeWord(ElementwiseCode, 0x24)},
    {Kind::AndNot, makeWord(ElementwiseCode, 0x2A)},
};
static_assert(std::size(issueWords) == size_t(Kind::AndNot) + 1);
using IssueWord = std::pair<Kind, uint32_t>;

//===----------------------------------------------------------------------===//
// Encoding
//===----------------------------------------------------------------------===//

namespace {
class Encoder final : RegisterWriter {
public:
  explicit Encoder(const U85Target &target)
      : RegisterWriter(registerTable), target(target) {}

  std::vector<uint32_t> encode(ArrayRef<Command> commands) &&;

private:
  void add(KernelOperation op);
  void add(Dma dma) {
    mapRegisters(*this, dma);
    issue(makeWord(DmaStartCode, 0));
  }
  void add(KernelWait wait) {
    waits.push_back(makeWord(KernelWaitCode, wait.count));
  }
  void add(DmaWait wait) { waits.push_back(makeWord(DmaWaitCode, wait.count)); }
  void add(Branch branch) {
    issue(makeWord(branchCode, branch.isConditional));
    branches.emplace_back(words.size(), branch.target);
    words.push_back(0);
  }
  void issue(uint32_t word);

  const U85Target &target;
  SmallVector<uint32_t> waits;
  bool followsChain = false;
  /// The word that will hold each branch's target, and the command there.
  SmallVector<std::pair<size_t, size_t>> branches;
};
} // namespace

void Encoder::issue(uint32_t word) {
  flush();
  // A wait stalls all that follows it, so the writes go first.
  append_range(words, std::exchange(waits, {}));
  words.push_back(word);
}

void Encoder::add(KernelOperation op) {
  if (std::exchange(followsChain, op.isInChain()) || op.isInChain())
    for (unsigned reg = 0; reg < NumRegisters; ++reg)
      if (isLostInChain(reg))
        forget(reg);
  mapRegisters(target, *this, op);
  issue(std::ranges::find(issueWords, op.kind, &IssueWord::first)->second);
}

std::vector<uint32_t> Encoder::encode(ArrayRef<Command> commands) && {
  std::vector<size_t> starts;
  for (auto [index, isTarget] : enumerate(findBranchTargets(commands))) {
    if (isTarget) {
      append_range(words, std::exchange(waits, {}));
      // The registers here depend on the way that was taken.
      for (unsigned reg = 0; reg < NumRegisters; ++reg)
        forget(reg);
    }
    starts.push_back(words.size());
    if (index < commands.size())
      std::visit([&](const auto &command) { add(command); }, commands[index]);
  }
  issue(makeWord(StopCode, 0xFFFF));
  for (auto [word, command] : branches)
    words[word] = sizeof(uint32_t) * starts[command];
  return std::move(words);
}

std::vector<uint32_t> u85::encodeCommands(const U85Target &target,
                                          ArrayRef<Command> commands) {
  return Encoder(target).encode(commands);
}

//===----------------------------------------------------------------------===//
// Decoding
//===----------------------------------------------------------------------===//

namespace {
/// A command of one word or of two.
struct Instruction {
  size_t position;
  uint32_t code;
  /// The parameter, above the second word if there is one.
  uint64_t value;
};

class Decoder final : RegisterReader {
public:
  explicit Decoder(const U85Target &target)
      : RegisterReader(registerTable), target(target) {}

  Expected<CommandList> decode(ArrayRef<Instruction> instructions) &&;

private:
  uint64_t exchange(Field field, uint64_t value) override {
    if (isLostInChain(field.reg) && !isFresh[field.reg])
      staleRegister = field.reg;
    return RegisterReader::exchange(field, value);
  }
  KernelOperation decodeKernel(Kind kind);
  std::optional<Command> decodeInstruction(const Instruction &instruction);

  const U85Target &target;
  CommandList stream;
  /// The registers that were written since the last kernel operation.
  std::bitset<NumRegisters> isFresh;
  std::optional<unsigned> staleRegister;
  bool followsChain = false;
};
} // namespace

/// The instructions up to the first STOP, which is the last of them.
static Expected<std::vector<Instruction>> split(ArrayRef<uint32_t> words) {
  std::vector<Instruction> instructions;
  for (size_t next = 0; next < words.size(); ++next) {
    Instruction instruction{next, words[next] & 0xFFFF, words[next] >> 16};
    if (instruction.code & longCommand) {
      if (++next == words.size())
        break;
      instruction.value = Make_64(instruction.value, words[next]);
    }
    instructions.push_back(instruction);
    if (instruction.code == StopCode)
      return instructions;
  }
  return makeError("the command stream ends without STOP");
}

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

KernelOperation Decoder::decodeKernel(Kind kind) {
  KernelOperation op;
  op.kind = kind;
  mapRegisters(target, *this, op);
  if (staleRegister) {
    check.require(!followsChain,
                  "H6: the operation reads {0}, which must be written again "
                  "after each operation of a chain",
                  registerTable[*staleRegister].name);
    if (op.isInChain() && !stream.staleChainHead)
      stream.staleChainHead = stream.commands.size();
  }
  check.require(!op.isLink() || !isFresh[IFM_DEPTH_M1],
                "H6: IFM_DEPTH_M1 is written inside a chain");
  followsChain = op.isInChain();
  isFresh.reset();
  staleRegister.reset();
  return op;
}

/// A branch comes back with the offset of its target, in bytes.
std::optional<Command>
Decoder::decodeInstruction(const Instruction &instruction) {
  auto [position, code, value] = instruction;
  if (std::optional<Register> reg = findRegister(code)) {
    write(*reg, value, registerTable[*reg].bits);
    isFresh.set(*reg);
    return std::nullopt;
  }
  if (code == branchCode && Hi_32(value) < 2)
    return Branch{Lo_32(value), Hi_32(value) == 1};

  uint32_t word = makeWord(code, code & longCommand ? Hi_32(value) : value);
  if (const auto *issue =
          std::ranges::find(issueWords, word, &IssueWord::second);
      issue != std::end(issueWords))
    return decodeKernel(issue->first);
  if (word == makeWord(DmaStartCode, 0)) {
    Dma dma;
    mapRegisters(*this, dma);
    return dma;
  }
  if (code == KernelWaitCode && value < U85Target::kernelQueueDepth)
    return KernelWait{unsigned(value)};
  if (code == DmaWaitCode && value < U85Target::dmaQueueDepth)
    return DmaWait{unsigned(value)};
  check.require(code == StopCode || isForHost(word), "unknown command {0:x8}",
                word);
  return std::nullopt;
}

Expected<CommandList> Decoder::decode(ArrayRef<Instruction> instructions) && {
  // For the offset of each branch's target, the first command from there on.
  std::map<size_t, std::optional<size_t>> targets;
  for (const Instruction &instruction : instructions)
    if (instruction.code == branchCode)
      targets[Lo_32(instruction.value)];

  for (const Instruction &instruction : instructions) {
    if (auto found = targets.find(sizeof(uint32_t) * instruction.position);
        found != targets.end()) {
      found->second = stream.commands.size();
      // The registers here depend on the way that was taken.
      forgetAll();
    }
    if (std::optional<Command> command = decodeInstruction(instruction)) {
      stream.commands.push_back(std::move(*command));
      stream.positions.push_back(instruction.position);
    }
    if (check.hasFailed())
      return check.getError("word " + Twine(instruction.position) + ": ");
  }

  for (auto [command, position] :
       zip_equal(stream.commands, stream.positions)) {
    auto *branch = std::get_if<Branch>(&command);
    if (!branch)
      continue;
    if (!targets[branch->target])
      return makeError("word {0}: the branch leads to byte {1}, where no "
                       "command starts",
                       position, branch->target);
    branch->target = *targets[branch->target];
  }
  return std::move(stream);
}

Expected<CommandList> u85::decodeCommands(const U85Target &target,
                                          ArrayRef<uint32_t> words) {
  Expected<std::vector<Instruction>> instructions = split(words);
  if (!instructions)
    return instructions.takeError();
  return Decoder(target).decode(*instructions);
}
