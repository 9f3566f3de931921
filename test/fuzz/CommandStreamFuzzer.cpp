//===- CommandStreamFuzzer.cpp - Reads, checks and runs payloads ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Machine.h"
#include "Backend/U55/Model/U55Target.h"
#include "Backend/U85/Model/Stream.h"
#include "EthosU/Simulator/Program.h"
#include "Fuzzer.h"

using namespace ethosu;
using namespace llvm;

static Error run(sim::Program &program, ArrayRef<uint8_t> constants) {
  std::vector<uint8_t> memory[] = {constants, std::vector<uint8_t>(1 << 16),
                                   std::vector<uint8_t>(1 << 14)};
  return program.run({{memory[0]}, {memory[1]}, {memory[2]}});
}

static bool survivesEncoding(const u55::U55Target &target,
                             ArrayRef<uint32_t> words) {
  auto commands = cantFail(target.decodeCommands(words)).commands;
  auto again = target.decodeCommands(target.encodeCommands(commands));
  return again && again->commands == commands;
}

static bool survivesEncoding(const u85::U85Target &target,
                             ArrayRef<uint32_t> words) {
  auto commands = cantFail(u85::decodeCommands(target, words)).commands;
  auto again =
      u85::decodeCommands(target, u85::encodeCommands(target, commands));
  return again && again->commands == commands;
}

/// The input is a payload, the constant region, and the size of the payload.
Error fuzz::read(ArrayRef<uint8_t> input) {
  size_t size = takeNumber(input);
  ArrayRef<uint8_t> bytes = input.take_front(size);
  auto payload = hw::readPayload(bytes);
  if (!payload)
    return payload.takeError();
  auto program = sim::Program::create(*payload);
  if (!program)
    return program.takeError();

  const hw::DecodedStream &stream = program->getStream();
  stream.disassemble(nulls());
  auto profile = stream.profile(cantFail(hw::System::get(stream.getTarget())));
  if (!profile) {
    // A stream with branches has no profile, but the rules still apply to it.
    sim::RegionState region{1 << 16, sim::ByteSet(0, 1 << 15)};
    consumeError(stream.check({region, region, region}).takeError());
    return profile.takeError();
  }
  bool survives = isa<u55::U55Target>(payload->target)
                      ? survivesEncoding(cast<u55::U55Target>(*payload->target),
                                         payload->words)
                      : survivesEncoding(cast<u85::U85Target>(*payload->target),
                                         payload->words);
  require(survives, "commands change when they are encoded again");

  // A valid stream may ask for hours of arithmetic.
  constexpr int64_t affordableCycles = 100'000;
  return profile->cycles > affordableCycles
             ? Error::success()
             : run(*program, input.drop_front(bytes.size()));
}
