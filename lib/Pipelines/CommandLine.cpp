//===- CommandLine.cpp - Vela's flags, and ours ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Pipelines/CommandLine.h"
#include "Backend/Common/Model/Spelling.h"
#include "Phases.h"
#include "Support/ByteCount.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::opt;
using namespace ethosu;

namespace {
enum OptionId {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE

constexpr OptTable::Info optionInfos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

class Flags : public GenericOptTable {
public:
  Flags() : GenericOptTable(OptionStrTable, OptionPrefixesTable, optionInfos) {
    setDashDashParsing(true);
    for (unsigned id = 1; id <= getNumOptions(); ++id)
      if (Option option = getOption(id); is_contained(
              {Option::FlagClass, Option::SeparateClass}, option.getKind()))
        names.push_back(option.getPrefixedName());
  }

  /// Vela takes any start of a flag's name that is the start of no other.
  std::string complete(StringRef argument) const {
    StringRef name = argument.split('=').first;
    SmallVector<StringRef> matches = findCompletions(name);
    if (matches.size() != 1)
      return argument.str();
    return (matches.front() + argument.drop_front(name.size())).str();
  }

  Error reportUnknown(StringRef argument) const {
    StringRef name = argument.split('=').first;
    if (is_contained(names, name))
      return createStringError(name + " takes no value");
    if (SmallVector<StringRef> matches = findCompletions(name);
        !matches.empty())
      return createStringError(name + " could be " + join(matches, ", "));
    return createStringError("unknown flag '" + name + "'" +
                             suggestNearest(name, names));
  }

private:
  SmallVector<StringRef> findCompletions(StringRef start) const {
    return filter_to_vector(names, [&](StringRef name) {
      return start.starts_with("--") && name.starts_with(start);
    });
  }

  SmallVector<StringRef> names;
};

/// Reads the values of flags, and keeps the first complaint.
class Reader {
public:
  explicit Reader(const ArgList &args) : args(args) {}

  Expected<CommandLine> read() &&;

private:
  void require(bool holds, const Twine &message) {
    if (!holds && complaint.empty())
      complaint = message.str();
  }
  void require(bool holds, const Arg &arg, const Twine &what) {
    require(holds, arg.getOption().getPrefixedName().rtrim('=') + " must be " +
                       what + ", not '" + arg.getValue() + "'");
  }
  /// An unset shell variable must not select a default.
  std::string getName(OptionId id);
  template <typename T>
  T getChoice(OptionId id, T fallback,
              std::initializer_list<std::pair<StringRef, T>> choices);

  // Options.td names one of these for each flag that sets an option.
  void readSwitch(OptionId id, bool &value) { value = args.hasArg(id); }
  void readName(OptionId id, std::string &name) { name = getName(id); }
  void readAll(OptionId id, std::vector<std::string> &values) {
    values = args.getAllArgValues(id);
  }
  void readList(OptionId id, std::vector<std::string> &items);
  void readBytes(OptionId id, int64_t &bytes);
  void readAlignment(OptionId id, int64_t &bytes);
  void readBandRows(OptionId id, int64_t &rows);
  void readGoal(OptionId id, cascader::Goal &goal);
  void readCop(OptionId id, bool &isCop2);

  void readOptions();
  void readAction();
  void readOutput();
  void readReports();
  void noteIgnored();

