//===- PatternLog.cpp - Counts and traces of rewrite patterns -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PatternLog.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <mutex>

using namespace llvm;

static std::mutex countsMutex;
/// By pass, and then by pattern.
static std::map<std::string, std::map<std::string, uint64_t>> counts;

void ethosu::logPattern(StringRef pass, StringRef pattern,
                        function_ref<void(raw_ostream &)> describe) {
  DEBUG_WITH_TYPE(pass.str().c_str(), {
    errs() << '[' << pass << "] " << pattern << ": ";
    describe(errs());
    errs() << '\n';
  });
  if (!AreStatisticsEnabled())
    return;
  std::lock_guard lock(countsMutex);
  ++counts[pass.str()][pattern.str()];
}

void ethosu::printPatternCounts(raw_ostream &os) {
  std::lock_guard lock(countsMutex);
  for (const auto &[pass, patterns] : counts) {
    os << pass << '\n';
    for (const auto &[pattern, count] : patterns)
      os << formatv("  (S) {0,6} {1}\n", count, pattern);
  }
}

void ethosu::tracePatterns(ArrayRef<std::string> passes) {
  auto types = map_to_vector(
      passes, [](const std::string &pass) { return pass.c_str(); });
  setCurrentDebugTypes(types.data(), types.size());
  DebugFlag = true;
}
