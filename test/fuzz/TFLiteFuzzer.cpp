//===- TFLiteFuzzer.cpp - Reads .tflite files, compiled or not ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Target/TFLite/ModelRunner.h"
#include "Fuzzer.h"
#include "Importing.h"
#include "Target/TFLite/Translation.h"
#include "llvm/ADT/StringExtras.h"

using namespace ethosu;
using namespace llvm;

/// As the compiler reads it. What it then writes, it must read again.
static Error readAsSource(StringRef file) {
  fuzz::Importing importing;
  auto import = [&](StringRef bytes) {
    return importTFLite(MemoryBuffer::getMemBufferCopy(bytes),
                        importing.context);
  };
  auto module = import(file);
  std::string exported;
  raw_string_ostream os(exported);
  if (!module || failed(exportTFLite(*module, os)))
    return importing.getError();
  fuzz::require(bool(import(exported)), "an exported model cannot be imported");
  return Error::success();
}

/// As ethosu-run reads it.
static Error readAsCompiled(StringRef file) {
  auto model = tflite::CompiledModel::read(file);
  if (!model)
    return model.takeError();
  return joinErrors(printModelInfo(*model, nulls()), checkModel(*model));
}

Error fuzz::read(ArrayRef<uint8_t> input) {
  StringRef file = llvm::toStringRef(input);
  return joinErrors(readAsSource(file), readAsCompiled(file));
}
