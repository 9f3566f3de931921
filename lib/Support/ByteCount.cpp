//===- ByteCount.cpp - Sizes as users write them --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ByteCount.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

std::optional<int64_t> ethosu::parseByteCount(StringRef text) {
  uint64_t count = 0;
  unsigned radix = text.consume_front_insensitive("0x") ? 16 : 10;
  if (text.consumeInteger(radix, count))
    return std::nullopt;
  uint64_t unit = StringSwitch<uint64_t>(text.ltrim(' '))
                      .Case("", 1)
                      .CasesLower({"k", "kb", "kib"}, 1 << 10)
                      .CasesLower({"m", "mb", "mib"}, 1 << 20)
                      .CasesLower({"g", "gb", "gib"}, 1 << 30)
                      .Default(0);
  if (unit == 0)
    return std::nullopt;
  return std::min<uint64_t>(SaturatingMultiply(count, unit), INT64_MAX);
}
