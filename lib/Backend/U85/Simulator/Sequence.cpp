//===- Sequence.cpp - Chains and kept accumulators ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Errors.h"
#include "Backend/U85/Model/Verify.h"
#include "U85Stream.h"

using namespace ethosu;
using namespace ethosu::u85;
using llvm::Error;

namespace {
/// Checks that what one operation leaves inside the NPU is taken by the next.
class SequenceChecker : Checker {
public:
  explicit SequenceChecker(const U85Target &target) : target(target) {}

  Error check(const KernelOperation &op);
  Error check(const Dma &dma);
  Error check(KernelWait) { return checkNoChain("a KERNEL_WAIT"); }
  Error check(DmaWait) { return Error::success(); }
  Error check(Branch) { return checkNothingLeft("a branch"); }
  /// Fails if `event` comes while a result is still inside the NPU.
  Error checkNothingLeft(llvm::StringRef event);

private:
  Error checkNoChain(llvm::StringRef event);
  void checkLink(const KernelOperation &link);
  void addToChain(const KernelOperation &op);
  void checkAccumulators(const KernelOperation &op);

  const U85Target &target;
  /// The operations of a chain that has not ended yet.
  llvm::SmallVector<const KernelOperation *, 4> chain;
  /// The last kernel operation, if it withheld its accumulators.
  const KernelOperation *withholder = nullptr;
};
} // namespace

Error SequenceChecker::checkNoChain(llvm::StringRef event) {
  require(chain.empty(), "H6: {0} comes inside a chain", event);
  return getError();
}

Error SequenceChecker::checkNothingLeft(llvm::StringRef event) {
  require(!withholder, "kept: {0} comes while the accumulators are withheld",
          event);
  return checkNoChain(event);
}

void SequenceChecker::checkLink(const KernelOperation &link) {
  const KernelOperation &previous = *chain.back();
  require(link.ifm.isChained() != link.ifm2.isChained(),
          "H4: exactly one input must be the chained result of the previous "
          "operation");
  const Operand &input = link.ifm.isChained() ? link.ifm : link.ifm2;
  require(
      input.buffer == previous.ofm.buffer,
      "H4: it reads chaining buffer {0}, but the previous operation wrote {1}",
      input.buffer, previous.ofm.buffer);
  require(input.hasTypeOf(previous.ofm),
          "H4: the chained input has another type than was written");
  require(link.shape == previous.shape && input.shape == link.shape,
          "H3: the shape changes inside a chain");
  require(link.block == previous.block &&
              link.microBlock == previous.microBlock &&
              link.blockDependency == previous.blockDependency,
          "H3: the block, the micro-block or BLOCKDEP changes inside a chain");
}

void SequenceChecker::addToChain(const KernelOperation &op) {
  require(!isResize(op.kind) && op.kind != OperationKind::Rescale,
          "H1: this kind of operation cannot start a chain");
  require(!op.isReoriented(),
          "H5: an operation in a chain transposes or reverses");
  // With three buffers, this also keeps a chain to four operations.
  for (const KernelOperation *earlier : chain)
    require(!op.ofm.isChained() || op.ofm.buffer != earlier->ofm.buffer,
            "H4: chaining buffer {0} is written twice", op.ofm.buffer);
  chain.push_back(&op);

  unsigned numMaps = 0;
  for (const KernelOperation *member : chain)
    numMaps +=
        llvm::count_if(member->getInputs(), std::mem_fn(&Operand::isInMemory));
  require(
      numMaps <= U85Target::mostChainInputs,
      "H2: the chain reads {0} feature maps from memory, and the limit is {1}",
      numMaps, U85Target::mostChainInputs);
  if (!op.ofm.isChained())
    chain.clear();
}

void SequenceChecker::checkAccumulators(const KernelOperation &op) {
  bool keeps = op.startsFrom(Accumulators::Start::Keep);
  require(withholder || !keeps, "kept: it keeps accumulators that the previous "
                                "operation did not withhold");
  require(
      keeps || !withholder,
      "kept: it drops the accumulators that the previous operation withheld");
  if (keeps && withholder)
    require(op.shape == withholder->shape &&
                op.block.height == withholder->block.height &&
                op.block.width == withholder->block.width &&
                op.microBlock == withholder->microBlock &&
                op.accumulators.bits == withholder->accumulators.bits,
            "kept: the shape, the block, the micro-block or the width of the "
            "accumulators changes while they are kept");
  withholder = op.accumulators.areWithheld ? &op : nullptr;
}

Error SequenceChecker::check(const KernelOperation &op) {
  if (Error error = verify(target, op))
    return error;
  if (chain.empty())
    require(!op.isLink(),
            "H4: it reads a chaining buffer, but no chain has begun");
  else
    checkLink(op);
  if (op.isInChain())
    addToChain(op);
  checkAccumulators(op);
  return getError();
}

Error SequenceChecker::check(const Dma &dma) {
  if (Error error = verify(dma))
    return error;
  return checkNoChain("a DMA");
}

Error u85::checkSequence(const U85Target &target, const CommandList &stream) {
  SequenceChecker checker(target);
  std::vector<bool> isTarget = findBranchTargets(stream.commands);
  for (auto [index, command] : llvm::enumerate(stream.commands)) {
    auto check = [&](const auto &each) { return checker.check(each); };
    if (Error error = std::visit(check, command))
      return blame(stream, index, std::move(error));
    bool isLast = index + 1 == stream.commands.size();
    if (isLast || isTarget[index + 1])
      if (Error error =
              checker.checkNothingLeft(isLast ? "STOP" : "a branch's target"))
        return blame(stream, index, std::move(error));
  }
  return Error::success();
}
