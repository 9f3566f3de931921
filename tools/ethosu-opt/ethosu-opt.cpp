//===- ethosu-opt.cpp - Runs passes on MLIR files -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Output.h"
#include "../Common/Version.h"
#include "EthosU/Pipelines/Registration.h"
#include "Support/Nesting.h"
#include "Support/PatternLog.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

static Expected<std::unique_ptr<MemoryBuffer>> readInput(StringRef path) {
  auto input = MemoryBuffer::getFileOrSTDIN(path);
  if (!input)
    return createFileError(path, input.getError());
  if (!mlir::isBytecode(**input))
    if (Error error = ethosu::checkNesting((*input)->getBuffer()))
      return createFileError(path, std::move(error));
  return std::move(*input);
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  mlir::DialectRegistry registry;
  ethosu::registerDialects(registry);
  ethosu::registerPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  ethosu::addVersion();
  // LLVM has this option only if it was built with assertions.
  std::optional<cl::list<std::string>> traced;
  if (!cl::getRegisteredOptions().contains("debug-only"))
    traced.emplace("debug-only", cl::CommaSeparated, cl::value_desc("passes"),
                   cl::desc("Print each pattern that these passes apply"));
  auto [inputPath, outputPath] = mlir::registerAndParseCLIOptions(
      argc, argv, "Ethos-U pass driver\n", registry);
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();

  if (traced && !traced->empty())
    ethosu::tracePatterns(*traced);
  if (cl::getRegisteredOptions()["mlir-pass-statistics"]->getNumOccurrences())
    EnableStatistics(/*DoPrintOnExit=*/false);
  ExitOnError check("ethosu-opt: error: ");
  bool onlyLists = config.shouldShowDialects() || config.shouldListPasses();
  auto input =
      onlyLists ? MemoryBuffer::getMemBuffer("") : check(readInput(inputPath));
  // A file is replaced only once all has gone well.
  bool toFile = outputPath != "-";
  std::string result;
  raw_string_ostream kept(result);
  raw_ostream &os = toFile ? static_cast<raw_ostream &>(kept) : outs();
  if (failed(mlir::MlirOptMain(os, std::move(input), registry, config)))
    return 1;
  ethosu::printPatternCounts(errs());
  if (toFile)
    check(ethosu::writeOutputs(ethosu::OutputFile{outputPath, result}));
  return 0;
}
