//===- OrientationTest.cpp - Transposed and reversed results --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U85/Model/Orientation.h"

#include <gtest/gtest.h>

using namespace ethosu;
using namespace ethosu::u85;

static std::optional<Orientation> orient(Shape strides, int64_t base = 0) {
  constexpr Shape shape{2, 3, 4};
  FeatureMap map{.shape = shape,
                 .strideY = strides.height,
                 .strideX = strides.width,
                 .strideC = strides.depth,
                 .height0 = shape.height};
  map.bases[0] = base;
  return Orientation::get(map);
}

TEST(U85Orientation, LeavesFallingStridesAlone) {
  for (Shape strides : {Shape{12, 4, 1}, Shape{100, 20, 1}})
    EXPECT_TRUE(orient(strides).value().isNatural());
}

TEST(U85Orientation, SortsTheAxesByTheirStrides) {
  Orientation planes = orient({3, 1, 6}).value();
  EXPECT_EQ(planes.order, (AxisOrder{2, 0, 1}));
  EXPECT_EQ(planes.stored.shape, (Shape{4, 2, 3}));
  EXPECT_EQ(planes.stored.strideY, 6);
  EXPECT_EQ(planes.stored.strideX, 3);
  EXPECT_TRUE(planes.suitsElementwise());
  EXPECT_FALSE(orient({4, 8, 1}).value().suitsElementwise());
}

TEST(U85Orientation, StartsAReversedAxisAtItsLowestAddress) {
  Orientation mirrored = orient({12, -4, 1}, 8).value();
  EXPECT_EQ(mirrored.reversedAxis, 1u);
  EXPECT_EQ(mirrored.stored.bases[0], 0);
  EXPECT_EQ(mirrored.stored.strideX, 4);
}

TEST(U85Orientation, RefusesWhatOneOperationCannotWrite) {
  // Two reversals, a reversal in a transposition, a gap between the elements,
  // and rows that interleave.
  for (Shape strides :
       {Shape{-12, -4, 1}, Shape{3, -1, 6}, Shape{24, 8, 2}, Shape{8, 4, 1}})
    EXPECT_FALSE(orient(strides, 64));
}
