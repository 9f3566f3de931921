//===- ethosu-compile.cpp - The compiler driver ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Inference.h"
#include "../Common/Output.h"
#include "../Common/Progress.h"
#include "../Common/Version.h"
#include "Backend/Common/Model/Configuration.h"
#include "EthosU/Pipelines/CommandLine.h"
#include "EthosU/Report/Summary.h"
#include "Pipelines/SelfTest.h"
#include "Report/Html.h"
#include "Report/Json.h"
#include "Report/SupportedOperators.h"
#include "Report/VelaSummary.h"
#include "Support/Limits.h"
#include "Target/C/Export.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace ethosu;
using namespace llvm;

static ExitOnError check("ethosu-compile: error: ");

static Expected<Compilation> compileFile(const CommandLine &line) {
  if (line.modelPath.empty())
    return createStringError("no model is given; see --help");
  Progress progress;
  auto model = openModelFile(line.modelPath);
  if (!model)
    return model.takeError();
  CompileOptions options = line.options;
  options.onProgress = [&](StringRef stage) { progress.setStage(stage); };
  return compile(std::move(*model), options);
}

static std::string getHeaderPath(const CommandLine &line) {
  SmallString<128> path(line.getOutputPath());
  sys::path::replace_extension(path, "h");
  return path.str().str();
}

/// The user names only one of the two C files, and may have written one with
/// the other's name.
static Error checkIsOurs(StringRef path) {
  if (!sys::fs::is_regular_file(path))
    return Error::success();
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  if (StringRef text = (*file)->getBuffer(); text.empty() || isGeneratedC(text))
    return Error::success();
  return createFileError(
      path, createStringError("the C output would replace this file, "
                              "which ethosu-compile did not write; move it, or "
                              "give -o another name"));
}

static std::vector<std::string> getInputPaths(const CommandLine &line) {
  std::vector<std::string> inputs = line.options.configFiles;
  inputs.push_back(line.modelPath);
  append_range(inputs, line.testInputs);
  return inputs;
}

/// The page of the smallest plan shows what would have to shrink.
static Error writeReportOf(const CommandLine &line,
                           std::unique_ptr<DoesNotFitError> error) {
  std::string page;
  if (raw_string_ostream os(page); !line.reportPath.empty()) {
    check(printHtml(error->smallest, os));
    check(writeOutputs({{line.reportPath, page}}, getInputPaths(line)));
    error->text += "; the report shows the smallest plan";
  }
  return Error(std::move(error));
}

/// Writes the C again, now that the compiled model can be run.
static void addTestVector(const CommandLine &line, Compilation &compilation) {
  StringRef file = compilation.modelFile;
  Inference inference = check(infer(check(tflite::CompiledModel::read(file)),
                                    file, {line.testInputs, /*seed=*/0}));
  TestVector vector{inference.inputs, inference.outputs};
  CSources sources =
      check(exportC(file, compilation.system, line.options.sourceName,
                    line.options.cpuTensorAlignment, &vector));
  compilation.bytes = std::move(sources.source);
  compilation.header = std::move(sources.header);
}

/// The model comes last, so that a build never takes a failed run for done.
static void writeFiles(const CommandLine &line, const Compilation &compilation,
                       const Estimates &estimates) {
  std::vector<OutputFile> files;
  std::string csv, layers, page, json;
  if (std::string path = line.getSummaryPath(compilation.system);
      !path.empty()) {
    StringRef folder = sys::path::parent_path(path);
    if (std::error_code error = sys::fs::create_directories(
            folder, /*IgnoreExisting=*/true, sys::fs::all_all))
      check(createFileError(folder, error));
    raw_string_ostream os(csv);
    printVelaCsv(compilation, estimates, os);
    files.push_back({path, csv});
  }
  if (raw_string_ostream os(layers); !line.getLayersPath().empty()) {
    check(printVelaLayerCsv(compilation, estimates, os));
    files.push_back({line.getLayersPath(), layers});
  }
  if (raw_string_ostream os(page); !line.reportPath.empty()) {
    check(printHtml(compilation, os));
    files.push_back({line.reportPath, page});
  }
  if (raw_string_ostream os(json); !line.jsonPath.empty()) {
    check(printJson(compilation, os));
    files.push_back({line.jsonPath, json});
  }
  if (line.options.format == OutputFormat::C)
    files.push_back({getHeaderPath(line), compilation.header});
  files.push_back({line.getOutputPath(), compilation.bytes});
  check(writeOutputs(files, getInputPaths(line)));
}

