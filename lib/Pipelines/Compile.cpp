//===- Compile.cpp - A model in, a deployable model out -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Pipelines/Compile.h"
#include "Backend/Common/Model/Configuration.h"
#include "Conversion/TosaToEthosU/TosaToEthosU.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/TFL/TFLDialect.h"
#include "EthosU/Pipelines/Registration.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "FirmwareNeeds.h"
#include "InvalidOperators.h"
#include "Observer.h"
#include "Phases.h"
#include "Remedies.h"
#include "Support/ErrorKind.h"
#include "Support/Limits.h"
#include "Support/Nesting.h"
#include "Support/Printable.h"
#include "Support/WrongFile.h"
#include "Target/C/Export.h"
#include "Target/Raw/Translation.h"
#include "Target/TFLite/Micro.h"
#include "Target/TFLite/Model.h"
#include "Target/TFLite/Translation.h"
#include "Target/Tosa/Translation.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

#include <map>

using namespace mlir;
using namespace ethosu;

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

/// One line. MLIR starts a new one before it quotes a large op, which is left
/// out.
static std::string describe(const Diagnostic &diagnostic) {
  std::string message = describe(diagnostic.getLocation());
  llvm::raw_string_ostream os(message);
  for (const DiagnosticArgument &part : diagnostic.getArguments()) {
    if (part.getKind() == DiagnosticArgument::DiagnosticArgumentKind::String &&
        part.getAsString() == "\n")
      break;
    os << part;
  }
  return printable(message);
}

/// Goes by the content of `model`, whatever its name.
static OwningOpRef<ModuleOp> read(std::unique_ptr<llvm::MemoryBuffer> model,
                                  MLIRContext &context) {
  StringRef bytes = model->getBuffer();
  bool isText = !bytes.contains('\0') && bytes.contains("func.func");
  if (llvm::Error error = checkNesting(isText ? bytes : "")) {
    emitError(UnknownLoc::get(&context), toString(std::move(error)));
    return nullptr;
  }
  if (isText || isBytecode(*model)) {
    auto sources = std::make_shared<llvm::SourceMgr>();
    sources->AddNewSourceBuffer(std::move(model), SMLoc());
    return parseSourceFile<ModuleOp>(sources, &context);
  }
  if (isTosaFile(bytes)) {
    OwningOpRef<ModuleOp> module = importTosa(*model, &context);
    if (module &&
        failed(fromtosa::validate(*module, fromtosa::TypeRules::Specified)))
      return nullptr;
    return module;
  }
  if (tflite::isTFLiteFile(bytes))
    return importTFLite(std::move(model), &context,
                        /*forgivesSignatures=*/true);
  emitError(UnknownLoc::get(&context),
            describeWrongFile(bytes, "a TFLite model, a TOSA file or MLIR"));
  return nullptr;
}

static bool belongsToHostCompiler(Operation *op) {
  return llvm::is_contained(
      {"affine", "arith", "linalg", "math", "memref", "scf", "tensor"},
      op->getName().getDialectNamespace());
}

