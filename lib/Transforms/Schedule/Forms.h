//===- Forms.h - The forms of a module's networks -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_SCHEDULE_FORMS_H
#define ETHOSU_LIB_TRANSFORMS_SCHEDULE_FORMS_H

#include "Cascader/Search.h"
#include "Network.h"

namespace ethosu {

/// The networks of a module, each in its own form and perhaps in the leaner
/// ones that --ethosu-restructure has added.
class Forms {
public:
  using Point = cascader::Point;

  Forms(mlir::ModuleOp module, const Backend &backend)
      : module(module), backend(backend), selector(backend.createSelector()) {}

  mlir::LogicalResult search(int64_t hostAlignment);
  /// Searches far more widely for a smaller plan of each network. Each aim is a
  /// number of bytes that is enough, or none for the smallest plan.
  void searchSmaller(llvm::ArrayRef<std::optional<int64_t>> aims);
  /// Leaves the module with the form that each point plans, and with no other.
  void keep(llvm::ArrayRef<Point> points);

  const Network &getNetwork(size_t index, const Point &point) const {
    return networks[point.form][index];
  }
  int64_t getArenaBytes(size_t index, const Point &point) const {
    return point.plan.getBytes(getNetwork(index, point).graph, hw::arenaRegion);
  }

  // These two are for a system with a cache, and plan network `index` anew.

  /// The fastest plan within both sizes.
  std::optional<Point> planWithin(size_t index, int64_t cacheBytes,
                                  int64_t arenaBytes) const;
  /// `point`, or a plan with a smaller arena that takes at most `mostCycles`.
  /// Only a thorough search tries other forms.
  Point shrinkArena(size_t index, Point point, int64_t cacheBytes,
                    int64_t mostCycles, bool isThorough) const;

  mlir::ModuleOp module;
  const Backend &backend;
  std::unique_ptr<KernelSelector> selector;
  /// Indexed by Network::Form.
  std::vector<std::vector<Network>> networks;
  /// For each network, over all of its forms.
  std::vector<std::vector<Point>> fronts;

private:
  mlir::LogicalResult readForms(int64_t hostAlignment);
  mlir::LogicalResult checkBands() const;
  /// How many forms network `index` has.
  unsigned count(size_t index) const;
};

} // namespace ethosu

#endif // ETHOSU_LIB_TRANSFORMS_SCHEDULE_FORMS_H
