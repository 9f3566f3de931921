//===- Profile.cpp - Totals and printing of a profile ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::sim;

StringRef sim::getName(Cause cause) {
  constexpr StringLiteral names[numCauses] = {
      "MAC array", "output unit", "port 0",       "port 1",
      "pipeline",  "DMA",         "command fetch"};
  return names[unsigned(cause)];
}

void Profile::addTraffic(ArrayRef<hw::PortLoad> loads) {
  for (auto [total, load] : zip_equal(ports, loads)) {
    total.readBeats += load.readBeats;
    total.writeBeats += load.writeBeats;
    total.cycles += load.cycles;
  }
}

void Profile::addTotals(const Profile &other) {
  cycles += other.cycles;
  for (auto [total, part] : zip_equal(cyclesByCause, other.cyclesByCause))
    total += part;
  addTraffic(other.ports);
}

Expected<ProfiledStream> sim::decodeAndProfile(ArrayRef<uint32_t> words,
                                               const hw::System &system) {
  auto stream = hw::DecodedStream::decode(*system.target, words);
  Expected<Profile> result =
      stream ? (*stream)->profile(system) : stream.takeError();
  if (!result)
    return result.takeError();
  return ProfiledStream{std::move(*stream), std::move(*result)};
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

void sim::printCommands(const Profile &profile, const hw::DecodedStream &stream,
                        raw_ostream &os) {
  const char *format =
      "{0,7}  {1,-12} {2,10} {3,9}  {4,-13} {5,9} {6,9} {7,9} {8,9} {9,9}\n";
  os << formatv(format, "word", "command", "start", "cycles", "chief cause",
                "alone", "MAC", "output", "port 0", "port 1");
  for (size_t index = 0; index < stream.getNumCommands(); ++index) {
    const CommandProfile &entry = profile.commands[index];
    const hw::Cost &cost = entry.cost;
    if (cost.cycles == 0)
      continue;
    CommandSummary command = stream.summarize(index);
    os << formatv(format, command.position, command.mnemonic, entry.start,
                  entry.cycles, entry.cycles ? getName(entry.cause) : "hidden",
                  cost.cycles, cost.macCycles, cost.outputCycles,
                  cost.ports[0].cycles, cost.ports[1].cycles);
  }
}

void sim::printTotals(const Profile &profile, const hw::System &system,
                      raw_ostream &os) {
  os << formatv("system: {0}, {1}, {2}\n", system.target->getName(),
                system.config.name, system.mode.name);
  os << formatv("estimated cycles: {0} ({1:f3} ms at {2:f0} MHz)\n",
                profile.cycles, 1e3 * profile.cycles / system.config.clockHz,
                system.config.clockHz / 1e6);
  for (auto [cause, cycles] : enumerate(profile.cyclesByCause))
    os << formatv("  {0,-13} {1,11} {2,6:P1}\n", getName(Cause(cause)), cycles,
                  double(cycles) / std::max<int64_t>(profile.cycles, 1));
  for (auto [port, load] : enumerate(profile.ports))
    os << formatv("port {0} ({1}): {2} beats read, {3} beats written\n", port,
                  system.config.ports[port].name, load.readBeats,
                  load.writeBeats);
}
