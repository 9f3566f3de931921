//===- ethosu-opt.cpp - Runs passes on MLIR files -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Output.h"
#include "../Common/Version.h"
#include "EthosU/Pipelines/Registration.h"
#include "EthosU/Support/Nesting.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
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
  auto [inputPath, outputPath] = mlir::registerAndParseCLIOptions(
      argc, argv, "Ethos-U pass driver\n", registry);
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();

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
  if (toFile)
    check(ethosu::writeOutputs(ethosu::OutputFile{outputPath, result}));
  return 0;
}
