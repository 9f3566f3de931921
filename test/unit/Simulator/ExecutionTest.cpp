//===- ExecutionTest.cpp - What the simulator computes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bench.h"
#include "EthosU-c/Simulator.h"

#include <random>

using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::u55::test;
using hw::Layout;
using hw::Rounding;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t secondInput = 1 << 15, output = 1 << 16;

/// An operation on one pixel of `depth` channels.
static KernelOperation makeVectorOp(Kind kind, int64_t depth,
                                    unsigned inputBytes, unsigned outputBytes) {
  hw::Shape shape = {1, 1, depth};
  return makeOp(kind, makeMap(0, shape, inputBytes),
                makeMap(output, shape, outputBytes),
                isBinary(kind) ? makeMap(secondInput, shape, inputBytes)
                               : hw::FeatureMap());
}

template <typename Entry>
static std::vector<uint8_t> makeTable(int size, auto getEntry) {
  std::vector<uint8_t> bytes;
  for (int i = 0; i < size; ++i)
    for (size_t byte = 0; byte < sizeof(Entry); ++byte)
      bytes.push_back(getEntry(i) >> 8 * byte);
  return bytes;
}

namespace {
class Execution : public testing::TestWithParam<std::string>, protected Bench {
protected:
  Execution() : Bench(GetParam()) {}

  /// Runs `op` after the commands so far, and then forgets it.
  std::string attempt(const KernelOperation &op, const Values &ifm,
                      const Values &ifm2 = {}) {
    put(op.ifm, ifm);
    if (op.hasIfm2Tensor())
      put(op.ifm2, ifm2);
    issue(op);
    std::string error = run();
    commands.pop_back();
    return error;
  }
  Values compute(const KernelOperation &op, const Values &ifm,
                 const Values &ifm2 = {}) {
    EXPECT_EQ(attempt(op, ifm, ifm2), "");
    return get(op.ofm);
  }
};
} // namespace

INSTANTIATE_TEST_SUITE_P(Npus, Execution, testing::ValuesIn(getAllNpus()));

//===----------------------------------------------------------------------===//
// Convolutions and pools
//===----------------------------------------------------------------------===//

/// The definition of a convolution's sum for one output.
static int64_t convolveAt(const KernelOperation &op, const Values &input,
                          llvm::ArrayRef<int16_t> weights, hw::Shape at) {
  auto [height, width, depth] = op.ifm.shape;
  WeightFormat format = getWeightFormat(op);
  int64_t factor = op.upscale == hw::Upscale::None ? 1 : 2;
  int64_t count = format.getNumWeights() / format.outputDepth, sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    int64_t tap = i / format.inputDepth;
    int64_t y = at.height * op.window.strideY - op.padding.top +
                tap / op.window.width * op.window.dilationY;
    int64_t x = at.width * op.window.strideX - op.padding.left +
                tap % op.window.width * op.window.dilationX;
    if (y < 0 || x < 0 || y >= height * factor || x >= width * factor ||
        (op.upscale == hw::Upscale::Zeros && (y | x) & 1))
      continue;
    int64_t pixel = y / factor * width + x / factor;
    int64_t channel = format.depthwise ? at.depth : i % depth;
    sum += (input[pixel * depth + channel] - op.ifm.zeroPoint) *
           weights[at.depth * count + i];
  }
  return sum;
}

/// A convolution with a 32-bit output, whose IFM may be a rolling buffer.
static KernelOperation drawConvolution(auto draw) {
  KernelOperation op;
  op.upscale = hw::Upscale(std::max(draw(-2, 2), 0));
  int factor = op.upscale == hw::Upscale::None ? 1 : 2;
  int maxStride = factor == 1 ? 3 : 1;
  op.window = {draw(1, 3),         draw(1, 3), draw(1, maxStride),
               draw(1, maxStride), draw(1, 2), draw(1, 2)};
  op.padding = {draw(0, op.window.height - 1), draw(0, op.window.width - 1),
                draw(0, op.window.height - 1), draw(0, op.window.width - 1)};
  op.ofm.shape = {draw(3, 4), draw(3, 4), draw(1, 35)};
  op.ofm.shape.height += op.getReach(0) % factor;
  op.ofm.shape.width += op.getReach(1) % factor;

  Kind kind = draw(0, 1) ? Kind::Conv : Kind::Depthwise;
  hw::Shape shape = {op.getReach(0) / factor, op.getReach(1) / factor,
                     kind == Kind::Conv ? draw(1, 35) : op.ofm.shape.depth};
  hw::FeatureMap ifm = makeMap(0, shape, draw(1, 2), Layout(draw(0, 1)));
  ifm.zeroPoint = ifm.elementBytes == 1 ? draw(-128, 127) : 0;
  ifm.height0 = ifm.height1 = draw(1, 9);
  ifm.bases[2] = secondInput;

  KernelOperation result =
      makeOp(kind, ifm, makeMap(output, op.ofm.shape, 4, Layout(draw(0, 1))));
  result.window = op.window;
  result.padding = op.padding;
  result.upscale = op.upscale;
  result.traversal = hw::Traversal(kind == Kind::Conv && draw(0, 1));
  result.rounding = Rounding::Natural;
  return result;
}

