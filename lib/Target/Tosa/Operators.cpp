//===- Operators.cpp - Types and attributes of TOSA 1.x -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OperatorReader.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tosafile;

Type tosafile::getElementType(Builder builder, v1::DType type) {
  using enum v1::DType;
  // clang-format off
  switch (type) {
  case BOOL:     return builder.getI1Type();
  case INT4:     return builder.getI4Type();
  case INT8:     return builder.getI8Type();
  case INT16:    return builder.getI16Type();
  case INT32:    return builder.getI32Type();
  case INT48:    return builder.getIntegerType(48);
  case INT64:    return builder.getI64Type();
  case FP32:     return builder.getF32Type();
  case FP16:     return builder.getF16Type();
  case BF16:     return builder.getBF16Type();
  case FP8E4M3:  return builder.getType<Float8E4M3FNType>();
  case FP8E5M2:  return builder.getType<Float8E5M2Type>();
  case FP8UE8M0: return builder.getType<Float8E8M0FNUType>();
  case FP6E2M3:  return builder.getType<Float6E2M3FNType>();
  case FP6E3M2:  return builder.getType<Float6E3M2FNType>();
  case FP4E2M1:  return builder.getType<Float4E2M1FNType>();
  case MXINT8:   return builder.getType<tosa::mxint8Type>();
  default:       return nullptr;
  }
  // clang-format on
}

APInt tosafile::readBits(ArrayRef<uint8_t> data, unsigned width,
                         int64_t index) {
  int64_t first = index * width;
  uint64_t bits = 0;
  for (int64_t byte = (first + width - 1) / 8; byte >= first / 8; --byte)
    bits = bits << 8 | data[byte];
  return {width, bits >> first % 8 & llvm::maxUIntN(width)};
}

void OperatorReader::fail(const Twine &message) {
  if (problem.empty())
    problem = message.str();
}

Type OperatorReader::getInputType(unsigned index) {
  return index < state.operands.size()
             ? getElementTypeOrSelf(state.operands[index])
             : builder.getI32Type();
}

Type OperatorReader::getOutputType() {
  return state.types.empty() ? builder.getI32Type()
                             : getElementTypeOrSelf(state.types.front());
}

void OperatorReader::addFlag(StringRef name, bool value) {
  state.addAttribute(name, builder.getBoolAttr(value));
}

void OperatorReader::addList(StringRef name,
                             const flatbuffers::Vector<int32_t> *list) {
  state.addAttribute(name, builder.getDenseI64ArrayAttr(
                               SmallVector<int64_t>(toArrayRef(list))));
}

void OperatorReader::addAccumulator(Type type) {
  if (!type)
    return fail("its acc_type is unknown");
  state.addAttribute("acc_type", TypeAttr::get(type));
}

void OperatorReader::addAxis(int32_t axis) {
  state.addAttribute("axis", builder.getI32IntegerAttr(axis));
}

void OperatorReader::addNanMode(uint32_t mode) {
  // Writers leave it out for integers.
  if (mode)
    addEnum<tosa::NanPropagationModeAttr>(
        "nan_mode", tosa::symbolizeNanPropagationMode(mode));
}

void OperatorReader::addResizeMode(uint32_t mode) {
  addEnum<tosa::ResizeModeAttr>("mode", tosa::symbolizeResizeMode(mode));
}

void OperatorReader::addPermutation(const Integers &permutation) {
  state.addAttribute(
      "perms", builder.getDenseI32ArrayAttr(toArrayRef(permutation.values())));
}

void OperatorReader::addRescaleModes(bool scale32, uint32_t rounding,
                                     bool perChannel, bool inputUnsigned,
                                     bool outputUnsigned) {
  addFlag("scale32", scale32);
  addEnum<tosa::RoundingModeAttr>("rounding_mode",
                                  tosa::symbolizeRoundingMode(rounding));
  addFlag("per_channel", perChannel);
  addFlag("input_unsigned", inputUnsigned);
  addFlag("output_unsigned", outputUnsigned);
}

void OperatorReader::addBranches(const Branches &branches) {
  regions = {toStringRef(branches.first()), toStringRef(branches.second())};
}

void OperatorReader::addCustom(const Custom &custom) {
  auto add = [&](StringRef name, StringRef value) {
    state.addAttribute(name, builder.getStringAttr(value));
  };
  add("operator_name", toStringRef(custom.name()));
  add("domain_name", toStringRef(custom.domain()));
  add("implementation_attrs", llvm::toStringRef(toArrayRef(custom.options())));
}

