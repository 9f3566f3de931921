//===- Lowering.h - What a pattern works with -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A pattern reads a TFLite operator and emits its arithmetic. The source graph
// stays whole until every pattern has run, so one may look through producers.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TFLTOETHOSU_LOWERING_H
#define ETHOSU_LIB_CONVERSION_TFLTOETHOSU_LOWERING_H

#include "Conversion/Common/Legalizer.h"
#include "Conversion/Common/Recipes.h"
#include "Dialect/TFL/TFLOps.h"

namespace ethosu::tfl {

/// The storage type of a tensor, as a set of one or of none.
unsigned getTypes(mlir::Value tensor);
std::string describeType(mlir::Value tensor);

/// How a whole tensor stores real numbers.
struct Quantization {
  float scale = 1;
  int32_t zeroPoint = 0;
  unsigned bits = 8;
  bool isUnsigned = false;

  IntRange getRange() const { return IntRange::get(bits, isUnsigned); }
  int64_t getMagnitude() const { return getRange().getMagnitude(zeroPoint); }
  int64_t saturate(int64_t value) const {
    return std::clamp(value, getRange().min, getRange().max);
  }
  float toReal(int64_t stored) const {
    return double(scale) * (stored - zeroPoint);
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
  /// The converted value of each source tensor that has one so far.
  llvm::DenseMap<mlir::Value, mlir::Value> converted;
  llvm::DenseSet<mlir::Operation *> lowered;
  llvm::ArrayRef<std::string> ignoredOperators;
  bool allowInexact = false;
  /// Null if the module names no NPU.
  const Backend *backend = nullptr;
};

class Lowering : public Legalizer {
public:
  Lowering(mlir::OpBuilder &builder, mlir::Location loc, Value data,
           ConversionState &state)
      : Legalizer(builder, loc), data(data), state(state) {}

  /// Declares that a result may be `steps` from the reference's. Unless that is
  /// 0 or the user allows it, this refuses, and the reason names the flag.
  template <typename... Args>
  void tolerate(int64_t steps, const char *format, Args &&...args) {
    error = std::max(error, steps);
    if (steps > 0 && !state.allowInexact)
      refuse(RefusalKind::Inexact,
             "{0}, or accept an error of up to {1} step{2} with "
             "--allow-inexact",
             llvm::formatv(format, std::forward<Args>(args)...).str(), steps,
             steps == 1 ? "" : "s");
  }
  /// Declares that the reference can overflow where the NPU saturates. Its
  /// result, of `bits`, can then be any number.
  template <typename... Args>
  void tolerateOverflow(unsigned bits, const char *format, Args &&...args) {
    tolerate(llvm::maxUIntN(bits), format, std::forward<Args>(args)...);
  }
  /// Refuses, and leaves the reason to the operator's earlier patterns.
  Nothing decline() { return refuse(""); }
  /// Another lowering of the same operator, whose refusal does not count.
  Lowering attempt(mlir::OpBuilder &builder) const {
    return {builder, getLoc(), data, state};
  }
  int64_t getError() const { return error; }
  bool requireTypes(Value tensor, unsigned types, llvm::StringRef role);
  bool requireRank(Value tensor, size_t rank, llvm::StringRef role);
  /// Checks that the file gives a result the shape that it must have.
  bool requireShape(Value result, Ints shape);
  /// Checks that the operands of `op` broadcast to its result.
  bool requireBroadcast(mlir::Operation *op);
  bool requireCount(Value result, int64_t numElements);
  /// Checks that a tensor has elements, and changes only through its producer.
  bool requirePlain(Value tensor, llvm::StringRef role);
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
  /// Whether an integer tensor is a constant, or a rearranged one.
  bool isConstant(Value tensor) const;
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
  /// The stage that writes `result`, clamped to the reals `low..high`.
  Output getClamped(Quantization result, float low, float high);

  /// The reference's multiplier for `real`, which it applies to values up to
  /// `magnitude` in 32 bits.
  hw::Scale getScale(double real, int64_t magnitude);
  /// The same for the last scale before a result of `bits`. If the reference
  /// can overflow, the user may choose a result that saturates instead.
  hw::Scale getResultScale(double real, int64_t magnitude, unsigned bits);

  /// Whether the operator stands for a float one. To round once is then closer
  /// than to round twice, as its integer kernel would.
  bool isFolded = false;

private:
  Quantization getDataQuantization(Value tensor, llvm::StringRef role);

  Value data;
  ConversionState &state;
  int64_t error = 0;
};

/// Casts a tensor between its source type and signless integers.
mlir::Value createCast(mlir::OpBuilder &builder, mlir::Location loc,
                       mlir::Value value, mlir::Type type);
/// The type that an integer tensor of the source has in the `ethosu` dialect.
mlir::RankedTensorType getSignlessType(mlir::Value tensor);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_CONVERSION_TFLTOETHOSU_LOWERING_H
