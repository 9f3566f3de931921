//===- Plan.cpp - From a plan to addresses --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

int64_t Plan::countStripes(const Graph &graph) const {
  int64_t count = 0;
  for (auto [part, schedule] : llvm::zip_equal(graph.parts, schedules))
    if (part.kernel)
      count +=
          llvm::divideCeilSigned(part.getShape().height,
                                 schedule.stripe.height) *
          llvm::divideCeilSigned(part.getShape().depth, schedule.stripe.depth);
  return count;
}

int64_t Plan::getBytes(const Graph &graph, unsigned region) const {
  int64_t end = 0;
  for (auto [tensor, buffer] : llvm::zip_equal(graph.tensors, buffers))
    if (buffer.region == region && !tensor.isSeparate)
      end = std::max(end, buffer.address + buffer.getBytes(tensor));
  for (const Schedule &schedule : schedules)
    if (const auto &staging = schedule.staging;
        staging && staging->region == region)
      end = std::max(end,
                     *llvm::max_element(staging->addresses) + staging->bytes);
  return llvm::alignTo(end, alignment);
}

/// Fills in the shape and the addresses of `map`, for `box` of `access`.
static void locate(hw::FeatureMap &map, const Access &access,
                   const hw::Box &box, const Tensor &tensor,
                   const Buffer &buffer) {
  // Every band lies at the same place.
  int64_t firstRow = box.origin.height;
  if (tensor.isBand)
    firstRow %= tensor.bytes / access.strideY;
  int64_t offset = access.offset + firstRow * access.strideY +
                   box.origin.width * access.strideX +
                   box.origin.depth * access.channelStep * access.elementBytes;
  int64_t denseRow = tensor.getPitch(hw::Layout::NHWC);
  int64_t row = offset / denseRow, within = offset % denseRow;
  int64_t pitch = tensor.getPitch(buffer.layout);

  map.shape = box.size;
  map.elementBytes = access.elementBytes;
  map.region = buffer.region;
  map.layout = buffer.layout;
  if (buffer.layout == hw::Layout::NHWC) {
    map.strideY = access.strideY;
    map.strideX = access.strideX;
    map.strideC = access.channelStep * access.elementBytes;
  } else {
    map.strideY = access.rowStep * pitch;
    map.strideX = brickDepth * access.elementBytes;
    map.strideC = tensor.shape.width * map.strideX;
    int64_t element = within / access.elementBytes;
    within = element / tensor.shape.depth * map.strideX +
             element % tensor.shape.depth / brickDepth * map.strideC;
  }

  map.width0 = box.size.width;
  map.height0 = box.size.height;
  if (buffer.sliceDepth) {
    map.strideX = buffer.sliceDepth * access.elementBytes;
    map.strideY = tensor.shape.width * map.strideX;
    row = within = 0;
  } else if (buffer.ringRows) {
    // Rows that wrap around the end of the ring form the map's lower tile.
    row %= buffer.ringRows;
    int64_t above =
        llvm::divideCeilSigned(buffer.ringRows - row, access.rowStep);
    if (above < box.size.height) {
      map.height0 = above;
      int64_t wrapped = row + above * access.rowStep - buffer.ringRows;
      map.bases[2] = buffer.address + wrapped * pitch + within;
    }
  }
  map.height1 = map.height0;
  map.bases[0] = buffer.address + row * pitch + within;
}

Operands cascader::locateOperands(const Graph &graph, const Part &part,
                                  const hw::Box &box,
                                  llvm::ArrayRef<Buffer> buffers) {
  auto place = [&](hw::FeatureMap &map, const Access &access) {
    hw::Box needed;
    std::array<hw::Footprint, 3> footprints;
    for (auto [axis, footprint] : llvm::enumerate(footprints)) {
      footprint = access.propagator[axis].propagate(
          {box.origin[axis], box.origin[axis] + box.size[axis]});
      needed.origin[axis] = footprint.range.begin;
      needed.size[axis] = footprint.range.size();
    }
    locate(map, access, needed, graph.tensors[access.tensor],
           buffers[access.tensor]);
    return hw::Padding{footprints[0].padBefore, footprints[1].padBefore,
                       footprints[0].padAfter, footprints[1].padAfter};
  };
  Operands operands{.origin = box.origin};
  place(operands.output, part.outputs.front());
  operands.inputs.resize(part.inputs.size());
  operands.padding = place(operands.inputs.front(), part.inputs.front());
  for (size_t index = 1; index < part.inputs.size(); ++index)
    place(operands.inputs[index], part.inputs[index]);
  return operands;
}
