//===- Profiler.cpp - Estimated cycles of a stream ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Profiler.h"
#include "U55Stream.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u55;

static Profile play(const CommandList &stream, const hw::System &system) {
  const U55Target &target = getTarget(system);
  Concurrency concurrency = target.getConcurrency();
  Profiler profiler(
      {concurrency.kernelOperations, concurrency.dmas,
       target.getBus().beatBytes,
       [&](int64_t bytes) { return target.estimateFetch(bytes, system); }},
      stream.commands.size());
  for (auto [index, command] : enumerate(stream.commands)) {
    profiler.read(index, stream.positions[index] + 1);
    auto issue = makeVisitor(
        [&](const KernelOperation &op) {
          profiler.issueKernel(index, target.estimateCost(op, system),
                               op.blockDependency);
        },
        [&](const Dma &dma) {
          profiler.issueCopy(index, target.estimateCost(dma, system));
        },
        [&](auto wait) { profiler.wait(index, wait); });
    std::visit(issue, command);
  }
  return std::move(profiler).finish();
}

Expected<Profile> u55::profile(const CommandList &stream,
                               const hw::System &system) {
  auto verify =
      makeVisitor([](KernelWait) -> Error { return Error::success(); },
                  [](DmaWait) -> Error { return Error::success(); },
                  [&](const Dma &dma) { return getTarget(system).verify(dma); },
                  [&](const KernelOperation &op) {
                    return getTarget(system).verifyMeaning(op);
                  });
  for (auto [index, command] : enumerate(stream.commands))
    if (Error error = std::visit(verify, command))
      return blame(stream, index, std::move(error));
  return play(stream, system);
}
