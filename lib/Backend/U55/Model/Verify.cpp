//===- Verify.cpp - What one command may ask ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// "Unproven" marks what the registers can say but Arm's compiler is not known
// to rely on. Our own streams have none of it. Another compiler's may, where
// the formulas that we know cover the setting.
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Errors.h"
#include "Support/IntRange.h"
#include "U55Target.h"

using namespace llvm;
using namespace ethosu::u55;

using Kind = OperationKind;

static void requireSpan(Checker &check, const U55Target &target,
                        const Span &span, int64_t alignment) {
  int64_t size = span.region == shramRegion ? target.getShramBytes()
                                            : target.getLimits().regionBytes;
  check.requireRange("length", span.length, 1, size - 1);
  check.requireRange("offset", span.offset, 0, size - span.length);
  check.requireMultiple("length", span.length, alignment);
  check.requireMultiple("offset", span.offset, alignment);
}

static void requireElement(Checker &check, StringRef what, int64_t value,
                           unsigned bytes, bool isSigned) {
  auto [min, max] = ethosu::IntRange::get(8 * bytes, !isSigned);
  check.requireRange(what, value, min, max);
}

static bool isOne(const Scale &scale) {
  return scale.shift < 32 && scale.multiplier == 1u << scale.shift;
}

namespace {
class Verifier : Checker {
public:
  Verifier(const U55Target &target, const KernelOperation &op, bool needsProof)
      : target(target), limits(target.getLimits()), op(op),
        needsProof(needsProof) {}

  Error verify();

private:
  /// For a setting whose meaning is clear, whether or not it is proven.
  void requireProof(bool isProven, const char *format, auto... values) {
    require(isProven || !needsProof, format, values...);
  }

  void checkType(const FeatureMap &map);
  void checkTiles(const FeatureMap &map);
  void checkStrides(const FeatureMap &map);
  void checkMap(const FeatureMap &map);
  void checkWindow();
  void checkKernelSize();
  void checkShapes();
  void checkOperandTypes();
  void checkOutputScale();
  void checkOperandScaling();
  void checkActivation();
  void checkStreams(ArrayRef<Span> streams, bool areRead, int64_t channelBytes);
  Error checkBlock();

  const U55Target &target;
  const Limits &limits;
  const KernelOperation &op;
  bool needsProof;
};
} // namespace

//===----------------------------------------------------------------------===//
// Feature maps
//===----------------------------------------------------------------------===//

void Verifier::checkType(const FeatureMap &map) {
  require(is_contained({1u, 2u, 4u}, map.elementBytes),
          "elements of {0} bytes do not exist", map.elementBytes);
  if (hasFailed())
    return;
  require(map.isSigned || map.elementBytes < 4, "32-bit data must be signed");
  bool isOfm = &map == &op.ofm;
  if (map.zeroPoint == 0)
    return;
  require(isOfm ? isClamped(op) : map.elementBytes < 4,
          "zero point {0} is unproven for 32-bit data", map.zeroPoint);
  requireProof(isOfm || map.elementBytes == 1,
               "zero point {0} is unproven for 16-bit data", map.zeroPoint);
  requireElement(*this, "zero point", map.zeroPoint,
                 std::min(map.elementBytes, 2u), map.isSigned);
}

void Verifier::checkTiles(const FeatureMap &map) {
  requireRange("tile width", map.width0, 1, limits.extent);
  requireRange("tile height", map.height0, 1, limits.extent);
  requireRange("tile height", map.height1, 1, limits.extent);
  bool hasRight = map.shape.width > map.width0;
  bool hasBottom = map.shape.height > map.height0;
  if (hasRight) {
    requireProof(
        &map == &op.ifm && op.kind == Kind::Depthwise &&
            map.layout == Layout::NHCWB16,
        "tiles side by side (width {0}, tile width {1}) are proven only "
        "for the NHCWB16 input of a depthwise convolution",
        map.shape.width, map.width0);
    requireProof(map.height0 == map.height1,
                 "tiles of different heights, {0} and {1}, are unproven",
                 map.height0, map.height1);
  }

  bool isUsed[] = {true, hasRight, hasBottom, hasRight && hasBottom};
  int64_t alignment = map.layout == Layout::NHWC ? map.elementBytes : 16;
  for (auto [base, used] : zip(map.bases, isUsed)) {
    requireRange("base", base, 0, limits.regionBytes - 1);
    if (used)
      requireMultiple("base", base, alignment);
  }
}

