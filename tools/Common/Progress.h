//===- Progress.h - A sign of life on a terminal --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TOOLS_COMMON_PROGRESS_H
#define ETHOSU_TOOLS_COMMON_PROGRESS_H

#include "llvm/ADT/StringRef.h"

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace ethosu {

/// While it lives, and if standard error is a terminal, one line there shows
/// the stage and the time so far. Short runs show nothing.
class Progress {
public:
  Progress();
  ~Progress();

  void setStage(llvm::StringRef name);

private:
  void show();

  std::mutex mutex;
  std::condition_variable finished;
  bool isFinished = false;
  std::string stage;
  std::thread painter;
};

} // namespace ethosu

#endif // ETHOSU_TOOLS_COMMON_PROGRESS_H
