//===- Obstacles.cpp - What keeps an op from being native -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/LayerOps.h"
#include "ProvenForms.h"
#include "Transforms/Decompose/Windows.h"
#include "U55Backend.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::decompose;
using Kind = WindowCall::Kind;

namespace {
/// Keeps the first requirement that an op misses.
class Checker {
public:
  void require(bool holds, const Twine &text) {
    if (!holds && !obstacle)
      obstacle = text.str();
  }
  void requireAtMost(StringRef what, int64_t value, int64_t limit) {
    require(value <= limit, "its " + what + " of " + Twine(value) +
                                " is above the limit of " + Twine(limit));
  }

  std::optional<std::string> obstacle;
};
} // namespace

static void checkWindow(Checker &check, const WindowCall &call,
                        const hw::Limits &limits) {
  bool divides = call.kind == Kind::Average && call.isPadded();
  for (const WindowAxis &along : call.axes) {
    check.requireAtMost("stride", along.stride,
                        call.isUpscaled() ? 1 : limits.stride);
    check.requireAtMost("dilation", along.dilation, limits.dilation);
    check.require(paddingFits(along, limits), "its padding is too wide");
    if (divides)
      check.requireAtMost("kernel size", along.taps, limits.paddedAveragePool);
  }
  int64_t height = call.axes[0].getSpan();
  check.requireAtMost("kernel height", height,
                      getMaxKernelHeight(call, limits));
  check.requireAtMost("kernel area", height * call.axes[1].getSpan(),
                      getMaxKernelArea(call, limits));
  check.require(weightsFit(call, limits), "its weights are too large");

  int64_t depth = call.getInputDepth();
  if (call.kind == Kind::Conv)
    check.requireAtMost("group count", depth / call.getFilterDepth(), 1);
  else if (call.kind == Kind::Depthwise)
    check.requireAtMost("depth multiplier", call.getOutputDepth() / depth, 1);
  else if (call.kind != Kind::ChannelSum)
    check.require(haveOneType(call.input, call.output),
                  "a pool cannot change the type of its elements");
  check.require(call.kind != Kind::Sum || !call.isPadded(),
                "a sum cannot have padding");
}

static void checkComputeOp(Checker &check, ComputeOpInterface op,
                           const hw::Limits &limits) {
  Value result = op->getResult(0);
  check.require(isImage(result), "it needs rank 4 and a batch of 1");
  auto checkExtents = [&](Value value) {
    for (int64_t size : getShape(value))
      check.requireAtMost("extent", size, limits.extent);
  };
  checkExtents(result);
  for (unsigned i = 0; i < op.getNumInputs(); ++i) {
    checkExtents(op->getOperand(i));
    check.require(!hasWideZeroPoint(getInput(op, i)),
                  "a 16-bit input cannot have a zero point");
  }

  if (auto window = dyn_cast<WindowOpInterface>(*op))
    return checkWindow(check, WindowCall(window), limits);
  check.require(llvm::any_of(op->getOperands(),
                             [&](Value input) {
                               return getShape(input) == getShape(result);
                             }),
                "only one operand can broadcast");
  check.require(!needsWholeLhs(op) ||
                    getShape(op->getOperand(0)) == getShape(result),
                "with unequal factors, its first operand cannot broadcast");
  if (auto binary = dyn_cast<BinaryElementwiseOp>(*op);
      binary && scalesOperands(binary))
    check.requireAtMost("result width", getBits(result), 16);
  auto unary = dyn_cast<UnaryElementwiseOp>(*op);
  if (auto identity = dyn_cast<IdentityOp>(*op);
      (identity && !identity.isCopy()) ||
      (unary && unary.getKind() == UnaryKind::Abs))
    check.requireAtMost("element width",
                        std::max(getBits(op->getOperand(0)), getBits(result)),
                        16);
}

std::optional<std::string> U55Backend::findObstacle(Operation *op) const {
  Checker check;
  if (auto compute = dyn_cast<ComputeOpInterface>(op);
      compute && !isa<ScaledAddOp>(op))
    checkComputeOp(check, compute, getLimits());
  else
    check.require(isa<ConstantOp, ViewOp, AssembleOp, BitcastOp, StoreStateOp,
                      CascadeOp, YieldOp>(op),
                  "nothing expands it");
  return check.obstacle;
}
