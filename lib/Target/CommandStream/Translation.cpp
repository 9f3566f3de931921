//===- Translation.cpp - Bare command words -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Translation.h"
#include "Backend/Common/Lowering/Programs.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace ethosu;

/// Without a program, the stream has the `given` commands.
static FailureOr<hw::Payload> getPayload(ModuleOp module,
                                         npu::ProgramOp program,
                                         std::vector<Command> given = {}) {
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend)
    return failure();
  FailureOr<std::vector<Command>> commands =
      program ? readCommands(program, *backend) : std::move(given);
  if (failed(commands))
    return failure();
  hw::Payload payload{
      backend->getSystem().target, backend->encodeCommands(*commands),
      module->hasAttr(separateIoAttrName), module->hasAttr(cop2AttrName)};
  // It follows the programs, of which there may be thousands.
  auto ops = llvm::reverse(*module.getBody());
  if (auto regions = llvm::find_if(ops, llvm::IsaPred<npu::RegionsOp>);
      regions != ops.end())
    payload.fastBytes = cast<npu::RegionsOp>(*regions).getFast();
  int64_t bytes = payload.words.size() * sizeof(uint32_t);
  if (int64_t most = backend->getLimits().streamBytes; bytes > most)
    return emitError(module.getLoc()) << "the command stream has " << bytes
                                      << " bytes, but the limit is " << most;
  return payload;
}

FailureOr<hw::Payload> ethosu::getPayload(npu::ProgramOp program) {
  return ::getPayload(program.getParentOp(), program);
}

FailureOr<hw::Payload> ethosu::getEmptyPayload(ModuleOp module) {
  return ::getPayload(module, nullptr);
}

FailureOr<hw::Payload> ethosu::getCopyPayload(ModuleOp module, hw::Span source,
                                              hw::Span destination) {
  std::vector<Command> commands;
  commands.emplace_back(Copy{source, destination});
  commands.emplace_back(hw::DmaWait{0});
  return ::getPayload(module, nullptr, std::move(commands));
}

static LogicalResult emitStreams(ModuleOp module, raw_ostream &os) {
  std::vector<uint32_t> words;
  for (npu::ProgramOp program : module.getOps<npu::ProgramOp>()) {
    FailureOr<hw::Payload> payload = getPayload(program);
    if (failed(payload))
      return failure();
    llvm::append_range(words, payload->words);
  }
  if (words.empty())
    return emitError(module.getLoc(), "the module has no 'npu.program'");
  llvm::support::endian::write_array(os, ArrayRef(words),
                                     llvm::endianness::little);
  return success();
}

static llvm::Expected<OwningOpRef<ModuleOp>>
importStream(StringRef bytes, StringRef accelerator, Location loc) {
  llvm::Expected<hw::System> system = hw::System::get(accelerator);
  if (!system)
    return system.takeError();
  std::vector<uint32_t> words;
  if (llvm::Error error =
          hw::readWords(llvm::arrayRefFromStringRef(bytes)).moveInto(words))
    return error;
  std::unique_ptr<Backend> backend = Backend::get(*system);
  llvm::Expected<std::vector<Command>> commands =
      backend->decodeCommands(words);
  if (!commands)
    return commands.takeError();

  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  (*module)->setAttr(systemAttrName, builder.getAttr<SystemAttr>(
                                         system->target->getName(), "", ""));
  auto program = npu::ProgramOp::create(
      builder, loc, "main", ArrayRef<int64_t>(), ArrayRef<int64_t>());
  builder.createBlock(&program.getRegion());
  for (const Command &command : *commands)
    createOps(builder, loc, command);
  return module;
}

void ethosu::registerCommandStreamTranslations(
    void (*addDialects)(DialectRegistry &)) {
  static llvm::cl::opt<std::string> accelerator(
      "accelerator-config",
      llvm::cl::desc("The NPU that --import-command-stream reads words for"));
  TranslateFromMLIRRegistration("emit-command-stream",
                                "Translate the npu dialect to command words",
                                emitStreams, addDialects);
  TranslateToMLIRRegistration(
      "import-command-stream", "Translate command words to the npu dialect",
      [](StringRef bytes, MLIRContext *context) -> OwningOpRef<Operation *> {
        DialectRegistry registry;
        Backend::registerDialects(registry);
        context->appendDialectRegistry(registry);
        for (StringRef name : registry.getDialectNames())
          context->getOrLoadDialect(name);
        auto module =
            importStream(bytes, accelerator, UnknownLoc::get(context));
        if (module)
          return std::move(*module);
        emitError(UnknownLoc::get(context), llvm::toString(module.takeError()));
        return nullptr;
      },
      addDialects);
}
