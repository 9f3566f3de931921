//===- CommandStreamFuzzer.cpp - Reads, checks and runs payloads ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Machine.h"
#include "Backend/U55/Model/U55Target.h"
#include "EthosU/Simulator/Program.h"
#include "Fuzzer.h"

using namespace ethosu;
using namespace llvm;

static Error run(sim::Program &program, ArrayRef<uint8_t> constants) {
  std::vector<uint8_t> memory[] = {constants, std::vector<uint8_t>(1 << 16),
                                   std::vector<uint8_t>(1 << 14)};
  return program.run({{memory[0]}, {memory[1]}, {memory[2]}});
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

  const auto &target = cast<u55::U55Target>(program->getTarget());
  program->getStream().disassemble(nulls());
  auto profile =
      program->getStream().profile(cantFail(hw::System::get(target.getName())));
  if (!profile)
    return profile.takeError();
  auto commands = cantFail(target.decodeCommands(payload->words)).commands;
  auto again = target.decodeCommands(target.encodeCommands(commands));
  require(again && again->commands == commands,
          "commands change when they are encoded again");
  // A valid stream may ask for hours of arithmetic.
  constexpr int64_t affordableCycles = 100'000;
  return profile->cycles > affordableCycles
             ? Error::success()
             : run(*program, input.drop_front(bytes.size()));
}