TEST_P(Execution, ConvolutionsMatchTheirDefinition) {
  std::mt19937 random(target.getConfigWord());
  auto draw = [&](int low, int high) -> int {
    return low + random() % (high - low + 1);
  };
  for (int trial = 0; trial < 40; ++trial) {
    KernelOperation op = drawConvolution(draw);
    if (op.ifm.shape.height < 1 || op.ifm.shape.width < 1)
      continue;
    int limit = op.ifm.elementBytes == 1 ? 128 : 32768;
    Values input(op.ifm.shape.getNumElements());
    std::ranges::generate(input, [&] { return draw(-limit, limit - 1); });
    std::vector<int16_t> weights(getWeightFormat(op).getNumWeights());
    std::ranges::generate(weights, [&] { return draw(-255, 255); });
    std::vector<hw::ChannelScale> scales(op.ofm.shape.depth);
    for (auto &[bias, scale] : scales) {
      bias = draw(-1000, 1000);
      scale = {uint32_t(draw(1, 9)), 4};
    }
    setWeights(op, weights);
    setScales(op, scales);

    Values expected;
    for (int64_t y = 0; y < op.ofm.shape.height; ++y)
      for (int64_t x = 0; x < op.ofm.shape.width; ++x)
        for (int64_t c = 0; c < op.ofm.shape.depth; ++c) {
          int64_t sum = convolveAt(op, input, weights, {y, x, c});
          expected.push_back(
              ((sum + scales[c].bias) * scales[c].scale.multiplier + 8) >> 4);
        }
    ASSERT_EQ(compute(op, input), expected) << "trial " << trial;
  }
}

TEST_P(Execution, SumsBeyond32BitsNeedWideAccumulators) {
  KernelOperation op = makeOp(Kind::Conv, makeMap(0, {1, 1, 512}, 2),
                              makeMap(output, {1, 1, 1}, 2));
  setWeights(op, std::vector<int16_t>(512, 255));
  setScales(op, {{int64_t(1) << 38, {1 << 30, 54}}});
  // (2^38 - 2^15 * 512 * 255) / 2^24.
  EXPECT_THAT(compute(op, Values(512, -32768)), ElementsAre(16384 - 255));

  // The layout of narrow accumulators is that of a max pool's.
  KernelOperation pool = op;
  pool.kind = Kind::MaxPool;
  issue(op);
  getOp(0).shram = llvm::cantFail(target.layOutShram(pool));
  EXPECT_THAT(run(), HasSubstr("accumulator: a sum of -4278190080 overflows"));
}

TEST_P(Execution, WeightsThatCouldOverflowAreRefused) {
  KernelOperation op =
      makeOp(Kind::Conv, makeMap(0, {1, 1, 32640}), makeMap(output, {1, 1, 1}));
  setScales(op, {hw::ChannelScale()});
  std::vector<int16_t> weights(32640, 255);
  weights[0] = 127;
  setWeights(op, weights);
  EXPECT_EQ(attempt(op, {}), "");
  weights[0] = -128;
  setWeights(op, weights);
  EXPECT_THAT(attempt(op, {}), HasSubstr("accumulator: the absolute weights"));
}

TEST_P(Execution, CorruptWeightsAreRefused) {
  KernelOperation op = makeVectorOp(Kind::Depthwise, 1, 1, 1);
  setScales(op, {hw::ChannelScale()});
  setWeights(op, {3});
  EXPECT_THAT(compute(op, {5}), ElementsAre(15));
  constants[op.weights[0].offset] = 0xFF;
  EXPECT_THAT(attempt(op, {5}), HasSubstr("weights: "));
}

