//===- Lowering.h - What a pattern works with -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A pattern reads a TFLite operator and emits its arithmetic. The source graph
// stays whole until every pattern has run, so one may look through producers.
//
// The first refusal sticks, and whatever was emitted is then thrown away. An
// accessor that refuses still returns something harmless, so a pattern needs to
// stop early only where it would otherwise index or divide by a bad value.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_LOWERING_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_LOWERING_H

#include "EthosU/Dialect/EthosU/Emitter.h"
#include "EthosU/Dialect/TFL/TFLOps.h"
#include "llvm/Support/FormatVariadic.h"

namespace ethosu::tfl {

/// A set of storage types.
enum Types : unsigned {
  Int8 = 1,
  UInt8 = 2,
  Int16 = 4,
  Int32 = 8,
  Int64 = 16,
  Bool = 32,
  Float32 = 64,
  Signed = Int8 | Int16,
  Narrow = Signed | UInt8,
  Integers = Narrow | Int32 | Int64 | Bool,
};

/// The storage type of a tensor, as a set of one or of none.
unsigned getTypes(mlir::Value tensor);
/// Such as "int8, uint8 or int16".
std::string describeTypes(unsigned types);
std::string describeType(mlir::Value tensor);
/// Such as "[1, 8, 3]".
std::string describeList(llvm::ArrayRef<int64_t> values);

/// How a whole tensor stores real numbers.
struct Quantization {
  float scale = 1;
  int32_t zeroPoint = 0;
  unsigned bits = 8;
  bool isUnsigned = false;

  IntRange getRange() const { return IntRange::get(bits, isUnsigned); }
  /// The farthest that a value can be from the zero point.
  int64_t getMagnitude() const {
    return std::max(zeroPoint - getRange().min, getRange().max - zeroPoint);
  }
  int64_t saturate(int64_t value) const {
    return std::clamp(value, getRange().min, getRange().max);
  }
  /// Reads `value` as such a tensor.
  Operand with(mlir::Value value) const {
    return {value, zeroPoint, isUnsigned};
  }
  /// The stage that writes such a tensor, clamped to the reals `low..high`.
  Output getOutput(float low = -INFINITY, float high = INFINITY) const;

  bool operator==(const Quantization &) const = default;
};

/// A quantised operand, as signless integers.
struct Input : Quantization {
  operator Operand() const { return with(value); }

  mlir::Value value;
};

/// The reals that a fused activation lets through, if it is a clamp.
std::optional<std::pair<float, float>> getLimits(Activation activation);

/// What the lowerings of one module share.
struct ConversionState {
  /// The signless twin of each source tensor that has one so far.
  llvm::DenseMap<mlir::Value, mlir::Value> twins;
  llvm::DenseSet<mlir::Operation *> lowered;
  llvm::ArrayRef<std::string> ignoredOperators;
};

/// Converts to the empty value of whatever a pattern returns.
struct Refusal {
  template <typename T>
  operator T() const {
    return T();
  }
};

class Lowering : public Emitter {
public:
  Lowering(mlir::OpBuilder &builder, mlir::Location loc, Value data,
           ConversionState &state)
      : Emitter(builder, loc), data(data), state(state) {}

  /// Keeps the operator on the CPU. The reason has the form "its stride is 0;
  /// make it positive": the offending value, then what to change in the model.
  template <typename... Args>
  Refusal refuse(const char *format, Args &&...args) {
    if (!hasRefused())
      reason = llvm::formatv(format, std::forward<Args>(args)...);
    return {};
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
      refuse("{0}; export the model again, with static shapes",
             llvm::formatv(format, std::forward<Args>(args)...).str());
    return !hasRefused();
  }
  bool requireTypes(Value tensor, unsigned types, llvm::StringRef role);
  bool requireRank(Value tensor, size_t rank, llvm::StringRef role);
  /// Checks that the file gives a result the shape that it must have.
  bool requireShape(Value result, Ints shape);
  bool requireCount(Value result, int64_t numElements);
  /// Checks that a tensor has elements, and changes only through its producer.
  bool requirePlain(Value tensor, llvm::StringRef role);
  bool hasRefused() const { return !reason.empty(); }
  const std::string &getReason() const { return reason; }
  /// Whether the user keeps this kind of operator on the CPU.
  bool isIgnored(mlir::Operation *other) const;
  /// Whether a pattern has accepted an earlier operator.
  bool isLowered(mlir::Operation *other) const {
    return state.lowered.contains(other);
  }

  /// The bits of any integer tensor of the source.
  Value getStorage(Value tensor, llvm::StringRef role = "input");
  /// The quantisation of any tensor that has one scale.
  Quantization getQuantization(Value tensor, llvm::StringRef role);
  /// The elements of a constant.
  llvm::SmallVector<int64_t> getIntegers(Value tensor, llvm::StringRef role);
  /// The same, for `count` sizes or indices. It always gives that many.
  llvm::SmallVector<int64_t> getList(Value tensor, size_t count,
                                     llvm::StringRef role);
  /// Counts a negative axis from the end.
  unsigned getAxis(int64_t axis, size_t rank);
  unsigned getAxis(Value constant, size_t rank);

  // These want the type of the pattern's data operand.

  /// The stored values, whatever they stand for.
  Operand getRaw(Value tensor, llvm::StringRef role = "input");
  Input getInput(Value tensor, llvm::StringRef role = "input");
  Quantization getResult(Value result);
  Output getOutput(Value result, Activation activation = Activation::None);

  /// The reference's multiplier for `real`, which it applies to values up to
  /// `magnitude` in 32 bits.
  hw::Scale getScale(double real, int64_t magnitude);

private:
  Quantization getDataQuantization(Value tensor, llvm::StringRef role);

  Value data;
  ConversionState &state;
  std::string reason;
};

/// Casts a tensor between its source type and signless integers.
mlir::Value createCast(mlir::OpBuilder &builder, mlir::Location loc,
                       mlir::Value value, mlir::Type type);
/// The type that an integer tensor of the source has in the `ethosu` dialect.
mlir::RankedTensorType getSignlessType(mlir::Value tensor);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_LOWERING_H
