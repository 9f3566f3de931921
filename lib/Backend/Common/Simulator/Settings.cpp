//===- Settings.cpp - What selects a path through the NPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Settings.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ethosu;

StringSet<> sim::readSettings(StringRef text) {
  StringSet<> settings;
  for (StringRef line : split(text, '\n'))
    if (!line.empty() && !line.starts_with('#'))
      settings.insert(line.trim());
  return settings;
}

StringRef sim::describeStrides(const hw::FeatureMap &map) {
  // A row is a series of pixels, or of bricks that each span its width.
  auto [height, width, depth] = map.shape;
  bool isBricked = map.layout == hw::Layout::NHCWB16;
  int64_t steps = isBricked ? divideCeilSigned(depth, hw::brickDepth) : width;
  int64_t stepBytes =
      (isBricked ? width * hw::brickDepth : depth) * map.elementBytes;
  int64_t stride = isBricked ? map.strideC : map.strideX;
  bool hasRows = height > 1, hasSteps = steps > 1;
  if ((hasRows && map.strideY < 0) || (hasSteps && stride < 0))
    return "backwards";
  if (hasRows && hasSteps && map.strideY < stride)
    return "transposed";
  if (hasSteps && stride != stepBytes)
    return "gaps-in-rows";
  return hasRows && map.strideY != steps * stepBytes ? "gaps-between-rows"
                                                     : "dense";
}

static StringRef describeTiles(const hw::FeatureMap &map) {
  if (!map.hasThreeTiles && map.width0 < map.shape.width)
    return "side-by-side";
  return map.height0 < map.shape.height ? "rolling" : "whole";
}

std::string sim::describeBroadcast(hw::Shape input, hw::Shape result) {
  std::string axes;
  for (unsigned axis : {0, 1, 2})
    if (input[axis] != result[axis])
      axes += "hwc"[axis];
  return axes;
}

StringRef sim::describeAlignment(ArrayRef<int64_t> values) {
  return all_of(values, [](int64_t value) { return value % 16 == 0; })
             ? "aligned"
             : "unaligned";
}

void sim::ExtensionFinder::addPlace(StringRef family, StringRef role,
                                    const hw::FeatureMap &map) {
  StringRef layout = map.layout == hw::Layout::NHWC ? "nhwc" : "nhcwb16";
  add("strides {0} {1} {2} {3}", family, role, layout, describeStrides(map));
  add("tiles {0} {1} {2} {3}", family, role, layout, describeTiles(map));
}

void sim::ExtensionFinder::addWindow(StringRef kind, const hw::Window &window,
                                     const hw::Padding &padding,
                                     hw::Traversal traversal,
                                     StringRef upscale) {
  SmallVector<StringRef> words = {kind};
  if (window.dilationY != 1 || window.dilationX != 1)
    words.push_back("dilation");
  if (!padding.isZero())
    words.push_back("pad");
  if (traversal == hw::Traversal::PartKernelFirst)
    words.push_back("part_kernel_first");
  if (window.strideY != 1 || window.strideX != 1)
    words.push_back("stride");
  if (!upscale.empty())
    words.push_back(upscale);
  add("window {0}", join(words, " "));
}
