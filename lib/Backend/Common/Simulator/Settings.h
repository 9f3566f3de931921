//===- Settings.h - What selects a path through the NPU -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A setting is a few words for one choice in a command, such as
// `types add int8 -> int16`. It leaves out sizes and addresses. Each generation
// lists the settings that Arm's compiler uses, and any other is an extension.
// benchmarks/registers.py makes those lists, and finds the same words in a
// disassembly with code of its own, so that each side checks the other.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_SETTINGS_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_SETTINGS_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Formats.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace ethosu::sim {

/// Gathers those settings of a command that Arm's compiler does not use.
class ExtensionFinder {
public:
  explicit ExtensionFinder(const llvm::StringSet<> &proven) : proven(proven) {}

  template <typename... Values>
  void add(const char *format, Values &&...values) {
    std::string setting =
        llvm::formatv(format, std::forward<Values>(values)...);
    if (!proven.contains(setting))
      extensions.push_back(std::move(setting));
  }
  /// How the operand `role` of an operation of `family` lies in memory.
  void addPlace(llvm::StringRef family, llvm::StringRef role,
                const hw::FeatureMap &map);
  void addWindow(llvm::StringRef kind, const hw::Window &window,
                 const hw::Padding &padding, hw::Traversal traversal,
                 llvm::StringRef upscale);

  std::vector<std::string> extensions;

private:
  const llvm::StringSet<> &proven;
};

/// The lines of `text`, but for those that are empty or start with `#`.
llvm::StringSet<> readSettings(llvm::StringRef text);

/// `dense`, `gaps-in-rows`, `gaps-between-rows`, `transposed` or `backwards`.
llvm::StringRef describeStrides(const hw::FeatureMap &map);
/// Such as `hw`: the axes along which `input` is broadcast to `result`.
std::string describeBroadcast(hw::Shape input, hw::Shape result);
/// `aligned` if all of `values` are multiples of 16, and else `unaligned`.
llvm::StringRef describeAlignment(llvm::ArrayRef<int64_t> values);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_SETTINGS_H
