//===- InvalidOperators.cpp - What no interpreter can run -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InvalidOperators.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace mlir;
using namespace ethosu;

/// A scale that the file gives `tensor`, and that nothing can compute with.
static std::optional<float> findBadScale(Value tensor) {
  DictionaryAttr fields = tfl::getTensorInfo(tensor).getQuantization();
  auto scales = fields ? fields.getAs<DenseF32ArrayAttr>("scale") : nullptr;
  if (!scales)
    return std::nullopt;
  // Old converters gave a constant, or a channel, of zeros the scale 0.
  bool mayBeZero = tfl::getConstantBytes(tensor).has_value();
  for (float scale : scales.asArrayRef())
    if (!std::isfinite(scale) || scale < 0 || (scale == 0 && !mayBeZero))
      return scale;
  return std::nullopt;
}

/// Its shape is then a placeholder, which LiteRT replaces as it runs.
static bool hasOpenShape(Value tensor) {
  DenseI32ArrayAttr shape = tfl::getTensorInfo(tensor).getShapeSignature();
  return shape && llvm::is_contained(shape.asArrayRef(), -1);
}

/// Says what is wrong with `op`, which stays on the CPU for `reason`.
static std::string findFault(Operation *op, StringRef reason) {
  if (getRefusalKind(op) == RefusalKind::Invalid &&
      llvm::none_of(op->getOperands(), hasOpenShape) &&
      llvm::none_of(op->getResults(), hasOpenShape))
    return reason.str();
  if (getRefusalKind(op) != RefusalKind::NoScale)
    return "";
  for (auto [role, tensors] :
       {std::pair<StringRef, ValueRange>("input", op->getOperands()),
        {"result", op->getResults()}})
    for (auto [index, tensor] : llvm::enumerate(tensors))
      if (std::optional<float> scale = findBadScale(tensor))
        return llvm::formatv("its {0} {1} has the scale {2}; quantise the "
                             "model again, with data that covers its range",
                             role, index, llvm::format("%g", *scale));
  return "";
}

LogicalResult ethosu::refuseInvalidOperators(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) -> WalkResult {
    auto reason = op->getAttrOfType<StringAttr>(cpuReasonAttrName);
    if (!reason || !isa_and_nonnull<tfl::TFLDialect>(op->getDialect()))
      return success();
    std::string fault = findFault(op, reason);
    if (fault.empty())
      return success();
    StringRef kind = tfl::getOperatorName(op);
    return emitError(op->getLoc())
           << kind << " is invalid: " << fault << " (--ignore-ops " << kind
           << " keeps it as it is)";
  });
  return failure(result.wasInterrupted());
}
