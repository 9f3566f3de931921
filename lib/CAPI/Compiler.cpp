//===- Compiler.cpp - C interface to the compiler -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU-c/Compiler.h"

#include "EthosU/Pipelines/CommandLine.h"
#include "EthosU/Report/Summary.h"
#include "LastError.h"
#include "Report/Json.h"

using namespace ethosu;

struct EthosUCompilation {
  Compilation result;
  std::string summary, json;
};

static llvm::Error compile(llvm::StringRef model,
                           llvm::ArrayRef<std::string> flags,
                           EthosUCompilation &compilation) {
  llvm::Expected<CommandLine> line = parseCommandLine(flags);
  if (!line)
    return line.takeError();
  if (!line->modelPath.empty())
    return llvm::createStringError("'" + line->modelPath + "' is not a flag");
  line->options.explain = true;
  // The copy is aligned, and ends in the null that MLIR's parser needs.
  if (llvm::Error error =
          compile(llvm::MemoryBuffer::getMemBufferCopy(model, "model"),
                  line->options)
              .moveInto(compilation.result))
    return error;
  llvm::raw_string_ostream summary(compilation.summary), json(compilation.json);
  for (const std::string &note : line->notes)
    summary << "note: " << note << '\n';
  for (const std::string &warning : compilation.result.warnings)
    summary << "warning: " << warning << '\n';
  if (llvm::Error error = printSummary(compilation.result, summary))
    return error;
  return printJson(compilation.result, json);
}

EthosUCompilation *ethosuCompile(const uint8_t *model, size_t size,
                                 const char *const *flags, size_t numFlags) {
  if (capi::reportNull(model, "model") ||
      capi::reportNull(flags, numFlags, "flags"))
    return nullptr;
  auto compilation = std::make_unique<EthosUCompilation>();
  if (capi::report(compile({reinterpret_cast<const char *>(model), size},
                           std::vector<std::string>(flags, flags + numFlags),
                           *compilation)))
    return nullptr;
  return compilation.release();
}

const uint8_t *ethosuCompilationGetBytes(const EthosUCompilation *compilation,
                                         size_t *size) {
  *size = compilation->result.bytes.size();
  return llvm::StringRef(compilation->result.bytes).bytes_begin();
}

const char *ethosuCompilationGetHeader(const EthosUCompilation *compilation) {
  return compilation->result.header.c_str();
}

const char *ethosuCompilationGetSummary(const EthosUCompilation *compilation) {
  return compilation->summary.c_str();
}

const char *ethosuCompilationGetJson(const EthosUCompilation *compilation) {
  return compilation->json.c_str();
}

void ethosuCompilationDestroy(EthosUCompilation *compilation) {
  delete compilation;
}
