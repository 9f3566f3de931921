//===- Configuration.cpp - Systems that users define ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Configuration.h"
#include "BuiltIn.h"
#include "Errors.h"
#include "EthosU/Hardware/Target.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

// Compiled in from the header, so that there is no library to link or to ship.
#define SI_IMPLEMENTATION
#define SI_NO_CONVERSION
#include <SimpleIni.h>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::hw;

constexpr StringLiteral configPrefix = "System_Config.";
constexpr StringLiteral modePrefix = "Memory_Mode.";
constexpr StringLiteral boardPrefix = "Board.";
constexpr StringRef memoryNames[] = {"Sram", "Dram", "OnChipFlash",
                                     "OffChipFlash"};
constexpr StringRef portNames[] = {"Axi0", "Axi1"};

//===----------------------------------------------------------------------===//
// From sections to systems
//===----------------------------------------------------------------------===//

namespace {
/// Reads the values of one section. A key that nothing asks for is an error.
class Fields : Checker {
public:
  explicit Fields(std::map<std::string, std::string> values)
      : values(std::move(values)) {}

  std::optional<double> getNumber(const Twine &key, double least, double most) {
    std::optional<std::string> text = take(key.str());
    if (!text)
      return std::nullopt;
    double number = 0;
    bool isValid = to_float(*text, number) && number >= least && number <= most;
    require(isValid, "{0} must be a number from {1} to {2}, not '{3}'",
            key.str(), format("%g", least), format("%g", most), *text);
    return isValid ? number : least;
  }

  std::string getText(const Twine &key) { return take(key.str()).value_or(""); }

  /// The index of the value among `choices`. The first is the default.
  unsigned getChoice(const Twine &key, ArrayRef<StringRef> choices) {
    std::string text = take(key.str()).value_or(choices.front().str());
    for (auto [index, choice] : enumerate(choices))
      if (choice.equals_insensitive(text))
        return index;
    require(false, "{0} must be one of {1}, not '{2}'", key.str(),
            join(choices, ", "), text);
    return 0;
  }

