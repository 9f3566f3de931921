//===- EthosUAttrs.cpp - Attributes of the ethosu dialect -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosUAttrs.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;

#include "Dialect/EthosU/EthosUEnums.cpp.inc"
#include "Dialect/EthosU/HardwareEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/EthosU/EthosUAttrs.cpp.inc"

using EmitError = function_ref<InFlightDiagnostic()>;

void EthosUDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/EthosU/EthosUAttrs.cpp.inc"
      >();
}

FailureOr<hw::Shape> ethosu::parseShape(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> sizes;
  if (parser.parseDimensionList(sizes, /*allowDynamic=*/false,
                                /*withTrailingX=*/false))
    return failure();
  if (sizes.size() != 3 || llvm::is_contained(sizes, 0))
    return parser.emitError(loc, "expected a positive height, width and depth");
  return hw::Shape{sizes[0], sizes[1], sizes[2]};
}

void ethosu::printShape(AsmPrinter &printer, const hw::Shape &shape) {
  printer.printDimensionList({shape.height, shape.width, shape.depth});
}

static LogicalResult verifyShift(EmitError emitError, uint32_t shift) {
  if (shift > 63)
    return emitError() << "a shift is at most 63, not " << shift;
  return success();
}

LogicalResult ScaleAttr::verify(EmitError emitError, uint32_t, uint32_t shift) {
  return verifyShift(emitError, shift);
}

LogicalResult GainAttr::verify(EmitError emitError, uint32_t factor,
                               uint32_t multiplier, uint32_t shift,
                               hw::Rounding) {
  if (std::max(factor, multiplier) > INT32_MAX)
    return emitError() << "a gain has 31 bits, unlike "
                       << std::max(factor, multiplier);
  return verifyShift(emitError, shift);
}

LogicalResult OperandScalingAttr::verify(EmitError emitError,
                                         hw::OperandScaling mode,
                                         uint32_t first, uint32_t second) {
  if (mode != hw::OperandScaling::Factors)
    return verifyShift(emitError, second);
  if (!llvm::isUInt<16>(std::max(first, second)))
    return emitError() << "a factor has 16 bits, unlike "
                       << std::max(first, second);
  return success();
}

OutputAttr OutputAttr::get(MLIRContext *context, const OutputStage &stage) {
  return get(context, stage.zeroPoint, stage.isUnsigned, stage.rounding,
             stage.min, stage.max, stage.activation, stage.table);
}

OutputStage OutputAttr::getValue() const {
  return {getZeroPoint(), getIsUnsigned(), getRounding(), getMin(),
          getMax(),       getActivation(), getTable()};
}

LogicalResult
OutputAttr::verify(EmitError emitError, int32_t, bool, hw::Rounding rounding,
                   std::optional<int32_t> min, std::optional<int32_t> max,
                   hw::Activation activation, DenseIntElementsAttr table) {
  if (min && max && *min > *max)
    return emitError() << "min " << *min << " is above max " << *max;
  if ((activation == hw::Activation::Table) != bool(table))
    return emitError() << "a table and 'activation = table' go together";
  if (!table)
    return success();
  unsigned bits = table.getType().getElementTypeBitWidth();
  if (!llvm::is_contained({8u, 16u, 32u}, bits) ||
      table.size() != (bits == 16 ? 513 : 256))
    return emitError() << "a table is 256xi8, 256xi32 or 513xi16, not "
                       << table.getType();
  return success();
}

Attribute MapAttr::parse(AsmParser &parser, Type) {
  int64_t offset = 0;
  SmallVector<IndexMap::Axis> axes;
  auto parseAxis = [&]() -> ParseResult {
    IndexMap::Axis &axis = axes.emplace_back();
    SMLoc loc = parser.getCurrentLocation();
    if (parser.parseInteger(axis.size) || parser.parseKeyword("by") ||
        parser.parseInteger(axis.stride))
      return failure();
    if (axis.size <= 0)
      return parser.emitError(loc, "the size of an axis must be positive");
    return success();
  };
  if (parser.parseLess() || parser.parseInteger(offset) || parser.parsePlus() ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseAxis) ||
      parser.parseGreater())
    return {};
  return get(parser.getContext(), IndexMap(offset, axes));
}

void MapAttr::print(AsmPrinter &printer) const {
  printer << '<' << getValue().getOffset() << " + [";
  llvm::interleaveComma(getValue().getAxes(), printer, [&](auto axis) {
    printer << axis.size << " by " << axis.stride;
  });
  printer << "]>";
}

hw::System SystemAttr::getValue() const {
  return llvm::cantFail(
      hw::System::get(getAccelerator(), getConfig(), getMemoryMode()));
}

LogicalResult SystemAttr::verify(EmitError emitError, StringRef accelerator,
                                 StringRef config, StringRef memoryMode) {
  if (llvm::Error error =
          hw::System::get(accelerator, config, memoryMode).takeError())
    return emitError() << llvm::toString(std::move(error));
  return success();
}

static LogicalResult verifyPlace(EmitError emitError, unsigned region,
                                 ArrayRef<int64_t> addresses) {
  if (region != hw::arenaRegion && region != hw::fastRegion)
    return emitError() << "a buffer lies in region 1 or 2, not " << region;
  for (int64_t address : addresses)
    if (address < 0 || address % 16 != 0)
      return emitError() << "address " << address
                         << " is not a non-negative multiple of 16";
  return success();
}

LogicalResult BufferAttr::verify(EmitError emitError, unsigned region,
                                 int64_t address, hw::Layout, int64_t rows,
                                 int64_t channels) {
  if (channels < 0 || (channels && !rows))
    return emitError() << "'channels' must be positive, and needs 'rows'";
  if (rows < 0)
    return emitError() << "a rolling buffer cannot have " << rows << " rows";
  // The result of an op that never runs has no place.
  if (region == hw::constantRegion && address == 0)
    return success();
  return verifyPlace(emitError, region, address);
}

LogicalResult StagingAttr::verify(EmitError emitError, unsigned region,
                                  DenseI64ArrayAttr addresses, int64_t bytes,
                                  bool streamed, bool) {
  if (addresses.empty() || (!streamed && addresses.size() != 1))
    return emitError() << "weights need one address, or more if streamed";
  if (bytes <= 0)
    return emitError() << "a staging buffer cannot have " << bytes << " bytes";
  return verifyPlace(emitError, region, addresses.asArrayRef());
}