  const ArgList &args;
  CommandLine line;
  CompileOptions &options = line.options;
  std::string complaint;
};
} // namespace

std::string Reader::getName(OptionId id) {
  const Arg *arg = args.getLastArg(id);
  if (!arg)
    return "";
  require(*arg->getValue(), *arg, "a name");
  return arg->getValue();
}

void Reader::readList(OptionId id, std::vector<std::string> &items) {
  for (StringRef value : args.getAllArgValues(id))
    for (StringRef item : split(value, ','))
      if (!item.empty())
        items.push_back(item.str());
}

void Reader::readBytes(OptionId id, int64_t &bytes) {
  const Arg *arg = args.getLastArg(id);
  if (!arg)
    return;
  std::optional<int64_t> count = parseByteCount(arg->getValue());
  require(count.has_value(), *arg, "a number of bytes, such as 262144 or 256K");
  bytes = count.value_or(bytes);
}

void Reader::readAlignment(OptionId id, int64_t &bytes) {
  readBytes(id, bytes);
  if (const Arg *arg = args.getLastArg(id))
    require(bytes >= 16 && bytes <= 1 << 24 && isPowerOf2_64(bytes), *arg,
            "a power of 2 from 16 to 16777216");
}

void Reader::readBandRows(OptionId id, int64_t &rows) {
  const Arg *arg = args.getLastArg(id);
  if (!arg)
    return;
  require(to_integer(arg->getValue(), rows, 10) && rows > 0, *arg,
          "a positive number");
  require(args.hasArg(OPT_StreamInput, OPT_StreamOutput),
          "--band-rows needs --stream-input or --stream-output");
}

template <typename T>
T Reader::getChoice(OptionId id, T fallback,
                    std::initializer_list<std::pair<StringRef, T>> choices) {
  const Arg *arg = args.getLastArg(id);
  if (!arg)
    return fallback;
  for (const auto &[name, value] : choices)
    if (name.equals_insensitive(arg->getValue()))
      return value;
  require(false, *arg, "one of " + join(make_first_range(choices), ", "));
  return fallback;
}

void Reader::readGoal(OptionId id, cascader::Goal &goal) {
  using enum cascader::Goal;
  goal = getChoice(
      id, goal,
      {{"Performance", Performance}, {"Size", Size}, {"Smallest", Smallest}});
}

void Reader::readCop(OptionId id, bool &isCop2) {
  bool isSeparate = args.hasArg(OPT_SeparateIoRegions);
  isCop2 = getChoice(id, isSeparate, {{"COP1", false}, {"COP2", true}});
  require(isCop2 || !isSeparate,
          "--separate-io-regions needs --cop-format COP2");
}

/// Passes on the three of TableGen's many fields that say what a flag sets.
#define OPTION_WITH_MARSHALLING(                                               \
    prefixes, name, id, kind, group, alias, aliasArgs, flags, visibility,      \
    param, help, variants, meta, values, subcommands, shouldParse, alwaysEmit, \
    field, fallback, impliedCheck, impliedValue, reader, ...)                  \
  SETTING(OPT_##id, field, reader)

void Reader::readOptions() {
#define SETTING(id, field, reader) reader(id, field);
#include "Options.inc"
#undef SETTING
}

void Reader::readAction() {
  using enum CommandLine::Action;
  for (auto [id, action] : {std::pair(OPT_SelfTest, SelfTest),
                            {OPT_ListBoards, ListBoards},
                            {OPT_ListConfigs, ListConfigs},
                            {OPT_ListConfigFiles, ListConfigFiles},
                            {OPT_SupportedOpsReport, SupportedOperators},
                            {OPT_Version, Version},
                            {OPT_Help, Help}})
    if (args.hasArg(id))
      line.action = action;
  if (line.action == ListConfigs)
    options.configFiles = {getName(OPT_ListConfigs)};

  std::vector<std::string> models = args.getAllArgValues(OPT_INPUT);
  require(models.size() <= 1,
          "expected one model, not '" + join(models, "' and '") + "'");
  if (!models.empty())
    line.modelPath = models.front();
  if (line.action == SelfTest)
    require(models.empty() && args.hasArg(OPT_Board, OPT_AcceleratorConfig) &&
                args.hasArg(OPT_OutputFile),
            "--self-test takes no model, and needs --board or "
            "--accelerator-config, and -o FILE.c");
}

void Reader::readOutput() {
  line.outputPath = getName(OPT_OutputFile);
  line.outputDirectory = getName(OPT_OutputDir);
  std::string suffix = sys::path::extension(line.outputPath).lower();
  if (suffix == ".npz")
    options.format = OutputFormat::Raw;
  if (is_contained({".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"}, suffix))
    options.format = OutputFormat::C;
  options.format = getChoice(OPT_OutputFormat, options.format,
                             {{"tflite", OutputFormat::TFLite},
                              {"raw", OutputFormat::Raw},
                              {"c", OutputFormat::C}});
  line.testInputs = args.getAllArgValues(OPT_TestInput);
  line.hasTestVector = args.hasArg(OPT_TestVector, OPT_TestInput);
  require(!line.hasTestVector || options.format == OutputFormat::C,
          "a test vector is part of the C output; give -o FILE.c");
  if (options.format == OutputFormat::C) {
    require(line.outputPath != "-",
            "for C, -o must name the source file; the header goes beside it");
    if (!line.modelPath.empty() || !line.outputPath.empty())
      options.sourceName = sys::path::stem(line.getOutputPath());
  }
}

void Reader::readReports() {
  line.reportPath = getName(OPT_Report);
  line.printsJson = args.hasArg(OPT_Json);
  line.jsonPath = getName(OPT_JsonFile);
  line.printsFront = args.hasArg(OPT_Pareto);
  line.printsPlacement = args.hasArg(OPT_ShowCpuOperations);
  line.printsConfiguration = args.hasArg(OPT_VerboseConfig, OPT_VerboseAll);
  line.printsCycles = args.hasArg(OPT_VerboseCycleEstimate, OPT_VerboseAll);
  line.printsOperatorCycles =
      args.hasArg(OPT_VerbosePerformance, OPT_VerboseAll);
  options.explain = line.printsFront || line.printsJson ||
                    line.printsOperatorCycles || !line.reportPath.empty() ||
                    !line.jsonPath.empty();
  StringRef paths[] = {line.reportPath, line.jsonPath, line.outputPath};
  require(count(paths, "-") <= 1,
          "two outputs would both go to standard output");
}

void Reader::noteIgnored() {
  SetVector<StringRef> names;
  for (const Arg *arg : args.filtered(OPT_Ignored))
    names.insert(arg->getOption().getPrefixedName().rtrim('='));
  if (!names.empty())
    line.notes.push_back("flags for Vela's insides have no effect here: " +
                         join(names, ", "));
}

Expected<CommandLine> Reader::read() && {
  readOptions();
  readAction();
  readOutput();
  readReports();
  noteIgnored();
  if (!complaint.empty())
    return createStringError(complaint);
  return std::move(line);
}

Expected<CommandLine>
ethosu::parseCommandLine(ArrayRef<std::string> arguments) {
  Flags flags;
  std::vector<std::string> completed;
  for (StringRef argument : arguments) {
    // The file of --json is optional, so only its suffix tells it from a model.
    if (!completed.empty() && completed.back() == "--json" &&
        argument.ends_with(".json"))
      completed.back() += "=" + argument.str();
    else
      completed.push_back(flags.complete(argument));
  }
  auto pointers = map_to_vector(
      completed, [](const std::string &text) { return text.c_str(); });
  unsigned position = 0, missing = 0;
  InputArgList args = flags.ParseArgs(pointers, position, missing);
  for (const Arg *arg : args.filtered(OPT_UNKNOWN))
    return flags.reportUnknown(arg->getSpelling());
  if (missing)
    return createStringError(completed[position] + " needs a value");
  // An unset shell variable must not turn the next flag into a value.
  for (const Arg *arg : args)
    if (StringRef flag = completed[arg->getIndex()];
        !arg->getOption().matches(OPT_INPUT) && arg->getNumValues() &&
        !flag.contains('=') && StringRef(arg->getValue()).starts_with("--"))
      return createStringError(flag + " needs a value");
  return Reader(args).read();
}

std::vector<Setting> ethosu::getSettings() {
  Flags flags;
  std::vector<Setting> settings;
  auto add = [&](OptionId id, bool isList) {
    Option option = flags.getOption(id);
    settings.push_back({option.getName().rtrim('='),
                        flags.getOptionHelpText(id),
                        option.getKind() == Option::FlagClass, isList});
  };
  [[maybe_unused]] CompileOptions options;
#define SETTING(id, field, reader)                                             \
  add(id, std::is_same_v<decltype(field), std::vector<std::string>>);
#include "Options.inc"
#undef SETTING
  return settings;
}

void ethosu::printCommandLineHelp(raw_ostream &os) {
  Flags().printHelp(os, "ethosu-compile [flags] MODEL",
                    "Compiles a network for an Ethos-U NPU");
  os << "\nVela's other flags are accepted, and have no effect.\n";
}

static std::string getVelaPath(const CommandLine &line, const Twine &suffix) {
  SmallString<128> path(line.outputDirectory.empty() ? "output"
                                                     : line.outputDirectory);
  sys::path::append(path, sys::path::stem(line.modelPath) + suffix);
  return path.str().str();
}

std::string CommandLine::getOutputPath() const {
  StringRef suffix = sys::path::extension(outputPath);
  if (options.format == OutputFormat::C &&
      is_contained({".h", ".hpp"}, suffix.lower()))
    return (StringRef(outputPath).drop_back(suffix.size()) + ".c").str();
  if (!outputPath.empty())
    return outputPath;
  if (options.format == OutputFormat::TFLite)
    return getVelaPath(*this, "_vela.tflite");
  return getVelaPath(*this, options.format == OutputFormat::Raw ? "_vela.npz"
                                                                : "_vela.c");
}

std::string CommandLine::getSummaryPath(const hw::System &system) const {
  if (!outputPath.empty() && outputDirectory.empty())
    return "";
  return getVelaPath(*this, "_summary_" + system.config.name + ".csv");
}

std::string CommandLine::getLayersPath() const {
  if (!printsOperatorCycles || (!outputPath.empty() && outputDirectory.empty()))
    return "";
  return getVelaPath(*this, "_per-layer.csv");
}
