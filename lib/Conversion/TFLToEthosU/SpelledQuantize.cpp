//===- SpelledQuantize.cpp - A QUANTIZE in six operators ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// onnx2tf writes this for a model whose activations are uint8.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/TFL/Tensors.h"
#include "Groups.h"
#include "RealConstants.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

namespace {
/// Walks back from a tensor, along operators that nothing else uses.
class Chain {
public:
  explicit Chain(Value end) : start(end) {}

  /// Takes in the operator before the chain, if it is an `Op` whose second
  /// operand, if any, is `number`. Converters put transposes anywhere between.
  template <typename Op>
  bool extend(std::optional<float> number = std::nullopt) {
    Value value = start;
    while (value.hasOneUse() &&
           isa_and_present<TransposeOp, ReshapeOp>(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    auto op = value.getDefiningOp<Op>();
    if (!op || !value.hasOneUse() ||
        getShape(op->getOperand(0)) != getShape(value) ||
        (number && getRealConstant(op->getOperands().back()) !=
                       std::vector<float>{*number}))
      return false;
    if constexpr (requires { op.getFusedActivationFunction(); })
      if (op.getFusedActivationFunction() != Activation::None)
        return false;
    members.push_back(op);
    start = op->getOperand(0);
    return true;
  }

  SmallVector<Operation *> members;

private:
  Value start;
};
} // namespace

static void recognize(CastOp cast, OnFold onFold) {
  auto type = dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(cast));
  if (!type || !(getTypes(cast) & (Int8 | UInt8)) ||
      getTypes(cast.getInput()) != Float32)
    return;
  IntRange range = IntRange::get(8, getTypes(cast) == UInt8);
  Chain chain(cast.getInput());
  if (!chain.extend<MinimumOp>(range.max) ||
      !chain.extend<MaximumOp>(range.min) ||
      (!chain.extend<AddOp>(type.getZeroPoint()) && type.getZeroPoint() != 0) ||
      !chain.extend<RoundOp>() || !chain.extend<DivOp>(type.getScale()))
    return;

  onFold(cast, 1);
  for (Operation *member : chain.members) {
    member->getResult(0).replaceAllUsesWith(member->getOperand(0));
    member->erase();
  }
  OpBuilder builder(cast);
  Value result = QuantizeOp::create(builder, cast.getLoc(), cast.getType(),
                                    cast.getInput());
  setTensorInfo(result, getTensorInfo(cast));
  cast.replaceAllUsesWith(result);
  cast.erase();
}

void tfl::recognizeQuantizes(Block &body, OnFold onFold) {
  for (CastOp cast : llvm::to_vector(body.getOps<CastOp>()))
    if (!cast->hasAttr(keepOnCpuAttrName))
      recognize(cast, onFold);
}
