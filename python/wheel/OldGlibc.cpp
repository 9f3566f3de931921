//===- OldGlibc.cpp - What glibc 2.28 lacks -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Debian's archives of LLVM were compiled against a newer glibc. With these two
// symbols they link against an old one.
//
//===----------------------------------------------------------------------===//

#include <cstdint>
#include <cstdlib>
#include <sys/random.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

/// 0 is always right: reference counts are then atomic.
char __libc_single_threaded = 0;

/// LLVM names its temporary files with this.
uint32_t arc4random() noexcept {
  uint32_t value = 0;
  if (getrandom(&value, sizeof value, 0) != sizeof value)
    std::abort();
  return value;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
