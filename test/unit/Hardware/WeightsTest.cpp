//===- WeightsTest.cpp - Weight and scale streams -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Codec/WeightCodec.h"
#include "Operations.h"

#include <numeric>
#include <random>

using namespace ethosu::u55;
using namespace ethosu::u55::test;
using llvm::ArrayRef;
using llvm::cantFail;
using testing::ElementsAre;
using testing::HasSubstr;

using Bytes = std::vector<uint8_t>;
using Weights = std::vector<int16_t>;

static Bytes pad(Bytes bytes) {
  bytes.resize(16, 0xFF);
  return bytes;
}

static const Bytes plainSlice = pad({0x1E, 0x00, 0x44, 0x00, 0x60, 0x01, 0xE2});
static const Bytes sliceWithRuns =
    pad({0x11, 0x00, 0x40, 0x11, 0xE2, 0x39, 0x40, 0x06, 0x98});

static std::vector<ArrayRef<uint8_t>> view(const CoreStreams &streams) {
  return {streams.begin(), streams.end()};
}

TEST(Codec, ReadsKnownStreams) {
  EXPECT_THAT(cantFail(decompressWeights(plainSlice, 4)),
              ElementsAre(0, 1, -2, -1));
  EXPECT_THAT(cantFail(decompressWeights(sliceWithRuns, 11)),
              ElementsAre(0, 0, 3, -1, 0, 0, 0, 0, 0, 2, 0));
}

TEST(Codec, RefusesIllegalStreams) {
  auto change = [](size_t index, uint8_t byte) {
    Bytes bytes = plainSlice;
    bytes[index] = byte;
    return why(decompressWeights(bytes, 4));
  };
  EXPECT_THAT(change(0, 0x1C), HasSubstr("ZDIV 4"));
  EXPECT_THAT(change(1, 0xFF), HasSubstr("truncated"));
  EXPECT_THAT(change(2, 0x58), HasSubstr("WDIV 6"));
  EXPECT_THAT(change(2, 0x04), HasSubstr("first slice"));
  EXPECT_THAT(change(15, 0x7F), HasSubstr("padding"));
  EXPECT_THAT(why(decompressWeights(plainSlice, 3)),
              HasSubstr("more than the 3"));
  EXPECT_THAT(why(decompressWeights(plainSlice, 5)),
              HasSubstr("holds 4 weights"));
  EXPECT_THAT(why(decompressWeights({}, 1)), HasSubstr("bad weight stream"));
}

/// Stretches that differ in spread, centre, step and share of zeros.
static Weights getMixture(std::mt19937 &random, size_t size) {
  Weights weights;
  while (weights.size() < size) {
    int spread = 1 << random() % 10, step = random() % 4 ? 1 : 17;
    int centre = random() % 3 ? 0 : int(random() % 511) - 255;
    unsigned zeros = std::array{0, 0, 30, 70, 99, 100}[random() % 6];
    for (size_t count = 1 + random() % (2 << random() % 16); count--;) {
      int noise = random() % spread;
      noise -= int(random() % spread);
      weights.push_back(random() % 100 < zeros
                            ? 0
                            : std::clamp(centre + step * noise, -255, 255));
    }
  }
  weights.resize(size);
  return weights;
}

TEST(Codec, LosesNothing) {
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 400; ++trial) {
    Weights weights = getMixture(random, 1 + random() % (1 << trial % 18));
    auto decoded = decompressWeights(compressWeights(weights), weights.size());
    ASSERT_EQ(why(decoded.takeError()), "") << "trial " << trial;
    ASSERT_TRUE(*decoded == weights) << "trial " << trial;
  }
}

TEST(Codec, SurvivesDamage) {
  std::mt19937 random(2);
  unsigned refused = 0;
  for (unsigned trial = 0; trial < 500; ++trial) {
    Bytes bytes = compressWeights(getMixture(random, 500));
    bytes[random() % 8] ^= 1 + random() % 255;
    refused += !why(decompressWeights(bytes, 500)).empty();
  }
  EXPECT_GT(refused, 100u);
}

static double getBitsPerWeight(llvm::function_ref<int16_t(size_t)> getWeight) {
  Weights weights(40000);
  for (auto [index, weight] : llvm::enumerate(weights))
    weight = getWeight(index);
  return 8.0 * compressWeights(weights).size() / weights.size();
}

