//===- Pipeline.cpp - The order of the passes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Spelling.h"
#include "Conversion/Passes.h"
#include "Conversion/TosaToEthosU/TosaToEthosU.h"
#include "EthosU/Pipelines/Compile.h"
#include "EthosU/Pipelines/Registration.h"
#include "Phases.h"
#include "Support/ByteCount.h"
#include "Target/TFLite/Model.h"
#include "Transforms/Passes.h"
#include "Transforms/TFL/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace ethosu;

/// As TFLite's schema and TOSA's specification spell them.
static SmallVector<std::string> getOperatorNames() {
  SmallVector<std::string> names;
  for (tflite::BuiltinOperator code : tflite::EnumValuesBuiltinOperator())
    names.push_back(tflite::EnumNameBuiltinOperator(code));
  for (const SupportedOperator &op : fromtosa::getSupportedOperators())
    names.push_back(op.name);
  return names;
}

/// The operators that `names` stand for. Case and underscores do not count, so
/// that ARGMAX and CONV_2D serve for both kinds of model.
static SmallVector<std::string> findOperators(ArrayRef<std::string> names) {
  auto simplify = [](StringRef name) {
    std::string letters = name.upper();
    llvm::erase(letters, '_');
    return letters;
  };
  if (names.empty())
    return {};
  auto wanted = llvm::map_to_vector(names, simplify);
  return llvm::filter_to_vector(getOperatorNames(), [&](StringRef known) {
    return llvm::is_contained(wanted, simplify(known));
  });
}

llvm::Error ethosu::checkIgnoredOperators(const CompileOptions &options) {
  for (const std::string &name : options.ignoredOperators)
    if (findOperators(name).empty())
      return llvm::createStringError(
          "cannot ignore '" + name +
          "': expected a TFLite or TOSA operator, such as CONV_2D" +
          suggestNearest(StringRef(name).upper(), getOperatorNames()));
  return llvm::Error::success();
}

void ethosu::addPreparation(OpPassManager &passes,
                            const CompileOptions &options) {
  passes.addPass(createCheckLimits());
  passes.addPass(createAttachSystem({options.accelerator, options.systemConfig,
                                     options.memoryMode,
                                     llvm::to_vector(options.configFiles)}));
  if (!llvm::is_contained(findOperators(options.ignoredOperators),
                          "STABLEHLO_COMPOSITE"))
    passes.addPass(tfl::createInlineComposites());
  passes.addPass(tfl::createDensify());
  passes.addPass(
      tfl::createResolveShapes({llvm::to_vector(options.inputShapes)}));
  passes.addPass(tfl::createQuantizeEdges({llvm::to_vector(options.ioTypes)}));
}

void ethosu::addPlanning(OpPassManager &passes, const CompileOptions &options) {
  passes.addPass(createBoundSram({options.preserveInputs}));
  passes.addPass(createTFLToEthosU(
      {findOperators(options.ignoredOperators), options.allowInexact}));
  passes.addPass(tfl::createAdaptToMicro());
  passes.addPass(createTosaToEthosU({findOperators(options.ignoredOperators)}));
  passes.addPass(createSimplify());
  passes.addPass(createFit());
  passes.addPass(createSimplify());
  passes.addPass(createOutline());
  passes.addPass(createResolveMovement());
  passes.addPass(createOrder());
  passes.addPass(createRestructure());
  passes.addPass(
      createCascade({options.goal, options.sramLimit, options.preserveInputs,
                     options.explain, options.cpuTensorAlignment}));
  passes.addPass(
      createPlaceEdges({options.cpuTensorAlignment, options.separateIo,
                        options.useCop2 ? "COP2" : "COP1"}));
}

void ethosu::addCodeGeneration(OpPassManager &passes) {
  passes.addPass(createGenerateCode());
}

void ethosu::buildPipeline(OpPassManager &passes,
                           const CompileOptions &options) {
  addPreparation(passes, options);
  addPlanning(passes, options);
  addCodeGeneration(passes);
}

