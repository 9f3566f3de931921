//===- StreamTest.cpp - Words, payloads and disassembly -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bench.h"

#include <random>

using namespace ethosu;
using namespace ethosu::u85;
using namespace ethosu::u85::test;
using testing::Contains;
using testing::HasSubstr;

using Words = std::vector<uint32_t>;

constexpr uint32_t stop = 0xFFFF0000;

/// A stream with a command of every sort, which runs.
static void fill(Bench &bench) {
  Shape shape = {2, 2, 3};
  Operand ifm = bench.put(makeMap(0, shape)),
          result = makeMap(256, shape, 1, Layout::NHCWB16);
  bench.loadTable(std::vector<uint8_t>(256), 256);
  auto &conv = bench.add(Kind::Conv, ifm, makeChained(0, shape));
  conv.hasFastWeights = true;
  bench.setWeights(conv, std::vector<int16_t>(9, 1));
  auto &link =
      bench.add(Kind::Add, makeChained(0, shape), result, makeUnstored());
  link.scalar = -7;
  link.ifmScale = {{5, 3}, RoundingMode::Double, 20};
  link.table = TableKind::Int8;
  link.tableSlot = 1;
  bench.add(Kind::MaxPool, result, makeUnstored(shape));
  auto &kept = bench.add(Kind::MinPool, ifm, makeMap(512, {3, 2, 2}));
  kept.accumulators.start = Start::Keep;
  kept.shape = shape;
  kept.axisOrder = {2, 0, 1};
  bench.add(Kind::ResizeBilinear, ifm, makeMap(768, {4, 4, 3}))
      .sampling.fill({4, 2, -1});
  bench.add(Dma{.source = {arenaRegion, 0, 3, 0, true},
                .destination = {arenaRegion, 1024, 3},
                .length = 3,
                .rank = 2,
                .numRuns = 2,
                .indices = {arenaRegion, 0, 3}});
  bench.addBranch(12, /*isConditional=*/false);
  bench.add(makeCopy(0, 2048, 1));
}

static std::string decodeError(const Words &words) {
  return llvm::toString(decodeCommands(Bench().target, words).takeError());
}

TEST(U85Stream, DecodingUndoesEncoding) {
  Bench bench;
  fill(bench);
  EXPECT_EQ(bench.run(), "");
  CommandList stream =
      llvm::cantFail(decodeCommands(bench.target, bench.encode()));
  EXPECT_EQ(stream.commands, bench.commands);
  EXPECT_EQ(stream.staleChainHead, std::nullopt);
}

TEST(U85Stream, FieldsLieInTheirBits) {
  Bench bench;
  fill(bench);
  Words words = bench.encode();
  // OFM_PRECISION: signed bytes, bricks, chained; and a global scale, CHW.
  EXPECT_THAT(words, Contains(0x80410114));
  EXPECT_THAT(words, Contains(0x31010114));
  // ACC_FORMAT: 2x2, and withheld or kept.
  EXPECT_THAT(words, Contains(0x03400124));
  EXPECT_THAT(words, Contains(0x03100124));
  // ACTIVATION: the second int8 table, without a clamp.
  EXPECT_THAT(words, Contains(0x10240125));
  // IFM_SCALE: 20 bits of headroom above the shift.
  EXPECT_THAT(words, Contains(0x05034025));
  // RESIZE_X_STEP: three steps of 2/4 across the block are 1 + 2/4.
  EXPECT_TRUE(std::ranges::search(words, Words{0x00104096, 0x00020002}));
}

