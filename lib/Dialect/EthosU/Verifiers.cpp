//===- Verifiers.cpp - Checks that several ops share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verifiers.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace ethosu;
using llvm::support::endian::read16le;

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

static LogicalResult verifySlopes(Operation *op, DenseIntElementsAttr table) {
  ArrayRef<char> bytes = table.getRawData();
  for (size_t i = 2; i < bytes.size(); i += 2) {
    auto read = [&](size_t at) { return int16_t(read16le(&bytes[at])); };
    if (int64_t slope = read(i) - read(i - 2); !llvm::isInt<16>(slope))
      return op->emitOpError()
             << "has a step of " << slope << " in its table, beyond int16";
  }
  return success();
}

LogicalResult ethosu::verifyOutput(Operation *op, const OutputStage &stage) {
  unsigned resultBits = getBits(op->getResult(0));
  unsigned bits = stage.getClampedBits(resultBits);
  if (failed(verifyEncoding(op, "result", bits, stage.zeroPoint,
                            stage.isUnsigned)))
    return failure();
  if (stage.rounding == hw::Rounding::Truncate)
    return op->emitOpError("cannot truncate, which is unproven on the NPU");
  if (stage.table) {
    if (stage.table.getType().getElementTypeBitWidth() != resultBits)
      return op->emitOpError("has a table of another width than its result");
    if (resultBits != 8 && stage.isUnsigned)
      return op->emitOpError("must index this table with a signed value");
    if (resultBits == 16 && failed(verifySlopes(op, stage.table)))
      return failure();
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
