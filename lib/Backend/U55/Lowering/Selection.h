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
  explicit U55Selector(const Backend &backend)
      : KernelSelector(backend), U55Kernels(backend.getSystem()) {}

  Selection select(llvm::ArrayRef<ComputeOpInterface> chain) override;
  const cascader::Kernels &getKernels() const override { return *this; }

  npu::WeightsAttr
  getWeights(const cascader::WeightSlice &slice) const override;
  Streams splitStreams(const cascader::WeightSlice &slice,
                       cascader::EncodedSize size) const override;
  std::vector<cascader::EncodedSize>
  sizeWeights(llvm::ArrayRef<cascader::WeightSlice> slices) const override {
    return measureWeights(slices);
  }

  llvm::Expected<llvm::SmallVector<std::unique_ptr<Task>, 1>>
  createTasks(const Stripe &stripe) const override;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_SELECTION_H
