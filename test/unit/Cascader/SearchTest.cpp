//===- SearchTest.cpp - Properties of the front ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cascader/Search.h"
#include "GraphBuilder.h"
#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>
#include <random>

using namespace ethosu;
using namespace ethosu::cascader;
using Kind = u55::OperationKind;

namespace {
/// Grows a graph with residuals, concatenations, slices and host parts.
class RandomGraph : public test::GraphBuilder {
public:
  RandomGraph(unsigned seed, const hw::System &system)
      : GraphBuilder(system), random(seed) {}

  Graph build() {
    values = {
        addInput({choose({1, 9, 16, 33}), choose({1, 5, 12}), chooseDepth()})};
    for (int64_t count = choose({3, 6, 10}); count > 0; --count)
      values.push_back(grow(random() % 3 ? values.back() : chooseValue()));
    return finish({values.back(), chooseValue()});
  }

private:
  /// The standard's distributions differ between libraries; its engines do not.
  int64_t choose(llvm::ArrayRef<int64_t> options) {
    return options[random() % options.size()];
  }
  int64_t chooseDepth() { return choose({3, 16, 17, 32, 96}); }
  Access chooseValue() { return values[random() % values.size()]; }

  Access concatenate(const Access &x) {
    unsigned axis = random() % 3;
    hw::Shape shape = x.shape;
    shape[axis] *= 2;
    Access joined = addTensor(shape);
    int64_t half = x.shape[axis];
    Access first = addPart(Kind::Conv, x, slice(joined, axis, 0, half), 3);
    addPart(Kind::MaxPool, random() % 2 ? x : first,
            slice(joined, axis, half, half));
    return joined;
  }

  Access grow(const Access &x) {
    int64_t depth = x.shape.depth;
    switch (random() % 8) {
    case 0:
      return addWindow(Kind::Depthwise, x, depth, choose({3, 5}),
                       choose({1, 2}));
    case 1:
      return addWindow(Kind::Abs, x, depth, 1);
    case 2: {
      Access wide = addWindow(Kind::Conv, x, 96, 1);
      return addPart(Kind::Max, {addWindow(Kind::Conv, wide, depth, 3), x},
                     addTensor(x.shape));
    }
    case 3:
      return concatenate(x);
    case 4: {
      unsigned axis = random() % 3;
      int64_t first = x.shape[axis] / 2;
      return addWindow(Kind::Conv, slice(x, axis, first, x.shape[axis] - first),
                       chooseDepth(), 3);
    }
    case 5: {
      Access result = addTensor(x.shape);
      addHostPart({x, chooseValue()}, result);
      return result;
    }
    default:
      return addWindow(Kind::Conv, x, chooseDepth(), choose({1, 3}),
                       choose({1, 1, 2, 3}));
    }
  }

  std::mt19937 random;
  std::vector<Access> values;
};
} // namespace

static hw::System getSystem(unsigned seed) {
  llvm::ArrayRef<u55::U55Target> targets = u55::U55Target::getConfigurations();
  return llvm::cantFail(
      hw::System::get(targets[seed % targets.size()].getName()));
}

TEST(Front, IsSoundAndMonotonicOnRandomGraphs) {
  size_t numPoints = 0, numRings = 0;
  constexpr unsigned numSeeds = 60;
  for (unsigned seed = 0; seed < numSeeds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    hw::System system = getSystem(seed);
    RandomGraph random(seed, system);
    Graph graph = random.build();
    std::vector<Point> front = findFront(graph, system, random.kernels);
    ASSERT_FALSE(front.empty());
    for (const Point &point : front) {
      Plan plan = point.plan;
      confirmStaging(graph, plan, random.kernels);
      if (std::optional<PlanFault> fault = findFault(graph, plan))
        ADD_FAILURE() << "part " << fault->part << ": " << fault->message;
      EXPECT_LE(plan.getBytes(graph, getSramRegion(system)), point.bytes);
      numRings += llvm::any_of(plan.buffers, [](const Buffer &buffer) {
        return buffer.ringRows > 0;
      });
    }
    for (auto [less, more] : llvm::zip(front, llvm::drop_begin(front))) {
      EXPECT_LT(less.bytes, more.bytes);
      EXPECT_GT(less.plan.cycles, more.plan.cycles);
    }
    numPoints += front.size();
  }
  // Otherwise the graphs are too easy to show anything.
  EXPECT_GT(numPoints, 2 * numSeeds);
  EXPECT_GT(numRings, numSeeds / 2);
}

