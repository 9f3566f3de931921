//===- KernelSelector.h - From native ops to tasks --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_KERNELSELECTOR_H
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_KERNELSELECTOR_H

#include "Cascader/Kernels.h"
#include "Dialect/EthosU/EthosUInterfaces.h"
#include "Task.h"

#include <set>

namespace ethosu {
class Backend;

namespace npu {
class WeightsAttr;
} // namespace npu

/// One box of the result of a kernel, with all that the plan says of it.
struct Stripe {
  cascader::KernelId kernel;
  cascader::Configuration configuration;
  cascader::Operands operands;
  /// Where each of its tables has been loaded.
  llvm::SmallVector<hw::Span, 1> tables;
};

/// Turns native ops into kernels for the cascader, and remembers them.
class KernelSelector {
public:
  explicit KernelSelector(const Backend &backend) : backend(backend) {}
  virtual ~KernelSelector() = default;

  struct Selection {
    cascader::Kernel kernel;
    /// The operands that it reads from memory, in the NPU's order.
    llvm::SmallVector<mlir::OpOperand *, 3> inputs;
    /// How many of the NPU's elements make one of the op's.
    unsigned lanes = 1;
  };
  /// An op on its own is a chain of one.
  virtual Selection select(llvm::ArrayRef<ComputeOpInterface> chain) = 0;

  virtual const cascader::Kernels &getKernels() const = 0;

  /// Equal tables have the same bytes in the same place.
  using Table = llvm::ArrayRef<uint8_t>;
  llvm::ArrayRef<Table> getTables(cascader::KernelId kernel) const {
    return selected[kernel].tables;
  }

  virtual npu::WeightsAttr
  getWeights(const cascader::WeightSlice &slice) const = 0;
  /// The lengths that the streams of `slice` would about have, in `size`.
  virtual Streams splitStreams(const cascader::WeightSlice &slice,
                               cascader::EncodedSize size) const = 0;

  /// How many of the first rows of a stripe one task can compute.
  virtual int64_t countRowsAtOnce(cascader::KernelId,
                                  const cascader::Operands &operands) const {
    return operands.output.shape.height;
  }
  /// The tasks for `stripe`, which lack their weights. Fails if its block is
  /// not legal.
  virtual llvm::Expected<llvm::SmallVector<std::unique_ptr<Task>, 1>>
  createTasks(const Stripe &stripe) const = 0;

  const Backend &backend;

protected:
  /// Notes the next kernel, and the tables that it needs.
  void remember(ComputeOpInterface op,
                llvm::ArrayRef<std::vector<uint8_t>> tables);
  /// The first op of a kernel.
  ComputeOpInterface getOp(cascader::KernelId kernel) const {
    return selected[kernel].op;
  }

  /// Does the work of `Kernels::sizeWeights`.
  std::vector<cascader::EncodedSize>
  measureWeights(llvm::ArrayRef<cascader::WeightSlice> slices) const;

  /// A 16-bit table is stored as a base and a slope for each interval.
  static std::vector<uint8_t> getTableBytes(mlir::DenseIntElementsAttr table);

private:
  struct Selected {
    ComputeOpInterface op;
    llvm::SmallVector<Table, 1> tables;
  };
  std::vector<Selected> selected;
  std::set<std::vector<uint8_t>> allTables;
};

} // namespace ethosu

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_KERNELSELECTOR_H
