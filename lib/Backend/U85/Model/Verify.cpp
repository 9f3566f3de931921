//===- Verify.cpp - What can be known of one command alone ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verify.h"

#include "Backend/Common/Model/Errors.h"
#include "BlockRules.h"
#include "Support/IntRange.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::u85;

using Kind = OperationKind;
using Start = Accumulators::Start;

namespace {
class Verifier : Checker {
public:
  Verifier(const U85Target &target, const KernelOperation &op)
      : target(target), limits(target.getLimits()), op(op) {}

  Error verify();

private:
  void requireElement(StringRef what, int64_t value, const Operand &type) {
    auto [min, max] = IntRange::get(8 * type.elementBytes, !type.isSigned);
    requireRange(what, value, min, max);
  }
  void checkZeroPoint(const Operand &operand);
  void checkPlace(const Operand &operand);
  void checkOperand(const Operand &operand);
  void checkStorage();
  void checkInputTypes();
  void checkOrientation();
  void checkWindow();
  void checkPool();
  void checkAccumulators();
  void checkResize();
  void checkScales();
  void checkActivation();
  void checkStream(StringRef name, const Span &stream);
  void checkWeights();

  const U85Target &target;
  const Limits &limits;
  const KernelOperation &op;
};
} // namespace

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

void Verifier::checkZeroPoint(const Operand &operand) {
  int32_t zeroPoint = operand.zeroPoint;
  if (zeroPoint == 0 || (zeroPoint == 32768 && operand.elementBytes == 2))
    return;
  require(&operand == &op.ofm || operand.elementBytes == 1,
          "zero point {0} is not allowed for {1}-bit data", zeroPoint,
          8 * operand.elementBytes);
  auto [min, max] = IntRange::get(8, !operand.isSigned);
  requireRange("zero point", zeroPoint, min, max);
}

void Verifier::checkPlace(const Operand &operand) {
  auto [height, width, depth] = operand.shape;
  bool isBricked = operand.layout == Layout::NHCWB16;
  int64_t alignment = isBricked ? 16 : operand.elementBytes;
  requireMultiple("y stride", operand.strideY, alignment);
  if (isBricked)
    requireMultiple("brick stride", operand.strideC, alignment);
  else
    requireMultiple("x stride", operand.strideX, alignment);

  bool hasRight = width > operand.width0;
  std::array isUsed = {true, hasRight, height > operand.height0,
                       hasRight && height > operand.height1};
  if (operand.hasThreeTiles) {
    require(operand.height0 <= operand.height1,
            "tile 2 starts at row {0}, above tile 1 at row {1}",
            operand.height1, operand.height0);
    isUsed = {true, height > operand.height0, height > operand.height1, false};
  }
  for (auto [base, used] : zip_equal(operand.bases, isUsed))
    if (used)
      requireMultiple("base", base, alignment);
}

void Verifier::checkOperand(const Operand &operand) {
  require(operand.isSigned || operand.elementBytes < 4,
          "{0}-bit data must be signed", 8 * operand.elementBytes);
  checkZeroPoint(operand);
  // The windows may lie wholly in the padding.
  int64_t least = &operand == &op.ifm && isWindowed(op.kind) ? 0 : 1;
  requireRange("height", operand.shape.height, least, limits.extent);
  requireRange("width", operand.shape.width, least, limits.extent);
  requireRange("depth", operand.shape.depth, 1, limits.extent);
  if (operand.isInMemory())
    checkPlace(operand);
  else if (operand.isChained())
    requireRange("chaining buffer", operand.buffer, 0,
                 U85Target::numChainingBuffers - 1);
}

void Verifier::checkStorage() {
  unsigned numScalars = 0;
  for (const Operand *input : op.getInputs()) {
    require(input->isInMemory() || isElementwise(op.kind),
            "only an elementwise operation takes a chained input or a scalar");
    if (input->storage == Storage::None && input->elementBytes <= 4) {
      ++numScalars;
      requireElement("scalar", op.scalar, *input);
    }
  }
  require(numScalars < 2, "both inputs are the scalar");
  require(!op.ofm.isChained() || op.ofm.elementBytes <= 4,
          "64-bit data cannot be chained");

  bool isStored = op.ofm.storage != Storage::None;
  if (op.accumulators.areWithheld)
    require(!isStored, "withheld accumulators are also written out");
  else
    require(isStored || op.shape.getNumElements() == 1,
            "an OFM without storage must be the single element that a branch "
            "tests");
}

void Verifier::checkInputTypes() {
  bool takesInt32 =
      isElementwise(op.kind) ||
      is_contained({Kind::MaxPool, Kind::MinPool, Kind::ReduceSum}, op.kind);
  require(!op.readsIfm() || op.ifm.elementBytes <= (takesInt32 ? 4 : 2),
          "this kind of operation takes no {0}-bit input",
          8 * op.ifm.elementBytes);
  if (isBinary(op.kind) || op.kind == Kind::MatMul)
    require(op.ifm2.hasTypeOf(op.ifm),
            "IFM2 must have the size and the signedness of the IFM");
  if (op.ifm.isUInt16() && (op.kind == Kind::Mul || op.kind == Kind::MatMul))
    require(op.ifm.zeroPoint && op.ifm2.zeroPoint,
            "a product of uint16 data needs both zero points at 32768");
  require(op.ofm.elementBytes < 8 || !isElementwise(op.kind),
          "an elementwise operation has no 64-bit output");
}

