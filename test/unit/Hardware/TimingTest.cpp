//===- TimingTest.cpp - Costs, blocks and profiles ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Simulator/U55Stream.h"
#include "Operations.h"

#include <numeric>
#include <random>

using namespace ethosu::u55;
using namespace ethosu::u55::test;
using namespace ethosu::sim;
using llvm::cantFail;

TEST(Cost, ReachesTheMacRateInEachName) {
  for (const U55Target *target :
       llvm::make_pointer_range(U55Target::getConfigurations())) {
    System system = getSystem(target->getName());
    KernelOperation op = getOperation(system, Kind::Conv, {32, 32, 64}, {3, 3});
    op.block = {8, 8, 16};
    op.traversal = Traversal::DepthFirst;
    int64_t macs = std::stoi(target->getName().rsplit('-').second.str());
    EXPECT_EQ(target->estimateCost(op, system).macCycles,
              32 * 32 * 64 * 9 * 64 / macs);
  }
}

TEST(Cost, FollowsArmsRatesForTheOutputUnit) {
  auto getRates = [](Kind kind) {
    std::vector<double> rates;
    for (const U55Target *target :
         llvm::make_pointer_range(U55Target::getConfigurations())) {
      System system = getSystem(target->getName());
      rates.push_back(target->estimateCost(getOperation(system, kind), system)
                          .outputCycles /
                      2048.0);
    }
    return rates;
  };
  using testing::ElementsAre;
  EXPECT_THAT(getRates(Kind::Conv), ElementsAre(2, 1, 0.5, 0.25, 0.25, 0.125));
  EXPECT_THAT(getRates(Kind::Mul),
              ElementsAre(3, 1.5, 0.75, 0.375, 0.375, 0.1875));
  EXPECT_THAT(getRates(Kind::Clz),
              ElementsAre(2, 1, 0.75, 0.625, 0.625, 0.3125));
  EXPECT_THAT(getRates(Kind::Shr),
              ElementsAre(3, 1.5, 1.25, 1.125, 1.125, 0.5625));
}

TEST(Cost, ReadsWeightsForEachSpatialBlockFromTheirPort) {
  System system = getSystem();
  KernelOperation op = getOperation(system, Kind::Conv);
  op.weights[0].region = constantRegion;
  op.block = {4, 4, 16};
  Cost cost = getTarget(system).estimateCost(op, system);
  EXPECT_EQ(cost.ports[1].readBeats, 4 * 1024 / 8);
  EXPECT_EQ(cost.ports[1].cycles, 4 * 1024);
  // The IFM for each of two depths, and the scales for each of four blocks.
  EXPECT_EQ(cost.ports[0].readBeats, (2 * 2048 + 4 * 320) / 8);
  EXPECT_EQ(cost.ports[0].writeBeats, 2048 / 8);
}

TEST(Cost, SpendsABeatOnEachShortRun) {
  System system = getSystem();
  KernelOperation op = getOperation(system, Kind::AveragePool, {8, 8, 1});
  op.block = {8, 8, 8};
  EXPECT_EQ(getTarget(system).estimateCost(op, system).ports[0].writeBeats, 8);
  std::swap(op.ofm.strideX, op.ofm.strideY);
  EXPECT_EQ(getTarget(system).estimateCost(op, system).ports[0].writeBeats, 64);
}

TEST(Block, IsLegalForAnyOperation) {
  std::mt19937 random(1);
  auto pick = [&](int64_t most) { return int64_t(1 + random() % most); };
  for (unsigned trial = 0; trial < 3000; ++trial) {
    System system = getSystem(Target::getAll()[trial % 6]->getName());
    auto kind = Kind(random() % (unsigned(Kind::Clz) + 1));
    Window window;
    if (!isElementwise(kind))
      window = {pick(12), pick(12), pick(3), pick(3)};
    KernelOperation op = getOperation(
        system, kind, {pick(pick(70)), pick(pick(140)), pick(pick(300))},
        window);
    if (op.ifm.elementBytes == 1 && !isBinary(kind) && pick(2) == 1)
      op.ifm = getDense(op.ifm.shape, 0, 2);
    if (op.ofm.elementBytes == 1 && pick(2) == 1)
      op.activation = Activation::Table;
    fit(op, system);
    ASSERT_EQ(why(getTarget(system).verify(op)), "") << "trial " << trial;
    ASSERT_EQ(getTarget(system).chooseBlock(op, system).cycles,
              getTarget(system).estimateCycles(op, system));
  }
}