  Error finish(StringRef section) {
    for (const std::string &key : make_first_range(values))
      require(false, "unknown key '{0}'{1}", key, suggestNearest(key, known));
    return getError("[" + section + "]: ");
  }

private:
  std::optional<std::string> take(const std::string &key) {
    known.push_back(key);
    auto entry = values.extract(StringRef(key).lower());
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  std::map<std::string, std::string> values;
  std::vector<std::string> known = {"inherit"};
};
} // namespace

static Memory readMemory(StringRef name, Fields &fields) {
  auto getCount = [&](StringRef key, int64_t least, int64_t fallback) {
    return int64_t(fields.getNumber(name + key, least, 1e6).value_or(fallback));
  };
  // Most files give no limits on transactions, so those of Arm's systems apply.
  bool isSram = name == "Sram", isDram = name == "Dram";
  return {name.str(),
          fields.getNumber(name + "_clock_scale", 1e-6, 1e3).value_or(1),
          getCount("_burst_length", 1, 1),
          getCount("_read_latency", 0, 0),
          getCount("_write_latency", 0, 0),
          getCount("_max_reads", 1, isSram ? 8 : (isDram ? 24 : 2)),
          getCount("_max_writes", 0, isSram ? 8 : (isDram ? 12 : 0)),
          getCount("_ports_used", 0, 1)};
}

static SystemConfig readConfig(StringRef name, Fields &fields) {
  SmallVector<Memory> memories;
  for (StringRef memory : memoryNames)
    memories.push_back(readMemory(memory, fields));
  return {name.str(),
          fields.getNumber("core_clock", 1, 1e12).value_or(500e6),
          {memories[fields.getChoice("axi0_port", memoryNames)],
           memories[fields.getChoice("axi1_port", memoryNames)]}};
}

static MemoryMode readMode(StringRef name, Fields &fields) {
  return {name.str(), fields.getChoice("const_mem_area", portNames),
          fields.getChoice("arena_mem_area", portNames),
          fields.getChoice("cache_mem_area", portNames),
          fields.getNumber("arena_cache_size", 0, 0x1p40)};
}

Expected<Board> Configuration::getBoard(StringRef name) const {
  Expected<Section> section = resolve((boardPrefix + name).str());
  if (!section)
    return section.takeError();
  Fields fields(section->values);
  Board board{section->name.substr(boardPrefix.size()),
              fields.getText("description"),
              fields.getText("accelerator_config"),
              fields.getText("system_config"),
              fields.getText("memory_mode"),
              fields.getNumber("arena_cache_size", 0, 0x1p40)};
  if (Error error = fields.finish(section->name))
    return error;
  if (board.accelerator.empty())
    return makeError("[{0}] has no accelerator_config", section->name);
  return board;
}

Expected<std::vector<Board>> Configuration::getBoards() const {
  std::vector<Board> boards;
  for (const Section &section :
       concat<const Section>(getBuiltInBoards().sections, sections)) {
    StringRef name = section.name;
    bool isReplaced = find(name) && find(name) != &section;
    if (name.consume_front_insensitive(boardPrefix) && !isReplaced)
      if (Error error = getBoard(name).moveInto(boards.emplace_back()))
        return error;
  }
  return boards;
}

Expected<System> Configuration::getSystem(SystemNames names) const {
  Board board;
  if (!names.board.empty())
    if (Error error = getBoard(names.board).moveInto(board))
      return error;
  auto choose = [](StringRef given, StringRef fallback) {
    return given.empty() ? fallback : given;
  };
  Expected<System> defaults =
      System::get(choose(names.accelerator, board.accelerator));
  if (!defaults)
    return defaults;
  Expected<System> system = getSystem(
      *defaults->target, choose(names.systemConfig, board.systemConfig),
      choose(names.memoryMode, board.memoryMode));
  // A mode that the user names may have a limit of its own.
  if (system && board.sramLimit &&
      (names.memoryMode.empty() || !system->mode.cacheBytes))
    system->mode.cacheBytes = board.sramLimit;
  return system;
}

Expected<System> Configuration::getSystem(const Target &target,
                                          StringRef systemConfig,
                                          StringRef memoryMode) const {
  Expected<System> system = System::get(target);
  if (!system)
    return system;
  auto load = [&](StringRef prefix, StringRef name, auto read,
                  auto &result) -> Error {
    Expected<Section> section = resolve((prefix + name).str());
    if (!section)
      return section.takeError();
    Fields fields(section->values);
    result = read(StringRef(section->name).drop_front(prefix.size()), fields);
    return fields.finish(section->name);
  };

  // Vela's own name for its defaults.
  auto isDefault = [](StringRef name) {
    return name.empty() || name == "internal-default";
  };
  std::string name =
      isDefault(systemConfig) ? system->config.name : systemConfig.str();
  if (Error error = load(configPrefix, name, readConfig, system->config))
    return error;
  limitPorts(target, system->config);
  // A built-in configuration is for one product.
  if (std::string section = (configPrefix + name).str();
      !find(section) && getBuiltIn().find(section))
    if (Error error =
            getBuiltInConfig(*system->target, system->config.name).takeError())
      return error;
  if (!system->target->getBus().canWritePort1 && isDefault(memoryMode))
    memoryMode = system->mode.name;
  name = isDefault(memoryMode) ? getDefaultMode(system->config) : memoryMode;
  if (Error error = load(modePrefix, name, readMode, system->mode))
    return error;
  if (Error error = system->verify())
    return error;
  return system;
}

//===----------------------------------------------------------------------===//
// From systems to text
//===----------------------------------------------------------------------===//

static void print(const SystemConfig &config, raw_ostream &os) {
  auto exactly = [](double number) { return format("%.17g", number); };
  os << '[' << configPrefix << config.name << "]\n"
     << "core_clock=" << exactly(config.clockHz) << '\n';
  for (auto [port, memory] : enumerate(config.ports)) {
    os << formatv("axi{0}_port={1}\n{1}_clock_scale={2}\n{1}_burst_length={3}\n"
                  "{1}_read_latency={4}\n{1}_write_latency={5}\n"
                  "{1}_max_reads={6}\n{1}_max_writes={7}\n",
                  port, memory.name, exactly(memory.clockScale),
                  memory.burstBytes, memory.readLatency, memory.writeLatency,
                  memory.maxReads, memory.maxWrites);
    if (memory.numPorts != 1)
      os << formatv("{0}_ports_used={1}\n", memory.name, memory.numPorts);
  }
}

static void print(const MemoryMode &mode, raw_ostream &os) {
  os << formatv("[{0}{1}]\nconst_mem_area=Axi{2}\narena_mem_area=Axi{3}\n"
                "cache_mem_area=Axi{4}\n",
                modePrefix, mode.name, mode.constantPort, mode.arenaPort,
                mode.cachePort);
  if (mode.cacheBytes)
    os << "arena_cache_size=" << *mode.cacheBytes << '\n';
}

std::string Configuration::print(const System &system) {
  std::string text;
  raw_string_ostream os(text);
  ::print(system.config, os);
  ::print(system.mode, os);
  return text;
}

Expected<System> Configuration::parseSystem(StringRef accelerator,
                                            StringRef text) {
  Expected<Configuration> file = parse(text);
  if (!file)
    return file.takeError();
  auto getName = [&](StringRef prefix) {
    for (const Section &section : file->sections)
      if (StringRef name = section.name; name.consume_front(prefix))
        return name;
    return StringRef();
  };
  return file->getSystem(
      {accelerator, getName(configPrefix), getName(modePrefix)});
}

bool Configuration::isBuiltIn(const System &system) {
  std::optional<System> builtIn = expectedToOptional(
      System::get(*system.target, system.config.name, system.mode.name));
  return builtIn && print(*builtIn) == print(system);
}

const Configuration &Configuration::getBuiltInBoards() {
  static const Configuration boards = cantFail(parse(
#include "Backend/Common/Model/Boards.ini.inc"
      ));
  return boards;
}

const Configuration &Configuration::getBuiltIn() {
  static const Configuration builtIn = [] {
    std::string text;
    raw_string_ostream os(text);
    for (const BuiltInConfig &entry : getBuiltInConfigs())
      ::print(entry.config, os);
    for (const MemoryMode &mode : getBuiltInModes())
      ::print(mode, os);
    return cantFail(parse(text));
  }();
  return builtIn;
}

//===----------------------------------------------------------------------===//
// Sections
//===----------------------------------------------------------------------===//

/// Unused sections are left alone, so a slip in a heading would go unnoticed.
static Error checkHeading(StringRef section) {
  if (section.empty())
    return makeError("it has text before its first section");
  // The library then runs on into the next line.
  if (size_t end = section.find_first_of("\r\n"); end != StringRef::npos)
    return makeError("'[{0}' lacks its ']'", section.take_front(end));
  constexpr unsigned mostSlips = 3;
  for (StringRef prefix : {configPrefix, modePrefix})
    if (unsigned slips =
            prefix.edit_distance_insensitive(section.take_front(prefix.size()));
        slips > 0 && slips <= mostSlips)
      return makeError("[{0}] is of no known kind; did you mean [{1}NAME]?",
                       section, prefix);
  return Error::success();
}

Error Configuration::add(StringRef text) {
  CSimpleIniA ini(/*a_bIsUtf8=*/true);
  // Otherwise a line without '=' would be skipped in silence.
  ini.SetAllowKeyOnly();
  if (text.contains('\0') || ini.LoadData(text.data(), text.size()) < 0)
    return makeError("it is not a configuration file in UTF-8");
  CSimpleIniA::TNamesDepend names;
  ini.GetAllSections(names);
  names.sort(CSimpleIniA::Entry::LoadOrder());
  for (const CSimpleIniA::Entry &name : names) {
    if (Error error = checkHeading(name.pItem))
      return error;
    const Section *known = find(name.pItem);
    Section &section = known ? sections[known - sections.data()]
                             : sections.emplace_back(Section{name.pItem});
    for (const auto &[entry, rest] : *ini.GetSection(name.pItem)) {
      // Python's format also has `key: value`.
      auto [key, afterColon] = StringRef(entry.pItem).split(':');
      StringRef value = afterColon.empty() ? rest : afterColon;
      section.values[key.trim().lower()] =
          value.take_front(value.find_first_of(";#")).trim();
    }
  }
  return Error::success();
}

Expected<Configuration> Configuration::parse(StringRef text) {
  Configuration result;
  if (Error error = result.add(text))
    return error;
  return result;
}

/// Scripts name Vela's file in short, or by its place in Vela's package.
static bool isBuiltInFile(StringRef path) {
  std::string slashed =
      sys::path::convert_to_slash(path, sys::path::Style::windows);
  return !sys::fs::exists(path) &&
         (slashed == builtInFileName ||
          slashed.ends_with(("config_files/" + builtInFileName).str()));
}

Expected<Configuration> Configuration::read(ArrayRef<std::string> paths) {
  Configuration result;
  for (StringRef path : paths) {
    if (isBuiltInFile(path))
      continue;
    // A compilation reads its files twice, and would find a pipe empty.
    if (sys::fs::get_file_type(path) == sys::fs::file_type::fifo_file)
      return createFileError(path, makeError("it is a pipe; give a file"));
    auto file = MemoryBuffer::getFile(path);
    if (!file)
      return createFileError(path, file.getError());
    if (Error error = result.add((*file)->getBuffer()))
      return createFileError(path, std::move(error));
  }
  return result;
}

const Configuration::Section *Configuration::find(StringRef name) const {
  for (const Section &section : sections)
    if (name.equals_insensitive(section.name))
      return &section;
  return nullptr;
}

std::vector<std::string> Configuration::getSectionNames() const {
  std::vector<std::string> names;
  for (const Section &section : (empty() ? getBuiltIn() : *this).sections)
    names.push_back(section.name);
  return names;
}

std::vector<std::string>
Configuration::getWarnings(const System &system) const {
  std::vector<std::string> warnings;
  std::string used[] = {(configPrefix + system.config.name).str(),
                        (modePrefix + system.mode.name).str()};
  for (StringRef name : used)
    for (const Section &section : sections)
      if (!find(name) && !getBuiltIn().find(section.name) &&
          name.edit_distance_insensitive(section.name) <= 2)
        warnings.push_back(
            formatv("the built-in [{0}] is used, and not [{1}], which may be "
                    "misspelt",
                    name, section.name));
  bool hasBoards = any_of(sections, [](const Section &section) {
    return StringRef(section.name).starts_with_insensitive(boardPrefix);
  });
  if (warnings.empty() && !empty() && !find(used[0]) && !find(used[1]) &&
      !hasBoards)
    warnings.push_back(formatv(
        "the configuration files have no effect, since they have neither [{0}] "
        "nor [{1}]; see --system-config and --memory-mode",
        used[0], used[1]));
  return warnings;
}

static Error reportUnknown(StringRef section, ArrayRef<std::string> known) {
  auto [kind, name] = section.split('.');
  SmallVector<StringRef> alike;
  for (StringRef other : known)
    if (other.consume_front_insensitive((kind + ".").str()))
      alike.push_back(other);
  std::string suggestion = suggestNearest(name, alike);
  // The name may be right, and its kind wrong. A board's system has about its
  // name.
  for (StringRef other : known)
    if (other.split('.').second.equals_insensitive(name) &&
        !section.starts_with_insensitive(boardPrefix))
      suggestion = ("; did you mean [" + other + "]?").str();
  if (suggestion.empty() && !alike.empty())
    suggestion = "; choose one of " + join(alike, ", ");
  return makeError("there is no section [{0}]{1}", section, suggestion);
}

Expected<Configuration::Section> Configuration::resolve(StringRef name) const {
  Section result;
  // From `name` to its last ancestor. What comes first wins.
  SmallVector<const Section *> chain, builtIns;
  while (!name.empty()) {
    const Section *own = find(name), *builtIn = getBuiltIn().find(name);
    if (!builtIn)
      builtIn = getBuiltInBoards().find(name);
    if (!own && !builtIn) {
      std::vector<std::string> known = getSectionNames();
      if (!empty())
        append_range(known, getBuiltIn().getSectionNames());
      append_range(known, getBuiltInBoards().getSectionNames());
      return reportUnknown(name, known);
    }
    if (result.name.empty())
      result.name = (own ? own : builtIn)->name;
    if (builtIn)
      builtIns.push_back(builtIn);
    if (!own)
      break;
    bool isLoop = is_contained(chain, own);
    chain.push_back(own);
    if (isLoop)
      return makeError(
          "sections inherit in a loop: {0}",
          join(map_range(chain, [](const Section *x) { return x->name; }),
               " -> "));
    auto parent = own->values.find("inherit");
    name = parent == own->values.end() ? StringRef() : parent->second;
  }
  for (const Section *section : concat<const Section *>(chain, builtIns))
    result.values.insert(section->values.begin(), section->values.end());
  result.values.erase("inherit");
  return result;
}
