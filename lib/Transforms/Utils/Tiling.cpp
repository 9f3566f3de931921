//===- Tiling.cpp - Compute a part of a result ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"
#include "Budget.h"
#include "WindowCall.h"

using namespace mlir;
using namespace ethosu;

using Box = SmallVector<hw::Range>;

static SmallVector<int64_t> getSizes(ArrayRef<hw::Range> box) {
  return llvm::map_to_vector(box, [](hw::Range range) { return range.size(); });
}

static Value emitSlice(Emitter &emit, Value source, ArrayRef<hw::Range> box) {
  auto origin = llvm::map_to_vector(box, [](auto &axis) { return axis.begin; });
  return emit.slice(source, origin, getSizes(box));
}

static Box propagate(const hw::Propagator &propagator,
                     ArrayRef<hw::Range> box) {
  Box needed;
  for (auto [axis, range] : llvm::zip_equal(propagator, box))
    needed.push_back(axis.propagate(range).range);
  return needed;
}

/// Widens `range` until it reads both copies of each upscaled position, since
/// an op cannot begin or end between them.
static hw::Range alignToUpscale(const hw::AxisPropagator &axis,
                                hw::Range range) {
  if (axis.upscale == 1)
    return range;
  assert(axis.stride == 1 && "upscaling with a stride cannot be tiled");
  auto isBetween = [&](int64_t position) {
    return position > 0 && position < 2 * axis.size && position % 2 != 0;
  };
  return {range.begin - isBetween(range.begin + axis.offset),
          range.end + isBetween(range.end - 1 + axis.offset + axis.extent)};
}

static Value emitWindowTile(Emitter &emit, WindowOpInterface op,
                            ArrayRef<hw::Range> box) {
  hw::Propagator propagator = op.getPropagator(0);
  WindowCall call(op);
  Box computed(box);
  for (unsigned axis : {1, 2}) {
    computed[axis] = alignToUpscale(propagator[axis], box[axis]);
    hw::Footprint footprint = propagator[axis].propagate(computed[axis]);
    call.axes[axis - 1].before = footprint.padBefore;
    call.axes[axis - 1].after = footprint.padAfter;
  }

  Box needed = propagate(propagator, computed);
  if (hw::Range channels = box[3]; call.hasWeights()) {
    // A propagator does not know of groups.
    int64_t depth = call.getFilterDepth();
    int64_t filters = call.getOutputDepth() * depth / call.getInputDepth();
    needed[3] = {channels.begin / filters * depth,
                 llvm::divideCeilSigned(channels.end, filters) * depth};
    call.weights.value = emit.slice(call.weights.value, 0, channels);
    call.channels =
        ArrayRef(call.channels).slice(channels.begin, channels.size()).vec();
  }
  call.input.value = emitSlice(emit, call.input.value, needed);

  SmallVector<int64_t> origin;
  for (auto [wanted, whole] : llvm::zip_equal(box, computed))
    origin.push_back(wanted.begin - whole.begin);
  return emit.slice(call.emit(emit), origin, getSizes(box));
}

Value ethosu::emitTile(Emitter &emit, ComputeOpInterface op,
                       ArrayRef<hw::Range> box) {
  if (auto window = dyn_cast<WindowOpInterface>(*op))
    return emitWindowTile(emit, window, box);
  SmallVector<Value> inputs;
  for (unsigned i = 0; i < op.getNumInputs(); ++i)
    inputs.push_back(emitSlice(emit, op->getOperand(i),
                               propagate(op.getPropagator(i), box)));
  return rebuild(emit, op, inputs, getSizes(box))->getResult(0);
}

Value ethosu::emitTiled(Emitter &emit, ComputeOpInterface op, unsigned axis,
                        int64_t step) {
  Value result = op->getResult(0);
  ArrayRef<int64_t> shape = getShape(result);
  if (Value standIn =
          Budget::preempt(emit, shape[axis] / step, shape, getBits(result)))
    return standIn;
  Box box;
  for (int64_t size : shape)
    box.push_back({0, size});
  SmallVector<Value> tiles;
  for (int64_t begin = 0, size = box[axis].end; begin < size; begin += step) {
    box[axis] = {begin, std::min(begin + step, size)};
    tiles.push_back(emitTile(emit, op, box));
  }
  return emit.concat(tiles, axis);
}
