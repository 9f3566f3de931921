//===- CommandLine.h - Vela's flags, and ours -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_PIPELINES_COMMANDLINE_H
#define ETHOSU_PIPELINES_COMMANDLINE_H

#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

/// What the arguments of ethosu-compile ask for.
struct CommandLine {
  enum class Action {
    Compile,
    Help,
    Version,
    SupportedOperators,
    ListConfigFiles,
    /// Of the one file in `options.configFiles`.
    ListConfigs,
    ListBoards,
    SelfTest,
  };
  Action action = Action::Compile;
  CompileOptions options;

  /// Each is empty if it was not given.
  std::string modelPath, outputPath, outputDirectory, reportPath, jsonPath;

  /// What to print besides the summary or, for JSON, in its place.
  bool printsJson = false, printsFront = false, printsPlacement = false,
       printsConfiguration = false, printsCycles = false,
       printsOperatorCycles = false;
  /// Lines for standard error, about flags that have no effect.
  std::vector<std::string> notes;
  /// Whether C output gets a test vector, and the files of its inputs.
  bool hasTestVector = false;
  std::vector<std::string> testInputs;

  /// Where the compiled model goes: `outputPath`, or where Vela would put it.
  std::string getOutputPath() const;
  /// Where the CSV summary goes. Empty if only `outputPath` was given.
  std::string getSummaryPath(const hw::System &system) const;
  /// Where the CSV of the layers goes. Empty unless both it and the summary are
  /// asked for.
  std::string getLayersPath() const;
};

/// Parses `arguments`, which lack the program's name and may lack a model. It
/// reads no file and keeps no state. An error is one line.
llvm::Expected<CommandLine>
parseCommandLine(llvm::ArrayRef<std::string> arguments);

void printCommandLineHelp(llvm::raw_ostream &os);

} // namespace ethosu

#endif // ETHOSU_PIPELINES_COMMANDLINE_H
