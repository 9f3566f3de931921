//===- ExecutionTest.cpp - What an Ethos-U85 computes ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U85/Simulator/Arithmetic.h"
#include "Backend/U85/Simulator/Kernels.h"
#include "Bench.h"

#include <numeric>

using namespace ethosu;
using namespace ethosu::u85;
using namespace ethosu::u85::test;

namespace {
class U85Execution : public testing::Test, public Bench {
protected:
  /// Runs the stream, and returns the elements of `map`.
  Values compute(const Operand &map) {
    EXPECT_EQ(run(), "");
    return get(map);
  }
  /// Defines one row of `values`, a pixel for each.
  Operand putRow(int64_t offset, const Values &values, unsigned bytes = 1) {
    return put(makeMap(offset, {1, std::ssize(values), 1}, bytes), values);
  }
  static Operand makeRow(int64_t width, unsigned bytes = 1) {
    return makeMap(4096, {1, width, 1}, bytes);
  }
};
} // namespace

static Values countUp(int64_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

//===----------------------------------------------------------------------===//
// Scaling
//===----------------------------------------------------------------------===//

TEST(U85Scaler, EachModeRoundsItsOwnWay) {
  // In quarters: -1.5, -1.25, 1.25, 1.5 and 1.75.
  auto round = [](RoundingMode mode) {
    Scaler scale({{1, 2}, mode});
    return Values{scale(-6), scale(-5), scale(5), scale(6), scale(7)};
  };
  EXPECT_EQ(round(RoundingMode::Natural), (Values{-1, -1, 1, 2, 2}));
  EXPECT_EQ(round(RoundingMode::Symmetric), (Values{-2, -1, 1, 2, 2}));
  EXPECT_EQ(round(RoundingMode::TowardZero), (Values{-1, -1, 1, 1, 1}));
  EXPECT_EQ(round(RoundingMode::Floor), (Values{-2, -2, 1, 1, 1}));
}

TEST(U85Scaler, DoubleRoundingRoundsTwice) {
  // 5 / 4 is first rounded to 3 halves, and those to 2.
  Scaler away({{1 << 30, 32}, RoundingMode::Double});
  EXPECT_EQ((Values{away(5), away(-6), away(-5)}), (Values{2, -2, -1}));
  Scaler upward({{1 << 30, 32}, RoundingMode::DoubleUpward});
  EXPECT_EQ((Values{upward(5), upward(-6), upward(-7)}), (Values{2, -1, -1}));
  // The headroom brings the first rounding within a shift of 12.
  EXPECT_EQ(Scaler({{1 << 10, 12}, RoundingMode::Double, 20})(5), 2);
  EXPECT_EQ(Scaler({{1 << 10, 12}, RoundingMode::Double, 0})(5), 1);
}

//===----------------------------------------------------------------------===//
// Elementwise operations
//===----------------------------------------------------------------------===//

TEST(U85Elementwise, EveryMode) {
  const std::pair<Kind, Values> cases[] = {{Kind::Abs, {7, 12, 3}},
                                           {Kind::Clz, {0, 28, 30}},
                                           {Kind::Not, {6, -13, -4}},
                                           {Kind::Mul, {-14, 12, 9}},
                                           {Kind::Add, {-5, 13, 6}},
                                           {Kind::Sub, {-9, 11, 0}},
                                           {Kind::Min, {-7, 1, 3}},
                                           {Kind::Max, {2, 12, 3}},
                                           {Kind::Shr, {-2, 6, 0}},
                                           {Kind::Shl, {-28, 24, 24}},
                                           {Kind::Lsr, {0x3FFFFFFE, 6, 0}},
                                           {Kind::Div, {-3, 12, 1}},
                                           {Kind::Equal, {0, 0, -1}},
                                           {Kind::NotEqual, {-1, -1, 0}},
                                           {Kind::GreaterEqual, {0, -1, -1}},
                                           {Kind::Greater, {0, -1, 0}},
                                           {Kind::And, {0, 0, 3}},
                                           {Kind::Or, {-5, 13, 3}},
                                           {Kind::Xor, {-5, 13, 0}},
                                           {Kind::AndNot, {-7, 12, 0}}};
  for (const auto &[kind, expected] : cases) {
    Bench bench;
    Operand ofm = makeMap(64, {1, 1, 3}, 4);
    bench.add(kind, bench.put(makeMap(0, ofm.shape, 4), {-7, 12, 3}), ofm,
              bench.put(makeMap(32, ofm.shape, 4), {2, 1, 3}));
    SCOPED_TRACE(getMnemonic(bench.commands[0]).str());
    ASSERT_EQ(bench.run(), "");
    EXPECT_EQ(bench.get(ofm), expected);
  }
}

TEST_F(U85Execution, ResultsWrapUnlessTheyAreClamped) {
  Operand wide = putRow(0, {INT32_MAX, 300}, 4);
  KernelOperation &op =
      add(Kind::Add, wide, makeRow(2, 4), makeUnstored({1, 1, 1}, 4));
  op.scalar = 1;
  EXPECT_EQ(compute(op.ofm), (Values{INT32_MIN, 301}));
  op.ofm = makeRow(2);
  EXPECT_EQ(compute(op.ofm), (Values{0, 45}));
  op.isClamped = true;
  op.activationMin = -100, op.activationMax = 100;
  EXPECT_EQ(compute(op.ofm), (Values{-100, 100}));
}

TEST_F(U85Execution, EachNarrowInputHasAZeroPointAndAScale) {
  KernelOperation &op =
      add(Kind::Sub, makeUnstored(), makeRow(2), putRow(0, {4, 6}));
  op.scalar = 11;
  op.ifm.zeroPoint = 1, op.ifm2.zeroPoint = 2, op.ofm.zeroPoint = -3;
  op.ifmScale.multiplier = 3, op.ifm2Scale.multiplier = 5;
  op.ofmScale.shift = 1;
  EXPECT_EQ(compute(op.ofm), (Values{7, 2}));
}

TEST_F(U85Execution, AWideProductIgnoresTheMultiplierAndKeeps64Bits) {
  Operand wide = putRow(0, {1 << 30}, 4);
  KernelOperation &op = add(Kind::Mul, wide, makeRow(1, 4), wide);
  op.ofmScale = {{12345, 40}};
  EXPECT_EQ(compute(op.ofm), Values{1 << 20});
}

TEST_F(U85Execution, LeakyReluHasAScaleForEachSign) {
  KernelOperation &op =
      add(Kind::LeakyRelu, putRow(0, {-8, 8}, 2), makeRow(2, 2));
  op.ifmScale = {{3, 0}};
  op.ifm2Scale = {{1, 2}};
  EXPECT_EQ(compute(op.ofm), (Values{-2, 24}));
}

TEST_F(U85Execution, LogicalShiftsUseTheWidthOfTheInput) {
  KernelOperation &op =
      add(Kind::Lsr, putRow(0, {-2, 65}), makeRow(2, 2), makeUnstored());
  op.scalar = 2;
  EXPECT_EQ(compute(op.ofm), (Values{63, 16}));
  op.kind = Kind::Shl;
  EXPECT_EQ(compute(op.ofm), (Values{248, 4}));
}

TEST_F(U85Execution, BothInputsBroadcast) {
  Operand column = put(makeMap(0, {2, 1, 1}), {10, 20});
  auto &op =
      add(Kind::Add, column, makeMap(64, {2, 3, 1}), putRow(16, {1, 2, 3}));
  EXPECT_EQ(compute(op.ofm), (Values{11, 12, 13, 21, 22, 23}));
}

TEST_F(U85Execution, AChainPassesOnWhatMemoryWouldHold) {
  Shape shape = {1, 2, 1};
  // 200 wraps to -56 in the chaining buffer.
  add(Kind::SumPool, putRow(0, {100, 100, 3}), makeChained(0, shape))
      .window.width = 2;
  add(Kind::Abs, makeChained(0, shape), makeChained(1, shape));
  add(DmaWait());
  add(Kind::Sub, putRow(16, {1, 2}), makeChained(2, shape),
      makeChained(1, shape));
  add(Kind::Not, makeChained(2, shape), makeRow(2));
  EXPECT_EQ(compute(makeRow(2)), (Values{54, 100}));
}

//===----------------------------------------------------------------------===//
// Convolutions and pools
//===----------------------------------------------------------------------===//

TEST_F(U85Execution, EveryPool) {
  KernelOperation &op = add(Kind::MaxPool, putRow(0, {-3, -4, 8}), makeRow(3));
  op.window.width = 2;
  op.padding.left = 1;
  EXPECT_EQ(compute(op.ofm), (Values{-3, -3, 8}));
  op.kind = Kind::MinPool;
  EXPECT_EQ(compute(op.ofm), (Values{-3, -4, -4}));
  op.kind = Kind::SumPool;
  op.ofmScale.multiplier = 2;
  EXPECT_EQ(compute(op.ofm), (Values{-6, -14, 8}));
  // It divides by the real elements, away from zero, and ignores the scale.
  op.kind = Kind::AveragePool;
  EXPECT_EQ(compute(op.ofm), (Values{-3, -4, 2}));
}

TEST_F(U85Execution, ReduceSumAddsTheChannels) {
  add(Kind::ReduceSum, put(makeMap(0, {1, 2, 2}, 4), {70000, 1, -5, 2}),
      makeRow(2, 4));
  EXPECT_EQ(compute(makeRow(2, 4)), (Values{70001, -3}));
}

TEST_F(U85Execution, ArgMaxFindsTheFirstLargest) {
  Operand ifm = put(makeMap(0, {2, 3, 1}), {1, 5, 5, 2, 0, 6});
  KernelOperation &op = add(Kind::ArgMaxX, ifm, makeMap(64, {2, 1, 1}, 4));
  op.window.width = 3;
  op.ofmScale = {{1, 16}, RoundingMode::Floor};
  EXPECT_EQ(compute(op.ofm), (Values{1, 2}));
  op.kind = Kind::ArgMaxY;
  op.window = {2, 1};
  op.ofm = makeRow(3, 8);
  op.shape = op.ofm.shape;
  EXPECT_EQ(compute(op.ofm), (Values{1, 0, 1}));
}

TEST_F(U85Execution, AMatrixProductSubtractsBothZeroPoints) {
  auto &op = add(Kind::MatMul, put(makeMap(0, {1, 2, 2}), {2, 3, 4, 5}),
                 makeMap(64, {1, 2, 3}),
                 put(makeMap(16, {1, 3, 2}), {0, -1, -1, 0, 1, 2}));
  op.ifm.zeroPoint = 1, op.ifm2.zeroPoint = -1;
  EXPECT_EQ(compute(op.ofm), (Values{1, 2, 8, 3, 4, 18}));
}

TEST(U85Convolution, EveryDecoderOnEveryConfiguration) {
  for (const std::string &npu : getAllNpus()) {
    for (unsigned format = 0; format < 8; ++format) {
      SCOPED_TRACE(npu + " " + std::to_string(format));
      Bench bench(npu);
      auto &op = bench.add(Kind::Conv,
                           bench.put(makeMap(0, {1, 3, 2}), {1, 2, 3, 4, 5, 6}),
                           makeMap(64, {1, 2, 2}));
      op.window.width = 2;
      op.hasFastWeights = format & 1;
      op.hasSparseWeights = format & 2;
      op.traversal = Traversal(format >> 2);
      bench.setWeights(op, {1, 0, 0, 2, -1, 1, 3, 0},
                       {{10, {1, 0}}, {0, {4, 1}}});
      ASSERT_EQ(bench.run(), "");
      EXPECT_EQ(bench.get(op.ofm), (Values{19, 20, 25, 32}));
    }
  }
}

TEST_F(U85Execution, WideAccumulatorsReachA64BitOutput) {
  auto &op = add(Kind::Depthwise, putRow(0, {30000}, 2), makeRow(1, 8));
  op.accumulators.bits = 48;
  setWeights(op, {-200}, {{int64_t(1) << 40, {2, 0}}});
  EXPECT_EQ(compute(op.ofm), Values{(int64_t(1) << 41) - 12000000});
}

TEST_F(U85Execution, AccumulatorsAreLoadedAndKept) {
  Operand withheld = makeUnstored({1, 2, 1}), ifm = putRow(0, {1, 2});
  add(Kind::Rescale, ifm, withheld, putRow(16, {100, 200}, 4))
      .accumulators.start = Start::Load;
  auto &middle = add(Kind::Conv, ifm, withheld);
  middle.accumulators.start = Start::Keep;
  setWeights(middle, {10});
  add(makeCopy(0, 512, 2));
  auto &last = add(Kind::SumPool, ifm, makeRow(2, 2));
  last.accumulators.start = Start::Keep;
  last.ofmScale.multiplier = 2;
  EXPECT_EQ(compute(last.ofm), (Values{222, 444}));
}

TEST_F(U85Execution, AMaximumGoesOnFromKeptAccumulators) {
  add(Kind::MaxPool, putRow(0, {-9, 4}), makeUnstored({1, 2, 1}));
  add(Kind::MaxPool, putRow(16, {-5, 3}), makeRow(2)).accumulators.start =
      Start::Keep;
  EXPECT_EQ(compute(makeRow(2)), (Values{-5, 4}));
}

TEST_F(U85Execution, WindowsMayLieWhollyInThePadding) {
  auto &op = add(Kind::Conv, makeMap(0, {1, 2, 1}), makeRow(2));
  op.padding.bottom = 1;
  setWeights(op, {3}, {{7, {}}});
  EXPECT_EQ(compute(op.ofm), (Values{7, 7}));
}

TEST_F(U85Execution, EveryResize) {
  // The samples lie at -1/4, 1/4, 3/4 and 5/4.
  KernelOperation &op =
      add(Kind::ResizeBilinear, putRow(0, {8, 16}), makeRow(4));
  op.sampling[1] = {.divisor = 4, .step = 2, .offset = -1};
  EXPECT_EQ(compute(op.ofm), (Values{32, 40, 56, 64}));
  op.ofmScale.shift = 18;
  EXPECT_EQ(compute(op.ofm), (Values{8, 10, 14, 16}));
  op.ofmScale.shift = 16;
  op.kind = Kind::ResizeNearest;
  EXPECT_EQ(compute(op.ofm), (Values{8, 8, 16, 16}));
  op.kind = Kind::ResizeReplicate;
  EXPECT_EQ(compute(op.ofm), (Values{8, 8, 8, 16}));
}

//===----------------------------------------------------------------------===//
// The output stage
//===----------------------------------------------------------------------===//

TEST_F(U85Execution, EveryTransposition) {
  Operand ifm = put(makeMap(0, {2, 2, 2}), countUp(8));
  KernelOperation &op = add(Kind::SumPool, ifm, makeMap(64, ifm.shape));
  const std::pair<AxisOrder, Values> cases[] = {
      {{1, 0, 2}, {0, 1, 4, 5, 2, 3, 6, 7}},
      {{0, 2, 1}, {0, 2, 1, 3, 4, 6, 5, 7}},
      {{1, 2, 0}, {0, 4, 1, 5, 2, 6, 3, 7}},
      {{2, 0, 1}, {0, 2, 4, 6, 1, 3, 5, 7}},
      {{2, 1, 0}, {0, 4, 2, 6, 1, 5, 3, 7}}};
  for (const auto &[order, expected] : cases) {
    op.axisOrder = order;
    EXPECT_EQ(compute(op.ofm), expected);
  }
}

TEST_F(U85Execution, EveryReversal) {
  Operand ifm = put(makeMap(0, {2, 2, 2}), countUp(8));
  KernelOperation &op = add(Kind::SumPool, ifm, makeMap(64, ifm.shape));
  const Values cases[] = {{4, 5, 6, 7, 0, 1, 2, 3},
                          {2, 3, 0, 1, 6, 7, 4, 5},
                          {1, 0, 3, 2, 5, 4, 7, 6}};
  for (auto [axis, expected] : llvm::enumerate(cases)) {
    op.reversedAxis = axis;
    EXPECT_EQ(compute(op.ofm), expected);
  }
}

TEST_F(U85Execution, ThreeTilesLieOneAboveTheOther) {
  putRow(0, countUp(32));
  Operand ifm = makeMap(0, {5, 1, 1});
  ifm.hasThreeTiles = true;
  ifm.bases = {20, 10, 1};
  ifm.height0 = 1, ifm.height1 = 3;
  add(Kind::SumPool, ifm, makeMap(64, ifm.shape));
  EXPECT_EQ(compute(makeMap(64, ifm.shape)), (Values{20, 10, 11, 1, 2}));
}

TEST_F(U85Execution, EveryTable) {
  // Byte `i` holds `i / 4`, so each entry shows where it was found.
  std::vector<uint8_t> table(2048);
  for (auto [index, byte] : llvm::enumerate(table))
    byte = index / 4 + (index >= 1024);
  loadTable(table);
  KernelOperation &op = add(Kind::SumPool, putRow(0, {0}, 2), makeRow(1));
  auto lookUp = [&](TableKind kind, unsigned slot, int64_t index) {
    putRow(0, {index}, 2);
    op.table = kind;
    op.tableSlot = slot;
    op.ofm = makeRow(1, getResultBytes(kind));
    return compute(op.ofm).front();
  };
  EXPECT_EQ(lookUp(TableKind::UInt8, 0, 8), 2);
  EXPECT_EQ(lookUp(TableKind::Int8, 1, -120), 66);
  EXPECT_EQ(lookUp(TableKind::Int8ToInt16, 2, -120), 0x0505);
  EXPECT_EQ(lookUp(TableKind::Int8ToInt32, 1, -120), 0x09090909);
  // Entry 1 has a base and a slope of 257, and the index lies halfway along.
  EXPECT_EQ(lookUp(TableKind::Int16, 0, -32768 + 192), 257 + 129);
  EXPECT_EQ(lookUp(TableKind::Int16ToInt32, 0, -32768 + 192), 257 * 192);
}

TEST_F(U85Execution, TanhTakesMoreThan16Bits) {
  loadTable(getBuiltInTable(TableKind::Tanh));
  KernelOperation &op =
      add(Kind::SumPool, putRow(0, {0, -4096, 30000}, 2), makeRow(3, 2));
  op.ofmScale.multiplier = 3;
  op.table = TableKind::Tanh;
  op.isClamped = true;
  op.activationMin = INT16_MIN, op.activationMax = INT16_MAX;
  // tanh(-1) is -24956 / 32768.
  EXPECT_THAT(
      compute(op.ofm),
      testing::ElementsAre(
          0, testing::AllOf(testing::Ge(-24958), testing::Le(-24954)), 32767));
}

//===----------------------------------------------------------------------===//
// DMA and branches
//===----------------------------------------------------------------------===//

TEST_F(U85Execution, ACopyHasStridesOnBothSides) {
  putRow(0, countUp(64));
  Dma &dma = add(makeCopy(21, 4096, 2));
  dma.rank = 2;
  dma.numRuns = 2;
  dma.source.runStride = -10, dma.destination.runStride = 2;
  EXPECT_EQ(compute(makeRow(4)), (Values{21, 22, 11, 12}));
  dma.rank = 3;
  dma.numPlanes = 2;
  dma.source.planeStride = 30, dma.destination.planeStride = 4;
  EXPECT_EQ(compute(makeRow(8)), (Values{21, 22, 11, 12, 51, 52, 41, 42}));
}

TEST_F(U85Execution, AGatherSkipsIndicesOutOfRange) {
  putRow(0, countUp(8));
  putRow(4096, {-1, -1, -1, -1});
  putRow(64, {2, 4, 99, 3, -1}, 4);
  Dma &dma = add(Dma{.source = {arenaRegion, 0, 1, 4, true},
                     .destination = {arenaRegion, 4096, 1, 2},
                     .length = 1,
                     .rank = 3,
                     .numRuns = 2,
                     .numPlanes = 2});
  dma.indices = {
      .region = arenaRegion, .offset = 64, .largest = 3, .planeGap = 4};
  EXPECT_EQ(compute(makeRow(4)), (Values{2, -1, 7, -1}));
}

TEST_F(U85Execution, AScatterSparesTheOtherRuns) {
  putRow(0, {5, 6});
  putRow(4096, {-1, -1, -1});
  putRow(64, {2, 0}, 4);
  add(Dma{.source = {arenaRegion, 0, 1},
          .destination = {arenaRegion, 4096, 1, 0, true},
          .length = 1,
          .rank = 2,
          .numRuns = 2,
          .indices = {arenaRegion, 64, 2}});
  EXPECT_EQ(compute(makeRow(3)), (Values{6, -1, 5}));
}

TEST_F(U85Execution, ALoopRunsWhileTheFlagIsSet) {
  Operand counter = putRow(0, {1});
  add(Kind::Add, counter, counter, counter);
  add(Kind::Greater, makeUnstored(), makeUnstored(), counter).scalar = 20;
  addBranch(0, /*isConditional=*/true);
  EXPECT_EQ(compute(counter), Values{32});
}

TEST_F(U85Execution, ABranchChoosesOneOfTwoWays) {
  Operand condition = putRow(0, {0}), value = putRow(16, {-5});
  add(Kind::Abs, condition, makeUnstored());
  Branch &toThen = addBranch(0, /*isConditional=*/true);
  add(Kind::Not, value, makeRow(1));
  Branch &toEnd = addBranch(0, /*isConditional=*/false);
  toThen.target = commands.size();
  add(Kind::Abs, value, makeRow(1));
  toEnd.target = commands.size();
  // Both ways have written this.
  Operand result = add(Kind::Abs, makeRow(1), makeMap(64, {1, 1, 1})).ofm;
  EXPECT_EQ(compute(result), Values{4});
  putRow(0, {1});
  EXPECT_EQ(compute(result), Values{5});
}
