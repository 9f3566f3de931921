//===- Plan.h - How a graph runs, and where it is stored ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_PLAN_H
#define ETHOSU_LIB_CASCADER_PLAN_H

#include "Backend/Common/Model/Formats.h"
#include "Graph.h"
#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace ethosu::cascader {

/// Where a tensor is stored.
struct Buffer {
  unsigned region = hw::arenaRegion;
  int64_t address = 0;
  hw::Layout layout = hw::Layout::NHWC;
  /// If not 0, row `y` lies in slot `y mod ringRows`.
  int64_t ringRows = 0;
  /// If not 0, the buffer holds this many channels of the rows that one stripe
  /// of its reader needs. Its writer computes them anew for each such stripe.
  int64_t sliceDepth = 0;

  int64_t getBytes(const Tensor &tensor) const {
    if (sliceDepth)
      return ringRows * tensor.shape.width * sliceDepth * tensor.elementBytes;
    return (ringRows ? ringRows : tensor.shape.height) *
           tensor.getPitch(layout);
  }
  bool operator==(const Buffer &) const = default;
};

/// SRAM into which a part's weights and scales are copied.
struct Staging {
  unsigned region = hw::arenaRegion;
  llvm::SmallVector<int64_t, 2> addresses;
  /// The size of the buffer at each address.
  int64_t bytes = 0;
  /// Whether each depth slice is copied anew for each stripe, to the addresses
  /// in turn. If not, the weights are copied once, and are not sliced.
  bool streamed = false;
  /// Whether the weights are read in place, and only their scales are copied.
  bool scalesOnly = false;
};

/// The encoded bytes of some weights, over all cores.
struct EncodedSize {
  int64_t weights = 0, scales = 0;

  int64_t getTotal() const { return weights + scales; }
};

/// How the NPU walks through a stripe. The search only hands it on.
struct Configuration {
  hw::Shape block;
  hw::Traversal traversal = hw::Traversal::DepthFirst;
  /// Empty if the NPU has no choice.
  hw::Shape microBlock;
};

struct Schedule {
  /// The most that one kernel operation produces. It has the whole width.
  hw::Shape stripe;
  Configuration configuration;
  std::optional<Staging> staging;
  /// The search's estimate for all the channels.
  EncodedSize encoded;
};

/// Consecutive parts that run together.
struct Run : Range {
  /// Whether the stripes go from the last row to the first. An output that
  /// overwrites its input then starts above it, instead of below.
  bool bottomUp = false;
};

/// The moment at which a plan holds the most bytes.
struct Peak {
  unsigned part = 0;
  /// The tensors that own bytes then, and how many of them are alive.
  llvm::SmallVector<std::pair<unsigned, int64_t>, 0> alive;
};

struct Plan {
  /// The runs of parts, which cover the graph. A host part is one by itself.
  std::vector<Run> cascades;
  /// One for each part.
  std::vector<Schedule> schedules;
  /// One for each tensor.
  std::vector<Buffer> buffers;
  /// An estimate.
  int64_t cycles = 0;
  /// In the cascade that keeps the network from running in fewer bytes.
  Peak peak;
  /// No plan of the same graph holds all its tensors in fewer bytes.
  int64_t leastBytes = 0;

  /// The end of the last buffer in `region`.
  int64_t getBytes(const Graph &graph, unsigned region) const;
  /// How many stripes cover the outputs of all parts.
  int64_t countStripes(const Graph &graph) const;
};

/// A range of output rows of one part.
struct Step {
  unsigned part;
  Range rows;
  /// Whether it takes turns with the next step, a depth slice at a time.
  bool handsOnSlices = false;
};

/// How one part of a run is cut.
struct Striping {
  /// The most rows at a time.
  int64_t height;
  bool handsOnSlices = false;
};

/// The order in which the stripes of the parts `run` are computed.
///
/// Of the parts whose output is not wholly consumed inside the run, the one
/// that is least far along goes next, after pulling the rows that it lacks from
/// its producers. Rows that nothing needs are never computed.
std::vector<Step> traceCascade(const Graph &graph, Run run,
                               llvm::ArrayRef<Striping> stripings);
std::vector<Step> traceCascade(const Graph &graph, const Plan &plan, Run run);

/// Where one stripe of a part reads and writes. The feature maps lack their
/// signedness and zero points, which are the kernel's business.
struct Operands {
  llvm::SmallVector<hw::FeatureMap, 2> inputs;
  hw::FeatureMap output;
  hw::Padding padding;
  /// Where the stripe starts in the result.
  hw::Shape origin;
};

/// The operands that compute `box` of the output of `part`. `buffers` has an
/// entry for each tensor.
Operands locateOperands(const Graph &graph, const Part &part,
                        const hw::Box &box, llvm::ArrayRef<Buffer> buffers);

/// A fault in a plan, and the part at which it shows.
struct PlanFault {
  unsigned part;
  std::string message;
};

/// Replays `plan`, to see that every read finds the rows that it expects.
std::optional<PlanFault> findFault(const Graph &graph, const Plan &plan);

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_PLAN_H