TEST_P(Execution, PaddedPoolsSeeOnlyRealElements) {
  for (const auto &[kind, expected] :
       {std::pair(Kind::MaxPool, Values{-3, -3, -3}),
        std::pair(Kind::AveragePool, Values{-6, -5, -4})}) {
    KernelOperation op =
        makeOp(kind, makeMap(0, {1, 3, 1}), makeMap(output, {1, 3, 1}));
    op.window = {1, 3};
    op.padding = {0, 1, 0, 1};
    op.rounding = Rounding::Natural;
    EXPECT_EQ(compute(op, {-8, -3, -4}), expected);
  }
}

TEST_P(Execution, PoolsScaleEachChannel) {
  KernelOperation op = makeOp(Kind::AveragePool, makeMap(0, {2, 1, 3}),
                              makeMap(output, {1, 1, 3}));
  op.window = {2, 1};
  setScales(op, {{1, {1, 0}}, {0, {3, 1}}, {-10, {2, 0}}});
  EXPECT_THAT(compute(op, {1, 2, 3, 4, 5, 6}), ElementsAre(6, 11, -2));
}

TEST_P(Execution, ReduceSumMustFitItsAccumulator) {
  KernelOperation op = makeOp(Kind::ReduceSum, makeMap(0, {1, 1, 3}, 4),
                              makeMap(output, {1, 1, 1}, 4));
  EXPECT_THAT(compute(op, {INT32_MAX - 3, 1, 2}), ElementsAre(INT32_MAX));
  EXPECT_THAT(attempt(op, {INT32_MAX - 3, 2, 2}), HasSubstr("accumulator: "));
}

