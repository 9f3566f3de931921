//===- PlanTest.cpp - Tracing, addresses and faults -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cascader/Plan.h"
#include "GraphBuilder.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <gmock/gmock.h>

using namespace ethosu;
using namespace ethosu::cascader;
using test::GraphBuilder;
using testing::ElementsAre;
using testing::HasSubstr;
using Kind = u55::OperationKind;

/// Each step as `part:first-end`.
static std::string trace(const Graph &graph, cascader::Run run,
                         llvm::ArrayRef<int64_t> heights) {
  std::string text;
  auto stripings = llvm::map_to_vector(
      heights, [](int64_t height) { return Striping{height}; });
  for (auto [part, rows, _] : traceCascade(graph, run, stripings))
    text += (text.empty() ? "" : " ") + std::to_string(part) + ":" +
            std::to_string(rows.begin) + "-" + std::to_string(rows.end);
  return text;
}

namespace {
/// A 1x1 convolution to 24 channels and a pool over three rows, in one cascade.
/// The tensor between them rolls in four rows of 96 bytes.
class Chain : public testing::Test {
protected:
  enum { Input, Middle, Output };
  enum { Conv = 1, Pool, End };

  Chain() {
    GraphBuilder builder;
    Access middle =
        builder.addWindow(Kind::Conv, builder.addInput({6, 4, 16}), 24, 1);
    graph = builder.finish(builder.addWindow(Kind::MaxPool, middle, 24, 3));
  }

  Operands getStripe(unsigned part, Range rows, Range channels = {0, 24}) {
    return locateOperands(
        graph, graph.parts[part],
        {{rows.begin, 0, channels.begin}, {rows.size(), 4, channels.size()}},
        plan.buffers);
  }
  std::string getFault() {
    std::optional<PlanFault> fault = findFault(graph, plan);
    return fault ? std::to_string(fault->part) + ": " + fault->message : "";
  }

  Graph graph;
  Plan plan{
      {{{0, Conv}}, {{Conv, End}}, {{End, End + 1}}},
      {{{1, 1, 1}}, {{2, 4, 24}}, {{2, 4, 24}}, {{1, 1, 1}}},
      {{.address = 1024}, {.address = 2048, .ringRows = 4}, {.address = 4096}}};
};
} // namespace

//===----------------------------------------------------------------------===//
// Tracing
//===----------------------------------------------------------------------===//

TEST_F(Chain, AProducerRunsOnlyAsFarAsItsReaderNeeds) {
  EXPECT_EQ(trace(graph, {{Conv, End}}, {2, 2}),
            "1:0-2 1:2-3 2:0-2 1:3-5 2:2-4 1:5-6 2:4-6");
}

TEST_F(Chain, StripesCanGoUpwards) {
  EXPECT_EQ(trace(graph, {{Conv, End}, true}, {6, 3}),
            "1:2-6 2:3-6 1:0-2 2:0-3");
}

TEST(Trace, RowsThatNothingNeedsAreNotComputed) {
  GraphBuilder builder;
  Access all = builder.addWindow(Kind::Conv, builder.addInput({8, 2, 8}), 8, 1);
  Access top = GraphBuilder::slice(all, 0, 0, 3);
  Graph graph = builder.finish(builder.addWindow(Kind::Conv, top, 8, 1));
  EXPECT_EQ(trace(graph, {{1, 3}}, {8, 8}), "1:0-3 2:0-3");
}

TEST(Trace, SeveralResultsKeepPace) {
  GraphBuilder builder;
  Access input = builder.addInput({4, 2, 8});
  Access tall = builder.addWindow(Kind::Conv, input, 8, 1);
  Graph graph =
      builder.finish({tall, builder.addWindow(Kind::Conv, input, 8, 1, 2)});
  EXPECT_EQ(trace(graph, {{1, 3}}, {1, 1}),
            "1:0-1 2:0-1 1:1-2 1:2-3 2:1-2 1:3-4");
}

TEST(Trace, AReaderPullsOnEveryPieceThatItTouches) {
  GraphBuilder builder;
  Access input = builder.addInput({2, 2, 8}),
         joined = builder.addTensor({4, 2, 8});
  for (int64_t first : {0, 2})
    builder.addPart(Kind::Conv, input,
                    GraphBuilder::slice(joined, 0, first, 2));
  Graph graph = builder.finish(builder.addWindow(Kind::Conv, joined, 8, 1));
  EXPECT_EQ(trace(graph, {{1, 4}}, {2, 2, 3}), "1:0-2 2:0-1 3:0-3 2:1-2 3:3-4");
}

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

TEST_F(Chain, OnlyTheOuterStripesArePadded) {
  EXPECT_EQ(getStripe(Pool, {0, 2}).padding, hw::Padding{.top = 1});
  EXPECT_EQ(getStripe(Pool, {2, 4}).padding, hw::Padding());
  EXPECT_EQ(getStripe(Pool, {4, 6}).padding, hw::Padding{.bottom = 1});
}

TEST_F(Chain, ARollingBufferWrapsToTileTwo) {
  hw::FeatureMap rows = getStripe(Pool, {2, 4}).inputs.front();
  EXPECT_EQ(rows.shape, (hw::Shape{4, 4, 24}));
  EXPECT_EQ(rows.height0, 3);
  EXPECT_THAT(rows.bases, ElementsAre(2048 + 96, 0, 2048, 0));
}

