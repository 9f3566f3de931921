//===- Progress.cpp - A sign of life on a terminal ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Progress.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

using namespace ethosu;
using namespace std::chrono_literals;

Progress::Progress() {
  if (llvm::sys::Process::StandardErrIsDisplayed())
    painter = std::thread(&Progress::show, this);
}

Progress::~Progress() {
  {
    std::scoped_lock lock(mutex);
    isFinished = true;
  }
  finished.notify_one();
  if (painter.joinable())
    painter.join();
}

void Progress::setStage(llvm::StringRef name) {
  std::scoped_lock lock(mutex);
  stage = name;
}

void Progress::show() {
  auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex);
  size_t width = 0;
  // To wait by the steady clock would need glibc 2.30.
  while (!finished.wait_until(
      lock, std::chrono::system_clock::now() + (width ? 100ms : 500ms),
      [&] { return isFinished; })) {
    std::chrono::duration<double> time =
        std::chrono::steady_clock::now() - start;
    std::string line =
        llvm::formatv("compiling, {0:F1} s: {1}", time.count(), stage);
    width = std::max(width, line.size());
    line.resize(width, ' ');
    llvm::errs() << '\r' + line;
  }
  if (width)
    llvm::errs() << '\r' + std::string(width, ' ') + '\r';
}
