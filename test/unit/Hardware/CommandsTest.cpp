//===- CommandsTest.cpp - Systems, payloads, words and rules --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Hardware/Payload.h"
#include "Operations.h"

#include <random>

using namespace ethosu::u55;
using namespace ethosu::u55::test;
using llvm::cantFail;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using Words = std::vector<uint32_t>;

constexpr uint32_t stop = 0xFFFF0000;

TEST(System, HasDefaultsForEachProduct) {
  System u55 = cantFail(System::get(""));
  EXPECT_EQ(u55.target->getName(), "ethos-u55-256");
  EXPECT_EQ(u55.config.name, "Ethos_U55_High_End_Embedded");
  EXPECT_EQ(u55.mode.name, "Shared_Sram");

  System u65 = getSystem("ethos-u65-512");
  EXPECT_EQ(u65.config.name, "Ethos_U65_Client_Server");
  EXPECT_EQ(u65.mode.cacheBytes, 393216);
  EXPECT_EQ(u65.mode.getPort(arenaRegion), 1u);
  EXPECT_EQ(u65.mode.getPort(fastRegion), 0u);
  EXPECT_EQ(
      cantFail(System::get("ethos-u65-256", "Ethos_U65_Embedded")).mode.name,
      "Shared_Sram");
}

TEST(System, RefusesWhatCannotExist) {
  EXPECT_THAT(why(System::get("ethos-u55-512")), HasSubstr("ethos-u55-32, "));
  EXPECT_THAT(why(System::get("", "Fast")), HasSubstr("Ethos_U65_Mid_End"));
  EXPECT_THAT(why(System::get("", "", "Big")), HasSubstr("Sram_Only"));
  EXPECT_THAT(why(System::get("", "Ethos_U65_High_End")),
              HasSubstr("is for an Ethos-U65"));
  EXPECT_THAT(why(System::get("", "", "Dedicated_Sram")),
              HasSubstr("read-only on ethos-u55-256"));
  EXPECT_THAT(
      why(System::get("ethos-u65-256", "Ethos_U65_Embedded", "Dedicated_Sram")),
      HasSubstr("read-only OffChipFlash"));
}

//===----------------------------------------------------------------------===//
// Payloads
//===----------------------------------------------------------------------===//

static llvm::Expected<Payload> readWords(const Words &words) {
  return readPayload(
      {reinterpret_cast<const uint8_t *>(words.data()), 4 * words.size()});
}

static const Words cop1 = {0x31504F43, 0x00100001, 0x1807,     0x10066001, 5,
                           5,          5,          0x00010002, stop};
static const Words cop2 = {
    0x32504F43, 1,      52,         0, 1, 44, 36,         0x4D554556, 1,
    20,         0x1807, 0x10066001, 1, 0, 0,  0xFFFFFFFF, stop};

TEST(Payload, NamesEachTargetAsTheDriverDoes) {
  Words configs;
  for (const U55Target *target :
       llvm::make_pointer_range(U55Target::getConfigurations())) {
    configs.push_back(target->getConfigWord());
    // Enough words for the length to need its upper byte.
    Payload read =
        cantFail(readPayload(writePayload({target, Words(70000, stop)})));
    EXPECT_EQ(read.target, target);
    EXPECT_EQ(read.words.size(), 70000u);
  }
  EXPECT_THAT(configs, ElementsAre(0x1005, 0x1006, 0x1807, 0x3008, 0x10003008,
                                   0x10006009));
}

TEST(Payload, ReadsBothFormatsAndRefusesEveryTruncation) {
  for (Words words : {cop1, cop2}) {
    Payload payload = cantFail(readWords(words));
    EXPECT_EQ(payload.target->getName(), "ethos-u55-128");
    EXPECT_THAT(payload.words, ElementsAre(stop));
    while (!words.empty()) {
      words.pop_back();
      EXPECT_NE(why(readWords(words)), "");
    }
  }
}

TEST(Payload, MakesTheDriversChecks) {
  auto change = [](Words words, size_t index, uint32_t word) {
    words[index] = word;
    return why(readWords(words));
  };
  EXPECT_THAT(change(cop1, 0, 0), HasSubstr("neither COP1 nor COP2"));
  EXPECT_THAT(change(cop1, 2, 0x30001807), HasSubstr("unknown NPU"));
  EXPECT_THAT(change(cop1, 3, 0x20000000), HasSubstr("architecture 2.0"));
  EXPECT_THAT(change(cop1, 4, 3), HasSubstr("unknown action 3"));
  EXPECT_THAT(change(cop1, 4, 0x00010002), HasSubstr("more than one"));
  EXPECT_THAT(change(cop1, 6, 0x00020002), HasSubstr("not aligned"));
  EXPECT_THAT(change(cop2, 12, 3), HasSubstr("unknown addressing 3"));
}

