//===- Remedies.cpp - Flags that would make a model fit -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Remedies.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;
using namespace ethosu;

namespace {
struct Remedy {
  /// What the user would do, such as "with --stream-input".
  std::string text;
  std::function<void(CompileOptions &)> apply;
};
using Remedies = SmallVector<Remedy>;
} // namespace

/// What might help, with the least change to the firmware first.
static Remedies getRemedies(const CompileOptions &options,
                            const Compilation &smallest) {
  Remedies remedies;
  auto add = [&](bool applies, const Twine &text, const auto &apply) {
    if (applies)
      remedies.push_back({text.str(), apply});
  };
  add(!options.ignoredOperators.empty(), "without --ignore-ops",
      [](CompileOptions &own) { own.ignoredOperators.clear(); });
  add(!options.exposedTensors.empty(), "without --expose",
      [](CompileOptions &own) { own.exposedTensors.clear(); });
  add(!options.cpuOperators.empty(), "without --keep-on-cpu",
      [](CompileOptions &own) { own.cpuOperators.clear(); });
  add(options.preserveInputs, "without --preserve-inputs",
      [](CompileOptions &own) { own.preserveInputs = false; });
  std::set<std::string> types;
  for (const tfl::Edge &edge : smallest.edges)
    if (!edge.quantizableTo.empty())
      types.insert(edge.quantizableTo);
  add(!types.empty(), "with --io-type " + join(types, ","),
      [types](CompileOptions &own) { append_range(own.ioTypes, types); });
  add(any_of(smallest.cpuOperators,
             std::mem_fn(&CpuOperator::hasInexactLowering)),
      "with --allow-inexact",
      [](CompileOptions &own) { own.allowInexact = true; });
  add(options.noExtensions, "without --no-extensions",
      [](CompileOptions &own) { own.noExtensions = false; });
  if (options.format == OutputFormat::Raw)
    return remedies;
  add(!options.streamsInput, "with --stream-input",
      [](CompileOptions &own) { own.streamsInput = true; });
  add(!options.streamsOutput, "with --stream-output",
      [](CompileOptions &own) { own.streamsOutput = true; });
  return remedies;
}

static CompileOptions apply(ArrayRef<Remedy> remedies, CompileOptions options) {
  for (const Remedy &remedy : remedies)
    remedy.apply(options);
  return options;
}

static CompileOptions withoutLimits(CompileOptions options) {
  options.goal = cascader::Goal::Smallest;
  options.sramLimit = INT32_MAX;
  options.arenaLimit = -1;
  return options;
}

/// A set of `all` that fits and has none to spare, or else none.
static Remedies findFitting(const Remedies &all, const CompileOptions &options,
                            Attempt attempt) {
  auto succeeds = [&](const CompileOptions &own) {
    return !errorToBool(attempt(own).takeError());
  };
  Remedies chosen;
  bool fits = false;
  for (const Remedy &remedy : all) {
    chosen.push_back(remedy);
    CompileOptions own = apply(chosen, options);
    fits = succeeds(own);
    if (fits)
      break;
    // Not every model can have every flag.
    if (!succeeds(withoutLimits(own)))
      chosen.pop_back();
  }
  if (!fits)
    return {};
  for (size_t index = chosen.size() - 1; index-- > 0;) {
    Remedies fewer = chosen;
    fewer.erase(fewer.begin() + index);
    if (succeeds(apply(fewer, options)))
      chosen = fewer;
  }
  return chosen;
}

Error ethosu::explainNotFitting(std::string message,
                                const CompileOptions &options,
                                Attempt attempt) {
  Expected<Compilation> smallest = attempt(withoutLimits(options));
  if (!smallest) {
    consumeError(smallest.takeError());
    return createStringError(message);
  }
  smallest->system.mode.cacheBytes.reset();
  if (options.sramLimit >= 0)
    smallest->system.mode.cacheBytes = options.sramLimit;

  CompileOptions quick = options;
  quick.explain = false;
  quick.goal = cascader::Goal::Smallest;
  Remedies fitting =
      findFitting(getRemedies(options, *smallest), quick, attempt);
  message +=
      fitting.empty()
          ? "; no other flag makes it fit"
          : "; it fits " +
                join(map_range(fitting, std::mem_fn(&Remedy::text)), " and ");
  return make_error<DoesNotFitError>(std::move(message), std::move(*smallest));
}
