//===- Upgrade.cpp - From TOSA 0.80 to 1.0 --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Version 1.0 turned zero points, scales, tables and shapes into operands,
// named the accumulator of a convolution, and dropped FULLY_CONNECTED.
//
//===----------------------------------------------------------------------===//

#include "OperatorReader.h"
#include "Support/IntRange.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tosafile;
using v080::Kind;

Type tosafile::getElementType(Builder builder, v080::DType type) {
  using enum v080::DType;
  // clang-format off
  switch (type) {
  case BOOL:   return builder.getI1Type();
  case INT4:   return builder.getI4Type();
  case INT8:   return builder.getI8Type();
  case INT16:  return builder.getI16Type();
  case INT32:  return builder.getI32Type();
  case INT48:  return builder.getIntegerType(48);
  case SHAPE:  return builder.getI64Type();
  case UINT8:  return builder.getIntegerType(8, /*isSigned=*/false);
  case UINT16: return builder.getIntegerType(16, /*isSigned=*/false);
  case FP32:   return builder.getF32Type();
  case FP16:   return builder.getF16Type();
  case BF16:   return builder.getBF16Type();
  default:     return nullptr;
  }
  // clang-format on
}

/// The file has an integer and an FP32 wherever either may be needed.
TypedAttr OperatorReader::getScalar(Type type, int64_t integer,
                                    ArrayRef<uint8_t> floatBytes) {
  if (isa<FloatType>(type))
    return builder.getFloatAttr(type,
                                floatBytes.size() >= sizeof(float)
                                    ? readBits(floatBytes, 32).bitsToFloat()
                                    : float(integer));
  unsigned width = type.getIntOrFloatBitWidth();
  // A signless zero point may stand for an unsigned one.
  if (!llvm::isIntN(width, integer) && !llvm::isUIntN(width, integer))
    fail(Twine(integer) + " does not fit in " + Twine(width) + " bits");
  return builder.getIntegerAttr(type, APInt(64, integer).trunc(width));
}

void OperatorReader::appendConstant(Type type, ArrayRef<Attribute> values) {
  auto tensor = RankedTensorType::get(std::ssize(values), type);
  state.addOperands(
      tosa::ConstOp::create(builder, state.location, tensor,
                            DenseElementsAttr::get(tensor, values))
          .getResult());
}

void OperatorReader::appendIntegers(Type type, ArrayRef<int64_t> values) {
  appendConstant(type, llvm::map_to_vector(values, [&](int64_t value) {
                   return Attribute(getScalar(type, value));
                 }));
}

Value OperatorReader::createShape(ArrayRef<int64_t> values) {
  ImplicitLocOpBuilder located(state.location, builder);
  return tosa::getTosaConstShape(located, values);
}

void OperatorReader::upgradeWeighted(int32_t inputZeroPoint,
                                     int32_t weightZeroPoint) {
  appendIntegers(getInputType(0), inputZeroPoint);
  appendIntegers(getInputType(1), weightZeroPoint);
  Type output = getOutputType();
  addAccumulator(output.isInteger() ? output : builder.getF32Type());
}

void OperatorReader::upgradeConvolution(v080::Op code) {
  bool isTransposed = code == v080::Op::TRANSPOSE_CONV2D;
  const auto &convolution =
      get<v080::Convolution>(isTransposed ? Kind::TransposeConv : Kind::Conv);
  addList(isTransposed ? "out_pad" : "pad", convolution.pad());
  addList("stride", convolution.stride());
  // In its place, a transposed convolution repeats the shape of its output.
  if (!isTransposed)
    addList("dilation", convolution.dilation());
  addFlag("local_bound", convolution.local_bound());
  upgradeWeighted(convolution.input_zp(), convolution.weight_zp());
}