static void printReports(const CommandLine &line,
                         const Compilation &compilation,
                         const Estimates &estimates) {
  for (const std::string &note : line.notes)
    errs() << "ethosu-compile: note: " << note << '\n';
  for (const std::string &warning : compilation.warnings)
    errs() << "ethosu-compile: warning: " << warning << '\n';
  raw_ostream &os =
      is_contained({line.outputPath, line.reportPath, line.jsonPath}, "-")
          ? errs()
          : outs();
  if (line.printsJson)
    return check(printJson(compilation, os));
  if (line.printsFront)
    printFront(compilation, os);
  if (line.printsConfiguration)
    os << hw::Configuration::print(compilation.system) << '\n';
  if (line.printsPlacement)
    printPlacement(compilation, os);
  if (line.printsOperatorCycles)
    check(printOperatorCycles(compilation, os));
  printSummary(compilation, estimates, os);
  if (line.printsCycles)
    printVelaCycles(estimates, os << '\n');
}

static void printBoards(const CommandLine &line) {
  auto sections = check(hw::Configuration::read(line.options.configFiles));
  constexpr const char *row = "{0,-18} {1,-14} {2,-28} {3,-21} {4,9}  {5}\n";
  outs() << formatv(row, "--board", "NPU", "System", "Memory mode", "SRAM, KiB",
                    "");
  for (const hw::Board &board : check(sections.getBoards())) {
    hw::System system = check(sections.getSystem({.board = board.name}));
    std::optional<int64_t> limit = system.mode.cacheBytes;
    outs() << formatv(row, board.name, system.target->getName(),
                      system.config.name, system.mode.name,
                      limit ? std::to_string(*limit / 1024) : "any",
                      board.description);
  }
}

static void run(const CommandLine &line) {
  switch (line.action) {
  case CommandLine::Action::Help:
    return printCommandLineHelp(outs());
  case CommandLine::Action::Version:
    return printVersion(outs());
  case CommandLine::Action::SupportedOperators:
    return printSupportedOperators(outs());
  case CommandLine::Action::ListConfigFiles:
    outs() << "Available config files:\n" << hw::builtInFileName << '\n';
    return;
  case CommandLine::Action::ListConfigs: {
    auto file = check(hw::Configuration::read(line.options.configFiles));
    outs() << "Configurations defined in " << line.options.configFiles.front()
           << ":\n";
    for (const std::string &name : file.getSectionNames())
      outs() << "   " << name << '\n';
    return;
  }
  case CommandLine::Action::ListBoards:
    return printBoards(line);
  case CommandLine::Action::SelfTest:
    return check(
        writeOutputs({{line.outputPath, check(buildSelfTest(line.options))}},
                     line.options.configFiles));
  case CommandLine::Action::Compile:
    if (line.options.format == OutputFormat::C)
      check(checkIsOurs(line.outputPath == getHeaderPath(line)
                            ? line.getOutputPath()
                            : getHeaderPath(line)));
    Expected<Compilation> result = compileFile(line);
    check(handleErrors(result.takeError(),
                       [&](std::unique_ptr<DoesNotFitError> error) {
                         return writeReportOf(line, std::move(error));
                       }));
    Compilation &compilation = *result;
    if (line.hasTestVector)
      addTestVector(line, compilation);
    Estimates estimates = check(Estimates::get(compilation));
    writeFiles(line, compilation, estimates);
    return printReports(line, compilation, estimates);
  }
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  BumpPtrAllocator allocator;
  SmallVector<const char *> arguments(argv + 1, argv + argc);
  check(cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
            .expandResponseFiles(arguments));
  run(check(parseCommandLine(to_vector_of<std::string>(arguments))));
  return 0;
}
