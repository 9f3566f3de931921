//===- RulesTest.cpp - Each rule fires on a broken stream -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every test starts from a stream that passes, and breaks one thing.
//
//===----------------------------------------------------------------------===//

#include "Bench.h"

#include <random>

using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::u55::test;
using hw::Layout;
using testing::HasSubstr;

namespace {

constexpr hw::Shape shape = {4, 4, 16};
const hw::FeatureMap a = makeMap(0, shape), b = makeMap(1024, shape),
                     c = makeMap(2048, shape);

class Rules : public testing::Test, protected Bench {
protected:
  explicit Rules(llvm::StringRef npu = "ethos-u55-128") : Bench(npu) { put(a); }

  static KernelOperation copy(const hw::FeatureMap &from,
                              const hw::FeatureMap &to,
                              unsigned blockDependency = 0) {
    KernelOperation op = makeOp(Kind::AveragePool, from, to);
    op.blockDependency = blockDependency;
    return op;
  }
  static KernelOperation lookUp(const hw::FeatureMap &from,
                                const hw::FeatureMap &to) {
    KernelOperation op = copy(from, to);
    op.activation = hw::Activation::Table;
    return op;
  }
  KernelOperation conv(const hw::FeatureMap &from, const hw::FeatureMap &to) {
    KernelOperation op = makeOp(Kind::Conv, from, to);
    setWeights(op, std::vector<int16_t>(from.shape.depth * to.shape.depth, 1));
    setScales(op, std::vector<hw::ChannelScale>(to.shape.depth));
    return op;
  }
  void dma(int64_t from, int64_t to, int64_t length = 256) {
    commands.emplace_back(
        Dma{{hw::arenaRegion, from, length}, {hw::arenaRegion, to, length}});
  }
  void erase(size_t index) { commands.erase(commands.begin() + index); }

  /// Expects the stream to pass, and to fail with `message` after `mutate`.
  void expectBreaks(llvm::function_ref<void()> mutate, const char *message) {
    std::vector<Command> original = commands;
    EXPECT_EQ(check(), "");
    mutate();
    EXPECT_THAT(check(), HasSubstr(message));
    commands = original;
  }
  /// Expects the last operation to allow a BLOCKDEP of `safe` and no more.
  void expectSafeDependency(unsigned safe) {
    unsigned &value = getOp(commands.size() - 1).blockDependency;
    value = safe;
    expectBreaks([&] { ++value; }, "C4: ");
  }
};

struct SmallShramRules : Rules {
  SmallShramRules() : Rules("ethos-u55-64") {}
};
struct U65Rules : Rules {
  U65Rules() : Rules("ethos-u65-512") {}
};

} // namespace

TEST_F(Rules, BlockIsMadeOfMicroBlocks) {
  issue(copy(a, b));
  expectBreaks([&] { getOp(0).block.width = 3; }, "B1: ");
}

TEST_F(Rules, DeepOutputIsCutAtBricks) {
  issue(copy(a, b));
  expectBreaks([&] { getOp(0).block.depth = 8; }, "B2: ");
}

TEST_F(Rules, BlockFitsShram) {
  issue(copy(a, b));
  expectBreaks([&] { getOp(0).block = {32, 64, 16}; }, "B3: ");
  expectBreaks([&] { getOp(0).shram.inputEnd = 2; }, "SHRAM layout");
}

TEST_F(Rules, LimitsAndUnprovenRegistersAreRefused) {
  issue(copy(a, b));
  expectBreaks([&] { getOp(0).window.strideX = 4; }, "stride 4");
  expectBreaks([&] { getOp(0).rounding = hw::Rounding::Truncate; }, "unproven");
}

TEST_F(Rules, KernelWaitsForDmaThatWritesItsInput) {
  dma(0, 1024);
  commands.emplace_back(DmaWait());
  issue(copy(b, c));
  expectBreaks([&] { erase(1); }, "C1: the IFM shares byte 1024");
}

TEST_F(Rules, KernelWaitsForDmaThatReadsItsOutput) {
  put(b);
  dma(1024, 2048);
  commands.emplace_back(DmaWait());
  issue(copy(a, b));
  expectBreaks([&] { erase(1); }, "C1: the OFM");
}

TEST_F(Rules, SecondDmaRetiresTheFirst) {
  dma(0, 1024);
  dma(0, 4096);
  issue(copy(b, c));
  expectBreaks([&] { erase(1); }, "C1: ");
}

TEST_F(U65Rules, TwoDmasMayBeIncomplete) {
  dma(0, 1024);
  dma(0, 4096);
  commands.emplace_back(DmaWait{1});
  issue(copy(b, c));
  expectBreaks([&] { erase(2); }, "C1: ");
}

