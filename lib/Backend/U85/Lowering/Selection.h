//===- Selection.h - From native ops to the kernels of a U85 ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_LOWERING_SELECTION_H
#define ETHOSU_LIB_BACKEND_U85_LOWERING_SELECTION_H

#include "Backend/Common/Lowering/Backend.h"
#include "Backend/U85/Model/U85Kernels.h"

namespace ethosu::u85 {

class U85Selector final : public KernelSelector, public U85Kernels {
public:
  explicit U85Selector(const Backend &backend)
      : KernelSelector(backend), U85Kernels(backend.getSystem()) {}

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

  int64_t countRowsAtOnce(cascader::KernelId kernel,
                          const cascader::Operands &operands) const override;
  llvm::Expected<llvm::SmallVector<std::unique_ptr<Task>, 1>>
  createTasks(const Stripe &stripe) const override;
};

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_LOWERING_SELECTION_H
