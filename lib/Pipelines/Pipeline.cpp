//===- Pipeline.cpp - The order of the passes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Lowering/Passes.h"
#include "Backend/Common/Model/Spelling.h"
#include "Conversion/Passes.h"
#include "Conversion/TosaToEthosU/TosaToEthosU.h"
#include "EthosU/Pipelines/CommandLine.h"
#include "EthosU/Pipelines/Compile.h"
#include "EthosU/Pipelines/Registration.h"
#include "Phases.h"
#include "Target/TFLite/Model.h"
#include "Transforms/Passes.h"
#include "Transforms/TFL/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <list>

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

void ethosu::addTosaPreparation(OpPassManager &passes,
                                const CompileOptions &options) {
  passes.addPass(createInlineCalls());
  passes.addPass(createAdoptConstants());
  passes.addPass(createInferShapes({llvm::to_vector(options.inputShapes)}));
}

void ethosu::addPreparation(OpPassManager &passes,
                            const CompileOptions &options) {
  passes.addPass(createCheckLimits());
  passes.addPass(createAttachSystem({options.accelerator, options.systemConfig,
                                     options.memoryMode,
                                     llvm::to_vector(options.configFiles),
                                     options.board, options.noExtensions}));
  passes.addPass(
      createSelectOperators({llvm::to_vector(options.cpuOperators),
                             llvm::to_vector(options.exposedTensors)}));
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
  // Only folding brings some inputs next to their QUANTIZE.
  if (options.allowInexact)
    passes.addPass(
        tfl::createQuantizeEdges({llvm::to_vector(options.ioTypes)}));
  passes.addPass(tfl::createAdaptToMicro());
  passes.addPass(
      createTosaToEthosU({.ignoreOps = findOperators(options.ignoredOperators),
                          .keepsState = options.persistentRegion ||
                                        options.format == OutputFormat::Raw}));
  passes.addPass(createSimplify());
  passes.addPass(createFit());
  passes.addPass(createSimplify());
  passes.addPass(createOutline());
  passes.addPass(createResolveMovement());
  passes.addPass(createStreamEdges(
      {options.streamsInput, options.streamsOutput, options.bandRows}));
  passes.addPass(createOrder());
  passes.addPass(createRestructure());
  passes.addPass(createChain());
  passes.addPass(createCascade(
      {options.goal, options.sramLimit, options.preserveInputs, options.explain,
       options.cpuTensorAlignment, options.arenaLimit, options.separateIo}));
  passes.addPass(
      createPlaceEdges({options.cpuTensorAlignment, options.separateIo,
                        options.useCop2 ? "COP2" : "COP1",
                        options.separateState, options.persistentRegion}));
}

void ethosu::addCodeGeneration(OpPassManager &passes,
                               const CompileOptions &options) {
  passes.addPass(createEthosUToNPU());
  passes.addPass(createEncodeWeights({options.residentBytes}));
  passes.addPass(createPrefetch());
  passes.addPass(createSynchronize());
  passes.addPass(createCheckExtensions());
}

void ethosu::buildPipeline(OpPassManager &passes,
                           const CompileOptions &options) {
  addTosaPreparation(passes, options);
  addPreparation(passes, options);
  addPlanning(passes, options);
  addCodeGeneration(passes, options);
}

namespace {
/// The flags of ethosu-compile that bear on the passes, in MLIR's syntax.
class PipelineOptions : public PassPipelineOptions<PipelineOptions> {
public:
  PipelineOptions() {
    for (const Setting &setting : getSettings()) {
      llvm::cl::desc help(setting.help);
      if (setting.isSwitch)
        switches.emplace_back(*this, setting.name, help);
      else if (setting.isList)
        lists.emplace_back(*this, setting.name, help);
      else
        values.emplace_back(*this, setting.name, help);
    }
  }

  /// The same as arguments of ethosu-compile.
  std::vector<std::string> getArguments() const;

private:
  std::list<Option<bool>> switches;
  std::list<Option<std::string>> values;
  std::list<ListOption<std::string>> lists;
};
} // namespace

std::vector<std::string> PipelineOptions::getArguments() const {
  std::vector<std::string> arguments;
  for (const auto &option : switches)
    if (option)
      arguments.push_back(("--" + option.ArgStr).str());
  // As for a pass, an empty name and a size of -1 ask for the default.
  for (const auto &option : values)
    if (StringRef value = option; !value.empty() && value != "-1")
      arguments.push_back(("--" + option.ArgStr + "=" + value).str());
  for (const auto &option : lists)
    for (const std::string &value : option)
      arguments.push_back(("--" + option.ArgStr + "=" + value).str());
  return arguments;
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
        llvm::Expected<CommandLine> line =
            parseCommandLine(parsed.getArguments());
        if (!line)
          return refuse(llvm::toString(line.takeError()));
        const CompileOptions &options = line->options;
        if (llvm::Error error = checkIgnoredOperators(options))
          return refuse(llvm::toString(std::move(error)));
        buildPipeline(passes, options);
        return success();
      },
      [](auto describe) { describe(PipelineOptions()); });
}