TEST_F(Rules, DmaWaitsForTheKernelBeforeLast) {
  issue(copy(a, b));
  issue(copy(a, c));
  commands.emplace_back(KernelWait{1});
  dma(1024, 4096);
  expectBreaks([&] { erase(2); }, "C2: ");
  expectBreaks([&] { std::swap(commands[0], commands[1]); }, "C2: ");
}

TEST_F(Rules, TableIsNotReloadedWhileInUse) {
  loadTable(std::vector<uint8_t>(256));
  issue(lookUp(a, b));
  commands.emplace_back(KernelWait());
  loadTable(std::vector<uint8_t>(256));
  expectBreaks([&] { erase(3); }, "C2: ");
}

TEST_F(Rules, DmaWaitsForDma) {
  dma(0, 1024);
  commands.emplace_back(DmaWait());
  dma(1024, 2048);
  expectBreaks([&] { erase(1); }, "C3: ");
}

TEST_F(Rules, BlockDependencyCountsBlocksFromTheEnd) {
  // Of four blocks, the consumer reads the third.
  hw::FeatureMap corner = b;
  corner.shape = {2, 2, 16};
  corner.bases[0] = b.getAddress(2, 0, 0);
  issue(copy(a, b));
  issue(copy(corner, makeMap(2048, corner.shape)));
  expectSafeDependency(1);
}

TEST_F(Rules, BlockDependencyCoversTheReceptiveField) {
  // The first 2x2 block of a 3x3 pool reaches into the producer's last.
  issue(copy(a, b));
  issue(copy(b, c, 3));
  EXPECT_EQ(check(), "");
  commands.pop_back();
  KernelOperation pool = makeOp(Kind::MaxPool, b, c);
  pool.window = {3, 3};
  pool.padding = {1, 1, 1, 1};
  issue(pool);
  expectSafeDependency(0);
}

TEST_F(Rules, BlockDependencyCountsSlabsAsJobs) {
  // The last of two blocks is the second slab.
  hw::FeatureMap deep = makeMap(1024, {1, 1, 64});
  KernelOperation producer = copy(makeMap(0, deep.shape), deep);
  producer.block.depth = 32;
  issue(producer);
  issue(conv(deep, makeMap(2048, {1, 1, 16})));
  expectSafeDependency(1);
}

TEST_F(Rules, BlockDependencyCoversABroadcastInput) {
  hw::FeatureMap last = makeMap(b.getAddress(3, 3, 0), {1, 1, 16});
  issue(copy(a, b));
  issue(makeOp(Kind::Add, a, c, last));
  expectSafeDependency(0);
}

TEST_F(Rules, OverwritingWhatThePreviousKernelReadsNeedsNoGuard) {
  put(c);
  issue(copy(a, b));
  issue(copy(c, a, 3));
  EXPECT_EQ(check(), "");
}

TEST_F(Rules, WeightsFromAKernelNeedAWait) {
  issue(copy(a, b));
  commands.emplace_back(KernelWait());
  KernelOperation op = conv(a, c);
  op.weights[0] = {hw::arenaRegion, 1024, 256};
  issue(op);
  expectBreaks([&] { erase(1); }, "C5: ");
}

TEST_F(SmallShramRules, AccumulatorsWaitForTheTable) {
  loadTable(std::vector<uint8_t>(256));
  issue(lookUp(a, b));
  issue(copy(a, c));
  expectBreaks([&] { getOp(3).blockDependency = 1; }, "C6: ");
}

TEST_F(SmallShramRules, KernelWithoutATableDestroysIt) {
  loadTable(std::vector<uint8_t>(256));
  issue(lookUp(a, b));
  issue(copy(a, c));
  expectBreaks([&] { std::swap(commands[2], commands[3]); },
               "C7: the table includes byte 14336 of SHRAM, which was "
               "overwritten");
}

TEST_F(Rules, TableIsLoadedWhole) {
  loadTable(std::vector<uint8_t>(256));
  issue(copy(a, c));
  issue(lookUp(a, b));
  expectBreaks([&] { erase(0); }, "C7: ");
  expectBreaks([&] { getOp(3).tableSlot = 1; }, "C7: ");
  expectBreaks(
      [&] {
        auto &load = std::get<Dma>(commands[0]);
        load.source.length = load.destination.length = 240;
      },
      "C7: ");
}

