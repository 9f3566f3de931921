//===- RowOps.cpp - Compute ops that read whole rows ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RowOps.h"
#include "Verifiers.h"

using namespace mlir;
using namespace ethosu;
using hw::AxisPropagator;

#define GET_OP_CLASSES
#include "Dialect/EthosU/RowOps.cpp.inc"

void EthosUDialect::registerRowOps() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/EthosU/RowOps.cpp.inc"
      >();
}

/// Each row of the result reads all of one row of `input`.
static hw::Propagator readRows(Value input, Value result) {
  ArrayRef<int64_t> shape = getShape(input);
  return {
      AxisPropagator::getIdentity(1),
      shape[1] == getShape(result)[1] ? AxisPropagator::getIdentity(shape[1])
                                      : AxisPropagator::getWhole(1),
      AxisPropagator::getWhole(shape[2]), AxisPropagator::getWhole(shape[3])};
}

static LogicalResult verifyImages(Operation *op) {
  SmallVector<Value> values(op->getOperands());
  values.push_back(op->getResult(0));
  for (Value value : values)
    if (getShape(value).size() != 4 || getShape(value)[0] != 1)
      return op->emitOpError()
             << "needs rank 4 and a batch of 1, unlike " << value.getType();
  return success();
}

static LogicalResult verifyShape(Operation *op, Value value,
                                 ArrayRef<int64_t> shape) {
  if (getShape(value) == shape)
    return success();
  return op->emitOpError() << "needs " << getTensorType(value).clone(shape)
                           << " in place of " << value.getType();
}

hw::Propagator RowProductOp::getPropagator(unsigned input) {
  hw::Propagator propagator = readRows(getOperand(input), getOfm());
  if (input == 0)
    propagator[2] = AxisPropagator::getIdentity(getShape(getLhs())[2]);
  return propagator;
}

LogicalResult RowProductOp::verify() {
  if (failed(verifyImages(*this)))
    return failure();
  ArrayRef<int64_t> lhs = getShape(getLhs()), rhs = getShape(getRhs());
  return success(
      succeeded(verifyShape(*this, getRhs(),
                            {1, rhs[1] == 1 ? 1 : lhs[1], rhs[2], lhs[3]})) &&
      succeeded(verifyShape(*this, getOfm(), {1, lhs[1], lhs[2], rhs[2]})) &&
      succeeded(verifyInputPair(*this, getInput(), getRhsInput())) &&
      succeeded(verifyScale(*this, getScale())) &&
      succeeded(verifyOutput(*this, getOutput())));
}

hw::Propagator EncodedConv2DOp::getPropagator(unsigned input) {
  hw::Propagator propagator = readRows(getOperand(input), getOfm());
  if (input == 0)
    propagator[2] = AxisPropagator::getIdentity(getShape(getIfm())[2]);
  return propagator;
}

LogicalResult EncodedConv2DOp::verify() {
  if (failed(verifyImages(*this)))
    return failure();
  constexpr int64_t unit = 16, mostBytes = int64_t(1) << 32;
  if (getLengths().size() % 2 != 0 ||
      llvm::any_of(getLengths(), [](int64_t length) {
        return length % unit != 0 || length > mostBytes;
      }))
    return emitOpError(
        "needs pairs of lengths that are multiples of 16, up to 2^32");
  ArrayRef<int64_t> ifm = getShape(getIfm());
  int64_t depth = getDepthwise() ? ifm[3] : getShape(getOfm())[3];
  return success(
      succeeded(verifyShape(*this, getStreams(),
                            {1, 1, llvm::sum_of(getLengths()) / unit, unit})) &&
      succeeded(verifyShape(*this, getOfm(), {1, ifm[1], ifm[2], depth})) &&
      succeeded(verifyInput(*this, getIfm(), getInput())) &&
      succeeded(verifyOutput(*this, getOutput())));
}

hw::Propagator RowExtremeOp::getPropagator(unsigned) {
  return getElementwisePropagator(getIfm(), getOfm());
}

LogicalResult RowExtremeOp::verify() {
  if (failed(verifyImages(*this)))
    return failure();
  unsigned bits = getKind() == ExtremeKind::ArgMax ? 32 : getBits(getIfm());
  if (getBits(getOfm()) != bits)
    return emitOpError() << "needs a result of " << bits << " bits";
  ArrayRef<int64_t> shape = getShape(getIfm());
  return success(
      succeeded(verifyShape(*this, getOfm(), {1, shape[1], 1, shape[3]})) &&
      succeeded(verifyInput(*this, getIfm(), getInputAttr())));
}

hw::Propagator SampleOp::getPropagator(unsigned) {
  hw::Propagator propagator = getElementwisePropagator(getIfm(), getOfm());
  // A position reads the pixel that it lies in, and the next.
  for (unsigned axis : {0, 1})
    propagator[axis + 1] = {getShape(getIfm())[axis + 1], getSteps()[axis],
                            getUnits()[axis] + 1, getOffsets()[axis],
                            getUnits()[axis]};
  return propagator;
}

LogicalResult SampleOp::verify() {
  if (failed(verifyImages(*this)))
    return failure();
  ArrayRef<int64_t> from = getShape(getIfm()), to = getShape(getOfm());
  for (auto [axis, unit, step, offset] :
       llvm::enumerate(getUnits(), getSteps(), getOffsets()))
    if (offset < -unit || offset + __int128(step) * (to[axis + 1] - 1) >=
                              __int128(unit) * from[axis + 1])
      return emitOpError("samples a whole pixel outside its input");
  return success(
      succeeded(verifyShape(*this, getOfm(), {1, to[1], to[2], from[3]})) &&
      succeeded(verifyOutput(*this, getOutput())));
}

/// `picked` holds the pixels of `whole` that `indices` name.
static LogicalResult verifyIndices(Operation *op, Value whole, Value indices,
                                   Value picked) {
  if (failed(verifyImages(op)))
    return failure();
  ArrayRef<int64_t> shape = getShape(whole);
  int64_t count = getShape(indices)[3];
  return success(
      succeeded(verifyShape(op, indices, {1, shape[1], 1, count})) &&
      succeeded(verifyShape(op, picked, {1, shape[1], count, shape[3]})));
}

hw::Propagator RowGatherOp::getPropagator(unsigned input) {
  return readRows(getOperand(input), getOfm());
}

LogicalResult RowGatherOp::verify() {
  return verifyIndices(*this, getSource(), getIndices(), getOfm());
}

hw::Propagator RowScatterOp::getPropagator(unsigned input) {
  return readRows(getOperand(input), getOfm());
}

LogicalResult RowScatterOp::verify() {
  return verifyIndices(*this, getSource(), getIndices(), getUpdates());
}
