//===- U55Backend.h - The back end of the U55 and the U65 -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_U55BACKEND_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_U55BACKEND_H

#include "Backend/Common/Lowering/Backend.h"

namespace ethosu::u55 {

class U55Backend final : public Backend {
public:
  explicit U55Backend(hw::System system) : Backend(std::move(system)) {}

  std::optional<std::string> findRefusal(mlir::Operation *op) const override;
  std::optional<std::string> findObstacle(mlir::Operation *op) const override;

  bool hasOperation(mlir::Operation *op) const override;

  bool canProduce(ComputeOpInterface op, const Output &output) const override;
  bool canRead(ComputeOpInterface op, Operand firstInput) const override;
  bool canBroadcast(ComputeOpInterface op, unsigned input) const override;
  bool canScale(ScaledOpInterface op, llvm::ArrayRef<hw::ChannelScale> channels,
                const Output &output) const override;
  bool canAddress(const IndexMap &map, const hw::Shape &shape, unsigned bits,
                  Role role) const override;
  bool canChain(llvm::ArrayRef<ComputeOpInterface>,
                ComputeOpInterface) const override {
    return false;
  }
  int64_t estimateCycles(const Copy &copy) const override;
  int64_t estimateMicroBlock(int64_t taps, int64_t depth,
                             unsigned bits) const override;

  void populateFitPatterns(RewriteSet &patterns, FitStage stage) const override;
  void populateSimplifyPatterns(RewriteSet &patterns) const override;

  std::unique_ptr<KernelSelector> createSelector() const override;
  llvm::Error verifyWeights(npu::WeightsAttr weights) const override;
  npu::EncodedWeights encodeWeights(npu::WeightsAttr weights) const override;

  std::unique_ptr<Task> readTask(mlir::Operation *op,
                                 const Task *previous) const override;
  llvm::Error
  verifyCommands(llvm::ArrayRef<ethosu::Command> commands) const override;
  std::vector<uint32_t>
  encodeCommands(llvm::ArrayRef<ethosu::Command> commands) const override;
  llvm::Expected<std::vector<ethosu::Command>>
  decodeCommands(llvm::ArrayRef<uint32_t> words) const override;
};

// The patterns that suit no other generation.
void populateFactorPatterns(RewriteSet &patterns);
void populateGatePatterns(RewriteSet &patterns);
void populateOperandScalingPatterns(RewriteSet &patterns);

void populateProductPatterns(RewriteSet &patterns);
void populateSumPatterns(RewriteSet &patterns);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_U55BACKEND_H
