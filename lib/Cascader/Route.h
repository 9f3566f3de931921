//===- Route.h - Sequences of placed runs ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CASCADER_ROUTE_H
#define ETHOSU_LIB_CASCADER_ROUTE_H

#include "FreeSpace.h"

namespace ethosu::cascader {

/// A run whose buffers have their addresses.
struct PlacedRun {
  const Trace *trace;
  /// One for each buffer of the trace.
  Allocations allocations;
};

/// The runs that cover a graph. It says all about a plan but how the weights
/// arrive.
using Route = std::vector<PlacedRun>;

/// The beginning of a route, as its last run and the prefix before that, which
/// many states may share. A null pointer is the empty prefix.
class RoutePrefix {
public:
  RoutePrefix(const RoutePrefix *earlier, PlacedRun placedRun);

  /// Where a tensor that is still alive was placed. This takes logarithmic time
  /// in the number of runs.
  const Allocation &find(const Graph &graph, unsigned owner) const;
  Route getRoute() const;

private:
  PlacedRun placedRun;
  const RoutePrefix *earlier;
  /// Skips `span` runs. Where the two shortcuts before it have equal spans, it
  /// skips both. So spans are 2^k - 1, as in a skew-binary random-access list.
  const RoutePrefix *shortcut;
  unsigned span = 1;
};

} // namespace ethosu::cascader

#endif // ETHOSU_LIB_CASCADER_ROUTE_H
