//===- Edge.h - An input or an output of a model --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_PIPELINES_EDGE_H
#define ETHOSU_PIPELINES_EDGE_H

#include <cstdint>
#include <string>
#include <vector>

namespace ethosu::tfl {

/// An input or an output, as firmware sees it.
struct Edge {
  bool isInput = false;
  std::string name;
  /// Such as int8 or float32.
  std::string type;
  std::vector<int64_t> shape;
  /// 0, unless the whole tensor has one scale.
  double scale = 0;
  int64_t zeroPoint = 0;
  /// The type that --tfl-quantize-edges can give it, if any.
  std::string quantizableTo;
  /// 0, unless it comes or goes in strips.
  int64_t bandRows = 0, numBands = 0;
};

} // namespace ethosu::tfl

#endif // ETHOSU_PIPELINES_EDGE_H
