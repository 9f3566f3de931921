//===- ethosu-compile.cpp - The compiler driver ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Output.h"
#include "EthosU/Pipelines/Compile.h"
#include "EthosU/Report/Summary.h"
#include "EthosU/Report/SupportedOperators.h"
#include "EthosU/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace ethosu;
namespace cl = llvm::cl;

static cl::OptionCategory category("Options");
static cl::opt<std::string> modelPath(cl::Positional, cl::Required,
                                      cl::desc("MODEL"), cl::cat(category));
static cl::opt<std::string>
    outputPath("o",
               cl::desc("The compiled model (default: MODEL_npu.tflite, here)"),
               cl::value_desc("file"), cl::cat(category));
static cl::opt<OutputFormat> format(
    "output-format",
    cl::desc("The kind of file (default: raw if -o ends in .npz, else tflite)"),
    cl::values(clEnumValN(OutputFormat::TFLite, "tflite", "a TFLite model"),
               clEnumValN(OutputFormat::Raw, "raw",
                          "the .npz that ExecuTorch reads")),
    cl::cat(category));
static cl::opt<std::string>
    accelerator("accelerator-config",
                cl::desc("The NPU (default: ethos-u55-256)"),
                cl::value_desc("name"), cl::cat(category));
static cl::opt<std::string>
    systemConfig("system-config",
                 cl::desc("The clock and the memories, such as "
                          "Ethos_U55_High_End_Embedded"),
                 cl::value_desc("name"), cl::cat(category));
static cl::opt<std::string>
    memoryMode("memory-mode",
               cl::desc("Which memory holds what, such as Shared_Sram"),
               cl::value_desc("name"), cl::cat(category));
static cl::opt<cascader::Goal> goal("optimise",
                                    cl::desc("What to ask of the plan"),
                                    cl::init(CompileOptions().goal),
                                    getGoalValues(), cl::cat(category));
static cl::opt<uint64_t>
    sramLimit("arena-cache-size",
              cl::desc("The most SRAM that the model may need"),
              cl::value_desc("bytes"), cl::cat(category));
static cl::opt<bool>
    preserveInputs("preserve-inputs",
                   cl::desc("Keep the inputs intact through an inference"),
                   cl::cat(category));
static cl::opt<bool>
    pareto("pareto", cl::desc("Also print the front of SRAM against cycles"),
           cl::cat(category));
static cl::opt<bool> allowInexact(
    "allow-inexact",
    cl::desc("Also place operators that have only an inexact lowering"),
    cl::cat(category));
static cl::list<std::string>
    ignoredOperators("ignore-ops", cl::CommaSeparated,
                     cl::desc("Kinds of operator to keep on the CPU"),
                     cl::value_desc("A,B"), cl::cat(category));
static cl::list<std::string>
    inputShapes("input-shape",
                cl::desc("The shape of an input that has open dimensions, such "
                         "as 1,96,96,3; repeat it for each input"),
                cl::value_desc("[name=]shape"), cl::cat(category));
static cl::list<std::string>
    ioTypes("io-type", cl::CommaSeparated,
            cl::desc("Turn float inputs and outputs into the int8, uint8 or "
                     "int16 that the model computes with"),
            cl::value_desc("type"), cl::cat(category));
// Like --help, it needs no model.
static cl::opt<bool> supportedOpsReport(
    "supported-ops-report",
    cl::desc("Print the operators that run on the NPU, and exit"),
    cl::ValueDisallowed, cl::callback([](const bool &) {
      printSupportedOperators(llvm::outs());
      std::exit(0);
    }),
    cl::cat(category));

static llvm::Error run() {
  // An unset shell variable must not select another NPU.
  if (accelerator.getNumOccurrences() && accelerator.empty())
    return llvm::createStringError("--accelerator-config is empty");
  auto model =
      llvm::MemoryBuffer::getFile(modelPath, /*IsText=*/false,
                                  /*RequiresNullTerminator=*/true,
                                  /*IsVolatile=*/false, llvm::Align(16));
  if (!model)
    return llvm::createFileError(modelPath, model.getError());
  CompileOptions options{accelerator, systemConfig, memoryMode, goal};
  if (sramLimit.getNumOccurrences())
    options.sramLimit = std::min<uint64_t>(sramLimit, INT64_MAX);
  options.ignoredOperators = ignoredOperators;
  options.inputShapes = inputShapes;
  options.ioTypes = ioTypes;
  options.preserveInputs = preserveInputs;
  options.allowInexact = allowInexact;
  options.format = !format.getNumOccurrences() && outputPath.ends_with(".npz")
                       ? OutputFormat::Raw
                       : format;
  llvm::Expected<Compilation> compilation = compile(std::move(*model), options);
  if (!compilation)
    return compilation.takeError();

  if (outputPath.empty())
    outputPath = (llvm::sys::path::stem(modelPath) +
                  (format == OutputFormat::Raw ? "_npu.npz" : "_npu.tflite"))
                     .str();
  if (llvm::Error error =
          writeOutput(outputPath, compilation->bytes, modelPath))
    return error;
  llvm::raw_ostream &report = outputPath == "-" ? llvm::errs() : llvm::outs();
  if (pareto)
    printFront(*compilation, report);
  return printSummary(*compilation, report);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  addVersion();
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles a network for an Ethos-U NPU\n");
  llvm::ExitOnError("ethosu-compile: error: ")(run());
  return 0;
}
