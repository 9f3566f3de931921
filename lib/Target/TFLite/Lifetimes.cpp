//===- Lifetimes.cpp - Tensors that outlast an inference ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lifetimes.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Model.h"

using namespace mlir;
using namespace ethosu;

/// Returns 0 for a tensor that is empty or unplanned.
static int64_t getPlannedEnd(Value tensor) {
  std::optional<int64_t> offset = tfl::getTensorInfo(tensor).getArenaOffset();
  auto type = dyn_cast<ShapedType>(tensor.getType());
  int64_t bytes = offset && type ? tfl::getByteSize(type).value_or(0) : 0;
  return bytes ? *offset + bytes : 0;
}

static int64_t getLastingEnd(func::FuncOp main) {
  Operation *module = main->getParentOp();
  int64_t end = 0;
  module->walk([&](Operation *op) {
    for (Value tensor : op->getResults())
      if (tfl::TensorInfoAttr info = tfl::getTensorInfo(tensor);
          info.getIsVariable() ||
          (info.getName() && info.getName() == tflite::residentTensorName))
        end = std::max(end, getPlannedEnd(tensor));
  });
  if (module->hasAttr(preserveInputsAttrName))
    for (Value input : main.getArguments())
      end = std::max(end, getPlannedEnd(input));
  return end;
}

/// Which kernels ask for temporaries depends on the firmware's kernel library,
/// so only the plain conversions at a model's edges are taken to ask for none.
static bool mayTakeMemory(Operation *op) {
  return !isa<tfl::QuantizeOp, tfl::DequantizeOp, tfl::ReshapeOp>(op) ||
         getPlannedEnd(op->getResult(0)) == 0;
}

int64_t tflite::getUnprotectedEnd(func::FuncOp main, int64_t scratchBytes) {
  SmallVector<Operation *> operators;
  for (Operation &op : main.front())
    if (isa<tfl::BuiltinOp, tfl::OpaqueOp>(op) && mayTakeMemory(&op))
      operators.push_back(&op);
  if (operators.empty())
    return 0;
  int64_t end = getLastingEnd(main);
  if (tfl::getOperatorName(operators.back()) != npuOperatorName)
    return end;
  // An NPU operator has temporaries too. They spare `scratch` and its own
  // operands, but not the separate inputs of an earlier operator.
  return end > scratchBytes && operators.size() > 1 ? end : 0;
}
