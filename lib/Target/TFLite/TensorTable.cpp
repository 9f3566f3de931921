//===- TensorTable.cpp - The Tensor table, in both directions -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorTable.h"
#include "Dialect/TFL/Tensors.h"
#include "Model.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tflite;

/// Returns null for a type that the schema lacks.
static Type getElementType(Builder builder, tflite::TensorType type) {
  auto getUnsigned = [&](unsigned width) {
    return builder.getIntegerType(width, /*isSigned=*/false);
  };
  using enum tflite::TensorType;
  // clang-format off
  switch (type) {
  case BOOL:          return builder.getI1Type();
  case INT2:          return builder.getI2Type();
  case INT4:          return builder.getI4Type();
  case INT8:          return builder.getI8Type();
  case INT16:         return builder.getI16Type();
  case INT32:         return builder.getI32Type();
  case INT64:         return builder.getI64Type();
  case UINT4:         return getUnsigned(4);
  case UINT8:         return getUnsigned(8);
  case UINT16:        return getUnsigned(16);
  case UINT32:        return getUnsigned(32);
  case UINT64:        return getUnsigned(64);
  case FLOAT8_E4M3FN: return builder.getType<Float8E4M3FNType>();
  case FLOAT8_E5M2:   return builder.getType<Float8E5M2Type>();
  case BFLOAT16:      return builder.getBF16Type();
  case FLOAT16:       return builder.getF16Type();
  case FLOAT32:       return builder.getF32Type();
  case FLOAT64:       return builder.getF64Type();
  case COMPLEX64:     return ComplexType::get(builder.getF32Type());
  case COMPLEX128:    return ComplexType::get(builder.getF64Type());
  case RESOURCE:      return builder.getType<tfl::ResourceType>();
  case STRING:        return builder.getType<tfl::StringType>();
  case VARIANT:       return builder.getType<tfl::VariantType>();
  }
  // clang-format on
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Import
//===----------------------------------------------------------------------===//

static LogicalResult checkShape(ArrayRef<int64_t> shape, EmitError emitError) {
  for (int64_t extent : shape)
    if (extent < 0)
      return emitError() << "its shape has the negative extent " << extent;
  if (auto excess = limits::checkShape(shape))
    return emitError() << *excess;
  return success();
}

/// Returns as much of `parameters` as a quantised type can say, and adds the
/// fields that it says in full to `expressed`. A per-axis type always has one
/// scale for each index of its axis.
static Type quantize(Type storage, ArrayRef<int64_t> shape,
                     const QuantizationParameters &parameters,
                     SmallVectorImpl<StringRef> &expressed) {
  SmallVector<double> scales(toArrayRef(parameters.scale()));
  SmallVector<int64_t> zeroPoints = getZeroPoints(parameters);
  // Old converters gave a bias the axis of its depthwise filter.
  int32_t axis = shape.size() == 1 ? 0 : parameters.quantized_dimension();

  unsigned width = storage.isInteger() ? storage.getIntOrFloatBitWidth() : 0;
  bool fitsAxis =
      size_t(axis) < shape.size() && shape[axis] == int64_t(scales.size());
  if (width < 2 || width > quant::QuantizedType::MaxStorageBits ||
      parameters.details_type() != QuantizationDetails::NONE ||
      scales.empty() || (scales.size() > 1 && !fitsAxis) ||
      (zeroPoints.size() != 1 && zeroPoints.size() != scales.size()) ||
      !llvm::all_of(scales, [](double scale) {
        return std::isfinite(scale) && scale > 0;
      }))
    return storage;

  expressed.push_back("scale");
  if (zeroPoints.size() == scales.size())
    expressed.push_back("zero_point");
  zeroPoints.resize(scales.size(), zeroPoints.front());

  Builder builder(storage.getContext());
  bool isSigned = !storage.isUnsignedInteger();
  unsigned flags = isSigned ? quant::QuantizationFlags::Signed : 0;
  int64_t min =
      quant::QuantizedType::getDefaultMinimumForInteger(isSigned, width);
  int64_t max =
      quant::QuantizedType::getDefaultMaximumForInteger(isSigned, width);
  Type signless = builder.getIntegerType(width);
  if (scales.size() == 1)
    return quant::UniformQuantizedType::get(flags, signless,
                                            builder.getF32Type(), scales[0],
                                            zeroPoints[0], min, max);
  if (axis == parameters.quantized_dimension())
    expressed.push_back("quantized_dimension");
  return quant::UniformQuantizedPerAxisType::get(flags, signless,
                                                 builder.getF32Type(), scales,
                                                 zeroPoints, axis, min, max);
}

static DictionaryAttr getDictionaryOrNull(const NamedAttrList &fields,
                                          MLIRContext *context) {
  return fields.empty() ? nullptr : fields.getDictionary(context);
}

FailureOr<TensorDescription> tflite::importTensor(const Tensor &tensor,
                                                  MLIRContext *context,
                                                  EmitError emitError) {
  Builder builder(context);
  SmallVector<int64_t> shape(toArrayRef(tensor.shape()));
  if (failed(checkShape(shape, emitError)))
    return failure();
  Type element = getElementType(builder, tensor.type());
  if (!element)
    return emitError() << "its element type, " << int(tensor.type())
                       << ", is unknown";

  FailureOr<NamedAttrList> quantization = NamedAttrList();
  if (const QuantizationParameters *parameters = tensor.quantization()) {
    SmallVector<StringRef> expressed;
    element = quantize(element, shape, *parameters, expressed);
    quantization = readFields(context, "QuantizationParameters", parameters,
                              expressed, emitError);
    if (failed(quantization))
      return failure();
  }

  FailureOr<NamedAttrList> fields = readFields(
      context, "Tensor", &tensor,
      {"buffer", "is_variable", "name", "quantization", "shape", "type"},
      emitError);
  if (failed(fields))
    return failure();
  auto signature =
      cast_if_present<DenseI32ArrayAttr>(fields->erase("shape_signature"));
  StringRef name = toStringRef(tensor.name());
  return TensorDescription{
      RankedTensorType::get(shape, element),
      tfl::TensorInfoAttr::get(
          context, name.empty() ? nullptr : builder.getStringAttr(name),
          signature, tensor.is_variable(), std::nullopt,
          getDictionaryOrNull(*quantization, context),
          getDictionaryOrNull(*fields, context))};
}

//===----------------------------------------------------------------------===//
// Export
//===----------------------------------------------------------------------===//

static NamedAttrList exportQuantization(Type element,
                                        tfl::TensorInfoAttr info) {
  Builder builder(element.getContext());
  NamedAttrList fields;
  auto add = [&](ArrayRef<double> scales, ArrayRef<int64_t> zeroPoints) {
    fields.append("scale",
                  builder.getDenseF32ArrayAttr(SmallVector<float>(scales)));
    fields.append("zero_point", builder.getDenseI64ArrayAttr(zeroPoints));
  };
  if (auto uniform = dyn_cast<quant::UniformQuantizedType>(element))
    add(uniform.getScale(), uniform.getZeroPoint());
  if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(element)) {
    add(perAxis.getScales(), perAxis.getZeroPoints());
    fields.append("quantized_dimension",
                  builder.getI32IntegerAttr(perAxis.getQuantizedDimension()));
  }
  if (DictionaryAttr overrides = info.getQuantization())
    for (NamedAttribute field : overrides)
      fields.set(field.getName(), field.getValue());
  return fields;
}

