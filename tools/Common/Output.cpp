//===- Output.cpp - Writing without losing a file -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Output.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

Error ethosu::writeOutput(StringRef path, StringRef bytes, StringRef source) {
  SmallString<128> target = path;
  if (path != "-" && fs::exists(path)) {
    if (!fs::is_regular_file(path)) {
      std::error_code error;
      raw_fd_ostream os(path, error);
      if (!error) {
        os << bytes;
        os.close();
        error = os.error();
        os.clear_error();
      }
      return error ? createFileError(path, error) : Error::success();
    }
    if (bool isSame = false; !fs::equivalent(path, source, isSame) && isSame)
      return createFileError(
          path, createStringError("the output would replace the input"));
    if (std::error_code error = fs::real_path(path, target))
      return createFileError(path, error);
  }
  return writeToOutput(target, [&](raw_ostream &os) {
    os << bytes;
    return Error::success();
  });
}

int ethosu::runKeepingOutput(int argc, char **argv,
                             function_ref<LogicalResult(int, char **)> driver) {
  char **flag = std::find_if(argv + 1, argv + argc, [](StringRef argument) {
    return argument == "-o" || argument.starts_with("-o=");
  });
  bool isJoined = flag != argv + argc && StringRef(*flag) != "-o";
  char **value = isJoined ? flag : flag + 1;
  if (value >= argv + argc)
    return failed(driver(argc, argv));
  std::string path = StringRef(*value).drop_front(isJoined ? 3 : 0).str();

  ExitOnError check((sys::path::filename(argv[0]) + ": error: ").str());
  SmallString<128> temporary;
  check(errorCodeToError(fs::createTemporaryFile("ethosu", "out", temporary)));
  std::optional<FileRemover> remover(std::in_place, temporary);
  std::string replacement = ((isJoined ? "-o=" : "") + temporary).str();
  *value = replacement.data();
  if (failed(driver(argc, argv)))
    return 1;
  auto result = check(errorOrToExpected(MemoryBuffer::getFile(temporary)));
  // A failure to write exits without unwinding.
  remover.reset();
  check(writeOutput(path, result->getBuffer()));
  return 0;
}

void ethosu::printVersion(raw_ostream &os) {
  os << "ethosu-mlir " ETHOSU_VERSION "\n";
}

void ethosu::addVersion() { cl::AddExtraVersionPrinter(printVersion); }
