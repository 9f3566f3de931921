//===- Tasks.h - The kernel operations of a U55, as tasks -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_LOWERING_TASKS_H
#define ETHOSU_LIB_BACKEND_U55_LOWERING_TASKS_H

#include "Backend/Common/Lowering/Task.h"
#include "Backend/U55/Model/U55Target.h"

namespace ethosu::u55 {

class KernelTask final : public Task {
public:
  KernelTask(const U55Target &target, KernelOperation op)
      : op(std::move(op)), target(target) {}

  Traffic getTraffic() const override;
  Cost estimateCost(const System &system) const override {
    return target.estimateCost(op, system);
  }
  void setStreams(const Streams &streams) override {
    op.weights = streams.weights;
    op.scales = streams.scales;
  }
  unsigned overlap(const Task *previous) override;
  mlir::Operation *createOps(mlir::OpBuilder &builder,
                             mlir::Location loc) const override;

  /// A U55 has no other tasks.
  static const KernelOperation &getOperation(const Task &task) {
    return static_cast<const KernelTask &>(task).op;
  }

private:
  unsigned getSafeBlockDependency(const KernelOperation &previous) const;

  KernelOperation op;
  const U55Target &target;
};

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_LOWERING_TASKS_H