//===----------------------------------------------------------------------===//
// Words
//===----------------------------------------------------------------------===//

/// Commands that between them use every register field.
static std::vector<Command> getSamples(const System &system) {
  std::vector<Command> commands = {
      Dma{{0, 16, 64}, {1, 32, 64}}, DmaWait{0}, KernelWait{1},
      Dma{{0, 0, 256},
          {shramRegion, getTarget(system).getTableMemory().offset, 256}}};
  auto add = [&](Kind kind, Window window, auto change) {
    KernelOperation op = getOperation(system, kind, {8, 8, 32}, window);
    change(op);
    fit(op, system);
    commands.emplace_back(op);
  };
  for (unsigned kind = 0; kind <= unsigned(Kind::Clz); ++kind)
    commands.emplace_back(getOperation(system, Kind(kind)));
  add(Kind::Conv, {3, 5, 3, 2, 1, 2}, [](KernelOperation &op) {
    op.padding = {1, 2, 0, 3};
    op.ifm = getDense({op.getReach(0), op.getReach(1), 3}, 0);
    op.ifm.zeroPoint = -128;
    op.activation = Activation::Table;
    op.tableSlot = 5;
    op.blockDependency = 3;
  });
  add(Kind::AveragePool, {}, [](KernelOperation &op) {
    op.upscale = Upscale::Nearest;
    op.ifm = getDense({4, 4, 32}, 0);
    op.ofm.strideY = -op.ofm.strideY;
    op.rounding = Rounding::Natural;
  });
  add(Kind::Sub, {}, [](KernelOperation &op) {
    op.ifm2 = getDense({1, 8, 1}, 64);
    op.reversed = true;
    op.operandScaling = OperandScaling::ScaleB;
    op.operandScale = {0x87654321, 63};
    op.ofm.layout = Layout::NHCWB16;
    op.ofm.strideX = 16;
    op.ofm.strideC = 128;
    op.ofm.height0 = op.ofm.height1 = 3;
    op.ofm.bases[2] = 4096;
  });
  add(Kind::Add, {}, [](KernelOperation &op) {
    op.ifm2 = {.zeroPoint = -3};
    op.scalar = -7;
    op.operandScale.multiplier = 300;
    op.factorB = 65535;
    op.ofm = getDense(op.ofm.shape, 1 << 20, 4);
    op.activation = Activation::Table;
    op.int8TableIndex = true;
  });
  return commands;
}

TEST(Words, DecodeToTheCommandsThatWereEncoded) {
  for (const U55Target *target :
       llvm::make_pointer_range(U55Target::getConfigurations())) {
    std::vector<Command> commands = getSamples(getSystem(target->getName()));
    CommandList stream =
        cantFail(target->decodeCommands(target->encodeCommands(commands)));
    ASSERT_EQ(stream.commands.size(), commands.size());
    for (auto [index, command] : llvm::enumerate(commands)) {
      SCOPED_TRACE(target->getName().str() + " " + std::to_string(index));
      EXPECT_TRUE(stream.commands[index] == command);
      if (const auto *op = std::get_if<KernelOperation>(&command))
        EXPECT_EQ(why(target->verify(*op)), "");
    }
  }
}

TEST(Words, SpellACopyWithItsWaitAfterTheWrites) {
  Words words = getTarget(getSystem("ethos-u65-512"))
                    .encodeCommands({KernelWait{1}, Dma{{0, 0x1200000030, 80},
                                                        {1, 0x480, 80}}});
  EXPECT_THAT(words,
              ElementsAre(0x00010123, 0x00000130, 0x00010131, 0x00124030, 0x30,
                          0x4031, 0x480, 0x4032, 80, 0x00010012, 0x10, stop));
}

TEST(Words, RepeatNoWrite) {
  System system = getSystem();
  KernelOperation op =
      getOperation(system, Kind::Conv, {8, 8, 32}, {3, 3, 2, 3});
  Words once = getTarget(system).encodeCommands({op});
  EXPECT_THAT(once, Contains(0x00420122));
  EXPECT_EQ(getTarget(system).encodeCommands({op, op}).size(), once.size() + 1);
}

