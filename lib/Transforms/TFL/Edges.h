//===- Edges.h - A model's inputs and outputs -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_TFL_EDGES_H
#define ETHOSU_LIB_TRANSFORMS_TFL_EDGES_H

#include "EthosU/Pipelines/Edge.h"

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace ethosu::tfl {

/// Returns the edges of the first subgraph and of each signature.
std::vector<Edge> getEdges(mlir::ModuleOp module);

} // namespace ethosu::tfl

#endif // ETHOSU_LIB_TRANSFORMS_TFL_EDGES_H