TEST_F(Chain, EveryStripeAgreesOnWhereAnElementLies) {
  for (hw::Layout layout : {hw::Layout::NHWC, hw::Layout::NHCWB16}) {
    plan.buffers[Middle].layout = layout;
    auto getAddress = [&](int64_t y, int64_t x, int64_t c) {
      return 2048 + (layout == hw::Layout::NHWC
                         ? y % 4 * 96 + x * 24 + c
                         : y % 4 * 128 + c / 16 * 64 + x * 16 + c % 16);
    };
    for (int64_t top = 1; top < 5; ++top) {
      hw::FeatureMap written =
          getStripe(Conv, {top - 1, top + 2}, {16, 24}).output;
      hw::FeatureMap read = getStripe(Pool, {top, top + 1}).inputs.front();
      for (int64_t y = 0; y < 3; ++y) {
        EXPECT_EQ(written.getAddress(y, 3, 5), getAddress(top - 1 + y, 3, 21));
        EXPECT_EQ(read.getAddress(y, 3, 21), getAddress(top - 1 + y, 3, 21));
        EXPECT_EQ(read.getAddress(y, 1, 2), getAddress(top - 1 + y, 1, 2));
      }
    }
  }
}

TEST_F(Chain, ARegionEndsWithItsLastBuffer) {
  EXPECT_EQ(plan.getBytes(graph, hw::arenaRegion), 4096 + 6 * 96);
  plan.buffers[Middle] = {hw::fastRegion, 32, hw::Layout::NHCWB16, 4};
  EXPECT_EQ(plan.getBytes(graph, hw::fastRegion), 32 + 4 * 128);
  plan.schedules[Conv].staging = {hw::fastRegion, {2048, 1024}, 100, true};
  EXPECT_EQ(plan.getBytes(graph, hw::fastRegion), 2048 + 112);
}

TEST(Graph, BricksNeedSlicesToStartOnOne) {
  for (int64_t first : {8, 16}) {
    GraphBuilder builder;
    Access all =
        builder.addWindow(Kind::Conv, builder.addInput({4, 4, 8}), 32, 1);
    Access some = GraphBuilder::slice(all, 2, first, 16);
    Graph graph = builder.finish(builder.addWindow(Kind::Conv, some, 8, 1));
    EXPECT_EQ(graph.tensors[all.tensor].allowsBricks, first == 16);
  }
}

//===----------------------------------------------------------------------===//
// Faults
//===----------------------------------------------------------------------===//

TEST_F(Chain, ARollingBufferMustHoldAWindow) {
  EXPECT_EQ(getFault(), "");
  plan.buffers[Middle].ringRows = 3;
  EXPECT_THAT(getFault(), testing::MatchesRegex("2: .* are overwritten .*"));
}

TEST_F(Chain, ARollingBufferCannotOutliveItsCascade) {
  plan.cascades = {
      {{0, Conv}}, {{Conv, Pool}}, {{Pool, End}}, {{End, End + 1}}};
  EXPECT_THAT(getFault(), HasSubstr("overwritten"));
  plan.buffers[Middle].ringRows = 0;
  EXPECT_EQ(getFault(), "");
}

TEST_F(Chain, AnOutputMayGrowOverConsumedRowsOnly) {
  // Four rows of 96 bytes are written when five of 64 have been read.
  plan.buffers[Output].address = 1024 - 64;
  EXPECT_EQ(getFault(), "");
  plan.buffers[Output].address += 16;
  EXPECT_THAT(getFault(), testing::MatchesRegex("1: .* are overwritten .*"));
}

TEST_F(Chain, AnOperationCannotOverwriteWhatItReads) {
  plan.buffers[Middle].address = plan.buffers[Input].address;
  EXPECT_THAT(getFault(), HasSubstr("overlaps what the op reads"));
}

TEST_F(Chain, StagedWeightsLastUntilTheLastStripe) {
  plan.schedules[Conv].staging = {hw::arenaRegion, {0}, 64};
  EXPECT_EQ(getFault(), "");
  plan.schedules[Conv].staging->addresses = {4096};
  EXPECT_THAT(getFault(), HasSubstr("overwritten"));
}

TEST_F(Chain, ABufferForSomeChannelsNeedsStripesOfThem) {
  plan.buffers[Middle].sliceDepth = 16;
  EXPECT_THAT(getFault(), HasSubstr("stripes of the buffer's 16 channels"));
  plan.schedules[Conv].stripe = {4, 4, 16};
  plan.schedules[Pool].stripe.depth = 16;
  EXPECT_EQ(getFault(), "");
  plan.buffers[Middle].ringRows = 3;
  EXPECT_THAT(getFault(), HasSubstr("must have 4 rows"));
}

TEST_F(Chain, TheHostSeesWholeDenseTensorsInTheArena) {
  plan.buffers[Output] = {hw::fastRegion};
  EXPECT_THAT(getFault(), HasSubstr("must lie in the arena"));
  plan.buffers[Output] = {.layout = hw::Layout::NHCWB16};
  EXPECT_THAT(getFault(), HasSubstr("NHCWB16"));
  plan.buffers[Output] = {.ringRows = 2};
  EXPECT_THAT(getFault(), HasSubstr("rolling buffer"));
}

TEST(Fault, InPlaceNeedsTheVerySameAddresses) {
  GraphBuilder builder;
  Graph graph = builder.finish(
      builder.addWindow(Kind::Abs, builder.addInput({4, 4, 8}), 8, 1));
  Plan plan{{{{0, 1}}, {{1, 2}}, {{2, 3}}},
            {{{1, 1, 1}}, {{4, 4, 8}}, {{1, 1, 1}}},
            {{}, {}}};
  EXPECT_FALSE(findFault(graph, plan));
  plan.buffers[1].address = 16;
  EXPECT_TRUE(findFault(graph, plan));
}
