//===- InferShapes.cpp - Static shapes for a TOSA graph -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/TFLDialect.h"
#include "Transforms/Passes.h"
#include "Transforms/TFL/Entries.h"
#include "Transforms/TFL/InputShapes.h"
#include "Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"

namespace ethosu {
#define GEN_PASS_DEF_INFERSHAPES
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

static bool isOpen(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

static bool hasOpenTosa(func::FuncOp function) {
  return function
      .walk([](Operation *op) {
        return isTosa(op) && (llvm::any_of(op->getOperandTypes(), isOpen) ||
                              llvm::any_of(op->getResultTypes(), isOpen))
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Ops of other dialects, and terminators, go on seeing the old type.
static void setShape(BlockArgument input, ArrayRef<int64_t> shape) {
  auto old = cast<TensorType>(input.getType());
  input.setType(old.clone(shape));
  auto builder = OpBuilder::atBlockBegin(input.getOwner());
  auto widened = tensor::CastOp::create(builder, input.getLoc(), old, input);
  input.replaceUsesWithIf(widened, [&](OpOperand &use) {
    return use.getOwner() != widened &&
           (!isTosa(use.getOwner()) || isa<tosa::YieldOp>(use.getOwner()));
  });
}

/// Upstream infers a shape from operands that it takes to be valid, and may
/// crash on others. So this first tries a copy, and verifies each op in time.
static LogicalResult checkNewShapes(func::FuncOp function) {
  OwningOpRef<func::FuncOp> copy = function.clone();
  WalkResult result = copy->walk([](InferShapedTypeOpInterface op) {
    if (!isTosa(op) || op->getNumRegions() > 0)
      return WalkResult::advance();
    if (failed(verify(op)))
      return WalkResult::interrupt();
    SmallVector<ShapedTypeComponents> shapes;
    if (succeeded(op.inferReturnTypeComponents(
            op.getContext(), std::nullopt, ValueShapeRange(op->getOperands()),
            op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
            op->getRegions(), shapes)))
      for (auto [value, shape] : llvm::zip(op->getResults(), shapes))
        if (shape.hasRank() && isOpen(value.getType()))
          value.setType(
              cast<TensorType>(value.getType()).clone(shape.getDims()));
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

/// Inference hides each new shape from all but TOSA's ops, behind a cast. The
/// results of a function that nothing calls can have it too.
static void revealResults(func::FuncOp function) {
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    while (auto cast = result.get().getDefiningOp<tensor::CastOp>()) {
      if (cast.getType().hasRank() && !tensor::canFoldIntoConsumerOp(cast))
        break;
      result.set(cast.getSource());
    }
  tfl::updateType(function);
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](tensor::CastOp cast) {
    if (cast.use_empty())
      cast.erase();
  });
}

namespace {
struct InferShapes : ethosu::impl::InferShapesBase<InferShapes> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }
  LogicalResult run();
};
} // namespace

LogicalResult InferShapes::run() {
  ModuleOp module = getOperation();
  FailureOr<tfl::InputShapes> shapes =
      tfl::parseInputShapes(module, inputShapes);
  if (failed(shapes))
    return failure();
  DenseMap<StringAttr, unsigned> calls = tfl::countCalls(module);
  for (auto function : module.getOps<func::FuncOp>()) {
    auto given = llvm::filter_to_vector(function.getArguments(), [&](Value x) {
      return isOpen(x.getType()) && shapes->contains(x);
    });
    if (!function.getBody().hasOneBlock() ||
        (given.empty() && !hasOpenTosa(function)))
      continue;
    OpPassManager passes(func::FuncOp::getOperationName());
    passes.addPass(tosa::createTosaInferShapesPass());
    for (BlockArgument input : given)
      setShape(input, shapes->at(input));
    tfl::updateType(function);
    if (failed(checkNewShapes(function)) ||
        failed(runPipeline(passes, function)) || failed(verify(function)))
      return failure();
    if (!calls.contains(function.getSymNameAttr()))
      revealResults(function);
  }
  return success();
}
