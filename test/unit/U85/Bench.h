//===- Bench.h - Ethos-U85 streams for tests ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TEST_UNIT_U85_BENCH_H
#define ETHOSU_TEST_UNIT_U85_BENCH_H

#include "Backend/U85/Model/Stream.h"
#include "Backend/U85/Simulator/U85Stream.h"

#include <gmock/gmock.h>

namespace ethosu::u85::test {

using Kind = OperationKind;
using Start = Accumulators::Start;
using Values = std::vector<int64_t>;

/// A dense, signed feature map at `offset` of the arena.
Operand makeMap(int64_t offset, Shape shape, unsigned bytes = 1,
                Layout layout = Layout::NHWC);
/// A signed operand in chaining buffer `buffer`, and one without storage.
Operand makeChained(unsigned buffer, Shape shape, unsigned bytes = 1);
Operand makeUnstored(Shape shape = {1, 1, 1}, unsigned bytes = 1);
/// A copy of `length` bytes inside the arena.
Dma makeCopy(int64_t from, int64_t to, int64_t length);

/// An NPU, its memory, and a stream under construction.
class Bench {
public:
  /// The 512 can run any operation on any of its micro-blocks.
  explicit Bench(llvm::StringRef npu = "ethos-u85-512");

  /// Defines the elements of `map`, in NHWC order; with no values, as zeros.
  /// Returns `map`.
  Operand put(const Operand &map, const Values &values = {});
  Values get(const Operand &map) const;

  /// Appends an operation with the scale 1, no clamp and a small block. The
  /// result stays valid, and may be changed until the stream is run.
  KernelOperation &add(Kind kind, const Operand &ifm, const Operand &ofm,
                       const Operand &ifm2 = {});
  template <typename T>
  T &add(T command) {
    return std::get<T>(commands.emplace_back(std::move(command)));
  }
  /// Appends the waits that must come before a branch, and the branch.
  Branch &addBranch(size_t destination, bool isConditional);

  /// Appends to the constants.
  Span addConstant(std::vector<uint8_t> bytes);
  /// Encodes OHWI `weights`, and `scales` or else scales of 1, for `op`.
  void setWeights(KernelOperation &op, llvm::ArrayRef<int16_t> weights,
                  std::vector<ChannelScale> scales = {});
  /// Appends a copy of `table` into the table memory, and a wait for it.
  void loadTable(std::vector<uint8_t> table, int64_t offset = 0);

  std::vector<uint32_t> encode() const {
    return encodeCommands(target, commands);
  }
  /// These return the error, or an empty string. Each starts from the words.
  std::string run() { return run(encode()); }
  std::string run(std::vector<uint32_t> words);
  std::string findUnproven() const;

  const U85Target &target;
  std::vector<Command> commands;
  std::vector<uint8_t> constants, arena, defined;
};

/// The names of the five configurations.
std::vector<std::string> getAllNpus();

} // namespace ethosu::u85::test

#endif // ETHOSU_TEST_UNIT_U85_BENCH_H