TEST(Words, AreRefusedWithAReason) {
  auto decode = [](const Words &words) {
    return why(getTarget(getSystem()).decodeCommands(words));
  };
  EXPECT_THAT(decode({}), HasSubstr("without STOP"));
  EXPECT_THAT(decode({0x4000}), HasSubstr("without STOP"));
  EXPECT_THAT(decode({0x0130, 0x0004, stop}),
              HasSubstr("word 1: unknown command"));
  EXPECT_THAT(decode({0x0008010F, stop}),
              HasSubstr("reserved bits of IFM_REGION"));
  EXPECT_THAT(decode({0x00014000, 0, stop}),
              HasSubstr("reserved bits of IFM_BASE0"));
  EXPECT_THAT(decode({0x0123, stop}), HasSubstr("no register PARALLEL_MODE"));
  EXPECT_THAT(decode({0x0002, stop}), HasSubstr("never written"));
  EXPECT_THAT(decode({0x02000130, 0x0010, stop}),
              HasSubstr("DMA0_SRC_REGION holds 2"));
}

TEST(Words, ThatAreDamagedCrashNothing) {
  System system = getSystem("ethos-u65-512");
  const Words intact = getTarget(system).encodeCommands(getSamples(system));
  std::mt19937 random(1);
  unsigned refused = 0;
  for (unsigned trial = 0; trial < 500; ++trial) {
    Words words = intact;
    words[random() % words.size()] ^= 1u << random() % 32;
    auto stream = getTarget(system).decodeCommands(words);
    std::string reason = why(stream.takeError());
    for (size_t i = 0; reason.empty() && i < stream->commands.size(); ++i)
      if (const auto *op = std::get_if<KernelOperation>(&stream->commands[i]))
        reason = why(getTarget(system).verify(*op));
    refused += !reason.empty();
  }
  EXPECT_GT(refused, 250u);
}

//===----------------------------------------------------------------------===//
// Rules
//===----------------------------------------------------------------------===//

TEST(Shram, IsDividedAsInArmsExample) {
  System system = getSystem();
  KernelOperation op = getOperation(system, Kind::Conv, {8, 8, 2});
  op.ifm = getDense({8, 8, 16}, 0);
  op.block = {8, 8, 8};
  op.traversal = Traversal::DepthFirst;
  EXPECT_TRUE(cantFail(getTarget(system).layOutShram(op)) ==
              (ShramLayout{6, 0, 14}));
}

TEST(Shram, GivesTheTablesBanksAwayOnSmallParts) {
  System system = getSystem("ethos-u55-64");
  KernelOperation op = getOperation(system, Kind::Abs, {1, 1, 8});
  EXPECT_EQ(op.shram.inputEnd, 16u);
  op.activation = Activation::Table;
  EXPECT_EQ(cantFail(getTarget(system).layOutShram(op)).inputEnd, 14u);
}

#define EXPECT_REFUSED(kind, change, reason)                                   \
  expectRefused(Kind::kind, [](KernelOperation &op) { change; }, reason)

static void expectRefused(Kind kind, void (*change)(KernelOperation &),
                          const char *reason) {
  System system = getSystem();
  KernelOperation op = getOperation(system, kind);
  change(op);
  EXPECT_THAT(why(getTarget(system).verify(op)), HasSubstr(reason));
}

TEST(Verify, ChecksFeatureMaps) {
  EXPECT_REFUSED(Abs, op.ofm.shape.width = 65537, "OFM width 65537");
  EXPECT_REFUSED(Abs, op.ifm.zeroPoint = 128, "IFM zero point 128");
  EXPECT_REFUSED(Clz, op.ofm.zeroPoint = 1, "unproven for 32-bit");
  EXPECT_REFUSED(Clz, op.ifm.isSigned = false, "must be signed");
  EXPECT_REFUSED(Clz, op.ifm.bases[0] = 2, "IFM base 2 is not a multiple of 4");
  EXPECT_REFUSED(Add, op.ifm2.strideY = 0, "IFM2 y stride 0");
  EXPECT_REFUSED(Conv, op.ifm.strideX = 16, "IFM x stride 16");
  EXPECT_REFUSED(AveragePool, op.ifm.strideY *= -1, "IFM y stride -256");
  EXPECT_REFUSED(MaxPool, std::swap(op.ofm.strideX, op.ofm.strideY),
                 "OFM y stride 32");
  EXPECT_REFUSED(Conv, op.ofm.width0 = 4, "tiles side by side");
}