TEST(U85Stream, Disassembly) {
  Bench bench;
  fill(bench);
  std::string text;
  llvm::raw_string_ostream os(text);
  disassemble(llvm::cantFail(decodeCommands(bench.target, bench.encode())), os);
  for (const char *part :
       {"dma          r0[0:256] -> table[256:512]\n",
        "ofm(2x2x3xi8 chain0) kernel=1x1 weights=r0[256:544] fast scales=",
        "ifm2(1x1x1xi8 scalar=-7) ofm(2x2x3xi8 nhcwb16 r1+256) "
        "ifm_scale=5>>3,double+20",
        "table=1,i8 block=4x4x16 micro=2x2x16 blockdep=0\n",
        "ofm(2x2x3xi8 withheld)", "transpose=chw kernel=1x1 start=kept",
        "y=(-1+2i)/4 x=(-1+2i)/4",
        "gather       r1[0:3] stride=3 -> r1[1024:1027] stride=3 runs=2 "
        "indices=r1+0 largest=3\n",
        "branch       stop\n"})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST(U85Stream, MalformedWordsAreRefused) {
  EXPECT_THAT(decodeError({}), HasSubstr("without STOP"));
  EXPECT_THAT(decodeError({0x4000}), HasSubstr("without STOP"));
  // The U55's IFM_IB_END.
  EXPECT_THAT(decodeError({0x010D, stop}), HasSubstr("unknown command"));
  EXPECT_THAT(decodeError({0x00020012, stop}), HasSubstr("unknown command"));
  EXPECT_THAT(decodeError({0x4024, 1u << 31, stop}),
              HasSubstr("reserved bits of OFM_SCALE"));
  EXPECT_THAT(decodeError({0x0002, stop}), HasSubstr("never written"));
  EXPECT_THAT(decodeError({0x4100, 4, stop}),
              HasSubstr("where no command starts"));
  EXPECT_THAT(decodeError({0x4100, 12, stop, stop}),
              HasSubstr("where no command starts"));
}

TEST(U85Stream, TheStepOfAResizeMustAgreeWithItsBlock) {
  Bench bench;
  fill(bench);
  Words words = bench.encode();
  *llvm::find(words, 0x00104096) += 0x00100000;
  EXPECT_THAT(decodeError(words),
              HasSubstr("RESIZE_X_STEP holds 2 from bit 36"));
}

/// Removes the `count`th of the short writes to the register `code`.
static Words dropWrite(Words words, uint32_t code, unsigned count) {
  for (size_t i = 0; i < words.size(); i += words[i] & 0x4000 ? 2 : 1) {
    if ((words[i] & 0xFFFF) == code && count-- == 0) {
      words.erase(words.begin() + i);
      break;
    }
  }
  return words;
}

TEST(U85Stream, RegistersAreWrittenAgainAroundAChain) {
  Bench bench;
  Operand map = bench.put(makeMap(0, {1, 1, 1})),
          chained = makeChained(0, map.shape);
  bench.add(Kind::Abs, map, map);
  bench.add(Kind::Abs, map, chained);
  bench.add(Kind::Abs, chained, map);
  bench.add(Kind::Abs, map, map);
  constexpr uint32_t zeroPoint = 0x0109, depth = 0x0104, abs = 0x00060006;
  Words words = bench.encode();
  EXPECT_THAT(bench.run(dropWrite(words, zeroPoint, 2)),
              HasSubstr("H6: the operation reads IFM_ZERO_POINT"));
  EXPECT_THAT(bench.run(dropWrite(words, zeroPoint, 3)), HasSubstr("H6"));

  // Published files omit this for the head, so it is only unproven.
  Words old = dropWrite(words, zeroPoint, 1);
  EXPECT_EQ(bench.run(old), "");
  EXPECT_THAT(llvm::toString(checkProvenGround(
                  llvm::cantFail(decodeCommands(bench.target, old)))),
              HasSubstr("H6"));

  auto head = std::find(llvm::find(words, abs) + 1, words.end(), abs);
  words.insert(head + 1, depth);
  EXPECT_THAT(bench.run(words), HasSubstr("H6: IFM_DEPTH_M1"));
}

TEST(U85Stream, RegistersAreUnknownAtABranchTarget) {
  Bench bench;
  bench.add(makeCopy(0, 16, 1));
  bench.add(makeCopy(0, 32, 1));
  bench.addBranch(1, /*isConditional=*/true);
  EXPECT_EQ(decodeError(bench.encode()), "");
  EXPECT_THAT(decodeError(dropWrite(bench.encode(), 0x0130, 1)),
              HasSubstr("DMA0_SRC_REGION, which was never written"));
}

TEST(U85Stream, DamagedStreamsRunOrGiveAnError) {
  Bench bench;
  fill(bench);
  std::mt19937 random(1);
  unsigned numRefused = 0, numTrials = 2000;
  for (unsigned trial = 0; trial < numTrials; ++trial) {
    Words words = bench.encode();
    for (unsigned flip = 0; flip <= trial % 3; ++flip)
      words[random() % words.size()] ^= 1u << random() % 32;
    numRefused += !bench.run(words).empty();
  }
  EXPECT_GT(numRefused, numTrials / 2);
  EXPECT_LT(numRefused, numTrials);
}

TEST(U85Payload, NamesEachConfiguration) {
  const uint32_t configWords[] = {0x20000117, 0x20000118, 0x20001119,
                                  0x2000251A, 0x2000261B};
  for (auto [target, word] :
       llvm::zip_equal(U85Target::getConfigurations(), configWords)) {
    EXPECT_EQ(target.getConfigWord(), word);
    std::vector<uint8_t> bytes = writePayload({&target, {stop}});
    EXPECT_EQ(llvm::cantFail(readPayload(bytes)).target, &target);
    // The driver compares the number of ports.
    bytes[9] ^= 4;
    EXPECT_THAT(llvm::toString(readPayload(bytes).takeError()),
                HasSubstr("unknown NPU"));
  }
}