TEST(Front, PacksHundredsOfLiveTensors) {
  constexpr hw::Shape shape{4, 4, 16};
  constexpr int64_t numSkips = 400;
  test::GraphBuilder builder;
  std::vector<Access> skips = {builder.addInput(shape)};
  while (std::ssize(skips) <= numSkips)
    skips.push_back(
        builder.addWindow(Kind::Conv, skips.back(), shape.depth, 3));
  Access sum = skips.back();
  for (const Access &skip : llvm::drop_begin(llvm::reverse(skips)))
    sum = builder.addPart(Kind::Max, {sum, skip}, builder.addTensor(shape));
  Graph graph = builder.finish(sum);

  std::vector<Point> front =
      findFront(graph, builder.kernels.system, builder.kernels);
  ASSERT_FALSE(front.empty());
  // No more than running layer by layer takes, with no gap between tensors.
  EXPECT_LE(front.front().bytes, (numSkips + 1) * shape.getNumElements());
  for (const Point &point : front)
    EXPECT_FALSE(findFault(graph, point.plan));
}

TEST(Front, KeepsNoRoomForAPartThatNeverRuns) {
  constexpr hw::Shape half{4, 4, 16};
  constexpr int64_t unreadDepth = 1024;
  test::GraphBuilder builder;
  Access input = builder.addInput(half);
  Access joined = builder.addTensor({2 * half.height, half.width, half.depth});
  Access top = builder.slice(joined, 0, 0, half.height);
  builder.addPart(Kind::Conv, input, top);
  Access unread = builder.addWindow(Kind::Conv, input, unreadDepth, 1);
  builder.addPart(Kind::Conv, unread,
                  builder.slice(joined, 0, half.height, half.height));
  Graph graph = builder.finish(builder.addWindow(Kind::Conv, top, 16, 1));

  std::vector<Point> front =
      findFront(graph, builder.kernels.system, builder.kernels);
  ASSERT_FALSE(front.empty());
  EXPECT_LT(front.front().bytes, half.width * unreadDepth);
  Plan &plan = front.front().plan;
  EXPECT_EQ(plan.buffers[unread.tensor].region, hw::constantRegion);
  EXPECT_FALSE(findFault(graph, plan));
  plan.buffers[joined.tensor] = plan.buffers[unread.tensor];
  EXPECT_TRUE(findFault(graph, plan));
}

static Point getPoint(int64_t bytes, int64_t cycles) {
  return {bytes, {.cycles = cycles}};
}

TEST(Front, KeepsOnlyWhatNothingBeats) {
  std::vector<Point> front = keepFront(
      {getPoint(64, 5), getPoint(16, 9), getPoint(32, 8), getPoint(16, 8)});
  ASSERT_EQ(front.size(), 2u);
  EXPECT_EQ(front[0].plan.cycles, 8);
  EXPECT_EQ(front[0].bytes, 16);
  EXPECT_EQ(front[1].bytes, 64);
}

TEST(Front, AGoalPicksAmongThePointsThatFit) {
  const Point front[] = {getPoint(16, 301), getPoint(32, 300),
                         getPoint(48, 200), getPoint(64, 100)};
  EXPECT_EQ(pick(front, {Goal::Smallest}), &front[0]);
  EXPECT_EQ(pick(front, {Goal::Size}), &front[1]);
  EXPECT_EQ(pick(front, {Goal::Performance}), &front[3]);
  EXPECT_EQ(pick(front, {Goal::Performance, 63}), &front[2]);
  EXPECT_EQ(pick(front, {Goal::Size, 16}), &front[0]);
  EXPECT_EQ(pick(front, {Goal::Smallest, 15}), nullptr);
}

TEST(Front, ABoundHoldsUnlessThereIsALimit) {
  const Point front[] = {getPoint(16, 9000), getPoint(32, 2050),
                         getPoint(48, 2000), getPoint(64, 1010),
                         getPoint(80, 1000)};
  EXPECT_EQ(pick(front, {.goal = Goal::Performance}), &front[3]);
  EXPECT_EQ(pick(front, {.goal = Goal::Performance, .bound = 48}), &front[1]);
  EXPECT_EQ(pick(front, {.goal = Goal::Performance, .bound = 8}), &front[0]);
  EXPECT_EQ(pick(front, {Goal::Performance, 80, /*bound=*/48}), &front[4]);
  EXPECT_EQ(pick(front, {.goal = Goal::Size, .bound = 48}), &front[1]);
  EXPECT_EQ(pick(front, {.goal = Goal::Size, .bound = 31}), &front[0]);
}