void Verifier::checkOrientation() {
  if (op.axisOrder != naturalOrder) {
    require(!op.reversedAxis, "the OFM is both transposed and reversed");
    require(!isResize(op.kind), "a resize cannot transpose");
    require(!isElementwise(op.kind) || op.axisOrder[2] == 1,
            "an elementwise operation transposes only to HCW or CHW");
  }
  require(!op.reversedAxis || !isElementwise(op.kind),
          "an elementwise operation cannot reverse");
}

//===----------------------------------------------------------------------===//
// Convolutions, pools and resizes
//===----------------------------------------------------------------------===//

void Verifier::checkWindow() {
  const Window &window = op.window;
  for (int64_t stride : {window.strideY, window.strideX}) {
    requireRange("stride", stride, 1, limits.stride);
    require(op.upscale == Upscale::None || stride == 1,
            "upscaling needs stride 1, not {0}", stride);
  }
  for (int64_t dilation : {window.dilationY, window.dilationX})
    requireRange("dilation", dilation, 1,
                 hasWeightStream(op.kind) ? limits.dilation : 1);
  for (int64_t padding : {op.padding.bottom, op.padding.right})
    requireRange("padding", padding, 0, limits.paddingAfter);
  require(op.kind == Kind::Conv || op.traversal == Traversal::DepthFirst,
          "only a convolution can run part-kernel-first");
  if (op.kind == Kind::MatMul)
    require(window == Window() && op.padding.isZero() &&
                op.upscale == Upscale::None,
            "weights in IFM2 need a 1x1 kernel without stride, padding or "
            "upscaling");
}

void Verifier::checkPool() {
  const Window &window = op.window;
  bool isExtreme = op.kind == Kind::MaxPool || op.kind == Kind::MinPool;
  require(!isExtreme || op.upscale != Upscale::Zeros,
          "a maximum or a minimum takes no inserted zeros");
  if (op.kind == Kind::ReduceSum || isArgMax(op.kind))
    require(op.upscale == Upscale::None, "this kind of pool cannot upscale");

  if (op.kind == Kind::AveragePool) {
    requireRange("average pool's kernel size",
                 std::max(window.height, window.width), 1,
                 limits.paddedAveragePool);
    require(!op.scales, "an average pool takes no scale stream");
  } else if (op.kind == Kind::ReduceSum) {
    require(op.shape.depth == 1,
            "a sum over the channels has OFM depth 1, not {0}", op.shape.depth);
    require(op.accumulators.bits == 32,
            "a sum over the channels has 32-bit accumulators");
  } else if (isArgMax(op.kind)) {
    bool isAlongX = op.kind == Kind::ArgMaxX;
    require((isAlongX ? window.height : window.width) == 1 &&
                op.padding.isZero(),
            "an arg-max takes a single row or column, without padding");
    requireRange("arg-max's length", window.height * window.width, 1,
                 longestArgMax);
    // The low half of the accumulator holds the value, in an unknown form.
    require(!op.scales && op.ofmScale.multiplier == 1 &&
                op.ofmScale.shift >= 16 &&
                op.ofmScale.rounding == RoundingMode::Floor,
            "the result of an arg-max is unknown unless it is shifted down by "
            "16 bits or more, with floor rounding");
  }
}

void Verifier::checkAccumulators() {
  const Accumulators &accumulators = op.accumulators;
  bool isCarried =
      accumulators.areWithheld || accumulators.start != Start::Reset;
  require(!isCarried || (op.kind != Kind::AveragePool && !isArgMax(op.kind)),
          "an average or an arg-max cannot share its accumulators");
  require(op.kind != Kind::Rescale || accumulators.start != Start::Reset,
          "a pool of mode NONE needs accumulators that are kept or loaded");
  if (accumulators.start != Start::Load)
    return;
  require(op.kind != Kind::MatMul, "IFM2 holds both weights and accumulators");
  require(op.ifm2.elementBytes == (accumulators.bits == 48 ? 8 : 4),
          "{0}-bit accumulators cannot be loaded from {1}-bit data",
          accumulators.bits, 8 * op.ifm2.elementBytes);
}

