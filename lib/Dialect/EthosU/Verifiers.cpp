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
  } else if (stage.activation != hw::Activation::None && bits != 16) {
    return op->emitOpError("needs a 16-bit result for tanh or sigmoid");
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