TEST_F(Rules, OnlyPointwiseOperationsRunInPlace) {
  put(b);
  issue(copy(a, a));
  issue(makeOp(Kind::Add, a, b, b));
  expectBreaks([&] { getOp(0).ofm.bases[0] += 16; }, "C8: ");
  expectBreaks([&] { getOp(0).ofm = makeMap(0, shape, 1, Layout::NHCWB16); },
               "C8: ");
  expectBreaks([&] { getOp(1).ifm2.shape.height = 1; }, "C8: ");
  expectBreaks([&] { issue(conv(a, a)); }, "C8: ");
  expectBreaks([&] { dma(0, 16, 32); }, "C8: ");
}

TEST_F(Rules, InterleavedSlicesDoNotOverlap) {
  hw::FeatureMap low = a;
  low.shape.depth = 8;
  hw::FeatureMap high = low;
  high.bases[0] = 8;
  issue(conv(low, high));
  expectBreaks([&] { --getOp(0).ofm.bases[0]; }, "C8: ");
}

TEST_F(Rules, OutputTilesDoNotOverlap) {
  hw::FeatureMap rolling = b;
  rolling.height0 = rolling.height1 = 2;
  rolling.bases[2] = 1024 - 2 * b.strideY;
  issue(copy(a, rolling));
  expectBreaks([&] { getOp(0).ofm.bases[2] += b.strideY; }, "C8: ");
}

TEST_F(Rules, ReadBytesWereWritten) {
  issue(copy(a, b));
  issue(copy(b, c));
  expectBreaks([&] { ++getOp(1).ifm.bases[0]; },
               "undefined: the IFM includes byte 1280 of region 1");
  expectBreaks([&] { dma(4096, 8192); }, "undefined: the source");
}

TEST_F(Rules, DmaCarriesUndefinedBytesAlong) {
  dma(0, 1024, 272);
  commands.emplace_back(DmaWait());
  issue(copy(b, c));
  expectBreaks([&] { ++getOp(2).ifm.bases[0]; }, "undefined: ");
}

TEST_F(Rules, UnusedLanesOfABrickAreLost) {
  hw::FeatureMap bricks = makeMap(1024, shape, 1, Layout::NHCWB16);
  put(bricks);
  issue(copy(a, bricks));
  issue(copy(bricks, c));
  expectBreaks([&] { getOp(0).ifm.shape.depth = getOp(0).ofm.shape.depth = 9; },
               "byte 1033 of region 1, which was overwritten with garbage");
}

TEST_F(Rules, AccessesStayInTheirRegion) {
  issue(copy(a, makeMap(arena.size() - 256, shape)));
  expectBreaks([&] { ++getOp(0).ofm.bases[0]; }, "bounds: the OFM");
  expectBreaks([&] { getOp(0).ifm.region = 5; }, "bounds: ");
  expectBreaks([&] { dma(0, arena.size() - 240); }, "bounds: the destination");
  expectBreaks(
      [&] {
        getOp(0).ofm.bases[0] = 0;
        getOp(0).ofm.strideY *= -1;
      },
      "bounds: the OFM reaches byte -192");
}

TEST_F(Rules, ConstantsAreNotWritten) {
  addConstant(std::vector<uint8_t>(2048));
  issue(copy(a, b));
  expectBreaks([&] { getOp(0).ofm.region = hw::constantRegion; },
               "read-only: ");
}

TEST_F(Rules, ErrorNamesTheCommandAndItsWord) {
  issue(copy(a, c));
  issue(makeOp(Kind::Abs, b, c));
  // The last word is STOP.
  EXPECT_THAT(
      run(), testing::StartsWith("abs at word " +
                                 std::to_string(getPayload().words.size() - 2) +
                                 " (command 1): undefined: "));
}

TEST(ByteSet, AgreesWithABitMask) {
  auto fromMask = [](uint64_t mask) {
    std::vector<ByteRange> ranges;
    for (int64_t bit = 63; bit >= 0; --bit)
      if (mask >> bit & 1)
        ranges.push_back({bit, bit + 1});
    return ByteSet(ranges);
  };
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  auto draw = [&] { return random() << random() % 64 >> random() % 64; };
  for (int trial = 0; trial < 2000; ++trial) {
    uint64_t lhs = draw(), rhs = draw();
    ByteSet both = fromMask(lhs), only = both;
    EXPECT_EQ(both.size(), std::popcount(lhs));
    EXPECT_EQ(both.findCommon(fromMask(rhs)).value_or(64),
              std::countr_zero(lhs & rhs));
    EXPECT_EQ(both - fromMask(rhs), fromMask(lhs & ~rhs));
    EXPECT_EQ(only -= fromMask(rhs), fromMask(lhs & ~rhs));
    EXPECT_EQ(both |= fromMask(rhs), fromMask(lhs | rhs));
  }
}
