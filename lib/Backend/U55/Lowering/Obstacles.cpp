//===- Obstacles.cpp - What keeps an op from being native -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProvenForms.h"

#include "Backend/Common/Lowering/Obstacles.h"
#include "Backend/U55/Model/U55Kernels.h"
#include "U55Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;

static void checkElementwise(ObstacleChecker &check, Operation *op) {
  Value result = op->getResult(0);
  check.require(llvm::any_of(op->getOperands(),
                             [&](Value input) {
                               return getShape(input) == getShape(result);
                             }),
                "only one operand can broadcast");
  check.require(!needsWholeLhs(op) ||
                    getShape(op->getOperand(0)) == getShape(result),
                "with unequal factors, its first operand cannot broadcast");
  if (auto binary = dyn_cast<BinaryElementwiseOp>(op);
      binary && scalesOperands(binary))
    check.requireAtMost("result width", getBits(result), 16);
  auto unary = dyn_cast<UnaryElementwiseOp>(op);
  if (auto identity = dyn_cast<IdentityOp>(op);
      (identity && !identity.isCopy()) ||
      (unary && unary.getKind() == UnaryKind::Abs))
    check.requireAtMost("element width",
                        std::max(getBits(op->getOperand(0)), getBits(result)),
                        16);
}

bool U55Backend::hasOperation(Operation *op) const {
  return isa<WindowOpInterface, BinaryElementwiseOp, UnaryElementwiseOp,
             IdentityOp, EncodedConv2DOp>(op);
}

std::optional<std::string> U55Backend::findObstacle(Operation *op) const {
  ObstacleChecker check(op, *this);
  if (!check.obstacle && ethosu::isElementwise(op))
    checkElementwise(check, op);
  if (auto conv = dyn_cast<EncodedConv2DOp>(op))
    check.require(conv.getLengths().size() ==
                          2 * getSystem().target->getNumCores() &&
                      conv.getBlockDepth() == encodedBlockDepth,
                  "its streams are for another NPU");
  return check.obstacle;
}
