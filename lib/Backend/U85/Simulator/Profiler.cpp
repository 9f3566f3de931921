//===- Profiler.cpp - Estimated cycles of a stream ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Profiler.h"
#include "Backend/U85/Model/Timing.h"
#include "U85Stream.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u85;

static Profile play(const CommandList &stream, const System &system) {
  Profiler profiler(
      {U85Target::kernelQueueDepth, U85Target::dmaQueueDepth,
       system.target->getBus().beatBytes,
       [&](int64_t bytes) { return estimateFetch(bytes, system); }},
      stream.commands.size());
  // A chain runs as one operation, which is charged to its head.
  SmallVector<const KernelOperation *, 4> chain;
  size_t head = 0;
  for (auto [index, command] : enumerate(stream.commands)) {
    profiler.read(index, stream.positions[index] + 1);
    auto issue = makeVisitor(
        [&](const KernelOperation &op) {
          if (chain.empty())
            head = index;
          chain.push_back(&op);
          if (!op.ofm.isChained())
            profiler.issueKernel(head,
                                 estimateCost(std::exchange(chain, {}), system),
                                 op.blockDependency);
        },
        [&](const Dma &dma) {
          profiler.issueCopy(index, estimateCost(dma, system));
        },
        [](Branch) {
          llvm_unreachable("a stream with branches has no profile");
        },
        [&](auto wait) { profiler.wait(index, wait); });
    std::visit(issue, command);
  }
  return std::move(profiler).finish();
}

Expected<Profile> u85::profile(const CommandList &stream,
                               const System &system) {
  if (Error error = checkSequence(getTarget(system), stream))
    return error;
  for (auto [index, command] : enumerate(stream.commands))
    if (std::holds_alternative<Branch>(command))
      return blame(
          stream, index,
          createStringError("the cycles of a stream with branches depend "
                            "on its data, so they cannot be estimated"));
  return play(stream, system);
}
