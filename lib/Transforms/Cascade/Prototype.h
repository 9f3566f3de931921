//===- Prototype.h - The kernel operation for a compute op ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_CASCADE_PROTOTYPE_H
#define ETHOSU_LIB_TRANSFORMS_CASCADE_PROTOTYPE_H

#include "EthosU/Cascader/Graph.h"
#include "EthosU/Dialect/EthosU/EthosUInterfaces.h"

namespace ethosu {

/// A part with the arithmetic of a fitted compute op, but no accesses yet.
struct Prototype {
  cascader::Part part;
  /// The operands that are IFM and, unless it is a scalar, IFM2.
  llvm::SmallVector<unsigned, 2> inputs;
  /// How many of the NPU's elements make one of the op's.
  unsigned lanes = 1;

  static Prototype get(ComputeOpInterface op);
};

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_CASCADE_PROTOTYPE_H
