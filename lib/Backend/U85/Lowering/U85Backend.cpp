//===- U85Backend.cpp - The back end of the Ethos-U85 ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U85Backend.h"
#include "Backend/Common/Lowering/Obstacles.h"
#include "Backend/U85/Model/BlockSearch.h"
#include "Backend/U85/Model/Orientation.h"
#include "Backend/U85/Model/Timing.h"
#include "Forms.h"
#include "Selection.h"
#include "Transforms/Decompose/Decompose.h"

using namespace mlir;
using namespace ethosu;
using u85::U85Backend;

/// Whether `op` is a pool whose result must have the type of its input.
static bool needsOneType(Operation *op) {
  auto pool = dyn_cast<PoolingOp>(op);
  return pool && !pool.isSum();
}

bool U85Backend::canProduce(ComputeOpInterface op, const Output &output) const {
  if (!u85::fitsOutputUnit(output) ||
      (!allowsExtensions() && isUnusualOutput(op, output)))
    return false;
  if (needsOneType(op) && haveOneType(getInput(op), getOutput(op)))
    return haveOneType(getInput(op), output);
  auto binary = dyn_cast<BinaryElementwiseOp>(*op);
  auto unary = dyn_cast<UnaryElementwiseOp>(*op);
  if ((binary && binary.getKind() == BinaryKind::Shl) ||
      (unary && unary.getKind() == UnaryKind::Clz))
    return false;
  if (unary && unary.getKind() == UnaryKind::LeakyRelu && output.bits > 16)
    return false;
  // The zero point is added before the clamp, so a new one needs room.
  Output own = getOutput(op);
  return own.bits < 64 &&
         (own.stage.zeroPoint == output.stage.zeroPoint || own.bits == 32 ||
          u85::hasRoomForZeroPoint(cast<ScaledOpInterface>(*op), output.stage));
}

bool U85Backend::canRead(ComputeOpInterface op,
                         ethosu::Operand firstInput) const {
  if (u85::isUInt16(firstInput) && !ethosu::isElementwise(op))
    return false;
  if (!allowsExtensions() && isUnusualInput(op, firstInput))
    return false;
  // Arm's compiler never sums channels that have a zero point.
  if (auto pool = dyn_cast<PoolingOp>(*op);
      pool && pool.getKind() == PoolingKind::ChannelSum && firstInput.zeroPoint)
    return false;
  return !needsOneType(op) || haveOneType(firstInput, getOutput(op));
}

bool U85Backend::canScale(ScaledOpInterface op,
                          ArrayRef<hw::ChannelScale> channels,
                          const Output &output) const {
  // Whatever scales such sums answers for their range.
  if (getBits(op->getResult(0)) == 64)
    return true;
  // A sum that fits 32 bits must not get a bias that does not.
  if (llvm::any_of(channels, [](const hw::ChannelScale &channel) {
        return !llvm::isInt<32>(channel.bias);
      }))
    return false;
  if (auto binary = dyn_cast<BinaryElementwiseOp>(*op))
    return binary.getKind() != BinaryKind::Shl &&
           (channels.front().scale.multiplier == 1 ||
            u85::takesMultiplier(binary));
  if (auto unary = dyn_cast<UnaryElementwiseOp>(*op))
    return unary.getKind() == UnaryKind::Abs;
  return !u85::mayWrapWideSums(op, channels, output);
}

bool U85Backend::canAddress(const IndexMap &map, const hw::Shape &shape,
                            unsigned bits, Role role) const {
  std::optional<SmallVector<int64_t>> strides =
      map.getStrides({shape.height, shape.width, shape.depth});
  if (!strides)
    return false;
  std::optional<Orientation> orientation =
      Orientation::get({.shape = shape,
                        .strideY = (*strides)[0],
                        .strideX = (*strides)[1],
                        .strideC = (*strides)[2],
                        .height0 = shape.height});
  if (!orientation || orientation->isNatural())
    return orientation.has_value();
  // A copy takes 64 bits as two channels, which must stay together.
  if (bits == 64)
    return role == Role::CopyResult && orientation->order[2] == 2 &&
           orientation->reversedAxis != 2;
  return role == Role::CopyResult || role == Role::WindowResult ||
         (role == Role::ElementwiseResult && orientation->suitsElementwise());
}

int64_t U85Backend::estimateCycles(const Copy &copy) const {
  return estimateCost(Dma::getPlain(copy.source, copy.destination), getSystem())
      .cycles;
}

int64_t U85Backend::estimateMicroBlock(int64_t taps, int64_t depth,
                                       unsigned bits) const {
  const U85Target &target = getTarget(getSystem());
  KernelOperation op{.shape = getLimits().microBlock,
                     .window = {1, taps},
                     .microBlock = getLimits().microBlock};
  op.ifm.shape.depth = depth;
  op.ifm.elementBytes = bits / 8;
  op.traversal = chooseTraversal(target, op);
  return std::max(getMicroBlockCycles(target, op), microBlockOutputCycles);
}

void U85Backend::populateFitPatterns(RewriteSet &patterns,
                                     FitStage stage) const {
  using namespace decompose;
  u85::populateProductPatterns(patterns);
  u85::populateRowPatterns(patterns);
  u85::populateSamplePatterns(patterns);
  populateArgMaxPatterns(patterns);
  populateGatherPatterns(patterns);
  populateMatMulPatterns(patterns);
  populatePReluPatterns(patterns);
  populatePadPatterns(patterns);
  populateReducePatterns(patterns);
  populateResizePatterns(patterns);
  populateSoftmaxPatterns(patterns);
  populateTransposeConvPatterns(patterns);

  // The arithmetic comes before the shapes, which would hide what is known of
  // the numbers.
  u85::populateElementwisePatterns(patterns);
  u85::populateScalePatterns(patterns);
  populateChannelSumPatterns(patterns);
  u85::populateOverflowPatterns(patterns);
  populateRankPatterns(patterns);
  populateWindowPatterns(patterns);
  populateShallowInputPatterns(patterns);
  populateExtentPatterns(patterns);
  if (stage == FitStage::Movement)
    populateShufflePatterns(patterns);
}

void U85Backend::populateSimplifyPatterns(RewriteSet &patterns) const {
  decompose::populateLookupFusionPatterns(patterns);
}

std::unique_ptr<KernelSelector> U85Backend::createSelector() const {
  return std::make_unique<U85Selector>(*this);
}
