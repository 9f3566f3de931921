//===- U85Kernels.h - The U85's kernels, for the cascader -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_U85KERNELS_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_U85KERNELS_H

#include "Cascader/Kernels.h"
#include "U85Target.h"

#include <map>

namespace ethosu::u85 {

/// Operations that run as one. An operation on its own is a chain of one.
using Chain = llvm::SmallVector<KernelOperation, 1>;

/// A kernel without all that depends on the plan.
struct Prototype {
  enum class Kind {
    Chain,
    /// One addition of zero. A pool takes its place where that does better.
    Identity,
    /// An identity that changes no bit.
    Copy,
    /// The inputs are the source and the indices.
    Gather,
    /// They are the source, which `chain` copies, the indices and the updates.
    Scatter,
  };
  Kind kind = Kind::Chain;
  /// Its operands in memory take the inputs of the part, in order.
  Chain chain;
  /// Whether the first operation has a bias and a scale for each channel.
  bool hasScaleStream = false;
  /// Whether a link reads a feature map that is not constant.
  bool hasSideInputs = false;
};

/// It lacks `sizeWeights`, since only the IR has the weights.
class U85Kernels : public cascader::Kernels {
public:
  explicit U85Kernels(const System &system)
      : system(system), target(getTarget(system)) {}

  cascader::Kernel add(const Prototype &prototype);
  const Prototype &getPrototype(cascader::KernelId kernel) const {
    return prototypes[kernel];
  }

  /// It still lacks its streams and its block.
  Chain getChain(cascader::KernelId kernel,
                 const cascader::Operands &operands) const;
  /// The copy that follows the chain of a gather or a scatter.
  std::optional<Dma> getIndexedCopy(cascader::KernelId kernel,
                                    const cascader::Operands &operands) const;
  static void configure(Chain &chain,
                        const cascader::Configuration &configuration);

  cascader::Configuration choose(const cascader::Workload &work) const override;
  cascader::Load
  estimate(const cascader::Workload &work,
           const cascader::Configuration &configuration) const override;
  int64_t estimateCopy(int64_t bytes) const override;
  bool readsScalesSlowly() const override;
  int64_t getSliceDepth() const override {
    return std::max(brickDepth, target.getLimits().microBlock.depth);
  }

  const System system;
  const U85Target &target;

private:
  /// The chain to estimate `work` by. A matrix product has one for each row.
  Chain getTypicalChain(const cascader::Workload &work) const;

  std::vector<Prototype> prototypes;
  /// By all that can change a kernel's best block, besides its operands.
  std::map<std::vector<int64_t>, unsigned> families;
};

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_U85KERNELS_H
