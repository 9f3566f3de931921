//===- CommandLine.cpp - Vela's flags, and ours ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Pipelines/CommandLine.h"
#include "Backend/Common/Model/Spelling.h"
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
  int64_t getBytes(OptionId id, int64_t fallback);
  std::vector<std::string> getList(OptionId id) const;
  template <typename T>
  T getChoice(OptionId id, T fallback,
              std::initializer_list<std::pair<StringRef, T>> choices);

  void readAction();
  void readModelOptions();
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

int64_t Reader::getBytes(OptionId id, int64_t fallback) {
  const Arg *arg = args.getLastArg(id);
  if (!arg)
    return fallback;
  std::optional<int64_t> bytes = parseByteCount(arg->getValue());
  require(bytes.has_value(), *arg, "a number of bytes, such as 262144 or 256K");
  return bytes.value_or(fallback);
}

std::vector<std::string> Reader::getList(OptionId id) const {
  std::vector<std::string> items;
  for (StringRef value : args.getAllArgValues(id))
    for (StringRef item : split(value, ','))
      if (!item.empty())
        items.push_back(item.str());
  return items;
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

void Reader::readAction() {
  using enum CommandLine::Action;
  for (auto [id, action] : {std::pair(OPT_ListConfigs, ListConfigs),
                            {OPT_ListConfigFiles, ListConfigFiles},
                            {OPT_SupportedOpsReport, SupportedOperators},
                            {OPT_Version, Version},
                            {OPT_Help, Help}})
    if (args.hasArg(id))
      line.action = action;
  options.configFiles = args.getAllArgValues(OPT_Config);
  if (line.action == ListConfigs)
    options.configFiles = {getName(OPT_ListConfigs)};

  std::vector<std::string> models = args.getAllArgValues(OPT_INPUT);
  require(models.size() <= 1,
          "expected one model, not '" + join(models, "' and '") + "'");
  if (!models.empty())
    line.modelPath = models.front();
}

void Reader::readModelOptions() {
  using cascader::Goal;
  options.accelerator = getName(OPT_AcceleratorConfig);
  options.systemConfig = getName(OPT_SystemConfig);
  options.memoryMode = getName(OPT_MemoryMode);
  options.goal = getChoice(OPT_Optimise, options.goal,
                           {{"Performance", Goal::Performance},
                            {"Size", Goal::Size},
                            {"Smallest", Goal::Smallest}});
  options.sramLimit = getBytes(OPT_ArenaCacheSize, options.sramLimit);
  options.preserveInputs = args.hasArg(OPT_PreserveInputs);
  options.allowInexact = args.hasArg(OPT_AllowInexact);
  options.inputShapes = args.getAllArgValues(OPT_InputShape);
  options.ioTypes = getList(OPT_IoType);
  options.ignoredOperators = getList(OPT_IgnoreOps);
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
  if (options.format == OutputFormat::C) {
    require(line.outputPath != "-",
            "for C, -o must name the source file; the header goes beside it");
    if (!line.modelPath.empty() || !line.outputPath.empty())
      options.sourceName = sys::path::stem(line.getOutputPath());
  }

  options.separateIo = args.hasArg(OPT_SeparateIoRegions);
  options.useCop2 = getChoice(OPT_CopFormat, options.separateIo,
                              {{"COP1", false}, {"COP2", true}});
  require(options.useCop2 || !options.separateIo,
          "--separate-io-regions needs --cop-format COP2");
  int64_t &alignment = options.cpuTensorAlignment;
  alignment = getBytes(OPT_CpuTensorAlignment, alignment);
  if (const Arg *arg = args.getLastArg(OPT_CpuTensorAlignment))
    require(alignment >= 16 && alignment <= 1 << 24 && isPowerOf2_64(alignment),
            *arg, "a power of 2 from 16 to 16777216");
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
  readAction();
  readModelOptions();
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