void Verifier::checkStrides(const FeatureMap &map) {
  struct Axis {
    StringRef name;
    int64_t size, stride;
  };
  bool isBricked = map.layout == Layout::NHCWB16;
  Axis inner = {"x stride", map.shape.width, map.strideX};
  Axis outer = {"y stride", map.shape.height, map.strideY};
  int64_t run = map.shape.depth * map.elementBytes;
  if (isBricked) {
    inner = {"brick stride", ceilDiv(map.shape.depth, brickDepth), map.strideC};
    run = brickDepth * map.elementBytes * std::min(map.shape.width, map.width0);
  } else if (&map == &op.ofm && op.kind == Kind::AveragePool) {
    // This is how tensors are transposed and reversed.
    inner.stride = std::abs(inner.stride);
    outer.stride = std::abs(outer.stride);
    if (inner.stride > outer.stride)
      std::swap(inner, outer);
  }

  for (auto [name, size, stride] : {inner, outer}) {
    int64_t limit = limits.regionBytes / 2;
    requireRange(name, stride, -limit, limit - 1);
    requireMultiple(name, stride, isBricked ? 16 : map.elementBytes);
    requireProof(size == 1 || stride >= run,
                 "{0} {1} is below the {2} bytes that it steps over; zero, "
                 "negative, overlapping and swapped strides are unproven",
                 name, stride, run);
    if (hasFailed())
      return;
    run += (size - 1) * stride;
  }
}

void Verifier::checkMap(const FeatureMap &map) {
  checkType(map);
  requireRange("height", map.shape.height, 1, limits.extent);
  requireRange("width", map.shape.width, 1, limits.extent);
  requireRange("depth", map.shape.depth, 1, limits.extent);
  requireRange("region", map.region, 0, numRegions - 1);
  if (hasFailed())
    return;
  checkTiles(map);
  checkStrides(map);
}

//===----------------------------------------------------------------------===//
// Geometry
//===----------------------------------------------------------------------===//

void Verifier::checkKernelSize() {
  int64_t height = op.window.getDilatedHeight();
  int64_t width = op.window.getDilatedWidth();
  bool isPool = !hasWeights(op.kind);
  requireRange("kernel height", height, 1,
               isPool ? limits.poolHeight : limits.kernelHeight);
  requireRange("kernel area", height * width, 1,
               isPool ? limits.poolArea : limits.kernelArea);
  if (isPool && op.kind != Kind::MaxPool && !op.padding.isZero())
    requireRange("padded average pool's kernel size", std::max(height, width),
                 1, limits.paddedAveragePool);

  auto checkPadding = [&](StringRef side, int64_t padding, int64_t limit,
                          int64_t kernel) {
    requireRange(side, padding, 0, limit);
    requireProof(padding < kernel, "{0} {1} is unproven for a kernel of {2}",
                 side, padding, kernel);
  };
  checkPadding("top padding", op.padding.top, limits.paddingBefore, height);
  checkPadding("left padding", op.padding.left, limits.paddingBefore, width);
  checkPadding("bottom padding", op.padding.bottom, limits.paddingAfter,
               height);
  checkPadding("right padding", op.padding.right, limits.paddingAfter, width);
}

