//===- Timeline.h - What runs when, and what is alive ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Time is in the NPU's estimated cycles, from the start of an inference. A CPU
// operator, whose time is unknown, takes one tick. A subgraph comes once, after
// the graphs before it.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_REPORT_TIMELINE_H
#define ETHOSU_LIB_REPORT_TIMELINE_H

#include "Backend/Common/Model/Propagator.h"
#include "Backend/Common/Simulator/Profile.h"
#include "EthosU/Pipelines/Compile.h"

#include <map>

namespace ethosu {

struct Timeline {
  /// `compilation` must have its explanation.
  static llvm::Expected<Timeline> get(const Compilation &compilation);

  /// The work of a step or of an operator.
  struct Activity {
    hw::Range time;
    int64_t cycles = 0, numOperations = 0, macs = 0;
    /// What it takes of the flash. Constants that several read count once, for
    /// the first.
    int64_t commandBytes = 0, constantBytes = 0;
    /// How long its commands keep the arithmetic units busy, and each AXI port.
    int64_t computeCycles = 0;
    std::array<int64_t, 2> portCycles = {};
    /// A command's cycles all go to its chief cause.
    std::array<int64_t, sim::numCauses> cyclesByCause = {};

    sim::Cause getChiefCause() const;
    void add(const Activity &other);
  };
  /// One for each of Explanation::steps, and of Compilation::operators.
  std::vector<Activity> steps, operators;

  /// Bytes of a buffer, from their first write to their last use.
  struct Slice {
    hw::Range bytes, time;
  };
  struct Buffer {
    std::string name;
    /// "input or output", "tensor", "rolling buffer" or "weights".
    llvm::StringRef kind;
    unsigned region = 0;
    hw::Range bytes;
    std::vector<Slice> slices;
    /// Weights may come earlier than this, but only into bytes that are spare.
    int64_t neededFrom = 0;
  };
  /// Those of the explanation, and then those that weights are copied to.
  std::vector<Buffer> buffers;

  /// When the most bytes of the region that the plan economises on are needed.
  struct Peak {
    unsigned region = 0;
    int64_t time = 0, bytes = 0;
    /// Places in `buffers`, and how much of each is alive, the largest first.
    std::vector<std::pair<size_t, int64_t>> alive;
  };
  Peak peak;
  /// The bytes of that region that are needed, from each time when some
  /// are written or an operator starts.
  std::map<int64_t, int64_t> neededBytes;
  /// The most of those within `time`.
  int64_t getMostBytes(hw::Range time) const;
  int64_t end = 0;
};

} // namespace ethosu

#endif // ETHOSU_LIB_REPORT_TIMELINE_H
