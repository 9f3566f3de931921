//===- Selection.h - The kernel operation for a native op -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_SELECTION_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_SELECTION_H

#include "Backend/Common/Lowering/Backend.h"
#include "Backend/U55/Model/U55Kernels.h"

namespace ethosu::u55 {

class U55Selector final : public KernelSelector, public U55Kernels {
public:
  using U55Kernels::U55Kernels;

  Selection select(ComputeOpInterface op) override;
  const cascader::Kernels &getKernels() const override { return *this; }
  int64_t score(const Network &network,
                const cascader::Plan &plan) const override;
  std::vector<cascader::EncodedSize>
  sizeWeights(llvm::ArrayRef<cascader::WeightSlice> slices) const override;

private:
  /// For each kernel, its op.
  std::vector<ComputeOpInterface> ops;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_SELECTION_H
