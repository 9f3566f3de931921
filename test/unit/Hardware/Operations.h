//===- Operations.h - Sample operations for tests -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TEST_UNIT_HARDWARE_OPERATIONS_H
#define ETHOSU_TEST_UNIT_HARDWARE_OPERATIONS_H

#include "Backend/U55/Model/U55Target.h"

#include <gmock/gmock.h>

namespace ethosu::u55::test {

using Kind = OperationKind;

inline System getSystem(llvm::StringRef npu = "ethos-u55-128") {
  return llvm::cantFail(System::get(npu));
}

/// The message of a failure; empty on success.
inline std::string why(llvm::Error error) { return toString(std::move(error)); }
template <typename T>
std::string why(llvm::Expected<T> result) {
  return why(result.takeError());
}

/// A dense NHWC feature map in the arena.
inline FeatureMap getDense(Shape shape, int64_t base, unsigned bytes = 1) {
  return {.shape = shape,
          .elementBytes = bytes,
          .region = arenaRegion,
          .strideY = shape.width * shape.depth * bytes,
          .strideX = shape.depth * bytes,
          .strideC = bytes,
          .bases = {base},
          .width0 = shape.width,
          .height0 = shape.height,
          .height1 = shape.height};
}

/// Gives `op` the best block, and the SHRAM for it.
inline void fit(KernelOperation &op, const System &system) {
  BlockChoice choice = getTarget(system).chooseBlock(op, system);
  op.block = choice.block;
  op.traversal = choice.traversal;
  op.shram = llvm::cantFail(getTarget(system).layOutShram(op));
}

/// A legal operation, with its streams in the arena too.
inline KernelOperation getOperation(const System &system, Kind kind,
                                    Shape shape = {8, 8, 32},
                                    Window window = {}) {
  unsigned bytes =
      kind == Kind::Shr || kind == Kind::Shl || kind == Kind::Clz ? 4 : 1;
  KernelOperation op{.kind = kind, .window = window};
  op.ofm = getDense(
      {shape.height, shape.width, kind == Kind::ReduceSum ? 1 : shape.depth},
      1 << 20, bytes);
  op.ifm = getDense({op.getReach(0), op.getReach(1), shape.depth}, 0, bytes);
  if (isBinary(kind))
    op.ifm2 = getDense(shape, 2 << 20, bytes);
  if (bytes == 1)
    op.activationMax = 127;

  if (hasWeights(kind)) {
    for (const auto &stream : getTarget(system).encodeScales(
             std::vector<ChannelScale>(shape.depth))) {
      op.weights.push_back({arenaRegion, 3 << 20, stream.empty() ? 0 : 1024});
      op.scales.push_back({arenaRegion, 4 << 20, std::ssize(stream)});
    }
  } else if (bytes == 1 && kind != Kind::Min && kind != Kind::Max) {
    op.ofmScale = Scale{1u << 30, 31};
  }
  fit(op, system);
  return op;
}

} // namespace ethosu::u55::test

#endif // ETHOSU_TEST_UNIT_HARDWARE_OPERATIONS_H
