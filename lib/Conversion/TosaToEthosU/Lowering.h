//===- Lowering.h - What a TOSA pattern works with ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A pattern emits ethosu ops before its operator and returns the term of the
// result. The source stays whole until every pattern has run.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_TOSATOETHOSU_LOWERING_H
#define ETHOSU_LIB_CONVERSION_TOSATOETHOSU_LOWERING_H

#include "Conversion/Common/Legalizer.h"
#include "Conversion/Common/Recipes.h"
#include "Term.h"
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
  explicit ConversionState(mlir::Block &block) : block(&block) {}

  mlir::Block *block;
  llvm::DenseMap<mlir::Value, Term> terms;
  llvm::DenseSet<mlir::Operation *> lowered;
  /// The plain forms that exist anyway, because several operators use them.
  llvm::DenseSet<mlir::Value> shared;
};

/// Rearranges the elements of a tensor of any width, by a view.
using Movement = std::function<mlir::Value(Emitter &, mlir::Value)>;

class Lowering : public Legalizer {
public:
  Lowering(mlir::OpBuilder &builder, mlir::Operation *op,
           ConversionState &state)
      : Legalizer(builder, op->getLoc()), result(op->getResult(0)),
        state(state) {}

  bool requireTypes(Value tensor, unsigned types, llvm::StringRef role) {
    return requireStorage(getStorageType(tensor), types, role);
  }
  /// Gives each operand a term, or refuses.
  bool prepareOperands();

  /// The term of an operand, as it is.
  Term getTerm(Value tensor) const { return state.terms.at(tensor); }
  /// The same, with the exact bounds of a constant.
  Term getNumbers(Value tensor) const;
  /// The lowered operator that makes `tensor` for one user alone, or null.
  template <typename Op>
  Op getSoleProducer(Value tensor) const {
    Op op = tensor.getDefiningOp<Op>();
    return tensor.hasOneUse() && state.lowered.contains(op) ? op : nullptr;
  }
  /// Whether several operators use this plain form.
  bool isShared(Value value) const { return state.shared.contains(value); }
  /// The plain form of an operand, less the constant in `zeroPoint`, if any.
  Operand getOperand(Value tensor, Value zeroPoint = {});
  /// The elements of a constant. It always gives at least one.
  std::vector<int64_t> getIntegers(Value tensor, llvm::StringRef role);
  int32_t getZeroPoint(Value tensor, unsigned bits, bool isUnsigned);
  /// The `count` elements of a constant shape.
  llvm::SmallVector<int64_t> getList(Value shape, size_t count,
                                     llvm::StringRef role);

  /// The stage that writes the result's type.
  Output getOutput(Value zeroPoint = {});
  /// A result of which nothing but its plain form is known.
  Term store(Value value);
  /// The result that keeps the low bits of `term`.
  Term store(const Term &term);
  /// The int32 or int48 result of `producer`.
  Term accumulate(Producer producer, bool takesBiases = false);

  /// Applies `move` to `value`, such that a constant remains one.
  Value moveConstant(Value value, const Movement &move);

  /// The result of an elementwise operator on its first `numInputs` operands:
  /// a constant or a table if that saves ops, else `direct`, which may be
  /// empty.
  Term choose(Term direct, unsigned numInputs, Formula formula);
  /// The result of reducing `input` by `kind`: likewise, or `direct`.
  Term chooseReduction(Term direct, const Term &input, BinaryKind kind);

private:
  Value fold(llvm::ArrayRef<Term> inputs, Formula formula);
  Value foldReduction(const Term &input, Formula formula);
  Term chooseByBytes(Term direct, llvm::ArrayRef<Term> inputs, Formula formula);
  Term chooseByPairs(Term direct, PairFunction function);

  Value result;
  ConversionState &state;
};

/// One grouped convolution that gives `pieces` side by side on the last axis,
/// or null.
mlir::Value joinGroups(Lowering &lowering, llvm::ArrayRef<mlir::Value> pieces);

/// `formula` of `inputs` as a function of one 8-bit tensor, or null.
std::shared_ptr<const Tabulation> tabulate(llvm::ArrayRef<Term> inputs,
                                           Formula formula);

/// Selects int8 numbers as a PReLU does: `taken` where `condition` is
/// `isTaken`, both functions of one byte, and else `other`, a multiple of that
/// byte. Null if they are anything else.
mlir::Value selectOrMultiply(Emitter &emit, const Term &condition, bool isTaken,
                             const Term &taken, mlir::Value other);

} // namespace ethosu::fromtosa

#endif // ETHOSU_LIB_CONVERSION_TOSATOETHOSU_LOWERING_H