TEST(Block, IsCloseToTheBestOfAll) {
  System system = getSystem();
  for (Kind kind : {Kind::Conv, Kind::Depthwise, Kind::MaxPool}) {
    KernelOperation op = getOperation(system, kind, {14, 14, 48}, {3, 3});
    int64_t chosen = getTarget(system).estimateCycles(op, system),
            least = chosen;
    for (op.block.height = 1; op.block.height <= 14; ++op.block.height)
      for (op.block.width = 2; op.block.width <= 14; op.block.width += 2)
        for (op.block.depth = 16; op.block.depth <= 48; op.block.depth += 16)
          if (why(getTarget(system).layOutShram(op)).empty())
            least =
                std::min(least, getTarget(system).estimateCycles(op, system));
    EXPECT_LE(chosen, 1.03 * least);
  }
}

TEST(Block, TakesTheTraversalThatPadsLess) {
  System system = getSystem();
  EXPECT_EQ(getOperation(system, Kind::Conv, {16, 16, 8}, {3, 3}).traversal,
            Traversal::PartKernelFirst);
  EXPECT_EQ(getOperation(system, Kind::Conv, {16, 16, 64}, {3, 3}).traversal,
            Traversal::DepthFirst);
}

//===----------------------------------------------------------------------===//
// Streams
//===----------------------------------------------------------------------===//

namespace {
struct Stream : testing::Test {
  Profile run(llvm::ArrayRef<Command> commands) const {
    const U55Target &target = getTarget(system);
    return cantFail(profile(
        cantFail(target.decodeCommands(target.encodeCommands(commands))),
        system));
  }

  System system = getSystem();
  KernelOperation conv = getOperation(system, Kind::Conv, {16, 16, 32}, {3, 3});
  Dma copy{{constantRegion, 0, 8000}, {arenaRegion, 0, 8000}};
};
} // namespace

TEST_F(Stream, HidesACopyUnlessItIsAwaited) {
  int64_t alone = run({conv}).cycles;
  EXPECT_LT(run({conv, copy}).cycles, alone + 100);
  Profile awaited = run({copy, DmaWait{0}, conv});
  EXPECT_GT(awaited.cycles, alone + 8000);
  EXPECT_EQ(awaited.commands[0].cause, Cause::Dma);
  EXPECT_EQ(awaited.commands[2].cause, Cause::MacArray);
  EXPECT_GT(run({conv, KernelWait{0}, copy}).cycles, alone + 8000);
}

TEST_F(Stream, SharesFlashBetweenAKernelAndACopy) {
  conv.weights[0] = {constantRegion, 0, 16000};
  Profile alone = run({conv});
  EXPECT_EQ(alone.commands[0].cause, Cause::Port1);
  EXPECT_GT(run({conv, copy}).cycles, alone.cycles + 7000);
}

TEST_F(Stream, OverlapsOperationsAsBlockDependencyAllows) {
  int64_t drained = run({conv, conv}).cycles;
  conv.blockDependency = 3;
  int64_t overlapped = run({conv, conv}).cycles;
  EXPECT_LT(overlapped, drained);
  EXPECT_GT(overlapped,
            2 * getTarget(system).estimateCost(conv, system).macCycles);
  EXPECT_GE(run({conv, KernelWait{0}, conv}).cycles, drained);
}

TEST_F(Stream, IsBoundByItsCommandsWhenOperationsAreTiny) {
  std::vector<Command> commands;
  for (unsigned i = 0; i < 100; ++i) {
    KernelOperation op =
        getOperation(system, Kind::Add, {1, 1 + i % 2, 1 + i % 2});
    for (FeatureMap *map : {&op.ifm, &op.ifm2, &op.ofm})
      map->bases = {i, i, i, i};
    commands.emplace_back(op);
  }
  Profile fromFlash = run(commands);
  EXPECT_GE(fromFlash.cycles,
            4 * std::ssize(getTarget(system).encodeCommands(commands)));
  EXPECT_EQ(fromFlash.cycles, std::reduce(fromFlash.cyclesByCause.begin(),
                                          fromFlash.cyclesByCause.end()));

  system = cantFail(System::get("ethos-u55-128", "", "Sram_Only"));
  Profile fromSram = run(commands);
  EXPECT_LT(fromSram.cycles, fromFlash.cycles);
  EXPECT_EQ(fromSram.ports[1].readBeats, 0);
}

TEST_F(Stream, IsRefusedIfACommandIsIllegal) {
  conv.block.width = 0;
  EXPECT_THAT(why(profile({{conv}, {7}}, system)),
              testing::HasSubstr("conv at word 7"));
}
