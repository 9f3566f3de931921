//===- RunStream.cpp - One payload, on regions in files -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Output.h"
#include "Backend/Common/Simulator/Machine.h"
#include "Run.h"
#include "Support/ByteCount.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using namespace llvm;

cl::OptionCategory ethosu::streamOptions("Options for a payload or a stream");
static cl::list<std::string>
    regionFiles("region", cl::cat(streamOptions), cl::value_desc("n=file"),
                cl::desc("The first bytes of region n"));
static cl::list<std::string>
    regionSizes("region-size", cl::cat(streamOptions),
                cl::value_desc("n=bytes"),
                cl::desc("Extend region n with undefined bytes"));
static cl::list<std::string>
    regionOutputs("output-region", cl::cat(streamOptions),
                  cl::value_desc("n=file"),
                  cl::desc("Where region n goes after the run"));

bool ethosu::hasStreamOptions() {
  return !regionFiles.empty() || !regionSizes.empty() || !regionOutputs.empty();
}

/// Splits each `n=value` given for `option`.
static std::vector<std::pair<unsigned, StringRef>>
parseRegions(const cl::list<std::string> &option) {
  std::vector<std::pair<unsigned, StringRef>> result;
  for (StringRef argument : option) {
    auto [number, value] = argument.split('=');
    unsigned region = 0;
    require(to_integer(number, region) && region < hw::numRegions &&
                !value.empty(),
            formatv("--{0} takes {1} with n below {2}, not '{3}'",
                    option.ArgStr, option.ValueStr, hw::numRegions, argument));
    result.emplace_back(region, value);
  }
  return result;
}

void ethosu::runStream(sim::Program &program, StringRef path) {
  std::array<std::vector<uint8_t>, hw::numRegions> data, defined;
  std::vector<std::string> sources = {path.str()};
  for (auto [region, name] : parseRegions(regionFiles)) {
    sources.push_back(name.str());
    data[region] = arrayRefFromStringRef(readFile(name)->getBuffer());
    defined[region].assign(data[region].size(), true);
  }
  for (auto [region, text] : parseRegions(regionSizes)) {
    int64_t size = parseByteCount(text).value_or(-1);
    require(size >= std::ssize(data[region]) && size <= INT32_MAX,
            formatv("the size of region {0} must be at least {1} and below "
                    "2 GiB, not '{2}'",
                    region, data[region].size(), text));
    data[region].resize(size);
    defined[region].resize(size);
  }
  std::vector<OutputFile> files;
  for (auto [region, name] : parseRegions(regionOutputs))
    files.push_back({name.str(), toStringRef(data[region])});

  std::vector<sim::Region> regions;
  for (auto [bytes, flags] : zip_equal(data, defined))
    regions.push_back({bytes, flags.data()});
  checkFile(path, program.run(regions));
  warnIfUnproven(path, program.getStream().checkProvenGround());
  check(writeOutputs(files, sources));
}
