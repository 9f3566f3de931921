//===- Legalizer.h - What the front ends have in common -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The first refusal sticks, and whatever was emitted is then thrown away. An
// accessor that refuses still returns something harmless, so a pattern needs to
// stop early only where it would otherwise index or divide by a bad value.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_COMMON_LEGALIZER_H
#define ETHOSU_LIB_CONVERSION_COMMON_LEGALIZER_H

#include "Backend/Common/Lowering/Backend.h"
#include "Dialect/EthosU/Emitter.h"
#include "Dialect/StorageTypes.h"
#include "Host.h"
#include "Support/Limits.h"
#include "Support/Printable.h"
#include "llvm/Support/FormatVariadic.h"

namespace ethosu {

/// A set of storage types.
enum Types : unsigned {
  Int4 = 1 << 0,
  Int8 = 1 << 1,
  UInt8 = 1 << 2,
  Int16 = 1 << 3,
  UInt16 = 1 << 4,
  Int32 = 1 << 5,
  Int48 = 1 << 6,
  Int64 = 1 << 7,
  Bool = 1 << 8,
  Float32 = 1 << 9,
  Signed = Int8 | Int16,
  Narrow = Signed | UInt8,
  Integers = Narrow | Int32 | Int64 | Bool,
};

/// A storage type, as a set of one or of none.
unsigned classifyType(mlir::Type storage);
/// Such as "int8, uint8 or int16".
std::string describeTypes(unsigned types);

/// Converts to the empty value of whatever a pattern returns.
struct Nothing {
  template <typename T>
  operator T() const {
    return T();
  }
};

/// Emits the lowering of one source operator, or says why there is none. A
/// lowering makes all its checks first, and emits only if they pass.
class Legalizer : public Emitter {
public:
  /// Emits at the builder's insertion point, which lies before the operator.
  Legalizer(mlir::OpBuilder &builder, mlir::Location loc);

  /// Keeps the operator on the CPU. The reason has the form "its stride is 0;
  /// make it positive": the offending value, then what to change in the model.
  template <typename... Args>
  Nothing refuse(RefusalKind kind, const char *format, Args &&...args) {
    if (!refusal)
      refusal = {kind, llvm::formatv(format, std::forward<Args>(args)...)};
    return {};
  }
  template <typename... Args>
  Nothing refuse(const char *format, Args &&...args) {
    return refuse(RefusalKind::Unsupported, format,
                  std::forward<Args>(args)...);
  }
  /// Refuses unless `condition` holds. False after any refusal.
  template <typename... Args>
  bool require(bool condition, const char *format, Args &&...args) {
    if (!condition)
      refuse(format, std::forward<Args>(args)...);
    return !hasRefused();
  }
  /// The same, for an operator that no interpreter would run either.
  template <typename... Args>
  bool requireValid(bool condition, const char *format, Args &&...args) {
    if (!condition)
      refuse(RefusalKind::Invalid,
             "{0}; export the model again, with static shapes",
             llvm::formatv(format, std::forward<Args>(args)...).str());
    return !hasRefused();
  }
  bool requireStorage(mlir::Type storage, unsigned types, llvm::StringRef role);
  bool requireIndex(int64_t index, int64_t size) {
    return requireValid(0 <= index && index < size, "it takes index {0} of {1}",
                        index, size);
  }
  /// For a pool with this many elements in a window, and in its result.
  bool requireAffordablePool(int64_t window, int64_t results) {
    return require(window <= limits::poolReads / std::max<int64_t>(results, 1),
                   "its windows hold {0:E2} elements in all, which would take "
                   "minutes; give it a stride, or pool in two steps",
                   double(window) * results);
  }
  /// Whether anything was emitted but for constants, views and casts, with
  /// which the checks may read an operand.
  bool hasEmittedWork();
  /// Refuses unless every op emitted so far verifies.
  void requireVerified();
  /// Refuses if `backend` refuses an emitted op that `results` need.
  void requireRunnable(const Backend &backend, llvm::ArrayRef<Value> results);
  /// After one of those two has refused. The other ops go once they are dead.
  void eraseStores();
  bool hasRefused() const { return refusal.has_value(); }
  const std::optional<Refusal> &getRefusal() const { return refusal; }

private:
  llvm::iterator_range<mlir::Block::iterator> getEmitted();

  /// The op before the first one emitted, if any.
  mlir::Operation *previous = nullptr;
  std::optional<Refusal> refusal;
};

} // namespace ethosu

#endif // ETHOSU_LIB_CONVERSION_COMMON_LEGALIZER_H
