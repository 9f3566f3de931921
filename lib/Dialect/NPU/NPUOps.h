//===- NPUOps.h - The npu dialect -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_NPUOPS_H
#define ETHOSU_LIB_DIALECT_NPU_NPUOPS_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Formats.h"
#include "Backend/Common/Model/Limits.h"
#include "Dialect/EthosU/EthosUInterfaces.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

#include "Dialect/NPU/NPUDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/NPU/NPUAttrs.h.inc"

#include "Dialect/NPU/NPUInterfaces.h.inc"

#define GET_OP_CLASSES
#include "Dialect/NPU/NPUOps.h.inc"

namespace ethosu::npu {

/// The weights that `op` reads or copies, if they are not yet encoded.
WeightsAttr getOpenWeights(mlir::Operation *op);

/// Null stands for no spans.
mlir::ArrayAttr getSpansAttr(mlir::MLIRContext *context,
                             llvm::ArrayRef<hw::Span> spans);
llvm::SmallVector<hw::Span, 2> getSpans(mlir::ArrayAttr spans);

/// Of a back end's kernel op, all of which name these attributes alike.
template <typename KernelOp>
hw::Window getWindow(KernelOp op) {
  llvm::ArrayRef<int64_t> size = op.getWindow(), stride = op.getStride(),
                          dilation = op.getDilation();
  return {size[0], size[1], stride[0], stride[1], dilation[0], dilation[1]};
}
template <typename KernelOp>
hw::Padding getPadding(KernelOp op) {
  llvm::ArrayRef<int64_t> sides = op.getPadding();
  return {sides[0], sides[1], sides[2], sides[3]};
}

/// Reports an error if `module` has none.
mlir::FailureOr<RegionsOp> getRegions(mlir::ModuleOp module);

} // namespace ethosu::npu

#endif // ETHOSU_LIB_DIALECT_NPU_NPUOPS_H
