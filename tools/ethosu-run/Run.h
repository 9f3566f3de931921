//===- Run.h - Running with data from files -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TOOLS_ETHOSU_RUN_RUN_H
#define ETHOSU_TOOLS_ETHOSU_RUN_RUN_H

#include "EthosU/Simulator/Program.h"
#include "EthosU/Target/TFLite/CompiledModel.h"
#include "Support/Limits.h"
#include "llvm/Support/CommandLine.h"

namespace ethosu {

/// Each way of running owns its options, and exits on an error. `path` names
/// the file that is being run, and `file` has its bytes.
extern llvm::cl::OptionCategory modelOptions, streamOptions;
bool hasModelOptions();
bool hasStreamOptions();
void runModel(const tflite::CompiledModel &model, llvm::StringRef file,
              llvm::StringRef path);
void runStream(sim::Program &program, llvm::StringRef path);

inline llvm::ExitOnError check("ethosu-run: error: ");

inline void require(bool condition, const llvm::Twine &complaint) {
  if (!condition)
    check(llvm::createStringError(complaint));
}

/// Exits on an error, for which the file at `path` gets the blame.
inline void checkFile(llvm::StringRef path, llvm::Error error) {
  if (error)
    check(llvm::createFileError(path, std::move(error)));
}

template <typename T>
T checkFile(llvm::StringRef path, llvm::Expected<T> result) {
  checkFile(path, result.takeError());
  return std::move(*result);
}

/// `finding` is what `checkProvenGround` says of the file at `path`.
inline void warnIfUnproven(llvm::StringRef path, llvm::Error finding) {
  if (finding)
    llvm::errs() << "ethosu-run: warning: '" << path
                 << "' does what we have no proof of: "
                 << llvm::toString(std::move(finding)) << '\n';
}

inline std::unique_ptr<llvm::MemoryBuffer> readFile(llvm::StringRef path) {
  return check(openModelFile(path));
}

} // namespace ethosu

#endif // ETHOSU_TOOLS_ETHOSU_RUN_RUN_H
