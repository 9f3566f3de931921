//===- Configuration.h - Systems that users define ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Configuration files have Vela's format: INI, with sections named
// `System_Config.NAME` and `Memory_Mode.NAME` that may inherit from others. Our
// own sections `Board.NAME` name one of each, and an NPU.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_CONFIGURATION_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_CONFIGURATION_H

#include "EthosU/Hardware/System.h"

#include <map>
#include <vector>

namespace ethosu::hw {

/// The name under which Vela knows the systems that are built in here.
constexpr llvm::StringLiteral builtInFileName = "Arm/vela.ini";

/// What a user's flags say of a system. Each that is empty is left to the
/// board, and then to the defaults.
struct SystemNames {
  llvm::StringRef accelerator, systemConfig, memoryMode, board;
};

struct Board {
  std::string name, description, accelerator, systemConfig, memoryMode;
  std::optional<int64_t> sramLimit;
};

/// The sections of some configuration files, on top of the built-in ones.
class Configuration {
public:
  /// A later file adds to the sections of an earlier one, or changes them.
  static llvm::Expected<Configuration> read(llvm::ArrayRef<std::string> paths);
  static llvm::Expected<Configuration> parse(llvm::StringRef text);

  /// Like System::get, but names are also looked up here, in either case.
  llvm::Expected<System> getSystem(SystemNames names) const;
  llvm::Expected<System> getSystem(const Target &target,
                                   llvm::StringRef systemConfig,
                                   llvm::StringRef memoryMode) const;

  llvm::Expected<Board> getBoard(llvm::StringRef name) const;
  /// The built-in boards, and then those of the files.
  llvm::Expected<std::vector<Board>> getBoards() const;

  /// Says where `system` has a built-in section, though the files seem meant to
  /// give it.
  std::vector<std::string> getWarnings(const System &system) const;

  /// Those of the files, or the built-in ones if they have none.
  std::vector<std::string> getSectionNames() const;
  bool empty() const { return sections.empty(); }

  /// Whether its names alone define `system`, as Arm has it.
  static bool isBuiltIn(const System &system);
  /// A file that defines `system` and nothing else.
  static std::string print(const System &system);
  /// The inverse.
  static llvm::Expected<System> parseSystem(llvm::StringRef accelerator,
                                            llvm::StringRef text);

private:
  struct Section {
    std::string name;
    /// By key, in lower case.
    std::map<std::string, std::string> values;
  };

  static const Configuration &getBuiltIn();
  static const Configuration &getBuiltInBoards();
  llvm::Error add(llvm::StringRef text);
  const Section *find(llvm::StringRef name) const;
  /// The section `name`, with all that it inherits.
  llvm::Expected<Section> resolve(llvm::StringRef name) const;

  std::vector<Section> sections;
};

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_CONFIGURATION_H
