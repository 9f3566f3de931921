//===- Printing.cpp - The notation of a disassembly -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Printing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using llvm::formatv;
using llvm::raw_ostream;
using llvm::StringRef;

std::string sim::toString(hw::Shape shape) {
  return formatv("{0}x{1}x{2}", shape.height, shape.width, shape.depth);
}

std::string sim::toString(hw::Scale scale) {
  return formatv("{0}>>{1}", scale.multiplier, scale.shift);
}

std::string sim::toString(const hw::Span &span, StringRef onChipName) {
  std::string region = span.region == hw::numRegions
                           ? onChipName.str()
                           : "r" + llvm::utostr(span.region);
  return formatv("{0}[{1}:{2}]", region, span.offset,
                 span.offset + span.length);
}

static bool isDense(const hw::FeatureMap &map) {
  int64_t line = map.shape.width * map.elementBytes;
  if (map.layout == hw::Layout::NHWC)
    return map.strideX == map.shape.depth * map.elementBytes &&
           map.strideY == line * map.shape.depth;
  return map.strideC == line * hw::brickDepth &&
         map.strideY ==
             line * int64_t(llvm::alignTo(map.shape.depth, hw::brickDepth));
}

void sim::printMap(raw_ostream &os, StringRef name, const hw::FeatureMap &map) {
  bool isBricked = map.layout == hw::Layout::NHCWB16;
  os << formatv(" {0}({1}x{2}{3} {4} r{5}+{6}", name, toString(map.shape),
                map.isSigned ? "i" : "u", 8 * map.elementBytes,
                isBricked ? "nhcwb16" : "nhwc", map.region, map.bases[0]);
  if (!isDense(map))
    os << formatv(" stride_y={0} stride_{1}={2}", map.strideY,
                  isBricked ? "c" : "x", isBricked ? map.strideC : map.strideX);
  for (unsigned tile : {1, 2, 3}) {
    int64_t x = tile & 1 ? map.width0 : 0;
    int64_t y = tile < 2 ? 0 : tile & 1 ? map.height1 : map.height0;
    if (map.hasThreeTiles) {
      x = 0;
      y = tile == 1 ? map.height0 : tile == 2 ? map.height1 : map.shape.height;
    }
    if (y < map.shape.height && x < map.shape.width)
      os << formatv(" from[{0},{1}]=+{2}", y, x, map.bases[tile]);
  }
  if (map.zeroPoint)
    os << " zp=" << map.zeroPoint;
  os << ")";
}

void sim::printWindow(raw_ostream &os, const hw::Window &window,
                      const hw::Padding &padding, hw::Upscale upscale,
                      hw::Traversal traversal) {
  os << formatv(" kernel={0}x{1}", window.height, window.width);
  if (window.strideY != 1 || window.strideX != 1)
    os << formatv(" stride={0}x{1}", window.strideY, window.strideX);
  if (window.dilationY != 1 || window.dilationX != 1)
    os << formatv(" dilation={0}x{1}", window.dilationY, window.dilationX);
  if (!padding.isZero())
    os << formatv(" pad={0},{1},{2},{3}", padding.top, padding.left,
                  padding.bottom, padding.right);
  if (upscale != hw::Upscale::None)
    os << " upscale=" << pickName(upscale, {"none", "nearest", "zeros"});
  if (traversal == hw::Traversal::PartKernelFirst)
    os << " part_kernel_first";
}
