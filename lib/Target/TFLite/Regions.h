//===- Regions.h - Where a compiled model's tensors lie -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TFLITE_REGIONS_H
#define ETHOSU_LIB_TARGET_TFLITE_REGIONS_H

#include "EthosU/Simulator/ByteSet.h"
#include "EthosU/Target/TFLite/CompiledModel.h"

namespace ethosu::tflite {

/// Whether `op` has separate regions, and the plan does not lay them out above
/// the NPU's arena. Their tensors then follow one another.
bool needsPacking(const CompiledGraph &graph, const CompiledOperator &op);

/// Gives every tensor a place in one address space: the arena as planned, and
/// then the others, each apart.
std::vector<sim::ByteRange> placeTensors(const CompiledGraph &graph);

/// The memory behind each base address of `op`.
std::vector<sim::ByteRange> getRegions(const CompiledGraph &graph,
                                       const CompiledOperator &op,
                                       llvm::ArrayRef<sim::ByteRange> places);

} // namespace ethosu::tflite

#endif // ETHOSU_LIB_TARGET_TFLITE_REGIONS_H
