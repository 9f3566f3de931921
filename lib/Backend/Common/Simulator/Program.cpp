//===- Program.cpp - A command stream that can be run ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Simulator/Program.h"

#include "Machine.h"
#include "Violation.h"

using namespace ethosu;
using namespace ethosu::sim;
using llvm::ArrayRef;
using llvm::Error;

static ByteSet getDefinedBytes(const Region &region) {
  if (!region.defined)
    return ByteSet(0, region.data.size());
  std::vector<ByteRange> ranges;
  uint8_t *flags = region.defined, *end = flags + region.data.size();
  for (uint8_t *next = flags; next != end;) {
    uint8_t *first = std::find_if(next, end, std::identity());
    next = std::find(first, end, 0);
    ranges.push_back({first - flags, next - flags});
  }
  return ByteSet(std::move(ranges));
}

static bool areDefined(const Region &region, const ByteSet &bytes) {
  return !region.defined ||
         llvm::none_of(bytes.getRanges(), [&](ByteRange range) {
           return std::memchr(region.defined + range.begin, 0,
                              range.end - range.begin);
         });
}

static void setDefined(const Region &region, const ByteSet &bytes, bool flag) {
  if (region.defined)
    for (ByteRange range : bytes.getRanges())
      std::fill(region.defined + range.begin, region.defined + range.end, flag);
}

/// The rules take regions to be apart. Runtimes do pass one buffer twice, which
/// is harmless until a stream reaches a byte that it changes by both ways.
static Error checkAliases(ArrayRef<Region> regions,
                          const StreamEffects &effects) {
  auto toHost = [&](size_t region, const ByteSet &bytes) {
    return bytes.getShifted(
        reinterpret_cast<intptr_t>(regions[region].data.data()));
  };
  for (size_t i = 0; i < regions.size(); ++i) {
    ByteSet modified = toHost(i, effects[i].getModified());
    for (size_t j = 0; j < regions.size() && !modified.empty(); ++j)
      if (i != j && (modified.findCommon(toHost(j, effects[j].required)) ||
                     modified.findCommon(toHost(j, effects[j].getModified()))))
        return violation("alias",
                         "the stream writes bytes of region {0} that it also "
                         "uses as region {1}",
                         i, j);
  }
  return Error::success();
}

Program::Program(std::unique_ptr<hw::DecodedStream> decoded)
    : stream(std::move(decoded)), machine(stream->createMachine()) {}

Program::Program(Program &&) noexcept = default;
Program::~Program() = default;

llvm::Expected<Program> Program::create(const hw::Payload &payload) {
  auto stream = hw::DecodedStream::decode(*payload.target, payload.words);
  if (!stream)
    return stream.takeError();
  return Program(std::move(*stream));
}

const hw::Target &Program::getTarget() const { return stream->getTarget(); }

static int64_t countResults(const hw::DecodedStream &stream) {
  int64_t count = 0;
  for (size_t index = 0; index < stream.getNumCommands(); ++index)
    if (auto operation = stream.summarize(index).operation)
      count += operation->output.shape.getNumElements();
  return count;
}

bool Program::isCheckedFor(ArrayRef<Region> regions) const {
  if (!effects || regions.size() != checkedSizes.size())
    return false;
  for (auto [region, size, effect] : llvm::zip(regions, checkedSizes, *effects))
    if (region.data.size() != size || !areDefined(region, effect.required))
      return false;
  return true;
}

Error Program::check(ArrayRef<Region> regions) {
  if (regions.size() > hw::numRegions)
    return violation("bounds", "{0} regions are given, and the NPU has {1}",
                     regions.size(), hw::numRegions);
  if (!isCheckedFor(regions)) {
    std::vector<RegionState> states;
    for (const Region &region : regions)
      states.push_back({std::ssize(region.data), getDefinedBytes(region)});
    if (Error error = stream->check(states).moveInto(effects))
      return error;
    checkedSizes.clear();
    for (const Region &region : regions)
      checkedSizes.push_back(region.data.size());
  }
  return checkAliases(regions, *effects);
}

Error Program::run(ArrayRef<Region> regions) {
  if (Error error = check(regions))
    return error;

  if (keepsHistories && histories.empty())
    histories.resize(countResults(*stream));
  if (Error error = machine->run(regions, histories))
    return error;
  for (auto [region, effect] : llvm::zip(regions, *effects)) {
    setDefined(region, effect.written, true);
    setDefined(region, effect.clobbered, false);
  }
  return Error::success();
}
