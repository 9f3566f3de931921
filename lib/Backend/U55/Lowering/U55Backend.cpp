//===- U55Backend.cpp - The back end of the U55 and the U65 ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "U55Backend.h"

#include "Backend/Common/Lowering/Obstacles.h"
#include "ProvenForms.h"
#include "Selection.h"
#include "Transforms/Decompose/Decompose.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::u55;

bool U55Backend::canProduce(ComputeOpInterface op, const Output &output) const {
  if (!allowsExtensions() && isUnusualOutput(op, output))
    return false;
  if (needsOneType(op) && haveOneType(getInput(op), getOutput(op)))
    return haveOneType(getInput(op), output);
  auto binary = dyn_cast<BinaryElementwiseOp>(*op);
  auto unary = dyn_cast<UnaryElementwiseOp>(*op);
  if ((binary && binary.getKind() == BinaryKind::Shl) ||
      (unary && unary.getKind() == UnaryKind::Clz))
    return false;
  return output.bits <= std::min(getBits(op->getResult(0)), 16u) ||
         (binary && output.bits == 32 && !hasMultiplier(binary));
}

bool U55Backend::canRead(ComputeOpInterface op, Operand firstInput) const {
  if (!allowsExtensions() && isUnusualInput(op, firstInput))
    return false;
  return !needsOneType(op) || haveOneType(firstInput, getOutput(op));
}

bool U55Backend::canBroadcast(ComputeOpInterface op, unsigned input) const {
  return input == 1 || !needsWholeLhs(op);
}

bool U55Backend::canScale(ScaledOpInterface op,
                          ArrayRef<hw::ChannelScale> channels,
                          const Output &output) const {
  // A sum that fits 32 bits must not get a bias that does not.
  bool isLong = getBits(op->getResult(0)) == 64;
  if (!isLong && llvm::any_of(channels, [](const hw::ChannelScale &channel) {
        return !llvm::isInt<32>(channel.bias);
      }))
    return false;
  if (auto binary = dyn_cast<BinaryElementwiseOp>(*op)) {
    if (binary.getKind() == BinaryKind::Min ||
        binary.getKind() == BinaryKind::Max)
      return output.bits < 32 || getBits(binary.getLhs()) == 32;
    return binary.getKind() != BinaryKind::Shl &&
           (channels.front().scale.multiplier == 1 ||
            (output.bits < 32 && !hasWideElements(op, output)));
  }
  auto unary = dyn_cast<UnaryElementwiseOp>(*op);
  return !unary || unary.getKind() == UnaryKind::Abs;
}

/// Channels are contiguous. Columns and then rows step forward, each past all
/// that the one before it covers.
bool U55Backend::canAddress(const IndexMap &map, const hw::Shape &shape,
                            unsigned, Role role) const {
  std::optional<SmallVector<int64_t>> strides =
      map.getStrides({shape.height, shape.width, shape.depth});
  if (!strides || (shape.depth > 1 && (*strides)[2] != 1))
    return false;

  IndexMap::Axis outer{shape.height, (*strides)[0]};
  IndexMap::Axis inner{shape.width, (*strides)[1]};
  // An identity is a 1x1 average pool, which is how Arm's compiler transposes.
  // Its result may have rows and columns swapped or reversed.
  if (role == Role::CopyResult) {
    outer.stride = std::abs(outer.stride);
    inner.stride = std::abs(inner.stride);
    if (inner.stride > outer.stride)
      std::swap(inner, outer);
  }
  int64_t run = shape.depth;
  for (auto [size, stride] : {inner, outer}) {
    if (size > 1 && stride < run)
      return false;
    run += (size - 1) * stride;
  }
  return true;
}

int64_t U55Backend::estimateCycles(const Copy &copy) const {
  return getTarget(getSystem())
      .estimateCycles(Dma{copy.source, copy.destination}, getSystem());
}

int64_t U55Backend::estimateMicroBlock(int64_t taps, int64_t depth,
                                       unsigned bits) const {
  // A step takes four bytes for each lane, and the output unit needs two steps.
  constexpr int64_t stepCycles = 4, leastSteps = 2;
  int64_t together = 32 / bits, slabs = ceilDiv(depth, getLimits().inputLanes);
  return stepCycles *
         std::max(leastSteps, std::min(ceilDiv(taps, together) * slabs,
                                       ceilDiv(slabs, together) * taps));
}

void U55Backend::populateFitPatterns(RewriteSet &patterns,
                                     FitStage stage) const {
  using namespace decompose;
  populateOperandScalingPatterns(patterns);
  populateArgMaxPatterns(patterns);
  populateCastPatterns(patterns);
  populateComparePatterns(patterns);
  populateDividePatterns(patterns);
  populateGatherPatterns(patterns);
  populateLogicPatterns(patterns);
  populateLookupPatterns(patterns);
  populatePReluPatterns(patterns);
  populateRescalePatterns(patterns);
  populateScaledAddPatterns(patterns);
  populateSelectPatterns(patterns);
  populateWrappingPatterns(patterns);
  populateSumPatterns(patterns);
  populateNarrowingPatterns(patterns);
  populateTwoSidedBroadcastPatterns(patterns);
  populateRankPatterns(patterns);
  populateChannelFactorPatterns(patterns);
  if (allowsExtensions()) {
    populateGatePatterns(patterns);
    populateProductPatterns(patterns);
  } else {
    populateChannelSumPatterns(patterns);
  }
  populateMatMulPatterns(patterns);
  populatePadPatterns(patterns);
  populateReducePatterns(patterns);
  populateResizePatterns(patterns);
  populateSoftmaxPatterns(patterns);
  populateTransposeConvPatterns(patterns);
  populateWindowPatterns(patterns);
  populateShallowInputPatterns(patterns);
  populateExtentPatterns(patterns);
  if (stage == FitStage::Movement)
    populateShufflePatterns(patterns);
}

void U55Backend::populateSimplifyPatterns(RewriteSet &patterns) const {
  populateOperandScalingPatterns(patterns);
  populateFactorPatterns(patterns);
  decompose::populateLookupFusionPatterns(patterns);
}

std::unique_ptr<KernelSelector> U55Backend::createSelector() const {
  return std::make_unique<U55Selector>(*this);
}
