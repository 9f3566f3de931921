//===- Tasks.h - The chains and indexed copies of a U85 ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_LOWERING_TASKS_H
#define ETHOSU_LIB_BACKEND_U85_LOWERING_TASKS_H

#include "Backend/Common/Lowering/Task.h"
#include "Backend/U85/Model/U85Kernels.h"

namespace ethosu::u85 {

class ChainTask final : public Task {
public:
  ChainTask(const U85Target &target, Chain chain)
      : chain(std::move(chain)), target(target) {}

  Traffic getTraffic() const override;
  Cost estimateCost(const System &system) const override;
  void setStreams(const Streams &streams) override {
    chain.front().weights.assign(streams.weights);
    chain.front().scales = streams.scales.front();
  }
  unsigned overlap(const Task *previous) override;
  unsigned getNumOps() const override { return chain.size(); }
  mlir::Operation *createOps(mlir::OpBuilder &builder,
                             mlir::Location loc) const override;

  Chain chain;

private:
  const U85Target &target;
};

class IndexedCopyTask final : public Task {
public:
  explicit IndexedCopyTask(const Dma &dma) : dma(dma) {}

  bool isCopy() const override { return true; }
  Traffic getTraffic() const override;
  Cost estimateCost(const System &system) const override;
  mlir::Operation *createOps(mlir::OpBuilder &builder,
                             mlir::Location loc) const override;

  Dma dma;
};

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_LOWERING_TASKS_H
