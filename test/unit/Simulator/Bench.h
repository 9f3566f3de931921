//===- Bench.h - Hand-written streams for tests ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TEST_UNIT_SIMULATOR_BENCH_H
#define ETHOSU_TEST_UNIT_SIMULATOR_BENCH_H

#include "Backend/U55/Simulator/U55Stream.h"

#include <gmock/gmock.h>

namespace ethosu::u55::test {

using Kind = OperationKind;
using Values = std::vector<int64_t>;

/// A dense, signed feature map at `offset` of the arena.
hw::FeatureMap makeMap(int64_t offset, hw::Shape shape, unsigned bytes = 1,
                       hw::Layout layout = hw::Layout::NHWC);

/// An operation with the widest clamp, a small block, and the scale 1 if its
/// kind needs one.
KernelOperation makeOp(Kind kind, const hw::FeatureMap &ifm,
                       const hw::FeatureMap &ofm,
                       const hw::FeatureMap &ifm2 = {});

/// An NPU, its memory, and a stream under construction.
class Bench {
public:
  explicit Bench(llvm::StringRef npu = "ethos-u55-128");

  /// Defines the elements of `map`, in NHWC order; with no values, as zeros.
  void put(const hw::FeatureMap &map, const Values &values = {});
  Values get(const hw::FeatureMap &map) const;

  /// Appends to the constants.
  hw::Span addConstant(std::vector<uint8_t> bytes);
  /// Encodes OHWI `weights`, or `scales`, among the constants for `op`.
  void setWeights(KernelOperation &op, llvm::ArrayRef<int16_t> weights);
  void setScales(KernelOperation &op, llvm::ArrayRef<hw::ChannelScale> scales);
  /// Appends a copy of `table` to the first slot, and a wait for it.
  void loadTable(std::vector<uint8_t> table);

  /// Appends `op`, with the SHRAM layout that its block calls for.
  void issue(KernelOperation op);
  KernelOperation &getOp(size_t index) {
    return std::get<KernelOperation>(commands[index]);
  }

  hw::Payload getPayload() const {
    return {&target, target.encodeCommands(commands)};
  }
  std::vector<Region> getRegions() {
    return {{constants}, {arena, defined.data()}};
  }
  /// These return the error, or an empty string. `check` applies the static
  /// rules alone, and `run` executes the encoded words.
  std::string check() const;
  std::string run();

  const U55Target &target;
  std::vector<Command> commands;
  std::vector<uint8_t> constants, arena, defined;
};

/// The names of the six configurations.
std::vector<std::string> getAllNpus();

} // namespace ethosu::u55::test

#endif // ETHOSU_TEST_UNIT_SIMULATOR_BENCH_H
