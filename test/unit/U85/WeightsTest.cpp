//===- WeightsTest.cpp - The weight and scale streams ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U85/Model/Weights.h"
#include "Backend/Common/Codec/WeightCodec.h"
#include "Backend/U85/Model/FastCodec.h"
#include "Bench.h"

#include <numeric>
#include <random>

using namespace ethosu;
using namespace ethosu::u85;
using namespace ethosu::u85::test;
using llvm::cantFail;
using testing::HasSubstr;

using Weights = std::vector<int16_t>;

static std::string getError(auto result) {
  return llvm::toString(result.takeError());
}

static KernelOperation &addConv(Bench &bench, int64_t inputs, int64_t outputs) {
  return bench.add(Kind::Conv, makeMap(0, {1, 1, inputs}),
                   makeMap(0, {1, 1, outputs}));
}

/// Numbers the weights of `op` from 1, and returns those that `decoder`
/// delivers.
static Weights getOrder(const Bench &bench, const KernelOperation &op,
                        unsigned decoder = 0) {
  WeightFormat format = WeightFormat::get(bench.target, op);
  Weights weights(format.getNumWeights());
  std::iota(weights.begin(), weights.end(), 1);
  Weights values = cantFail(
      decompressWeights(cantFail(encodeWeights(format, weights))[decoder],
                        format.getStreamLength()));
  llvm::erase(values, 0);
  return values;
}

TEST(U85Weights, TapsGoBackAndForthInEachPhaseOfTheStride) {
  Bench bench("ethos-u85-128");
  KernelOperation &op = addConv(bench, 1, 1);
  op.window = {2, 4, 1, 2};
  EXPECT_EQ(getOrder(bench, op), (Weights{1, 2, 3, 4, 8, 7, 6, 5}));
  op.traversal = Traversal::PartKernelFirst;
  EXPECT_EQ(getOrder(bench, op), (Weights{1, 3, 7, 5, 2, 4, 8, 6}));
}

TEST(U85Weights, DecodersTakeFourChannelsInTurn) {
  Bench bench;
  EXPECT_EQ(getOrder(bench, addConv(bench, 1, 14), 1),
            (Weights{5, 6, 7, 8, 13, 14}));
}

TEST(U85Weights, SlabsTurnRoundAfterEachBlock) {
  Bench bench("ethos-u85-128");
  KernelOperation &op = addConv(bench, 17, 9);
  op.traversal = Traversal::PartKernelFirst;
  op.block.depth = 8;
  // The ninth channel starts with its last input.
  EXPECT_EQ(getOrder(bench, op)[8 * 17], 9 * 17);
}

TEST(U85Weights, DecodingUndoesEncoding) {
  std::mt19937 random(1);
  auto draw = [&](int64_t most) { return int64_t(1 + random() % most); };
  for (unsigned trial = 0; trial < 100; ++trial) {
    SCOPED_TRACE(trial);
    Bench bench(getAllNpus()[trial % 5]);
    KernelOperation &op = addConv(bench, draw(140), draw(70));
    op.window = {draw(9), draw(3), draw(3), draw(3), draw(2), draw(2)};
    op.ifm.elementBytes = draw(2);
    op.traversal = Traversal(draw(2) - 1);
    op.hasFastWeights = trial % 3 == 1;
    op.hasSparseWeights = trial % 3 != 2 && draw(2) == 1;
    op.kind = trial % 3 == 2 ? Kind::Depthwise : Kind::Conv;

    WeightFormat format = WeightFormat::get(bench.target, op);
    Weights weights(format.getNumWeights());
    int64_t range = 1 << draw(7);
    for (auto [index, weight] : llvm::enumerate(weights))
      if (!op.hasSparseWeights || index % format.inputDepth % 2)
        weight = draw(range) - range / 2;
    WeightStreams streams = cantFail(encodeWeights(format, weights));
    EXPECT_EQ(
        cantFail(decodeWeights(
            format, llvm::to_vector_of<llvm::ArrayRef<uint8_t>>(streams))),
        weights);
  }
}

TEST(U85Weights, StreamsThatBreakTheirFormatAreRefused) {
  Bench bench("ethos-u85-128");
  KernelOperation &op = addConv(bench, 4, 1);
  op.hasSparseWeights = true;
  WeightFormat format = WeightFormat::get(bench.target, op);
  auto decode = [&](Weights start) {
    start.resize(format.getStreamLength());
    return getError(decodeWeights(format, {compressWeights(start)}));
  };
  EXPECT_EQ(decode({1, 0, 0, 127}), "");
  EXPECT_THAT(decode({1, 1, 0, 1}), HasSubstr("more than two"));
  EXPECT_THAT(decode({128}), HasSubstr("outside -127..127"));
  EXPECT_THAT(decode({0, 0, 0, 0, 1}), HasSubstr("filler"));
  format.window = {65536, 65536};
  EXPECT_THAT(getError(decodeWeights(format, {compressWeights({1})})),
              HasSubstr("cannot hold"));
}

TEST(U85FastCodec, ATableHoldsSignsAndMagnitudes) {
  std::vector<uint8_t> expected(64);
  expected[0] = 2;
  // The entries 7 and 256, in 9 bits each; and the indices 0, 1, 1, 0 and 1.
  expected[14] = 0x07, expected[16] = 0x02;
  expected[32] = 0x14, expected[33] = 0x01;
  Weights weights = {-3, 128, 128, -3, 128};
  EXPECT_EQ(packFastWeights(weights, /*mayUseTable=*/true), expected);
  EXPECT_EQ(cantFail(unpackFastWeights(expected, 5, /*mayUseTable=*/true)),
            weights);
  EXPECT_THAT(getError(unpackFastWeights(expected, 5, /*mayUseTable=*/false)),
              HasSubstr("must be raw"));
  EXPECT_THAT(getError(unpackFastWeights(expected, 129, true)),
              HasSubstr("it has 64 bytes"));
  expected[5] = 1;
  EXPECT_THAT(getError(unpackFastWeights(expected, 5, true)),
              HasSubstr("reserved bits"));
}

TEST(U85FastCodec, RawValuesAreMovedIntoAByte) {
  Weights weights = {-200, 55};
  std::vector<uint8_t> stream =
      *packFastWeights(weights, /*mayUseTable=*/false);
  EXPECT_EQ((Values{stream[0], stream[13], stream[32], stream[33]}),
            (Values{1, 72, 0x80, 0x7F}));
  EXPECT_EQ(cantFail(unpackFastWeights(stream, 2, false)), weights);
  EXPECT_EQ(packFastWeights({-200, 56}, false), std::nullopt);
}

TEST(U85Scales, TheAccumulatorsChooseTheRecord) {
  Bench bench;
  KernelOperation &op = addConv(bench, 1, 1);
  std::vector<ChannelScale> channels = {{-3, {0x1234, 40}}};
  for (unsigned bits : {32, 48}) {
    op.accumulators.bits = bits;
    std::vector<uint8_t> stream = encodeScales(op, channels);
    ASSERT_EQ(stream.size(), 160u);
    EXPECT_EQ(
        (Values{stream[0], stream[bits / 8 - 1], stream[bits / 8], stream[8]}),
        (Values{0xFD, 0xFF, 0x34, 40}));
    EXPECT_EQ(cantFail(decodeScales(op, stream)), channels);
    stream[7] |= 0x80;
    EXPECT_THAT(getError(decodeScales(op, stream)), HasSubstr("reserved bits"));
  }
}
