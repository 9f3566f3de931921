//===- CheckLimits.cpp - Refuse a model that is too large -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Limits.h"
#include "Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_CHECKLIMITS
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

static LogicalResult checkShapes(ValueRange values) {
  for (Value value : values)
    if (auto type = dyn_cast<RankedTensorType>(value.getType()))
      if (auto excess = limits::checkShape(type.getShape()))
        return emitError(value.getLoc(), *excess);
  return success();
}

namespace {
/// Visits each body once, from its first caller. It stops at the limit on
/// nesting, so a recursive model cannot exhaust the stack.
class Survey {
public:
  explicit Survey(ModuleOp module) : module(module), symbols(module) {}

  /// Returns how many levels lie below the regions of `owner`, which are
  /// `depth` levels down.
  FailureOr<int64_t> visitBody(Operation *owner, int64_t depth);

private:
  LogicalResult require(int64_t count, int64_t limit, StringRef unit);
  FailureOr<int64_t> visitOp(Operation *op, int64_t depth);

  ModuleOp module;
  SymbolTable symbols;
  DenseMap<Operation *, int64_t> heights;
  int64_t operators = 0, constantBytes = 0;
};

struct CheckLimits : ethosu::impl::CheckLimitsBase<CheckLimits> {
  void runOnOperation() override {
    Survey survey(getOperation());
    for (Operation *function : getOperation().getOps<FunctionOpInterface>())
      if (failed(survey.visitBody(function, 0)))
        return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

LogicalResult Survey::require(int64_t count, int64_t limit, StringRef unit) {
  if (count <= limit)
    return success();
  return emitError(module.getLoc(),
                   limits::describeExcess("the model", limit, unit));
}

FailureOr<int64_t> Survey::visitBody(Operation *owner, int64_t depth) {
  int64_t height = heights.lookup(owner);
  if (failed(require(depth + height, limits::nesting,
                     "levels of nested or recursive control flow")))
    return failure();
  if (heights.contains(owner))
    return height;
  for (Region &region : owner->getRegions()) {
    if (failed(checkShapes(region.getArguments())))
      return failure();
    for (Operation &op : region.getOps()) {
      FailureOr<int64_t> below = visitOp(&op, depth);
      if (failed(below))
        return failure();
      height = std::max(height, *below);
    }
  }
  return heights[owner] = height;
}

FailureOr<int64_t> Survey::visitOp(Operation *op, int64_t depth) {
  operators +=
      op->getNumOperands() > 0 && !op->hasTrait<OpTrait::IsTerminator>();
  if (failed(require(operators, limits::operators, "operators")) ||
      failed(checkShapes(op->getResults())))
    return failure();

  if (DenseElementsAttr data; matchPattern(op, m_Constant(&data)))
    constantBytes +=
        data.getRawData().size() * (data.isSplat() ? data.size() : 1);
  if (failed(require(constantBytes, limits::fileBytes, "bytes of constants")))
    return failure();

  SmallVector<Operation *> bodies;
  if (op->getNumRegions())
    bodies.push_back(op);
  op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
    if (auto callee = symbols.lookup<FunctionOpInterface>(name.getAttr()))
      bodies.push_back(callee);
  });
  int64_t height = 0;
  for (Operation *body : bodies) {
    FailureOr<int64_t> below = visitBody(body, depth + 1);
    if (failed(below))
      return failure();
    height = std::max(height, *below + 1);
  }
  return height;
}
