//===- Output.cpp - Writing without losing a file -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Output.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using ethosu::OutputFile;
namespace fs = llvm::sys::fs;

/// A stream aborts on an error that nobody has taken from it.
static Error write(raw_fd_ostream &os, StringRef bytes) {
  os << bytes;
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return errorCodeToError(error);
}

namespace {
/// Temporary files, each beside the file that it is to replace. Unlike
/// `llvm::writeToOutput`, this keeps none that a full disk has cut short.
class Staging {
public:
  explicit Staging(ArrayRef<std::string> inputs) : inputs(inputs) {}
  ~Staging() {
    for (Entry &entry : entries)
      consumeError(entry.file.discard());
  }

  Error add(const OutputFile &output);
  Error commit();

private:
  Expected<std::string> findTarget(StringRef path) const;

  struct Entry {
    std::string target;
    fs::TempFile file;
  };
  ArrayRef<std::string> inputs;
  std::vector<Entry> entries;
};
} // namespace

/// The one name of the file that `path` stands for.
Expected<std::string> Staging::findTarget(StringRef path) const {
  SmallString<128> target;
  if (!fs::exists(path)) {
    StringRef folder = sys::path::parent_path(path);
    if (auto error = fs::real_path(folder.empty() ? "." : folder, target))
      return errorCodeToError(error);
    sys::path::append(target, sys::path::filename(path));
    return target.str().str();
  }
  for (StringRef input : inputs)
    if (bool isSame = false; !fs::equivalent(path, input, isSame) && isSame)
      return createStringError("the output would replace the input");
  if (auto error = fs::access(path, fs::AccessMode::Write))
    return errorCodeToError(error);
  if (auto error = fs::real_path(path, target))
    return errorCodeToError(error);
  return target.str().str();
}

Error Staging::add(const OutputFile &output) {
  StringRef path = output.path;
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    std::error_code error;
    raw_fd_ostream os(path, error);
    return error ? errorCodeToError(error) : write(os, output.bytes);
  }
  Expected<std::string> target = findTarget(path);
  if (!target)
    return target.takeError();
  if (any_of(entries, [&](Entry &entry) { return entry.target == *target; }))
    return createStringError("two outputs would both go there");
  auto file = fs::TempFile::create(*target + ".%%%%%%.tmp");
  if (!file)
    return file.takeError();
  entries.push_back({*target, std::move(*file)});
  raw_fd_ostream os(entries.back().file.FD, /*shouldClose=*/false);
  return write(os, output.bytes);
}

Error Staging::commit() {
  for (Entry &entry : entries)
    if (Error error = entry.file.keep(entry.target))
      return createFileError(entry.target, std::move(error));
  return Error::success();
}

Error ethosu::writeOutputs(ArrayRef<OutputFile> files,
                           ArrayRef<std::string> inputs) {
  Staging staging(inputs);
  for (const OutputFile &file : files)
    if (Error error = staging.add(file))
      return createFileError(file.path, std::move(error));
  return staging.commit();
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
  check(writeOutputs(OutputFile{path, result->getBuffer()}));
  return 0;
}
