//===- Lowering.cpp - What a TOSA pattern works with ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"
#include "Dialect/EthosU/Constants.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

RankedTensorType fromtosa::getSignlessType(Value tensor) {
  unsigned bits = llvm::bit_ceil(std::max(getStorageBits(tensor), 8u));
  return getTensorType(tensor).clone(
      IntegerType::get(tensor.getContext(), bits));
}

Value fromtosa::createCast(OpBuilder &builder, Location loc, Value value,
                           Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, loc, type, value)
      .getResult(0);
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

/// The elements of a type that does not fill its bytes, or none.
static std::vector<int64_t> unpack(ElementsAttr data, unsigned bits) {
  std::vector<int64_t> values;
  if (auto dense = dyn_cast<DenseIntElementsAttr>(data)) {
    for (const APInt &value : dense)
      values.push_back(wrap(value.getZExtValue(), bits, bits == 1));
    return values;
  }
  ArrayRef<char> bytes = getRawBytes(data);
  size_t width = bytes.size() / data.getNumElements();
  if (width * 8 < bits || width > sizeof(int64_t))
    return {};
  for (int64_t i = 0; i < data.getNumElements(); ++i) {
    int64_t value = 0;
    std::memcpy(&value, &bytes[i * width], width);
    values.push_back(wrap(value, bits, bits == 1));
  }
  return values;
}

/// Null if the constant has no data that can be read.
static Value createConstant(Emitter &emit, tosa::ConstOp op) {
  RankedTensorType type = getSignlessType(op);
  ElementsAttr data = op.getValues();
  Type element = data.getElementType();
  if (!element.isInteger())
    return {};
  if (unsigned bits = element.getIntOrFloatBitWidth();
      bits != type.getElementTypeBitWidth()) {
    std::vector<int64_t> values = unpack(data, bits);
    return values.empty()
               ? Value()
               : emit.constant(type.getShape(), type.getElementTypeBitWidth(),
                               values);
  }
  if (auto dense = dyn_cast<DenseElementsAttr>(data))
    return emit.constant(dense.bitcast(type.getElementType()));
  if (8 * std::ssize(getRawBytes(data)) !=
      type.getNumElements() * type.getElementTypeBitWidth())
    return {};
  return emit.constant(DenseResourceElementsAttr::get(
      type, cast<DenseResourceElementsAttr>(data).getRawHandle()));
}

bool Lowering::prepareOperands() {
  for (Value tensor : result.getDefiningOp()->getOperands()) {
    if (!isa<TensorType>(tensor.getType()) || state.converted.contains(tensor))
      continue;
    auto source = tensor.getDefiningOp<tosa::ConstOp>();
    require(source || state.storesInt48 ||
                !getStorageType(tensor).isInteger(48),
            "its int48 input comes from the CPU; only a convolution, MATMUL or "
            "RESIZE on the NPU can give it one");
    if (!requireTypes(tensor, Integers | UInt16 | Int48 | (source ? Int4 : 0),
                      "input"))
      return false;
    OpBuilder builder = OpBuilder::atBlockBegin(state.block);
    if (tensor.getParentBlock() == state.block)
      builder.setInsertionPointAfterValue(tensor);
    Emitter emit(builder, tensor.getLoc());
    Value value = source ? createConstant(emit, source)
                         : createCast(builder, tensor.getLoc(), tensor,
                                      getSignlessType(tensor));
    if (!requireValid(bool(value), "a constant of it has no data"))
      return false;
    state.converted[tensor] = value;
  }
  return true;
}

Value Lowering::getWide(Value tensor) {
  return foldToConstant(*this, widen(*this, getOperand(tensor)));
}

std::vector<int64_t> Lowering::getIntegers(Value tensor, StringRef role) {
  std::optional<std::vector<int64_t>> elements =
      evaluateConstant({getConverted(tensor), 0, isUnsigned(tensor)});
  require(elements.has_value(),
          "its {0} is computed at run time; make it a constant", role);
  return elements ? std::move(*elements) : std::vector<int64_t>{0};
}

int32_t Lowering::getZeroPoint(Value tensor, unsigned bits, bool isUnsigned) {
  int64_t zeroPoint = tensor ? getIntegers(tensor, "zero point").front() : 0;
  require(bits < 32 || zeroPoint == 0,
          "it has the zero point {0} for {1} bits; make it 0", zeroPoint, bits);
  return wrap(zeroPoint, bits, isUnsigned);
}

Operand Lowering::getOperand(Value tensor, Value zeroPoint) {
  Value value = getConverted(tensor);
  return {value, getZeroPoint(zeroPoint, getBits(value), isUnsigned(tensor)),
          isUnsigned(tensor)};
}

SmallVector<int64_t> Lowering::getList(Value shape, size_t count,
                                       StringRef role) {
  SmallVector<int64_t> values;
  auto constant = shape.getDefiningOp<tosa::ConstShapeOp>();
  if (require(constant, "its {0} is computed at run time; make it a constant",
              role))
    llvm::append_range(values, constant.getValues().getValues<int64_t>());
  requireValid(values.size() == count && llvm::all_of(values, llvm::isInt<32>),
               "its {0} is {1}, not {2} sizes", role, describeList(values),
               count);
  values.resize(count);
  return values;
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

Output Lowering::getOutput(Value zeroPoint) {
  unsigned bits = getSignlessType(result).getElementTypeBitWidth();
  return {bits,
          {getZeroPoint(zeroPoint, bits, isUnsigned(result)),
           isUnsigned(result), hw::Rounding::Natural}};
}
