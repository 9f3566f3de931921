//===- NPUAttrs.cpp - Attributes of the npu dialect -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NPUOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::npu;

#define GET_ATTRDEF_CLASSES
#include "Dialect/NPU/NPUAttrs.cpp.inc"

using EmitError = function_ref<InFlightDiagnostic()>;

void NPUDialect::registerAttributes() {
  addSpelledAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/NPU/NPUAttrs.cpp.inc"
      >();
}

Attribute NPUDialect::parseAttribute(DialectAsmParser &parser,
                                     Type type) const {
  SMLoc loc = parser.getCurrentLocation();
  StringRef mnemonic;
  if (parser.parseKeyword(&mnemonic))
    return {};
  if (auto *parse = parsers.lookup(mnemonic))
    return parse(parser, type);
  parser.emitError(loc) << "unknown attribute `" << mnemonic
                        << "` in dialect `npu`";
  return {};
}

void NPUDialect::printAttribute(Attribute attr,
                                DialectAsmPrinter &printer) const {
  printers.at(attr.getTypeID())(attr, printer);
}

FeatureMapAttr FeatureMapAttr::get(MLIRContext *context,
                                   const hw::FeatureMap &map) {
  Builder builder(context);
  bool isTiled = map.width0 < map.shape.width || map.height0 < map.shape.height;
  return get(
      context, map.shape,
      IntegerType::get(context, 8 * map.elementBytes,
                       map.isSigned ? IntegerType::Signless
                                    : IntegerType::Unsigned),
      map.zeroPoint, map.region,
      builder.getDenseI64ArrayAttr(
          ArrayRef(map.bases).take_front(isTiled ? 4 : 1)),
      map.layout,
      builder.getDenseI64ArrayAttr({map.strideY, map.strideX, map.strideC}),
      isTiled
          ? builder.getDenseI64ArrayAttr({map.width0, map.height0, map.height1})
          : nullptr);
}

hw::FeatureMap FeatureMapAttr::getValue() const {
  hw::Shape shape = getShape();
  ArrayRef<int64_t> strides = getStrides();
  DenseI64ArrayAttr tiles = getTiles();
  hw::FeatureMap map{.shape = shape,
                     .elementBytes = getElement().getWidth() / 8,
                     .isSigned = !getElement().isUnsigned(),
                     .zeroPoint = getZeroPoint(),
                     .region = getRegion(),
                     .layout = getLayout(),
                     .strideY = strides[0],
                     .strideX = strides[1],
                     .strideC = strides[2],
                     .width0 = tiles ? tiles[0] : shape.width,
                     .height0 = tiles ? tiles[1] : shape.height,
                     .height1 = tiles ? tiles[2] : shape.height};
  llvm::copy(getBases().asArrayRef(), map.bases.begin());
  return map;
}

LogicalResult FeatureMapAttr::verify(EmitError emitError, hw::Shape,
                                     IntegerType element, int32_t, unsigned,
                                     DenseI64ArrayAttr bases, hw::Layout,
                                     DenseI64ArrayAttr strides,
                                     DenseI64ArrayAttr tiles) {
  if (!llvm::is_contained({8u, 16u, 32u, 64u}, element.getWidth()))
    return emitError() << "an element has 8, 16, 32 or 64 bits, not "
                       << element.getWidth();
  if (strides.size() != 3 || (tiles && tiles.size() != 3))
    return emitError() << "'strides' and 'tiles' have three entries";
  if (bases.size() != (tiles ? 4 : 1))
    return emitError() << "there is one base, or four with 'tiles'";
  return success();
}

LogicalResult WeightsAttr::verify(EmitError emitError, DenseI64ArrayAttr shape,
                                  MapAttr map, InputAttr, bool,
                                  DenseI64ArrayAttr dilation, unsigned ifmBytes,
                                  int64_t blockDepth, hw::Traversal,
                                  DenseI64ArrayAttr stride, int64_t, unsigned,
                                  bool, DenseI64ArrayAttr channels,
                                  ElementsAttr data) {

  if (shape.size() != 4 || dilation.size() != 2 ||
      (stride && stride.size() != 2) || channels.size() != 3 * shape[0])
    return emitError() << "weights have four sizes, two dilations and three "
                          "values for each channel";
  if (*llvm::min_element(shape.asArrayRef()) < 1 ||
      std::min({dilation[0], dilation[1], blockDepth}) < 1 ||
      (ifmBytes != 1 && ifmBytes != 2))
    return emitError() << "sizes, dilations and 'block_depth' are positive, "
                          "and 'ifm_bytes' is 1 or 2";
  if (bool(map) != bool(data))
    return emitError() << "'map' and 'data' go together";
  if (!data)
    return success();
  const IndexMap &indices = map.getValue();
  Type element = data.getElementType();
  if (!element.isInteger(8) && !element.isInteger(16))
    return emitError() << "weights have 8 or 16 bits, unlike " << element;
  if (indices.getNumElements() != llvm::product_of(shape.asArrayRef()) ||
      indices.getMinIndex() < 0 || indices.getMaxIndex() >= data.size())
    return emitError() << "the map does not fit the shape and the data";
  return success();
}