void Verifier::checkResize() {
  require(op.ifm.zeroPoint == 0, "a resize takes no zero point");
  require(
      op.ofmScale.multiplier == 1 && op.ofmScale.shift >= 16,
      "a resize needs multiplier 1 and a shift of 16 or more, not {0} and {1}",
      op.ofmScale.multiplier, op.ofmScale.shift);
  for (auto [axis, sampling] : enumerate(op.sampling)) {
    auto [divisor, step, offset] = sampling;
    requireRange("resize divisor", divisor, 1, 2048);
    requireRange("resize step", step, 0,
                 U85Target::mostPixelsPerStep * divisor - 1);
    requireRange("resize offset", offset, -divisor, divisor - 1);
    if (hasFailed())
      return;
    int64_t last =
        divideFloorSigned(offset + (op.shape[axis] - 1) * step, divisor);
    StringRef name = axis == 0 ? "row" : "column";
    require(last < op.ifm.shape[axis],
            "the resize samples {0} {1} of an IFM that has {2}", name, last,
            op.ifm.shape[axis]);
    require(axis == 0 || op.ifm.shape.width <= last + 2,
            "the IFM has {0} columns, but the resize's last tap is column {1}",
            op.ifm.shape.width, last + 1);
  }
}

//===----------------------------------------------------------------------===//
// Scaling and streams
//===----------------------------------------------------------------------===//

void Verifier::checkScales() {
  for (const RoundedScale &scale : {op.ifmScale, op.ifm2Scale, op.ofmScale})
    requireRange("double rounding shift", scale.headroom, 0, 30);
  require(!op.scales || isWindowed(op.kind),
          "only a convolution or a pool takes a scale stream");
  require(!op.scales || op.kind != Kind::MatMul,
          "weights in IFM2 take no scale stream");
  if (op.scales) {
    checkStream("scale stream's", *op.scales);
    requireRange("scale stream's length", op.scales->length,
                 op.shape.depth * U85Target::scaleRecordBytes, maxUIntN(20));
  } else if (isWindowed(op.kind) && op.accumulators.bits == 48 &&
             !op.accumulators.areWithheld && op.kind != Kind::AveragePool) {
    requireRange("multiplier for 48-bit accumulators", op.ofmScale.multiplier,
                 0, INT16_MAX);
  }

  if (op.kind != Kind::Div)
    return;
  auto isOne = [](Scale scale) {
    return scale.multiplier == uint64_t(1) << scale.shift;
  };
  require(isOne(op.ifmScale) && isOne(op.ifm2Scale) && isOne(op.ofmScale) &&
              !op.ifm.zeroPoint && !op.ifm2.zeroPoint && !op.ofm.zeroPoint,
          "a division takes neither scales nor zero points");
}

void Verifier::checkActivation() {
  require(!op.isClamped || op.activationMin <= op.activationMax,
          "clamp {0}..{1} is empty", op.activationMin, op.activationMax);
  if (op.table == TableKind::None)
    return;
  require(op.ofm.elementBytes == getResultBytes(op.table),
          "the table gives {0} bits, but the OFM has {1}",
          8 * getResultBytes(op.table), 8 * op.ofm.elementBytes);
  requireRange("table slot", op.tableSlot, 0,
               U85Target::tableMemoryBytes / op.getTableSpan().length - 1);
}

void Verifier::checkStream(StringRef name, const Span &stream) {
  require(stream.length > 0, "the {0} length is 0", name);
  require(stream.offset % U85Target::streamAlignment == 0 &&
              stream.length % U85Target::streamAlignment == 0,
          "the {0} offset {1} and length {2} must be multiples of {3}", name,
          stream.offset, stream.length, U85Target::streamAlignment);
}

void Verifier::checkWeights() {
  require(op.kind == Kind::Conv || (!op.hasFastWeights && !op.hasSparseWeights),
          "a depthwise convolution takes neither fast nor sparse weights");
  for (const Span &stream : op.weights)
    checkStream("weight stream's", stream);
}

Error Verifier::verify() {
  for (const Operand *input : op.getInputs())
    checkOperand(*input);
  checkOperand(op.ofm);
  checkStorage();
  checkInputTypes();
  checkOrientation();
  if (isWindowed(op.kind)) {
    checkWindow();
    checkAccumulators();
  } else {
    require(op.upscale == Upscale::None && !op.accumulators.areWithheld,
            "only a convolution or a pool can upscale, or withhold its output");
  }
  if (hasWeightStream(op.kind))
    checkWeights();
  else if (isPool(op.kind))
    checkPool();
  else if (isResize(op.kind))
    checkResize();
  checkScales();
  checkActivation();
  return hasFailed() ? getError() : checkBlock(target, op);
}

Error u85::verify(const U85Target &target, const KernelOperation &op) {
  return Verifier(target, op).verify();
}

Error u85::verify(const Dma &dma) {
  Checker check;
  check.require(dma.length > 0 && dma.numRuns > 0 && dma.numPlanes > 0,
                "the copy has {0} planes of {1} runs of {2} bytes, so is empty",
                dma.numPlanes, dma.numRuns, dma.length);
  check.require(std::max(dma.numRuns, dma.numPlanes) <= Dma::mostRuns,
                "the copy has more than {0} runs or planes", Dma::mostRuns);
  check.require(!dma.source.isIndexed || !dma.destination.isIndexed,
                "both sides of the copy are indexed");
  if (dma.destination.region == tableRegion) {
    check.require(dma.isContiguous(), "a table is loaded as a single run");
    check.requireMultiple("table's offset", dma.destination.offset, 16);
    check.requireMultiple("table's length", dma.length, 16);
  }
  return check.getError();
}