static std::optional<tflite::TensorType> findTensorType(Type element) {
  if (isa<quant::UniformQuantizedType, quant::UniformQuantizedPerAxisType>(
          element))
    element = tfl::getStorageType(element);
  // The NPU stores an int48 with its sign extended.
  if (element.isInteger(48))
    return tflite::TensorType::INT64;
  for (tflite::TensorType type : EnumValuesTensorType())
    if (getElementType(Builder(element.getContext()), type) == element)
      return type;
  return std::nullopt;
}

FailureOr<NamedAttrList>
tflite::exportTensor(Type type, tfl::TensorInfoAttr info, EmitError emitError) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  std::optional<tflite::TensorType> element =
      tensor ? findTensorType(tensor.getElementType()) : std::nullopt;
  if (!element || !llvm::all_of(tensor.getShape(), llvm::isUInt<31>))
    return emitError() << "TFLite has no type like " << type;

  Builder builder(type.getContext());
  NamedAttrList fields(info.getFields());
  fields.set("name",
             info.getName() ? info.getName() : builder.getStringAttr(""));
  fields.set("shape", builder.getDenseI32ArrayAttr(
                          SmallVector<int32_t>(tensor.getShape())));
  fields.set("type", builder.getI32IntegerAttr(int(*element)));
  fields.set("is_variable", builder.getBoolAttr(info.getIsVariable()));
  if (DenseI32ArrayAttr signature = info.getShapeSignature())
    fields.set("shape_signature", signature);
  if (DictionaryAttr quantization = getDictionaryOrNull(
          exportQuantization(tensor.getElementType(), info), type.getContext()))
    fields.set("quantization", quantization);
  return fields;
}
