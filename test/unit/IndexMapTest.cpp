//===- IndexMapTest.cpp - Index maps, against brute force -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/IndexMap.h"
#include "llvm/ADT/STLExtras.h"
#include <gmock/gmock.h>

#include <numeric>
#include <random>

using namespace ethosu;
using llvm::ArrayRef;
using Indices = std::vector<int64_t>;

constexpr int numTrials = 3000;

/// The image of every position in a tensor of `sizes`, in row-major order.
static Indices enumerate(int64_t offset, ArrayRef<int64_t> sizes,
                         ArrayRef<int64_t> strides) {
  if (sizes.empty())
    return {offset};
  Indices indices;
  for (int64_t i = 0; i < sizes[0]; ++i)
    llvm::append_range(indices, enumerate(offset + i * strides[0],
                                          sizes.slice(1), strides.slice(1)));
  return indices;
}

static Indices enumerate(const IndexMap &map) {
  Indices indices;
  map.forEachRun([&](int64_t first, IndexMap::Axis run) {
    llvm::append_range(indices, enumerate(first, run.size, run.stride));
  });
  return indices;
}

static Indices compose(const Indices &first, const Indices &next) {
  Indices indices;
  for (int64_t index : first)
    indices.push_back(next.at(index));
  return indices;
}

namespace {
struct View {
  Indices shape;
  IndexMap map;
};

class IndexMapTest : public testing::Test {
protected:
  int64_t pick(int64_t least, int64_t most) {
    return least + random() % (most - least + 1);
  }

  Indices pickShape() {
    Indices shape(pick(0, 4));
    for (int64_t &size : shape)
      size = pick(1, 6);
    return shape;
  }

  Indices pickShape(int64_t numElements) {
    Indices shape;
    while (numElements > 1) {
      int64_t size = pick(0, 1) ? pick(1, 6) : pick(1, numElements);
      if (numElements % size == 0)
        numElements /= shape.emplace_back(size);
    }
    return shape;
  }

  /// With steps from -2 to 2.
  View pickSlice(const Indices &shape) {
    Indices origin, sizes, steps;
    for (int64_t size : shape) {
      int64_t first = origin.emplace_back(pick(0, size - 1));
      int64_t step = steps.emplace_back(pick(-2, 2));
      int64_t room = step > 0 ? size - 1 - first : first;
      sizes.push_back(pick(1, step == 0 ? 3 : room / std::abs(step) + 1));
    }
    return {sizes, IndexMap::getSlice(shape, origin, sizes, steps)};
  }

  View pickTranspose(const Indices &shape) {
    Indices order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    llvm::shuffle(order.begin(), order.end(), random);
    return {compose(order, shape), IndexMap::getTranspose(shape, order)};
  }

  View pickView(const Indices &shape) {
    return pick(0, 1) ? pickSlice(shape) : pickTranspose(shape);
  }

  // NOLINTNEXTLINE(bugprone-random-generator-seed): failures must repeat.
  std::mt19937 random{1};
};
} // namespace

TEST_F(IndexMapTest, SlicesAndTransposes) {
  EXPECT_EQ(enumerate(IndexMap::getSlice({3, 4}, {2, 1}, {2, 2}, {-2, 1})),
            (Indices{9, 10, 1, 2}));
  EXPECT_EQ(enumerate(IndexMap::getTranspose({2, 3}, {1, 0})),
            (Indices{0, 3, 1, 4, 2, 5}));
}

TEST_F(IndexMapTest, KeepsItsIndicesWithTheFewestAxes) {
  for (int trial = 0; trial < numTrials; ++trial) {
    Indices sizes = pickShape(), strides;
    for (size_t i = 0; i < sizes.size(); ++i)
      strides.push_back(pick(-6, 6));
    IndexMap map(7, sizes, strides);
    Indices indices = enumerate(7, sizes, strides);
    ASSERT_EQ(enumerate(map), indices);
    ASSERT_EQ(map.getNumElements(), std::ssize(indices));
    ASSERT_EQ(map.getMinIndex(), *llvm::min_element(indices));
    ASSERT_EQ(map.getMaxIndex(), *llvm::max_element(indices));
  }
  EXPECT_EQ(IndexMap(0, {2, 1, 3}, {3, 9, 1}), IndexMap::getIdentity(6));
}

TEST_F(IndexMapTest, ComposesViewsOfOneShape) {
  for (int trial = 0; trial < numTrials; ++trial) {
    View inner = pickView(pickShape());
    View outer = pickView(inner.shape);
    std::optional<IndexMap> map = outer.map.then(inner.map);
    ASSERT_TRUE(map) << "trial " << trial;
    ASSERT_EQ(enumerate(*map),
              compose(enumerate(outer.map), enumerate(inner.map)));
  }
}

TEST_F(IndexMapTest, ComposesAcrossAReshapeOrDeclines) {
  int composed = 0;
  for (int trial = 0; trial < numTrials; ++trial) {
    View inner = pickView(pickShape());
    View outer = pickView(pickShape(inner.map.getNumElements()));
    if (std::optional<IndexMap> map = outer.map.then(inner.map)) {
      ++composed;
      ASSERT_EQ(enumerate(*map),
                compose(enumerate(outer.map), enumerate(inner.map)));
    }
  }
  EXPECT_GT(composed, numTrials / 2);
  EXPECT_LT(composed, numTrials);
}

TEST_F(IndexMapTest, InvertsPermutationsAndNothingElse) {
  for (int trial = 0; trial < numTrials; ++trial) {
    IndexMap map = pickView(pickShape()).map;
    Indices indices = enumerate(map), all = enumerate(0, indices.size(), 1);
    std::optional<IndexMap> inverse = map.invert();
    Indices sorted = indices;
    llvm::sort(sorted);
    ASSERT_EQ(inverse.has_value(), sorted == all);
    if (inverse) {
      ASSERT_EQ(compose(indices, enumerate(*inverse)), all);
      ASSERT_EQ(map.then(*inverse), IndexMap::getIdentity(indices.size()));
    }
  }
}

TEST_F(IndexMapTest, FindsStridesWheneverThereAreAny) {
  for (int trial = 0; trial < numTrials; ++trial) {
    IndexMap map = pickView(pickShape()).map;
    Indices indices = enumerate(map), shape = pickShape(indices.size());
    // The first step along each axis leaves only one candidate.
    Indices strides;
    int64_t step = std::ssize(indices);
    for (int64_t size : shape)
      strides.push_back(size == 1 ? 0 : indices[step /= size] - indices[0]);
    if (enumerate(indices[0], shape, strides) == indices)
      ASSERT_THAT(map.getStrides(shape),
                  testing::Optional(testing::ElementsAreArray(strides)));
    else
      ASSERT_FALSE(map.getStrides(shape));
  }
}
