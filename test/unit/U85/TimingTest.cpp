//===- TimingTest.cpp - The Ethos-U85's cycle model -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U85/Model/Timing.h"
#include "Bench.h"

using namespace ethosu;
using namespace ethosu::u85;
using namespace ethosu::u85::test;
using testing::HasSubstr;

namespace {
class U85Timing : public testing::Test, public Bench {
protected:
  U85Timing() : Bench("ethos-u85-256") {}

  System getSystem(llvm::StringRef mode = "Sram_Only") const {
    return llvm::cantFail(System::get(target, "Ethos_U85_SYS_DRAM_Mid", mode));
  }
  Profile getProfile() const {
    return llvm::cantFail(decodeAndProfile(encode(), getSystem())).profile;
  }
  /// A convolution to 16 channels, in four blocks of 4x4.
  KernelOperation &addConv(int64_t depth, int64_t taps) {
    auto &op = add(Kind::Conv, makeMap(0, {7 + taps, 7 + taps, depth}),
                   makeMap(32768, {8, 8, 16}));
    op.window = {taps, taps};
    setWeights(op, std::vector<int16_t>(16 * taps * taps * depth, 1));
    return op;
  }
};
} // namespace

TEST_F(U85Timing, AFullConvolutionKeepsEveryMacBusy) {
  KernelOperation &op = addConv(64, 3);
  int64_t fullRate = 8 * 8 * 16 * 9 * 64 / 256;
  EXPECT_EQ(estimateCost({&op}, getSystem()).macCycles, fullRate);
  op.hasSparseWeights = true;
  EXPECT_EQ(estimateCost({&op}, getSystem()).macCycles, fullRate / 2);
}

TEST_F(U85Timing, NoStepIsShorterThanFourCycles) {
  EXPECT_EQ(estimateCost({&addConv(1, 1)}, getSystem()).macCycles,
            4 * 8 * 8 * 16 / 32);
}

TEST_F(U85Timing, ScalesInDramAreBoundByTheirChannel) {
  KernelOperation &op = addConv(1, 1);
  Cost cost = estimateCost({&op}, getSystem("Shared_Sram"));
  // Four readings of 160 bytes, with at most 256 in flight for 500 cycles.
  EXPECT_GT(cost.cycles, 4 * 160 * 500 / 256);
  op.scales->region = arenaRegion;
  EXPECT_LT(estimateCost({&op}, getSystem("Shared_Sram")).cycles,
            cost.cycles - 500);
}

TEST_F(U85Timing, AChainMovesOnlyItsEnds) {
  Shape shape = {8, 8, 16};
  add(Kind::Abs, makeMap(0, shape), makeChained(0, shape));
  add(Kind::Abs, makeChained(0, shape), makeMap(1024, shape));
  Profile profile = getProfile();
  const Cost &cost = profile.commands[0].cost;
  EXPECT_EQ(cost.ports[0].readBeats, 64);
  EXPECT_EQ(cost.ports[0].writeBeats, 64);
  EXPECT_EQ(cost.outputCycles, 2 * 1024 / 4);
  EXPECT_EQ(profile.commands[1].cost.cycles, 0);
}

TEST_F(U85Timing, AKernelHidesACopyThatIsNotWaitedFor) {
  addConv(64, 3);
  int64_t alone = getProfile().cycles;
  add(makeCopy(40000, 50000, 4096));
  EXPECT_LT(getProfile().cycles, alone + 20);
  commands.insert(commands.begin() + 1, KernelWait());
  EXPECT_GT(getProfile().cycles, alone + 4096 / 32);
}

TEST_F(U85Timing, BranchesHaveNoEstimate) {
  addBranch(3, /*isConditional=*/false);
  EXPECT_THAT(
      llvm::toString(decodeAndProfile(encode(), getSystem()).takeError()),
      HasSubstr("cannot be estimated"));
}

TEST(U85Systems, UseNoMorePortsThanTheNpuHas) {
  auto countPorts = [](llvm::StringRef npu) {
    System system = llvm::cantFail(
        System::get(Bench(npu).target, "Ethos_U85_SYS_DRAM_High"));
    return Values{system.config.ports[0].numPorts,
                  system.config.ports[1].numPorts};
  };
  EXPECT_EQ(countPorts("ethos-u85-2048"), (Values{4, 2}));
  EXPECT_EQ(countPorts("ethos-u85-256"), (Values{2, 1}));
}

TEST(U85Systems, TheDefaultsAreVelas) {
  System system = llvm::cantFail(System::get(Bench().target));
  EXPECT_EQ(system.config.name, "Ethos_U85_SYS_DRAM_Mid");
  EXPECT_EQ(system.mode.name, "Dedicated_Sram_384KB");
}