/// Each row of the input becomes an image of one pixel.
void OperatorReader::upgradeFullyConnected() {
  auto isMatrix = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.getRank() == 2 && !tensor.isDynamicDim(1);
  };
  if (state.operands.size() != 3 || state.types.size() != 1 ||
      !isMatrix(state.operands[0].getType()) ||
      !isMatrix(state.operands[1].getType()) || !isMatrix(state.types[0]))
    return fail("it needs two matrices and a bias, and gives a matrix");

  auto getImages = [](Type type) {
    auto matrix = cast<RankedTensorType>(type);
    return matrix.clone({matrix.getDimSize(0), 1, 1, matrix.getDimSize(1)});
  };
  auto getShapeOf = [&](Type type) {
    return createShape(
        tosa::convertFromMlirShape(cast<ShapedType>(type).getShape()));
  };
  for (Value &matrix : MutableArrayRef(state.operands).take_front(2)) {
    Type images = getImages(matrix.getType());
    matrix = tosa::ReshapeOp::create(builder, state.location, images, matrix,
                                     getShapeOf(images));
  }
  const auto &zeroPoints = get<v080::ZeroPoints>(Kind::FullyConnected);
  upgradeWeighted(zeroPoints.first(), zeroPoints.second());
  state.addAttribute("pad", builder.getDenseI64ArrayAttr({0, 0, 0, 0}));
  for (StringRef name : {"stride", "dilation"})
    state.addAttribute(name, builder.getDenseI64ArrayAttr({1, 1}));
  Value convolution =
      tosa::Conv2DOp::create(builder, state.location, getImages(state.types[0]),
                             state.operands, state.attributes);

  state.name =
      OperationName(tosa::ReshapeOp::getOperationName(), builder.getContext());
  state.operands = {convolution, getShapeOf(state.types[0])};
  state.attributes.clear();
}

void OperatorReader::upgradePool(v080::Op code) {
  const auto &pool = get<v080::Pool>(Kind::Pool);
  addList("pad", pool.pad());
  addList("kernel", pool.kernel());
  addList("stride", pool.stride());
  if (code == v080::Op::MAX_POOL2D)
    return;
  appendIntegers(getInputType(), pool.input_zp());
  appendIntegers(getOutputType(), pool.output_zp());
  // Integers have only one accumulator, and writers name it carelessly.
  addAccumulator(getInputType().isInteger()
                     ? builder.getI32Type()
                     : getElementType(builder, pool.acc_type()));
}

void OperatorReader::upgradeRescale() {
  const auto &rescale = get<v080::Rescale>(Kind::Rescale);
  appendIntegers(builder.getIntegerType(rescale.scale32() ? 32 : 16),
                 SmallVector<int64_t>(toArrayRef(rescale.multiplier())));
  appendIntegers(builder.getI8Type(),
                 SmallVector<int64_t>(toArrayRef(rescale.shift())));
  appendIntegers(getInputType(), rescale.input_zp());
  appendIntegers(getOutputType(), rescale.output_zp());
  addRescaleModes(
      rescale.scale32(),
      uint32_t(rescale.double_round() ? tosa::RoundingMode::DOUBLE_ROUND
                                      : tosa::RoundingMode::SINGLE_ROUND),
      rescale.per_channel(),
      rescale.input_unsigned() || getInputType().isUnsignedInteger(),
      rescale.output_unsigned() || getOutputType().isUnsignedInteger());
}

/// It gave a tensor, whereas today's gives a shape.
void OperatorReader::upgradeDim() {
  int32_t axis = get<Integer>(Kind::Axis).value();
  if (state.operands.size() != 1 || state.types.size() != 1)
    return fail("it needs one input and one output");
  auto input = cast<ShapedType>(state.operands[0].getType());
  auto output = cast<ShapedType>(state.types[0]);
  if (!input.hasRank() || axis < 0 || axis >= input.getRank() ||
      input.isDynamicDim(axis) || !output.hasStaticShape())
    return fail("the extent that it reads must be static");
  state.name =
      OperationName(tosa::ConstOp::getOperationName(), builder.getContext());
  state.operands.clear();
  Attribute extent = getScalar(getOutputType(), input.getDimSize(axis));
  state.addAttribute("values", DenseElementsAttr::get(output, extent));
}

