//===- Compile.cpp - A model in, a deployable model out -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Pipelines/Compile.h"
#include "EthosU/Conversion/TosaToEthosU.h"
#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/EthosU/Inexact.h"
#include "EthosU/Dialect/NPU/NPUOps.h"
#include "EthosU/Dialect/TFL/TFLDialect.h"
#include "EthosU/Pipelines/Registration.h"
#include "EthosU/Target/Raw/Translation.h"
#include "EthosU/Target/TFLite/Model.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "EthosU/Target/TFLite/Translation.h"
#include "EthosU/Target/Tosa/Translation.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"

#include <map>

using namespace mlir;
using namespace ethosu;

static std::string getOperatorName(Operation *op) {
  return op->getName().getDialectNamespace() == "tosa"
             ? fromtosa::getOperatorName(op->getName().getStringRef())
             : tfl::getOperatorName(op).str();
}

/// The name of the source operator at `loc`, if it has one.
static std::string getSourceName(Location loc) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named ? named.getName().str() : "";
}

/// Says where in the source `loc` is, as the start of a message.
static std::string describe(Location loc) {
  if (std::string name = getSourceName(loc); !name.empty())
    return "at '" + name + "': ";
  auto position = loc->findInstanceOf<FileLineColLoc>();
  if (!position || position.getLine() == 0)
    return "";
  return llvm::formatv("at {0}:{1}: ", position.getLine(),
                       position.getColumn());
}

/// Goes by the content of `model`, whatever its name.
static OwningOpRef<ModuleOp> read(std::unique_ptr<llvm::MemoryBuffer> model,
                                  MLIRContext &context) {
  StringRef bytes = model->getBuffer();
  bool isText = !bytes.contains('\0') && bytes.contains("func.func");
  if (isText || isBytecode(*model)) {
    auto sources = std::make_shared<llvm::SourceMgr>();
    sources->AddNewSourceBuffer(std::move(model), SMLoc());
    return parseSourceFile<ModuleOp>(sources, &context);
  }
  if (isTosaFile(bytes))
    return importTosa(*model, &context);
  return importTFLite(std::move(model), &context);
}

static void describe(ModuleOp module, Compilation &compilation) {
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto reason = op->getAttrOfType<StringAttr>(cpuReasonAttrName))
      compilation.cpuOperators.push_back(
          {getOperatorName(op), getSourceName(op->getLoc()), reason.str()});
  });
  if (auto entries = module->getAttrOfType<ArrayAttr>(inexactAttrName))
    for (auto entry : entries.getAsRange<DictionaryAttr>())
      compilation.inexactOperators.push_back(
          {entry.getAs<StringAttr>("kind").str(),
           entry.getAs<StringAttr>("name").str(),
           entry.getAs<IntegerAttr>("steps").getInt()});
  npu::RegionsOp regions = *npu::getRegions(module);
  compilation.arenaBytes = regions.getArena();
  compilation.fastBytes = regions.getFast();
  compilation.constantBytes = regions.getConstants().size();
  for (ArrayRef<int64_t> rest =
           module->getAttrOfType<DenseI64ArrayAttr>(frontAttrName);
       !rest.empty(); rest = rest.drop_front(2))
    compilation.front.push_back({rest[0], rest[1]});
}

/// Only a .tflite file has room for host operators, and only for its own.
static LogicalResult refuseHostOperators(ModuleOp module, OutputFormat format) {
  std::map<std::pair<std::string, StringRef>, int64_t> counts;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto reason = op->getAttrOfType<StringAttr>(cpuReasonAttrName);
    if (reason && (format != OutputFormat::TFLite ||
                   !isa_and_nonnull<tfl::TFLDialect>(op->getDialect())))
      ++counts[{getOperatorName(op), reason}];
  });
  if (counts.empty())
    return success();
  InFlightDiagnostic error = emitError(UnknownLoc::get(module.getContext()));
  error << (format == OutputFormat::Raw ? "raw output" : "a .tflite file")
        << " cannot hold these operators, which stay on the host: ";
  llvm::ListSeparator separator("; ");
  for (const auto &[key, count] : counts) {
    error << StringRef(separator) << key.first;
    if (count > 1)
      error << " x" << count;
    error << " (" << key.second << ")";
  }
  return error;
}

/// Raw output has the commands and the plan of the .tflite file, so that is
/// always made, and checked for both.
static LogicalResult write(ModuleOp module, OutputFormat format,
                           std::string &tflite, std::string &raw) {
  llvm::raw_string_ostream tfliteStream(tflite), rawStream(raw);
  return success(succeeded(refuseHostOperators(module, format)) &&
                 (format != OutputFormat::Raw ||
                  succeeded(exportRaw(module, rawStream))) &&
                 succeeded(packForTFLite(module)) &&
                 succeeded(exportTFLite(module, tfliteStream)));
}

static LogicalResult translate(std::unique_ptr<llvm::MemoryBuffer> model,
                               const CompileOptions &options,
                               MLIRContext &context, Compilation &compilation,
                               std::string &raw) {
  OwningOpRef<ModuleOp> module = read(std::move(model), context);
  if (!module)
    return failure();
  PassManager passes(&context);
  // Verifying after every pass would take longer than the passes do.
  passes.enableVerifier(false);
  buildPipeline(passes, options);
  if (failed(passes.run(*module)) || failed(verify(*module)))
    return failure();
  describe(*module, compilation);
  compilation.edges = tfl::getEdges(*module);
  compilation.hasNewEdges =
      !options.inputShapes.empty() || !options.ioTypes.empty();
  return write(*module, options.format, compilation.bytes, raw);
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

/// A name that matches nothing is more likely a slip than a wish.
static llvm::Error checkOperatorNames(ArrayRef<std::string> names) {
  for (StringRef name : names)
    if (llvm::none_of(tflite::EnumValuesBuiltinOperator(), [&](auto code) {
          return name == tflite::EnumNameBuiltinOperator(code);
        }))
      return llvm::createStringError(
          "cannot ignore '" + name +
          "': expected a TFLite operator, such as CONV_2D");
  return llvm::Error::success();
}

llvm::Expected<Compilation>
ethosu::compile(std::unique_ptr<llvm::MemoryBuffer> model,
                const CompileOptions &options) {
  llvm::Expected<hw::System> system = hw::System::get(
      options.accelerator, options.systemConfig, options.memoryMode);
  if (!system)
    return system.takeError();
  if (llvm::Error error = checkOperatorNames(options.ignoredOperators))
    return error;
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
    message = describe(diagnostic.getLocation()) + diagnostic.str();
    message = message.substr(0, message.find('\n'));
  });

  Compilation compilation{.system = *system};
  std::string raw;
  if (failed(translate(std::move(model), options, context, compilation, raw)))
    return llvm::createFileError(file, llvm::createStringError(message));
  if (llvm::Error error = check(compilation))
    return llvm::createFileError(
        file,
        llvm::createStringError(
            "the compiler's output fails its own check, which is a bug: " +
            llvm::toString(std::move(error))));
  if (options.format == OutputFormat::Raw)
    compilation.bytes = std::move(raw);
  return compilation;
}
