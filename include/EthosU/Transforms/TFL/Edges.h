//===- Edges.h - A model's inputs and outputs -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TRANSFORMS_TFL_EDGES_H
#define ETHOSU_TRANSFORMS_TFL_EDGES_H

#include <cstdint>
#include <string>
#include <vector>

namespace mlir {
class ModuleOp;
} // namespace mlir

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
};

/// Returns the edges of the first subgraph and of each signature.
std::vector<Edge> getEdges(mlir::ModuleOp module);

} // namespace ethosu::tfl

#endif // ETHOSU_TRANSFORMS_TFL_EDGES_H
