//===- EthosUOps.td - All ops of the ethosu dialect -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUOPS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUOPS_TD

include "Dialect/EthosU/CompositeOps.td"
include "Dialect/EthosU/ComputeOps.td"
include "Dialect/EthosU/LayerOps.td"
include "Dialect/EthosU/MovementOps.td"
include "Dialect/EthosU/PointwiseOps.td"
include "Dialect/EthosU/RowOps.td"

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUOPS_TD
