//===- Observer.h - Reads the IR between the phases -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_PIPELINES_OBSERVER_H
#define ETHOSU_LIB_PIPELINES_OBSERVER_H

#include "EthosU/Pipelines/Compile.h"
#include "Transforms/Schedule/Network.h"

#include <map>

namespace ethosu {

/// Such as CONV_2D.
std::string getOperatorKind(mlir::Operation *op);
/// The name of the source operator at `loc`, if it has one.
std::string getSourceName(mlir::Location loc);

/// Fills in what a Compilation says about its model. It follows operators by
/// their locations.
class Observer {
public:
  explicit Observer(Compilation &compilation) : compilation(compilation) {}

  /// The reasons to keep operators on the CPU, by their places in
  /// Compilation::operators.
  using CpuReasons = std::map<size_t, std::string>;
  void readSource(mlir::ModuleOp module, const CpuReasons &reasons);
  /// Only needed for an explanation.
  mlir::LogicalResult readPlan(mlir::ModuleOp module);
  mlir::LogicalResult readResult(mlir::ModuleOp module);
  /// Such as `CONV_2D 'stem'`, for what has the location `loc`.
  std::string describeSource(mlir::Location loc) const;
  /// Its place in Compilation::operators.
  std::optional<size_t> findSource(mlir::Location loc) const;

private:
  mlir::LogicalResult addSteps(const Network &network,
                               const Network::Runs &runs);
  void creditRescaledOperators();
  mlir::LogicalResult addStreams(mlir::ModuleOp module);
  void readPlacement(mlir::ModuleOp module);

  Compilation &compilation;
  llvm::DenseMap<mlir::Location, size_t> sources, steps;
  /// For each RESCALE among the sources, the operator that it follows.
  llvm::DenseMap<size_t, size_t> rescaled;
};

} // namespace ethosu

#endif // ETHOSU_LIB_PIPELINES_OBSERVER_H