TEST_P(Execution, OutputStridesTransposeAndReverse) {
  KernelOperation op = makeOp(Kind::AveragePool, makeMap(0, {2, 3, 1}),
                              makeMap(output + 1, {2, 3, 1}));
  op.ofm.strideY = -1;
  op.ofm.strideX = 2;
  compute(op, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(get(makeMap(output, {3, 2, 1})), ElementsAre(4, 1, 5, 2, 6, 3));
}

//===----------------------------------------------------------------------===//
// Elementwise operations
//===----------------------------------------------------------------------===//

TEST_P(Execution, DoubleRoundingDiffersFromNatural) {
  // A quarter of each: TFLite rounds 1/2 up and then 1/2 away from zero.
  KernelOperation op = makeVectorOp(Kind::AveragePool, 4, 1, 1);
  op.ofmScale = {1 << 30, 32};
  EXPECT_THAT(compute(op, {1, -1, 2, -2}), ElementsAre(1, 0, 1, -1));
  op.rounding = Rounding::Natural;
  EXPECT_THAT(compute(op, {1, -1, 2, -2}), ElementsAre(0, 0, 1, 0));
}

TEST_P(Execution, OutputIsOffsetAndClamped) {
  KernelOperation op = makeVectorOp(Kind::Mul, 3, 1, 1);
  op.ifm.isSigned = op.ifm2.isSigned = op.ofm.isSigned = false;
  op.ifm.zeroPoint = 200;
  op.ifm2.zeroPoint = 1;
  op.ofm.zeroPoint = 130;
  op.activationMin = 10;
  op.activationMax = 250;
  EXPECT_THAT(compute(op, {0, 203, 255}, {3, 5, 255}),
              ElementsAre(10, 142, 250));
}

TEST_P(Execution, SecondOperandIsBroadcastOrScalar) {
  KernelOperation op =
      makeOp(Kind::Sub, makeMap(0, {2, 1, 2}), makeMap(output, {2, 1, 2}),
             makeMap(secondInput, {2, 1, 1}));
  EXPECT_THAT(compute(op, {1, 2, 3, 4}, {10, 20}),
              ElementsAre(-9, -8, -17, -16));
  op.scalar = 12;
  op.ifm2.zeroPoint = 2;
  op.reversed = true;
  op.operandScale = {3, 0};
  op.factorB = 2;
  EXPECT_THAT(compute(op, {1, 2, 3, 4}), ElementsAre(28, 26, 24, 22));
}

TEST_P(Execution, OneOperandOfAnAdditionIsScaled) {
  for (auto [bytes, headroom] : {std::pair(1u, 20u), std::pair(2u, 15u)}) {
    // The chosen operand counts a quarter, and the other a half.
    KernelOperation op = makeVectorOp(Kind::Add, 1, bytes, bytes);
    op.operandScale = {1 << 30, 32 - headroom};
    op.ofmScale = {1, headroom};
    op.operandScaling = hw::OperandScaling::ScaleA;
    EXPECT_THAT(compute(op, {40}, {100}), ElementsAre(60));
    op.operandScaling = hw::OperandScaling::ScaleB;
    EXPECT_THAT(compute(op, {40}, {100}), ElementsAre(45));
  }
}

TEST_P(Execution, WideOperandsIgnoreTheMultiplierAndSaturate) {
  KernelOperation op = makeVectorOp(Kind::Mul, 3, 4, 4);
  op.ofmScale = {12345, 31};
  EXPECT_THAT(
      compute(op, {1 << 30, INT32_MIN, INT32_MIN}, {101, INT32_MIN, INT32_MAX}),
      ElementsAre(51, INT32_MAX, -INT32_MAX));
}

TEST_P(Execution, SelectsAndRectifies) {
  Values a = {-8, 5}, b = {3, -2};
  EXPECT_THAT(compute(makeVectorOp(Kind::Min, 2, 2, 2), a, b),
              ElementsAre(-8, -2));
  EXPECT_THAT(compute(makeVectorOp(Kind::Max, 2, 1, 1), a, b),
              ElementsAre(3, 5));
  KernelOperation op = makeVectorOp(Kind::Abs, 2, 2, 2);
  op.ofmScale = {3, 2};
  EXPECT_THAT(compute(op, a), ElementsAre(6, 4));
  op.kind = Kind::LeakyRelu;
  EXPECT_THAT(compute(op, a), ElementsAre(-6, 5));
}

TEST_P(Execution, ShiftsStayOnProvenGround) {
  EXPECT_THAT(compute(makeVectorOp(Kind::Clz, 3, 4, 4), {0, 1, -1}),
              ElementsAre(32, 31, 0));
  KernelOperation right = makeVectorOp(Kind::Shr, 2, 4, 1);
  right.rounding = Rounding::Natural;
  EXPECT_THAT(compute(right, {-6, 1000}, {2, 1}), ElementsAre(-1, 127));
  EXPECT_THAT(attempt(right, {1, 1}, {0, 32}), HasSubstr("unproven: a shift"));
  KernelOperation left = makeVectorOp(Kind::Shl, 1, 4, 4);
  EXPECT_THAT(compute(left, {-1}, {31}), ElementsAre(INT32_MIN));
  EXPECT_THAT(attempt(left, {1}, {31}), HasSubstr("unproven: 1 << 31"));
  EXPECT_THAT(attempt(left, {1}, {-1}), HasSubstr("unproven: a shift"));
}

//===----------------------------------------------------------------------===//
// Activations
//===----------------------------------------------------------------------===//

TEST_P(Execution, EightBitTablesAreIndexedFromTheMinimum) {
  loadTable(makeTable<uint8_t>(512, [](int i) { return i < 256 ? 0 : i / 4; }));
  KernelOperation op = makeVectorOp(Kind::AveragePool, 2, 1, 1);
  op.activation = hw::Activation::Table;
  op.tableSlot = 1;
  EXPECT_THAT(compute(op, {-128, 127}), ElementsAre(64, 127));
}

TEST_P(Execution, TablesWidenTo32Bits) {
  loadTable(makeTable<int32_t>(256, [](int i) { return -100000 * i; }));
  KernelOperation op = makeVectorOp(Kind::Sub, 2, 1, 4);
  op.activation = hw::Activation::Table;
  op.int8TableIndex = true;
  op.ofm.zeroPoint = op.activationMax = 127;
  op.activationMin = -128;
  EXPECT_THAT(compute(op, {5, -128}, {6, 127}), ElementsAre(-25400000, 0));
}

TEST_P(Execution, SixteenBitTablesInterpolate) {
  // Bases rise by 64 to just below the maximum, and every slope is 100.
  loadTable(
      makeTable<int16_t>(1024, [](int i) { return i % 2 ? 100 : 32 * i; }));
  KernelOperation op = makeVectorOp(Kind::AveragePool, 2, 2, 2);
  op.activation = hw::Activation::Table;
  EXPECT_THAT(compute(op, {-32768, 1}), ElementsAre(0, 16385));
  EXPECT_THAT(attempt(op, {0, 32767}), HasSubstr("unproven: entry 511"));
}

TEST_P(Execution, BuiltInFunctionsFollowTheRealOnes) {
  Values input;
  for (int64_t value = -32768; value < 32768; value += 61)
    input.push_back(value);
  KernelOperation op = makeVectorOp(Kind::AveragePool, input.size(), 2, 2);
  op.ofmScale = {6, 0};
  for (bool isTanh : {false, true}) {
    op.activation = isTanh ? hw::Activation::Tanh : hw::Activation::Sigmoid;
    for (auto [in, out] : llvm::zip_equal(input, compute(op, input))) {
      double x = in / 2048.0;
      EXPECT_NEAR(out, 32768 * (isTanh ? std::tanh(x) : 1 / (1 + std::exp(-x))),
                  1.5);
    }
  }
}

//===----------------------------------------------------------------------===//
// Repeated runs, and the C interface
//===----------------------------------------------------------------------===//

TEST_P(Execution, LaterRunsNoticeChangedMemory) {
  KernelOperation op = makeVectorOp(Kind::Depthwise, 1, 1, 1), other = op;
  setScales(op, {hw::ChannelScale()});
  setWeights(op, {3});
  setWeights(other, {4});
  put(op.ifm, {5});
  issue(op);
  Program program = llvm::cantFail(Program::create(getPayload()));
  auto rerun = [&] { return llvm::toString(program.run(getRegions())); };
  EXPECT_EQ(rerun(), "");

  ASSERT_EQ(op.weights[0].length, other.weights[0].length);
  std::copy_n(&constants[other.weights[0].offset], op.weights[0].length,
              &constants[op.weights[0].offset]);
  EXPECT_EQ(rerun(), "");
  EXPECT_THAT(get(op.ofm), ElementsAre(20));

  defined[0] = false;
  EXPECT_THAT(rerun(), HasSubstr("undefined: "));
  defined[0] = true;
  arena.resize(output);
  EXPECT_THAT(rerun(), HasSubstr("bounds: "));
}

TEST_P(Execution, RegionsThatShareWrittenBytesAreRefused) {
  KernelOperation op = makeVectorOp(Kind::Abs, 4, 1, 1);
  op.ofm.region = hw::fastRegion;
  op.ofm.bases[0] = 0;
  issue(op);
  Program program = llvm::cantFail(Program::create(getPayload()));
  auto runWithFastRegionAt = [&](size_t offset) {
    llvm::MutableArrayRef<uint8_t> all = arena;
    return llvm::toString(program.run({{}, {all}, {all.slice(offset, 4)}}));
  };
  EXPECT_EQ(runWithFastRegionAt(4), "");
  EXPECT_THAT(runWithFastRegionAt(3), HasSubstr("alias: "));
}

TEST_P(Execution, CInterfaceUpdatesDataAndFlags) {
  KernelOperation op = makeOp(Kind::Abs, makeMap(0, {1, 1, 2}),
                              makeMap(16, {1, 1, 2}, 1, Layout::NHCWB16));
  issue(op);
  std::vector<uint8_t> payload = hw::writePayload(getPayload());
  EXPECT_EQ(ethosuProgramCreate(payload.data(), 20), nullptr);
  EthosUProgram *program = ethosuProgramCreate(payload.data(), payload.size());
  ASSERT_NE(program, nullptr);
  EthosURegion regions[] = {{}, {arena.data(), defined.data(), arena.size()}};
  EXPECT_NE(ethosuProgramRun(program, regions, 2), 0);
  EXPECT_THAT(ethosuGetLastError(), HasSubstr("never written"));

  put(op.ifm, {-3, 4});
  defined[18] = true;
  EXPECT_EQ(ethosuProgramRun(program, regions, 2), 0);
  EXPECT_THAT(get(op.ofm), ElementsAre(3, 4));
  EXPECT_THAT(llvm::ArrayRef(defined).slice(15, 4), ElementsAre(0, 1, 1, 0));
  ethosuProgramDestroy(program);
}
