//===- Windows.h - Steps that fit a convolution or a pool -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A step removes one kind of obstacle, or returns null and leaves the call as
// it was. It may rely on those before it, in Windows.cpp, having found none.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_DECOMPOSE_WINDOWS_H
#define ETHOSU_LIB_TRANSFORMS_DECOMPOSE_WINDOWS_H

#include "Decompose.h"
#include "Transforms/Utils/WindowCall.h"

namespace ethosu::decompose {

/// Makes a pattern of a step.
template <mlir::Value (*Step)(WindowCall &, Rewriter &)>
mlir::Value applyStep(WindowOpInterface op, Rewriter &emit) {
  WindowCall call(op);
  return Step(call, emit);
}

/// Replaces a kind of pool, or a type, that the NPU lacks.
mlir::Value fitPoolKind(WindowCall &call, Rewriter &emit);
/// Splits a dilation into phases, and drops the positions that no window reads.
mlir::Value fitDilation(WindowCall &call, Rewriter &emit);
mlir::Value fitStride(WindowCall &call, Rewriter &emit);
/// Reads the columns of each stride as one deeper pixel.
mlir::Value foldColumnsIntoDepth(WindowCall &call, Emitter &emit);
/// Splits a kernel that is too large, too deep or too heavy.
mlir::Value fitKernel(WindowCall &call, Rewriter &emit);

/// Every `step`-th position along `axis` of a tensor of `shape`.
IndexMap getComb(llvm::ArrayRef<int64_t> shape, unsigned axis, int64_t first,
                 int64_t count, int64_t step);
/// A view of those positions of `source`.
mlir::Value subsample(Emitter &emit, mlir::Value source, unsigned axis,
                      int64_t first, int64_t count, int64_t step);

/// Whether each weight, and each output channel's sum of them, is small enough.
bool weightsFit(const WindowCall &call, const hw::Limits &limits);

inline int64_t getMaxKernelHeight(const WindowCall &call,
                                  const hw::Limits &limits) {
  return call.hasWeights() ? limits.kernelHeight : limits.poolHeight;
}
inline int64_t getMaxKernelArea(const WindowCall &call,
                                const hw::Limits &limits) {
  return call.hasWeights() ? limits.kernelArea : limits.poolArea;
}
inline bool kernelFits(const WindowCall &call, const hw::Limits &limits) {
  int64_t height = call.axes[0].getSpan();
  return height <= getMaxKernelHeight(call, limits) &&
         height * call.axes[1].getSpan() <= getMaxKernelArea(call, limits);
}
inline bool paddingFits(const WindowAxis &axis, const hw::Limits &limits) {
  return axis.before <= std::min(axis.getSpan() - 1, limits.paddingBefore) &&
         axis.after <= std::min(axis.getSpan() - 1, limits.paddingAfter);
}

} // namespace ethosu::decompose

#endif // ETHOSU_LIB_TRANSFORMS_DECOMPOSE_WINDOWS_H
