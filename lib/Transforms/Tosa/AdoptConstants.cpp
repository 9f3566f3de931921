//===- AdoptConstants.cpp - The host's constants, as TOSA's ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Passes.h"
#include "Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace ethosu {
#define GEN_PASS_DEF_ADOPTCONSTANTS
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;

static bool isReadByTosa(OpOperand &use) {
  return ethosu::isTosa(use.getOwner());
}

static void adopt(arith::ConstantOp op) {
  auto values = dyn_cast<ElementsAttr>(op.getValue());
  if (!values || !isa<RankedTensorType>(op.getType()) ||
      llvm::none_of(op->getUses(), isReadByTosa))
    return;
  OpBuilder builder(op);
  op.getResult().replaceUsesWithIf(
      tosa::ConstOp::create(builder, op.getLoc(), op.getType(), values),
      isReadByTosa);
  if (op.use_empty())
    op.erase();
}

namespace {
struct AdoptConstants : ethosu::impl::AdoptConstantsBase<AdoptConstants> {
  void runOnOperation() override { getOperation().walk(adopt); }
};
} // namespace
