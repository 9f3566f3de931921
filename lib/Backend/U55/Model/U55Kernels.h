//===- U55Kernels.h - The U55's operations, as the cascader sees them -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_MODEL_U55KERNELS_H
#define ETHOSU_LIB_BACKEND_U55_MODEL_U55KERNELS_H

#include "Cascader/Kernels.h"
#include "U55Target.h"

#include <map>

namespace ethosu::u55 {

/// An operation without all that depends on the plan.
struct Prototype {
  KernelOperation operation;
  /// An average pool divides by this scale in a stripe that has no padding.
  std::optional<Scale> unpaddedScale;
  /// Whether the streams of `operation` lie in its second input, at the offsets
  /// that it gives.
  bool readsStreams = false;
};

/// The depth of a block, for weights that the NPU has encoded. At 32, reading
/// the input again for each block keeps up with the largest MAC array.
constexpr int64_t encodedBlockDepth = 32;

/// It lacks `sizeWeights`, since only the IR has the weights.
class U55Kernels : public cascader::Kernels {
public:
  explicit U55Kernels(const System &system)
      : system(system), target(getTarget(system)) {}

  cascader::Kernel add(const Prototype &prototype);
  const KernelOperation &getPrototype(cascader::KernelId kernel) const {
    return prototypes[kernel].operation;
  }
  /// It still lacks its weights, its block and its layout of SHRAM.
  KernelOperation getOperation(cascader::KernelId kernel,
                               const cascader::Operands &operands) const;

  cascader::Configuration choose(const cascader::Workload &work) const override;
  cascader::Load
  estimate(const cascader::Workload &work,
           const cascader::Configuration &configuration) const override;
  int64_t estimateCopy(int64_t bytes) const override;
  int64_t getSliceDepth() const override {
    return brickDepth * target.getNumCores();
  }

  const System system;
  const U55Target &target;

private:
  KernelOperation getOperation(const cascader::Workload &work) const;

  std::vector<Prototype> prototypes;
  /// By all that can change an operation's best block, besides its operands.
  using Traits = std::tuple<OperationKind, Window, Upscale, OperandScaling,
                            Activation, bool, bool, bool>;
  std::map<Traits, unsigned> families;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_MODEL_U55KERNELS_H
