//===- Limits.h - The largest models that are accepted --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_SUPPORT_LIMITS_H
#define ETHOSU_LIB_SUPPORT_LIMITS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

/// Each is far above any model for a microcontroller. Their purpose is that a
/// damaged or mistaken file gets an error, and not all the time and memory.
namespace ethosu::limits {

/// Also bounds the constants, which a file may abbreviate.
inline constexpr int64_t fileBytes = 1 << 30;
/// In all subgraphs together, but for constants.
inline constexpr int64_t operators = 20'000;
inline constexpr int64_t rank = 16;
/// Of one tensor.
inline constexpr int64_t elements = 1 << 27;
/// Of control flow and calls.
inline constexpr int64_t nesting = 64;
/// That the operators expand into, before they are cut into stripes.
inline constexpr int64_t npuOperations = 100'000;
/// Of one network. About as many as the longest command stream holds.
inline constexpr int64_t stripes = 150'000;
/// The elements in all the windows of one pool: minutes of an NPU's time.
inline constexpr int64_t poolReads = int64_t(1) << 37;

/// As in "the model has more than 20000 operators, which is the limit".
std::string describeExcess(const llvm::Twine &subject, int64_t limit,
                           const llvm::Twine &unit);

/// Says how `shape` is beyond the limits, if it is. Negative extents count
/// as 1.
std::optional<std::string> checkShape(llvm::ArrayRef<int64_t> shape);

llvm::Error checkFileSize(uint64_t bytes);

} // namespace ethosu::limits

namespace ethosu {

/// Maps a model into memory, aligned for its readers, unless it is too large.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
openModelFile(const llvm::Twine &path);

} // namespace ethosu

#endif // ETHOSU_LIB_SUPPORT_LIMITS_H