/// Only a .tflite file has room for host operators, and only for its own and
/// for the variables that become its own.
static LogicalResult refuseHostOperators(ModuleOp module, OutputFormat format) {
  std::map<std::pair<std::string, StringRef>, int64_t> counts;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto reason = op->getAttrOfType<StringAttr>(cpuReasonAttrName);
    bool isTFLite = isa_and_nonnull<tfl::TFLDialect>(op->getDialect()) ||
                    op->getName().getStringRef().starts_with("tosa.variable");
    if (reason && (format == OutputFormat::Raw || !isTFLite))
      ++counts[{getOperatorKind(op), reason}];
    if (!belongsToHostCompiler(op))
      return WalkResult::advance();
    ++counts[{op->getName().getStringRef().str(),
              "only another compiler can run it; use ethosu-opt "
              "--ethosu-pipeline --npu-detach-programs"}];
    return WalkResult::skip();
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

static void announce(const CompileOptions &options, StringRef stage) {
  if (options.onProgress)
    options.onProgress(stage);
}

namespace {
struct Announcer : PassInstrumentation {
  explicit Announcer(const CompileOptions &options) : options(options) {}
  void runBeforePass(Pass *pass, Operation *) override {
    announce(options, pass->getArgument());
  }
  const CompileOptions &options;
};
} // namespace

static LogicalResult lower(ModuleOp module, const CompileOptions &options,
                           Observer &observer,
                           const Observer::CpuReasons &reasons) {
  auto run = [&](auto addPasses, const auto &...arguments) {
    PassManager passes(module.getContext());
#ifdef NDEBUG
    // Verifying after every pass would take longer than the passes do.
    passes.enableVerifier(false);
#endif
    passes.addInstrumentation(std::make_unique<Announcer>(options));
    addPasses(passes, arguments...);
    return passes.run(module);
  };
  // Those passes load dialects, which would be a tenth of a small model's time.
  bool hasTosa = module.getContext()->getLoadedDialect("tosa");
  if ((hasTosa && failed(run(addTosaPreparation, options))) ||
      failed(run(addPreparation, options)))
    return failure();
  observer.readSource(module, reasons);
  if (failed(run(addPlanning, options)) ||
      failed(refuseInvalidOperators(module)) ||
      (options.explain && failed(observer.readPlan(module))) ||
      failed(run(addCodeGeneration, options)) || failed(verify(module)))
    return failure();
  return observer.readResult(module);
}

static LogicalResult translate(std::unique_ptr<llvm::MemoryBuffer> model,
                               const CompileOptions &options,
                               MLIRContext &context, Compilation &compilation,
                               Observer &observer,
                               const Observer::CpuReasons &reasons,
                               std::string &raw) {
  announce(options, "reading");
  OwningOpRef<ModuleOp> module = read(std::move(model), context);
  if (!module || failed(lower(*module, options, observer, reasons)))
    return failure();
  announce(options, "writing");
  if (options.sramLimit >= 0)
    compilation.system.mode.cacheBytes = options.sramLimit;
  compilation.hasNewEdges = !options.inputShapes.empty() ||
                            !options.ioTypes.empty() ||
                            !options.exposedTensors.empty() ||
                            options.streamsInput || options.streamsOutput;
  return write(*module, options.format, compilation.bytes, raw);
}

/// Vendors use port 1 as a label for a second RAM. The file is right for such a
/// system, since it does not name ports, but the time is not.
static void warnOfSharedPort(Compilation &compilation) {
  const hw::System &system = compilation.system;
  if (system.mode.arenaPort == 1 && !system.target->getBus().canWritePort1)
    compilation.warnings.push_back(llvm::formatv(
        "AXI port 1 is read-only on {0}, so the driver must route the arena "
        "through port 0; the estimate assumes two ports",
        system.target->getName()));
}

/// The file then deploys without complaint, and runs no faster than before.
static void warnOfIdleNpu(Compilation &compilation) {
  if (!compilation.streams.empty() || compilation.cpuOperators.empty())
    return;
  bool isFloat = llvm::any_of(compilation.edges, [](const tfl::Edge &edge) {
    return edge.type == "float32" && edge.quantizableTo.empty();
  });
  compilation.warnings.emplace_back(
      isFloat ? "no operator runs on the NPU, because the model computes in "
                "float32; quantise its weights and its activations to int8"
              : "no operator runs on the NPU");
}

/// Reads the finished file back, as a runtime would.
static llvm::Error check(const CompileOptions &options,
                         Compilation &compilation) {
  announce(options, "checking");
  compilation.modelBytes = compilation.bytes.size();
  llvm::Expected<tflite::CompiledModel> model =
      tflite::CompiledModel::read(compilation.bytes);
  if (!model)
    return model.takeError();
  // An operator without tensors of its own only keeps the arena alive.
  for (const tflite::CompiledOperator *op : model->getNpuOperators())
    if (op->inputs.size() + op->outputs.size() > hw::inputRegion)
      compilation.streams.push_back(op->payload->words);
  compilation.residentBytes = model->residentBytes;
  if (const tflite::CompiledTensor *state = model->getSeparateState())
    compilation.separateStateBytes = state->numBytes;
  compilation.cpuInstructions = tflite::estimateInstructions(*model);
  compilation.firmwareNeeds =
      getFirmwareNeeds(*model, compilation.system, options.format);
  warnOfSharedPort(compilation);
  warnOfIdleNpu(compilation);
  if (options.separateIo)
    compilation.separateIoBytes =
        std::max<int64_t>(model->getPlannedBytes() - compilation.arenaBytes, 0);
  return compilation.streams.empty() ? llvm::Error::success()
                                     : tflite::checkBeforeWriting(*model);
}

/// So that the model does not get the blame.
static llvm::Error checkOptions(const CompileOptions &options,
                                std::vector<std::string> &warnings) {
  auto sections = hw::Configuration::read(options.configFiles);
  if (!sections)
    return sections.takeError();
  llvm::Expected<hw::System> system =
      sections->getSystem({options.accelerator, options.systemConfig,
                           options.memoryMode, options.board});
  if (!system)
    return system.takeError();
  warnings = sections->getWarnings(*system);
  // A flag that is left over from another build would go unnoticed.
  if (!options.board.empty())
    if (std::optional<hw::System> own = llvm::expectedToOptional(
            sections->getSystem({.board = options.board}));
        own && own->target != system->target)
      warnings.push_back(llvm::formatv(
          "{0} has an {1}, which cannot run a model for an {2}", options.board,
          own->target->getName(), system->target->getName()));
  if (options.persistentRegion && options.format != OutputFormat::Raw)
    return llvm::createStringError("--separate-persistent-region is for raw "
                                   "output; for C, give --separate-state");
  return checkIgnoredOperators(options);
}

/// Sets `kind` to that of its error, if it fails. Adds to `reasons` each
/// operator that turns out to need an extension which it may not have.
static llvm::Expected<Compilation>
compileOnce(std::unique_ptr<llvm::MemoryBuffer> model,
            const CompileOptions &options, ErrorKind &kind,
            Observer::CpuReasons &reasons) {
  std::string file = model->getBufferIdentifier().str();
  Compilation compilation{.name = llvm::sys::path::stem(file).str()};
  if (llvm::Error error = checkOptions(options, compilation.warnings))
    return error;
  if (llvm::Error error = limits::checkFileSize(model->getBufferSize()))
    return llvm::createFileError(file, std::move(error));

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  std::string message;
  Observer observer(compilation);
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
        message.empty()) {
      message = describe(diagnostic);
      kind = getErrorKind(diagnostic);
      for (const Diagnostic &note : diagnostic.getNotes()) {
        if (kind != ErrorKind::Other)
          message += printable("; " + note.str() + " " +
                               observer.describeSource(note.getLocation()));
        if (std::optional<size_t> source =
                observer.findSource(note.getLocation());
            source && kind == ErrorKind::NeedsExtensions)
          reasons.try_emplace(*source, "the setting " + note.str() +
                                           " it, which Arm's compiler does not "
                                           "use; drop --no-extensions");
      }
    }
    if (diagnostic.getSeverity() == DiagnosticSeverity::Warning)
      compilation.warnings.push_back(describe(diagnostic));
  });

  std::string raw;
  if (failed(translate(std::move(model), options, context, compilation,
                       observer, reasons, raw)))
    return llvm::createFileError(file, llvm::createStringError(message));
  if (llvm::Error error = check(options, compilation))
    return llvm::createFileError(
        file,
        llvm::createStringError(
            "the compiler's output fails its own check, which is a bug: " +
            llvm::toString(std::move(error))));
  if (options.format == OutputFormat::Raw)
    compilation.bytes = std::move(raw);
  if (options.format == OutputFormat::C) {
    llvm::Expected<CSources> sources =
        exportC(compilation.bytes, compilation.system, options.sourceName,
                options.cpuTensorAlignment);
    if (!sources)
      return llvm::createFileError(file, sources.takeError());
    compilation.modelFile =
        std::exchange(compilation.bytes, std::move(sources->source));
    compilation.header = std::move(sources->header);
    llvm::append_range(compilation.warnings, sources->warnings);
  }
  return compilation;
}

char DoesNotFitError::ID;

llvm::Expected<Compilation>
ethosu::compile(std::unique_ptr<llvm::MemoryBuffer> model,
                const CompileOptions &options) {
  ErrorKind kind = ErrorKind::Other;
  auto attempt = [&](const CompileOptions &own) {
    // Which operators need an extension shows only in the finished commands.
    Observer::CpuReasons reasons;
    while (true) {
      size_t known = reasons.size();
      llvm::Expected<Compilation> result = compileOnce(
          llvm::MemoryBuffer::getMemBuffer(*model,
                                           /*RequiresNullTerminator=*/false),
          own, kind, reasons);
      if (result || reasons.size() == known)
        return result;
      llvm::consumeError(result.takeError());
      kind = ErrorKind::Other;
    }
  };
  llvm::Expected<Compilation> compilation = attempt(options);
  if (compilation || kind != ErrorKind::DoesNotFit)
    return compilation;
  return explainNotFitting(llvm::toString(compilation.takeError()), options,
                           attempt);
}