void OperatorReader::addFft(const Fft &fft) {
  addFlag("inverse", fft.inverse());
  addFlag("local_bound", fft.local_bound());
}

void OperatorReader::addBound(StringRef name, ArrayRef<uint8_t> bytes) {
  Type type = getInputType();
  if (!type.isIntOrFloat() || bytes.size() * 8 < type.getIntOrFloatBitWidth())
    return fail("its " + name + " is not a value of its input's type");
  APInt bits = readBits(bytes, type.getIntOrFloatBitWidth());
  if (auto real = dyn_cast<FloatType>(type))
    return state.addAttribute(
        name, FloatAttr::get(type, APFloat(real.getFloatSemantics(), bits)));
  state.addAttribute(name, IntegerAttr::get(type, bits));
}

void OperatorReader::readVersion1() {
  using enum v1::Op;
  auto code = v1::Op(source.code());
  switch (code) {
  case ARGMAX:
  case REDUCE_MAX:
  case REDUCE_MIN:
    addNanMode(get<v1::Axis>(code).nan_mode());
    [[fallthrough]];
  case CONCAT:
  case DIM:
  case REDUCE_ALL:
  case REDUCE_ANY:
  case REDUCE_PRODUCT:
  case REDUCE_SUM:
  case REVERSE:
    return addAxis(get<Integer>(code).value());
  case AVG_POOL2D: {
    const auto &pool = get<v1::AveragePool>(code);
    addList("kernel", pool.kernel());
    addList("stride", pool.stride());
    addList("pad", pool.pad());
    return addAccumulator(getElementType(builder, pool.acc_type()));
  }
  case MAX_POOL2D: {
    const auto &pool = get<v1::MaxPool>(code);
    addList("kernel", pool.kernel());
    addList("stride", pool.stride());
    addList("pad", pool.pad());
    return addNanMode(pool.nan_mode());
  }
  case CONV2D:
  case CONV3D:
  case DEPTHWISE_CONV2D: {
    const auto &convolution = get<v1::Convolution>(code);
    addList("pad", convolution.pad());
    addList("stride", convolution.stride());
    addList("dilation", convolution.dilation());
    addFlag("local_bound", convolution.local_bound());
    return addAccumulator(getElementType(builder, convolution.acc_type()));
  }
  case TRANSPOSE_CONV2D: {
    const auto &convolution = get<v1::TransposeConvolution>(code);
    addList("out_pad", convolution.out_pad());
    addList("stride", convolution.stride());
    addFlag("local_bound", convolution.local_bound());
    return addAccumulator(getElementType(builder, convolution.acc_type()));
  }
  case CLAMP: {
    const auto &clamp = get<v1::Clamp>(code);
    addBound("min_val", toArrayRef(clamp.low()));
    addBound("max_val", toArrayRef(clamp.high()));
    return addNanMode(clamp.nan_mode());
  }
  case RESCALE: {
    const auto &rescale = get<v1::Rescale>(code);
    return addRescaleModes(rescale.scale32(), rescale.rounding_mode(),
                           rescale.per_channel(), rescale.input_unsigned(),
                           rescale.output_unsigned());
  }
  case CAST:
    if (get<Flag>(code).value())
      fail("the TOSA dialect has no cast of an unsigned input");
    return;
  case CAST_FROM_BLOCK_SCALED:
  case CAST_TO_BLOCK_SCALED:
  case MATMUL_T_BLOCK_SCALED:
    return addEnum<tosa::BlockSizeAttr>(
        "block_size", tosa::symbolizeBlockSize(get<Integer>(code).value()));
  case ARITHMETIC_RIGHT_SHIFT:
    return addFlag("round", get<Flag>(code).value());
  case MAXIMUM:
  case MINIMUM:
    return addNanMode(get<Integer>(code).value());
  case RESIZE:
    return addResizeMode(get<Integer>(code).value());
  case TRANSPOSE:
    return addPermutation(get<Integers>(code));
  case FFT2D:
    return addFft(get<Fft>(code));
  case RFFT2D:
    return addFlag("local_bound", get<Flag>(code).value());
  case CUSTOM:
    return addCustom(get<Custom>(code));
  case COND_IF:
  case WHILE_LOOP:
    return addBranches(get<Branches>(code));
  default:
    return;
  }
}