TEST(Verify, ChecksGeometry) {
  EXPECT_REFUSED(Conv, op.window.strideX = 4, "stride 4");
  EXPECT_REFUSED(MaxPool, op.window.dilationY = 2, "dilation 2");
  EXPECT_REFUSED(Conv, op.window.height = 65, "kernel height 65");
  EXPECT_REFUSED(AveragePool, (op.window.width = 9, op.padding.left = 1),
                 "kernel size 9");
  EXPECT_REFUSED(Conv, op.padding.top = 1, "top padding 1");
  EXPECT_REFUSED(Conv, op.window.height = 3, "reach 10 rows");
  EXPECT_REFUSED(Conv,
                 (op.upscale = Upscale::Zeros, op.window.width = 2,
                  op.ifm.shape.height = 4),
                 "odd number of columns");
  EXPECT_REFUSED(Abs, op.upscale = Upscale::Nearest, "no window");
  EXPECT_REFUSED(Depthwise, op.ifm.shape.depth = 16, "IFM depth 16");
  EXPECT_REFUSED(Mul, op.ifm2.shape.width = 2, "does not broadcast");
}

TEST(Verify, ChecksArithmetic) {
  EXPECT_REFUSED(Shl, op.kind = Kind::Max, "no 32-bit input");
  EXPECT_REFUSED(Shl, op.ofm.elementBytes = 1, "cannot narrow");
  EXPECT_REFUSED(Shr, op.scalar = 1, "scalar is unproven");
  EXPECT_REFUSED(Mul, op.ifm2.isSigned = false, "signedness");
  EXPECT_REFUSED(Mul, op.rounding = Rounding::Truncate, "truncating");
  EXPECT_REFUSED(Mul, op.ofmScale.reset(), "needs an OFM scale");
  EXPECT_REFUSED(Mul, op.ofm = getDense(op.ofm.shape, 0, 4), "widening");
  EXPECT_REFUSED(Min, op.ofmScale = Scale(), "unproven for MIN");
  EXPECT_REFUSED(Add, op.factorB = 65536, "operand factor 65536");
  EXPECT_REFUSED(Abs, op.activation = Activation::Tanh, "only for int16");
  EXPECT_REFUSED(Abs, op.activationMax = 128, "clamp 128");
  EXPECT_REFUSED(Abs, op.int8TableIndex = true, "int8 index");
}

TEST(Verify, ChecksStreamsAndBlocks) {
  EXPECT_REFUSED(Conv, op.weights[0].offset = 8, "weights: offset 8");
  EXPECT_REFUSED(Conv, op.scales[0].length = 304, "scales: length 304");
  EXPECT_REFUSED(AveragePool, op.ofmScale.reset(), "scales: 0 streams");
  EXPECT_REFUSED(Conv, op.block.width = 3, "B1: block width 3");
  EXPECT_REFUSED(Conv, op.block.depth = 24, "B2");
  EXPECT_REFUSED(Conv, (op.block = {32, 64, 32}), "B3");
  EXPECT_REFUSED(Conv, op.shram.inputEnd = 2, "inputs end at bank 2");
  EXPECT_REFUSED(Add, op.shram.input2Start = 2, "IFM2's first bank 2");
  EXPECT_REFUSED(Conv, op.shram.accumulator = Accumulator::Int40, "40-bit");
  EXPECT_REFUSED(Conv, op.blockDependency = 4, "BLOCKDEP 4");
}

TEST(Verify, AlignsCopiesAsEachProductNeeds) {
  const U55Target &u55 = getTarget(getSystem()),
                  &u65 = getTarget(getSystem("ethos-u65-256"));
  Dma odd{{0, 1, 7}, {1, 3, 7}};
  EXPECT_THAT(why(u55.verify(odd)), HasSubstr("not a multiple of 16"));
  EXPECT_EQ(why(u65.verify(odd)), "");
  odd.destination = {shramRegion, u65.getTableMemory().offset, 7};
  EXPECT_THAT(why(u65.verify(odd)), HasSubstr("destination length 7"));
  EXPECT_THAT(why(u55.verify(Dma{{0, 0, 16}, {shramRegion, 0, 16}})),
              HasSubstr("below the tables"));
}

TEST(Verify, LastStripeOfOneRowMayKeepTheLayoutOfTallerOnes) {
  System system = getSystem("ethos-u55-256");
  KernelOperation taller = getOperation(system, Kind::Conv, {2, 76, 96});
  KernelOperation last = getOperation(system, Kind::Conv, {1, 76, 96});
  taller.block = last.block = {2, 38, 48};
  taller.traversal = last.traversal;
  last.shram = cantFail(getTarget(system).layOutShram(taller));
  ASSERT_NE(last.shram, cantFail(getTarget(system).layOutShram(last)));
  EXPECT_EQ(why(getTarget(system).verify(last)), "");
  last.shram.accumulatorStart += 2;
  EXPECT_THAT(why(getTarget(system).verify(last)), HasSubstr("accumulators"));
}
