//===- Lowering.h - What a TOSA pattern works with ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A pattern emits ethosu ops before its operator and returns the signless
// converted value of its result. The source stays whole until every pattern has
// run.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TOSATOETHOSU_LOWERING_H
#define ETHOSU_LIB_CONVERSION_TOSATOETHOSU_LOWERING_H

#include "Conversion/Common/Legalizer.h"
#include "Conversion/Common/Recipes.h"
#include "Dialect/EthosU/Folding.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace ethosu::fromtosa {

inline unsigned getStorageBits(mlir::Value tensor) {
  return getStorageType(tensor).getIntOrFloatBitWidth();
}
/// Booleans are 0 or 1, but stored as int8.
inline bool isUnsigned(mlir::Value tensor) {
  return getStorageType(tensor).isUnsignedInteger();
}
/// The type that an integer tensor has in the `ethosu` dialect.
mlir::RankedTensorType getSignlessType(mlir::Value tensor);
mlir::Value createCast(mlir::OpBuilder &builder, mlir::Location loc,
                       mlir::Value value, mlir::Type type);

/// What the lowerings of one block share.
struct ConversionState {
  ConversionState(mlir::Block &block, bool storesInt48)
      : block(&block), storesInt48(storesInt48) {}

  mlir::Block *block;
  /// Whether the host and the NPU can exchange int48, in 64 bits each.
  bool storesInt48;
  /// The converted value of each source tensor that has one so far.
  llvm::DenseMap<mlir::Value, mlir::Value> converted;
  llvm::DenseSet<mlir::Operation *> lowered;
};

class Lowering : public Legalizer {
public:
  Lowering(mlir::OpBuilder &builder, mlir::Operation *op,
           ConversionState &state)
      : Legalizer(builder, op->getLoc()), result(op->getResult(0)),
        state(state) {}

  bool storesInt48() const { return state.storesInt48; }

  bool requireTypes(Value tensor, unsigned types, llvm::StringRef role) {
    return requireStorage(getStorageType(tensor), types, role);
  }
  /// Gives each operand a converted value, or refuses.
  bool prepareOperands();

  Value getConverted(Value tensor) const { return state.converted.at(tensor); }
  /// The numbers of an operand, as int32.
  Value getWide(Value tensor);
  /// The lowered operator that makes `tensor` for one user alone, or null.
  template <typename Op>
  Op getSoleProducer(Value tensor) const {
    Op op = tensor.getDefiningOp<Op>();
    return tensor.hasOneUse() && state.lowered.contains(op) ? op : nullptr;
  }
  /// The converted value of an operand, less the constant in `zeroPoint`, if
  /// any.
  Operand getOperand(Value tensor, Value zeroPoint = {});
  /// The elements of a constant. It always gives at least one.
  std::vector<int64_t> getIntegers(Value tensor, llvm::StringRef role);
  int32_t getZeroPoint(Value tensor, unsigned bits, bool isUnsigned);
  /// The `count` elements of a constant shape.
  llvm::SmallVector<int64_t> getList(Value shape, size_t count,
                                     llvm::StringRef role);

  /// The stage that writes the result's type.
  Output getOutput(Value zeroPoint = {});
  /// The result that keeps the low bits of `value`.
  Value store(Value value) { return cast(value, getOutput().bits); }

private:
  Value result;
  ConversionState &state;
};

} // namespace ethosu::fromtosa

#endif // ETHOSU_LIB_CONVERSION_TOSATOETHOSU_LOWERING_H