TEST(Codec, UsesEachMeansOfTheFormat) {
  std::mt19937 random(3);
  // Runs, a palette, uncompressed indices, and a change of divisor.
  EXPECT_LT(getBitsPerWeight([](size_t) { return 0; }), 0.13);
  EXPECT_LT(getBitsPerWeight([&](size_t) { return random() % 4 * 60 + 7; }),
            2.01);
  EXPECT_LT(getBitsPerWeight([&](size_t) { return random() % 255 - 127; }),
            8.01);
  EXPECT_LT(getBitsPerWeight([&](size_t i) {
              return i / 512 % 2 ? random() % 255 - 127 : random() % 3 - 1;
            }),
            5.2);
}

/// The list that `core` reads for weights numbered from 1.
static Weights getList(llvm::StringRef npu, const WeightFormat &format,
                       size_t size, unsigned core = 0) {
  Weights weights(format.getNumWeights());
  std::iota(weights.begin(), weights.end(), 1);
  return cantFail(decompressWeights(
      getTarget(getSystem(npu)).encodeWeights(format, weights)[core], size));
}

TEST(Order, PadsChannelsDepthFirstAndTapsOtherwise) {
  WeightFormat format{
      .outputDepth = 2, .inputDepth = 9, .window = {1, 2}, .blockDepth = 8};
  // Two taps of 32 channels, for a micro-block of 8 by 8.
  Weights list = getList("ethos-u55-128", format, 2 * 32 * 8);
  EXPECT_THAT(
      (Weights{list[0], list[7], list[8], list[64], list[65], list[256]}),
      ElementsAre(1, 8, 19, 9, 0, 10));

  format.traversal = Traversal::PartKernelFirst;
  list = getList("ethos-u55-128", format, 4 * 16 * 8);
  EXPECT_THAT((Weights{list[8], list[64], list[128], list[256]}),
              ElementsAre(19, 10, 0, 9));
}

TEST(Order, DealsChannelsToTheCoresInTurn) {
  WeightFormat format{.depthwise = true,
                      .outputDepth = 5,
                      .inputDepth = 1,
                      .window = {1, 2},
                      .blockDepth = 16};
  Weights expected = {3, 7, 0, 0, 0, 0, 0, 0, 4, 8};
  expected.resize(32);
  EXPECT_EQ(getList("ethos-u65-512", format, 32, 1), expected);
}

TEST(Order, IsUndoneByDecoding) {
  std::mt19937 random(4);
  auto pick = [&](int64_t most) { return int64_t(1 + random() % most); };
  for (unsigned trial = 0; trial < 240; ++trial) {
    const U55Target &target = U55Target::getConfigurations()[trial % 6];
    bool depthwise = pick(3) == 1;
    WeightFormat format{depthwise,
                        trial < 12 ? 1 : pick(40),
                        depthwise ? 1 : pick(40),
                        {pick(10), pick(10), 1, 1, pick(2), pick(2)},
                        unsigned(pick(2)),
                        16 * pick(3),
                        Traversal(!depthwise && pick(2) == 1)};
    Weights weights = getMixture(random, format.getNumWeights());
    CoreStreams streams = target.encodeWeights(format, weights);
    ASSERT_TRUE(cantFail(target.decodeWeights(format, view(streams))) ==
                weights)
        << "trial " << trial;
  }
}

TEST(Order, RefusesPaddingThatIsNotZero) {
  WeightFormat format{
      .depthwise = true, .outputDepth = 8, .inputDepth = 1, .blockDepth = 8};
  EXPECT_THAT(
      why(getTarget(getSystem())
              .decodeWeights(format, {compressWeights(Weights(32, 1))})),
      HasSubstr("padding weight"));
}

TEST(Scales, AreTenBytesForEachChannelOfACore) {
  const U55Target &target = getTarget(getSystem("ethos-u65-512"));
  std::vector<ChannelScale> channels = {
      {1, {2, 3}}, {-2, {0x80706050, 63}}, {-(int64_t(1) << 39), {}}};
  CoreStreams streams = target.encodeScales(channels);
  EXPECT_THAT(streams[1], ElementsAre(0xFE, 0xFF, 0xFF, 0xFF, 0xFF, 0x50, 0x60,
                                      0x70, 0x80, 63, 0, 0, 0, 0, 0, 0));
  EXPECT_TRUE(cantFail(target.decodeScales(3, view(streams))) == channels);
  EXPECT_THAT(why(target.decodeScales(4, view(streams))),
              HasSubstr("take 32 bytes, not 16"));
  streams[1][9] = 64;
  EXPECT_THAT(why(target.decodeScales(3, view(streams))),
              HasSubstr("shift 64"));
}
