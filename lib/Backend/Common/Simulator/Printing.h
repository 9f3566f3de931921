//===- Printing.h - The notation of a disassembly -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PRINTING_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PRINTING_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Formats.h"
#include "llvm/ADT/STLForwardCompat.h"
#include "llvm/Support/raw_ostream.h"

namespace ethosu::sim {

/// Picks the name of `value` from those of its enumeration, in order.
llvm::StringRef pickName(auto value,
                         std::initializer_list<llvm::StringRef> names) {
  return names.begin()[llvm::to_underlying(value)];
}

std::string toString(hw::Shape shape);
std::string toString(hw::Scale scale);
/// `onChipName` stands for the region after the last, the NPU's own memory.
std::string toString(const hw::Span &span, llvm::StringRef onChipName);

/// These print a space first, and leave out what has its usual value.
void printMap(llvm::raw_ostream &os, llvm::StringRef name,
              const hw::FeatureMap &map);
void printWindow(llvm::raw_ostream &os, const hw::Window &window,
                 const hw::Padding &padding, hw::Upscale upscale,
                 hw::Traversal traversal);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_PRINTING_H
