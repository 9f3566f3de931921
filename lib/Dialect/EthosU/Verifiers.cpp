//===- Verifiers.cpp - Checks that several ops share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verifiers.h"

using namespace mlir;
using namespace ethosu;

static LogicalResult verifyEncoding(Operation *op, StringRef role,
                                    unsigned bits, int32_t zeroPoint,
                                    bool isUnsigned) {
  if (bits >= 32 && (zeroPoint != 0 || isUnsigned))
    return op->emitOpError() << "has a " << bits << "-bit " << role
                             << ", which must be signed, with no zero point";
  if (!IntRange::get(bits, isUnsigned).contains(zeroPoint))
    return op->emitOpError() << "has the zero point " << zeroPoint
                             << ", which its " << role << " cannot hold";
  return success();
}

LogicalResult ethosu::verifyInput(Operation *op, Value value,
                                  InputAttr format) {
  return verifyEncoding(op, "input", getBits(value), format.getZeroPoint(),
                        format.getIsUnsigned());
}

LogicalResult ethosu::verifyScale(Operation *op, hw::Scale scale) {
  if (scale.multiplier > INT32_MAX)
    return op->emitOpError()
           << "has the multiplier " << scale.multiplier << ", beyond int32";
  return success();
}

LogicalResult ethosu::verifyOutput(Operation *op, const OutputStage &stage) {
  unsigned resultBits = getBits(op->getResult(0));
  unsigned bits = stage.getClampedBits(resultBits);
  if (failed(verifyEncoding(op, "result", bits, stage.zeroPoint,
                            stage.isUnsigned)))
    return failure();
  if (stage.table) {
    if (stage.table.getType().getElementTypeBitWidth() != resultBits)
      return op->emitOpError("has a table of another width than its result");
    if (resultBits != 8 && stage.isUnsigned)
      return op->emitOpError("must index this table with a signed value");
  } else if (stage.activation != hw::Activation::None &&
             (bits != 16 || stage.isUnsigned)) {
    return op->emitOpError("needs an int16 result for tanh or sigmoid");
  }
  if (bits >= 32 && (stage.min || stage.max))
    return op->emitOpError() << "cannot clamp a " << bits << "-bit result";
  IntRange clamp = stage.getClamp(resultBits);
  for (int64_t limit : {clamp.min, clamp.max})
    if (!IntRange::get(bits, stage.isUnsigned).contains(limit))
      return op->emitOpError()
             << "clamps to " << limit << ", which its result cannot hold";
  return success();
}

hw::Propagator ethosu::getElementwisePropagator(Value input, Value result) {
  hw::Propagator propagator;
  for (auto [size, full] : llvm::zip_equal(getShape(input), getShape(result)))
    propagator.push_back(size == full ? hw::AxisPropagator::getIdentity(size)
                                      : hw::AxisPropagator::getWhole(size));
  return propagator;
}

LogicalResult ethosu::verifyInputPair(Operation *op, InputAttr lhs,
                                      InputAttr rhs) {
  if (lhs.getIsUnsigned() != rhs.getIsUnsigned())
    return op->emitOpError("needs operands of one signedness");
  return success(succeeded(verifyInput(op, op->getOperand(0), lhs)) &&
                 succeeded(verifyInput(op, op->getOperand(1), rhs)));
}

LogicalResult ethosu::verifyBroadcast(Operation *op) {
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  SmallVector<int64_t> largest(shape.size(), 1);
  for (Value operand : op->getOperands()) {
    if (getShape(operand).size() != shape.size())
      return op->emitOpError("needs operands of the rank of its result");
    for (auto [size, full, most] :
         llvm::zip(getShape(operand), shape, largest)) {
      if (size != 1 && size != full)
        return op->emitOpError()
               << "cannot broadcast " << size << " to " << full;
      most = std::max(most, size);
    }
  }
  if (shape != ArrayRef(largest))
    return op->emitOpError() << "must have the result type "
                             << getTensorType(op->getResult(0)).clone(largest);
  return success();
}