namespace {
enum Cop { COP1, COP2 };

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> accelerator{*this, "accelerator-config",
                                  llvm::cl::desc("The NPU")};
  Option<std::string> systemConfig{
      *this, "system-config", llvm::cl::desc("The clock and the memories")};
  Option<std::string> memoryMode{*this, "memory-mode",
                                 llvm::cl::desc("Which memory holds what")};
  Option<cascader::Goal> goal{
      *this, "optimise", llvm::cl::desc("What to ask of the plan"),
      llvm::cl::init(CompileOptions().goal), getGoalValues()};
  Option<std::string> sramLimit{*this, "arena-cache-size",
                                llvm::cl::desc("The most bytes of SRAM")};
  Option<bool> preserveInputs{*this, "preserve-inputs",
                              llvm::cl::desc("Keep the inputs intact")};
  Option<bool> allowInexact{*this, "allow-inexact",
                            llvm::cl::desc("Place inexact operators too")};
  ListOption<std::string> ignoredOperators{
      *this, "ignore-ops", llvm::cl::desc("Operators to keep on the CPU")};
  ListOption<std::string> inputShapes{*this, "input-shape",
                                      llvm::cl::desc("Such as NAME=1x96x96x3")};
  ListOption<std::string> ioTypes{
      *this, "io-type", llvm::cl::desc("What float edges are to become")};
  ListOption<std::string> configFiles{*this, "config",
                                      llvm::cl::desc("Configuration files")};
  Option<bool> separateIo{*this, "separate-io-regions",
                          llvm::cl::desc("Use regions 3 and 4")};
  Option<Cop> copFormat{*this, "cop-format",
                        llvm::cl::desc("The driver's payload"),
                        llvm::cl::init(COP1),
                        llvm::cl::values(clEnumVal(COP1, "for every driver"),
                                         clEnumVal(COP2, "for newer ones"))};
  Option<int64_t> cpuTensorAlignment{
      *this, "cpu-tensor-alignment", llvm::cl::desc("Of the host's tensors"),
      llvm::cl::init(CompileOptions().cpuTensorAlignment)};
};
} // namespace

static CompileOptions getCompileOptions(const PipelineOptions &options) {
  return {
      .accelerator = options.accelerator,
      .systemConfig = options.systemConfig,
      .memoryMode = options.memoryMode,
      .goal = options.goal,
      .sramLimit = parseByteCount(options.sramLimit).value_or(-1),
      .ignoredOperators = {options.ignoredOperators.begin(),
                           options.ignoredOperators.end()},
      .inputShapes = {options.inputShapes.begin(), options.inputShapes.end()},
      .ioTypes = {options.ioTypes.begin(), options.ioTypes.end()},
      .preserveInputs = options.preserveInputs,
      .allowInexact = options.allowInexact,
      .configFiles = {options.configFiles.begin(), options.configFiles.end()},
      .useCop2 = options.copFormat == COP2,
      .separateIo = options.separateIo,
      .cpuTensorAlignment = options.cpuTensorAlignment};
}

void ethosu::registerPipelines() {
  // PassPipelineRegistration gives no way to refuse an option's value.
  registerPassPipeline(
      "ethosu-pipeline", "Compiles a source dialect to finished npu IR",
      [](OpPassManager &passes, StringRef text,
         function_ref<LogicalResult(const Twine &)> refuse) {
        PipelineOptions parsed;
        if (failed(parsed.parseFromString(text)))
          return failure();
        CompileOptions options = getCompileOptions(parsed);
        if (StringRef limit = parsed.sramLimit;
            options.sramLimit < 0 && !limit.empty() && limit != "-1")
          return refuse("arena-cache-size must be a number of bytes, not '" +
                        limit + "'");
        if (llvm::Error error = checkIgnoredOperators(options))
          return refuse(llvm::toString(std::move(error)));
        buildPipeline(passes, options);
        return success();
      },
      [](auto describe) { describe(PipelineOptions()); });
}
