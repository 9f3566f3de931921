//===- EthosUOps.td - All ops of the ethosu dialect -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_DIALECT_ETHOSU_ETHOSUOPS_TD
#define ETHOSU_DIALECT_ETHOSU_ETHOSUOPS_TD

include "EthosU/Dialect/EthosU/CompositeOps.td"
include "EthosU/Dialect/EthosU/ComputeOps.td"
include "EthosU/Dialect/EthosU/LayerOps.td"
include "EthosU/Dialect/EthosU/MovementOps.td"

#endif // ETHOSU_DIALECT_ETHOSU_ETHOSUOPS_TD