void Verifier::checkWindow() {
  const Window &window = op.window;
  require(op.kind == Kind::Conv || op.traversal == Traversal::DepthFirst,
          "only a convolution can run part-kernel-first");
  if (isElementwise(op.kind))
    return require(window == Window() && op.padding.isZero() &&
                       op.upscale == Upscale::None,
                   "an elementwise operation has no window, padding or "
                   "upscaling");
  for (int64_t stride : {window.strideY, window.strideX}) {
    requireRange("stride", stride, 1, limits.stride);
    require(op.upscale == Upscale::None || stride == 1,
            "upscaling with stride {0} is unproven", stride);
  }
  for (int64_t dilation : {window.dilationY, window.dilationX})
    requireRange("dilation", dilation, 1,
                 hasWeights(op.kind) ? limits.dilation : 1);
  checkKernelSize();
}

void Verifier::checkShapes() {
  const Shape &ifm = op.ifm.shape, &ofm = op.ofm.shape;
  int64_t factor = op.upscale == Upscale::None ? 1 : 2;
  static constexpr StringLiteral names[] = {"rows", "columns"};
  for (auto [axis, name] : enumerate(names)) {
    int64_t reach = op.getReach(axis);
    require(reach % factor == 0,
            "upscaling to an odd number of {0}, {1}, is unproven", name, reach);
    require(reach == factor * ifm[axis],
            "the windows reach {0} {1}, but the IFM gives {2}", reach, name,
            factor * ifm[axis]);
  }
  require(isReducing(op.kind) || ifm.depth == ofm.depth,
          "IFM depth {0} differs from OFM depth {1}", ifm.depth, ofm.depth);
  require(op.kind != Kind::ReduceSum || ofm.depth == 1,
          "a sum over the channels has OFM depth 1, not {0}", ofm.depth);
  if (op.hasIfm2Tensor())
    for (unsigned axis = 0; axis < 3; ++axis)
      require(is_contained({int64_t(1), ofm[axis]}, op.ifm2.shape[axis]),
              "IFM2's size {0} does not broadcast to the OFM's {1}",
              op.ifm2.shape[axis], ofm[axis]);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

void Verifier::checkOperandTypes() {
  unsigned bits = 8 * op.ifm.elementBytes;
  bool needsWide = is_contained({Kind::Shr, Kind::Shl, Kind::Clz}, op.kind);
  bool takesEither =
      is_contained({Kind::ReduceSum, Kind::Mul, Kind::Add, Kind::Sub}, op.kind);
  require(takesEither || needsWide == (bits == 32),
          "this kind of operation takes no {0}-bit input", bits);
  require(!needsWide || op.kind == Kind::Shr || op.ofm.elementBytes == 4,
          "SHL and CLZ cannot narrow to {0} bits", 8 * op.ofm.elementBytes);
  require(op.kind != Kind::ReduceSum || bits < 32 ||
              op.ifm.layout == Layout::NHWC,
          "a sum over 32-bit channels needs an NHWC input");
  if (!isBinary(op.kind))
    return require(!op.scalar && !op.reversed,
                   "only a binary operation has a second operand");

  require(op.ifm2.elementBytes == op.ifm.elementBytes &&
              op.ifm2.isSigned == op.ifm.isSigned,
          "IFM2 must have the size and the signedness of the IFM");
  if (op.scalar) {
    require(bits < 32, "a scalar is unproven for 32-bit data; use a tensor");
    requireElement(*this, "scalar", *op.scalar, op.ifm.elementBytes,
                   op.ifm.isSigned);
  }
}

void Verifier::checkOutputScale() {
  require(op.rounding != Rounding::Truncate &&
              op.operandRounding != Rounding::Truncate,
          "truncating rounding is unproven");
  if (!op.ofmScale)
    return require(!is_contained({Kind::Mul, Kind::Add, Kind::Sub,
                                  Kind::LeakyRelu, Kind::Abs},
                                 op.kind),
                   "this kind of operation needs an OFM scale");

  auto [multiplier, shift] = *op.ofmScale;
  requireRange("OFM shift", shift, 0, 63);
  require(!hasWeights(op.kind),
          "a convolution without scale streams is unproven");
  require(!is_contained({Kind::Min, Kind::Max, Kind::Shr, Kind::Shl, Kind::Clz},
                        op.kind),
          "an OFM scale is unproven for MIN, MAX, SHR, SHL and CLZ");
  require(op.kind != Kind::AveragePool || op.padding.isZero() ||
              isOne(*op.ofmScale),
          "OFM scale {0} >> {1} is unproven for a padded average pool",
          multiplier, shift);
  bool widens =
      isElementwise(op.kind) && op.ifm.elementBytes < 4 && !isClamped(op);
  require(!widens || multiplier == 1 || isOne(*op.ofmScale),
          "OFM scale {0} >> {1} is unproven when widening to 32 bits",
          multiplier, shift);
}

void Verifier::checkOperandScaling() {
  if (op.kind != Kind::Add && op.kind != Kind::Sub)
    return;
  bool isWide = op.ifm.elementBytes == 4;
  if (op.operandScaling != OperandScaling::Factors) {
    require(!isWide, "32-bit operands cannot be scaled");
    return requireRange("operand shift", op.operandScale.shift, 0, 63);
  }
  for (uint32_t factor : {op.operandScale.multiplier, op.factorB}) {
    requireRange("operand factor", factor, 0, UINT16_MAX);
    require(!isWide || factor == 1,
            "operand factor {0} is unproven for 32-bit data", factor);
  }
}

void Verifier::checkActivation() {
  unsigned bytes = op.ofm.elementBytes;
  bool hasTable = op.activation == Activation::Table;
  require(
      op.int8TableIndex == (hasTable && bytes == 4),
      "an int8 index is forced for tables of 32-bit entries, and no others");
  if (hasTable) {
    TableMemory memory = target.getTableMemory();
    requireRange("table slot", op.tableSlot, 0, memory.numSlots - 1);
    requireMultiple("table slot", op.tableSlot,
                    op.getTableBytes() / memory.slotBytes);
  } else if (op.activation != Activation::None) {
    require(bytes == 2 && op.ofm.isSigned,
            "built-in tanh and sigmoid are proven only for int16");
  }
  if (!isClamped(op))
    return;
  for (int32_t bound : {op.activationMin, op.activationMax})
    requireElement(*this, "clamp", bound, std::min(bytes, 2u), op.ofm.isSigned);
  require(op.activationMin <= op.activationMax, "clamp {0}..{1} is empty",
          op.activationMin, op.activationMax);
}

//===----------------------------------------------------------------------===//
// Streams and blocks
//===----------------------------------------------------------------------===//

/// `channelBytes` is 0 if the streams are compressed.
void Verifier::checkStreams(ArrayRef<Span> streams, bool areRead,
                            int64_t channelBytes) {
  unsigned expected = areRead ? target.getNumCores() : 0;
  require(streams.size() == expected, "{0} streams are given, and {1} are read",
          streams.size(), expected);
  for (auto [core, stream] : enumerate(streams)) {
    int64_t depth = target.getCoreDepth(op.ofm.shape.depth, core);
    if (depth == 0) {
      require(stream.length == 0, "an idle core is given {0} bytes",
              stream.length);
      continue;
    }
    requireRange("region", stream.region, 0, numRegions - 1);
    require(stream.region == streams[0].region,
            "the cores' streams lie in different regions, {0} and {1}",
            streams[0].region, stream.region);
    requireSpan(*this, target, stream, U55Target::streamAlignment);
    requireRange("length", stream.length, depth * channelBytes,
                 maxUIntN(channelBytes ? 20 : 32));
  }
}

Error Verifier::checkBlock() {
  requireRange("BLOCKDEP", op.blockDependency, 0,
               target.getConcurrency().maxBlockDependency);
  // Narrower accumulators are legal, for as long as the sums fit.
  require(op.shram.accumulator <= U55Target::getSafeAccumulator(op),
          "40-bit accumulators are proven only for sums of 16-bit inputs");
  auto layout = target.layOutShram(op, op.shram.accumulator);
  // Arm's compiler may give an IFM2 of one element no banks, as if a scalar.
  if (!layout && !needsProof && op.hasIfm2Tensor() &&
      op.ifm2.shape.getNumElements() == 1) {
    consumeError(layout.takeError());
    KernelOperation withScalar = op;
    withScalar.scalar = 0;
    return target.layOutShram(withScalar).takeError();
  }
  if (!layout)
    return layout.takeError();
  // One row needs fewer accumulators, but Arm's compiler gives a last stripe of
  // one row the layout of the taller stripes before it.
  if (op.shram.accumulatorStart < layout->accumulatorStart &&
      op.ofm.shape.height == 1) {
    KernelOperation taller = op;
    taller.ofm.shape.height = 2;
    *layout =
        expectedToOptional(target.layOutShram(taller, op.shram.accumulator))
            .value_or(*layout);
  }
  auto requireBank = [&](StringRef what, unsigned ShramLayout::*bank) {
    require(op.shram.*bank == (*layout).*bank,
            "SHRAM layout: {0} at bank {1}, but the block calls for {2}", what,
            op.shram.*bank, (*layout).*bank);
  };
  requireBank("the inputs end", &ShramLayout::inputEnd);
  requireBank("the accumulators start", &ShramLayout::accumulatorStart);
  if (op.hasIfm2Tensor()) {
    // Arm's compiler has also split the banks evenly between the two inputs.
    StringRef what = "SHRAM layout: IFM2's first bank";
    unsigned banks = layout->input2Start - U55Target::outputBanks;
    requireRange(what, op.shram.input2Start, layout->input2Start,
                 layout->inputEnd - banks);
    requireMultiple(what, op.shram.input2Start, 2);
  }
  return getError();
}

Error Verifier::verify() {
  // Each step relies on those before it.
  const std::pair<StringLiteral, void (*)(Verifier &)> steps[] = {
      {"", [](Verifier &v) { v.checkWindow(); }},
      {"OFM ", [](Verifier &v) { v.checkMap(v.op.ofm); }},
      {"IFM ", [](Verifier &v) { v.checkMap(v.op.ifm); }},
      {"IFM2 ",
       [](Verifier &v) {
         if (v.op.hasIfm2Tensor())
           v.checkMap(v.op.ifm2);
         else if (v.op.scalar)
           v.checkType(v.op.ifm2);
       }},
      {"",
       [](Verifier &v) {
         v.checkShapes();
         v.checkOperandTypes();
         v.checkOutputScale();
         v.checkOperandScaling();
         v.checkActivation();
       }},
      {"weights: ",
       [](Verifier &v) {
         v.checkStreams(v.op.weights, hasWeights(v.op.kind), 0);
       }},
      {"scales: ",
       [](Verifier &v) {
         v.checkStreams(v.op.scales, readsScaleStreams(v.op),
                        U55Target::scaleRecordBytes);
       }},
  };
  for (auto [subject, step] : steps) {
    step(*this);
    if (hasFailed())
      return getError(subject);
  }
  return checkBlock();
}

Error U55Target::verify(const KernelOperation &op) const {
  return Verifier(*this, op, /*needsProof=*/true).verify();
}

Error U55Target::verifyMeaning(const KernelOperation &op) const {
  return Verifier(*this, op, /*needsProof=*/false).verify();
}

Error U55Target::verify(const Dma &dma) const {
  const auto &[source, destination] = dma;
  bool toShram = destination.region == shramRegion;
  int64_t alignment = config.isU65 ? 1 : 16;
  Checker check;
  check.requireRange("region", source.region, 0, numRegions - 1);
  requireSpan(check, *this, source, alignment);
  if (check.hasFailed())
    return check.getError("DMA source ");

  check.requireRange("region", destination.region, 0, shramRegion);
  check.require(destination.length == source.length,
                "length {0} differs from the source's {1}", destination.length,
                source.length);
  requireSpan(check, *this, destination, toShram ? 16 : alignment);
  check.require(!toShram || destination.offset >= getTableMemory().offset,
                "offset {0} in SHRAM is below the tables, which is unproven",
                destination.offset);
  return check.getError("DMA destination ");
}