/// A bound beyond the range of the type is no bound.
static int64_t saturate(int64_t value, Type type) {
  auto [min, max] =
      IntRange::get(type.getIntOrFloatBitWidth(), type.isUnsignedInteger());
  return std::clamp(value, min, max);
}

void OperatorReader::readVersion080() {
  using enum v080::Op;
  auto code = v080::Op(source.code());
  Type input = getInputType();
  switch (code) {
  case CONV2D:
  case CONV3D:
  case DEPTHWISE_CONV2D:
  case TRANSPOSE_CONV2D:
    return upgradeConvolution(code);
  case FULLY_CONNECTED:
    return upgradeFullyConnected();
  case AVG_POOL2D:
  case MAX_POOL2D:
    return upgradePool(code);
  case RESCALE:
    return upgradeRescale();
  case DIM:
    return upgradeDim();
  case MATMUL:
  case NEGATE: {
    const auto &zeroPoints =
        get<v080::ZeroPoints>(code == MATMUL ? Kind::MatMul : Kind::Negate);
    appendIntegers(input, zeroPoints.first());
    return appendIntegers(code == MATMUL ? getInputType(1) : getOutputType(),
                          zeroPoints.second());
  }
  case CLAMP: {
    const auto &clamp = get<v080::Clamp>(Kind::Clamp);
    state.addAttribute("min_val", getScalar(input, saturate(clamp.low(), input),
                                            toArrayRef(clamp.low_float())));
    return state.addAttribute("max_val",
                              getScalar(input, saturate(clamp.high(), input),
                                        toArrayRef(clamp.high_float())));
  }
  case PAD: {
    const auto &pad = get<v080::Pad>(Kind::Pad);
    appendShape(pad.padding());
    Attribute value =
        getScalar(input, pad.value(), toArrayRef(pad.float_value()));
    return appendConstant(input, value);
  }
  case RESIZE: {
    const auto &resize = get<v080::Resize>(Kind::Resize);
    appendShape(resize.scale());
    appendShape(resize.offset());
    appendShape(resize.border());
    return addResizeMode(resize.mode());
  }
  case SLICE:
    appendShape(get<v080::Slice>(Kind::Slice).start());
    return appendShape(get<v080::Slice>(Kind::Slice).size());
  case RESHAPE:
    return appendShape(get<Integers>(Kind::Reshape).values());
  case TILE:
    return appendShape(get<Integers>(Kind::Tile).values());
  case MUL:
    return appendIntegers(builder.getI8Type(), get<Integer>(Kind::Mul).value());
  case TABLE:
    return appendIntegers(
        input, SmallVector<int64_t>(
                   toArrayRef(get<v080::Lookup>(Kind::Table).entries())));
  case ARGMAX:
  case CONCAT:
  case REDUCE_ALL:
  case REDUCE_ANY:
  case REDUCE_MAX:
  case REDUCE_MIN:
  case REDUCE_PRODUCT:
  case REDUCE_SUM:
  case REVERSE:
    return addAxis(get<Integer>(Kind::Axis).value());
  case ARITHMETIC_RIGHT_SHIFT:
    return addFlag("round", get<Flag>(Kind::ArithmeticRightShift).value());
  case TRANSPOSE:
    return addPermutation(get<Integers>(Kind::Transpose));
  case FFT2D:
    return addFft(get<Fft>(Kind::FFT));
  case RFFT2D:
    return addFlag("local_bound", get<Flag>(Kind::RFFT).value());
  case CUSTOM:
    return addCustom(get<Custom>(Kind::Custom));
  case COND_IF:
    return addBranches(get<Branches>(Kind::CondIf));
  case WHILE_LOOP:
    return addBranches(get<Branches>(Kind::WhileLoop));
  default:
    return;
  }
}
