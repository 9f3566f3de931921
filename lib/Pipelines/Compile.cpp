//===- Compile.cpp - A model in, a deployable model out -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Pipelines/Compile.h"
#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/NPU/NPUOps.h"
#include "EthosU/Dialect/TFL/TFLDialect.h"
#include "EthosU/Pipelines/Registration.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "EthosU/Target/TFLite/Translation.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace ethosu;

/// The name of the source operator at `loc`, if it has one.
static std::string getSourceName(Location loc) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named ? named.getName().str() : "";
}

static LogicalResult refuseCompiledModel(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) {
    return tfl::getOperatorName(op) == "ethos-u" ? WalkResult::interrupt()
                                                 : WalkResult::advance();
  });
  if (result.wasInterrupted())
    return emitError(UnknownLoc::get(module.getContext()),
                     "the model is already compiled for an Ethos-U; give the "
                     "original");
  return success();
}

static void describe(ModuleOp module, Compilation &compilation) {
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto reason = op->getAttrOfType<StringAttr>(cpuReasonAttrName))
      compilation.cpuOperators.push_back({tfl::getOperatorName(op).str(),
                                          getSourceName(op->getLoc()),
                                          reason.str()});
  });
  npu::RegionsOp regions = *npu::getRegions(module);
  compilation.arenaBytes = regions.getArena();
  compilation.fastBytes = regions.getFast();
  compilation.constantBytes = regions.getConstants().size();
}

static LogicalResult translate(std::unique_ptr<llvm::MemoryBuffer> model,
                               const CompileOptions &options,
                               MLIRContext &context, Compilation &compilation) {
  OwningOpRef<ModuleOp> module = importTFLite(std::move(model), &context);
  if (!module || failed(refuseCompiledModel(*module)))
    return failure();
  PassManager passes(&context);
  // Verifying after every pass would take longer than the passes do.
  passes.enableVerifier(false);
  buildPipeline(passes, options);
  if (failed(passes.run(*module)) || failed(verify(*module)))
    return failure();
  describe(*module, compilation);
  llvm::raw_string_ostream os(compilation.bytes);
  return success(succeeded(packForTFLite(*module)) &&
                 succeeded(exportTFLite(*module, os)));
}

/// Reads the finished file back, as a runtime would.
static llvm::Error check(Compilation &compilation) {
  llvm::Expected<tflite::CompiledModel> model =
      tflite::CompiledModel::read(compilation.bytes);
  if (!model)
    return model.takeError();
  for (const tflite::CompiledOperator *op : model->getNpuOperators())
    compilation.streams.push_back(op->payload->words);
  return compilation.streams.empty() ? llvm::Error::success()
                                     : tflite::checkModel(*model);
}

llvm::Expected<Compilation>
ethosu::compile(std::unique_ptr<llvm::MemoryBuffer> model,
                const CompileOptions &options) {
  llvm::Expected<hw::System> system = hw::System::get(
      options.accelerator, options.systemConfig, options.memoryMode);
  if (!system)
    return system.takeError();
  std::string file = model->getBufferIdentifier().str();

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  std::string message;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error ||
        !message.empty())
      return;
    std::string name = getSourceName(diagnostic.getLocation());
    message = (name.empty() ? "" : "at '" + name + "': ") + diagnostic.str();
  });

  Compilation compilation{.system = *system};
  if (failed(translate(std::move(model), options, context, compilation)))
    return llvm::createFileError(file, llvm::createStringError(message));
  if (llvm::Error error = check(compilation))
    return llvm::createFileError(
        file,
        llvm::createStringError(
            "the compiler's output fails its own check, which is a bug: " +
            llvm::toString(std::move(error))));
  return compilation;
}
