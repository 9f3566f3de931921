//===- MovementOps.cpp - Constants and data movement ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MovementOps.h"
#include "Constants.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace ethosu;

static ParseResult
parsePieces(OpAsmParser &parser,
            SmallVectorImpl<OpAsmParser::UnresolvedOperand> &pieces,
            ArrayAttr &maps) {
  SmallVector<Attribute> parsed;
  auto parsePiece = [&]() -> ParseResult {
    MapAttr map;
    if (parser.parseOperand(pieces.emplace_back()) ||
        parser.parseKeyword("at") ||
        parser.parseCustomAttributeWithFallback(map))
      return failure();
    parsed.push_back(map);
    return success();
  };
  if (parser.parseCommaSeparatedList(parsePiece))
    return failure();
  maps = parser.getBuilder().getArrayAttr(parsed);
  return success();
}

static void printPieces(OpAsmPrinter &printer, Operation *, ValueRange pieces,
                        ArrayAttr maps) {
  llvm::interleaveComma(llvm::zip(pieces, maps), printer, [&](auto pair) {
    printer << std::get<0>(pair) << " at ";
    printer.printStrippedAttrOrType(cast<MapAttr>(std::get<1>(pair)));
  });
}

#define GET_OP_CLASSES
#include "Dialect/EthosU/MovementOps.cpp.inc"

void EthosUDialect::registerMovementOps() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/EthosU/MovementOps.cpp.inc"
      >();
}

/// Checks that `map` takes the elements of `from` to elements of `to`.
static LogicalResult verifyMap(Operation *op, const IndexMap &map, Value from,
                               Value to) {
  if (map.getNumElements() != getNumElements(from))
    return op->emitOpError() << "has a map of " << map.getNumElements()
                             << " elements for " << from.getType();
  for (int64_t index : {map.getMinIndex(), map.getMaxIndex()})
    if (index < 0 || index >= getNumElements(to))
      return op->emitOpError()
             << "reaches index " << index << " of " << to.getType();
  return success();
}

LogicalResult ConstantOp::verify() {
  if (isa<SplatElementsAttr>(getValue()))
    return success();
  int64_t size = getRawBytes(getValue()).size();
  if (size != getNumBytes(getResult()))
    return emitOpError() << "holds " << size << " bytes of data, not "
                         << getNumBytes(getResult());
  return success();
}

ParseResult ViewOp::parse(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand source;
  if (parser.parseOperand(source))
    return failure();
  MapAttr &map = state.getOrAddProperties<Properties>().map;
  if (succeeded(parser.parseOptionalKeyword("at")) &&
      parser.parseCustomAttributeWithFallback(map))
    return failure();
  RankedTensorType from, to;
  if (parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(from) || parser.parseArrow() ||
      parser.parseType(to))
    return failure();
  if (!map)
    map = MapAttr::get(parser.getContext(),
                       IndexMap::getIdentity(
                           from.hasStaticShape() ? from.getNumElements() : 1));
  state.addTypes(to);
  return parser.resolveOperand(source, from, state.operands);
}

void ViewOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getSource();
  if (!isReshape()) {
    printer << " at ";
    printer.printStrippedAttrOrType(getMapAttr());
  }
  printer.printOptionalAttrDict((*this)->getAttrs(), {getMapAttrName()});
  printer << " : " << getSource().getType() << " -> " << getType();
}

bool ViewOp::isReshape() {
  return getMap() == IndexMap::getIdentity(getNumElements(getSource()));
}

LogicalResult ViewOp::verify() {
  return verifyMap(*this, getMap(), getResult(), getSource());
}

OpFoldResult ViewOp::fold(FoldAdaptor) {
  bool changed = false;
  while (auto inner = getSource().getDefiningOp<ViewOp>()) {
    std::optional<IndexMap> map = getMap().then(inner.getMap());
    if (!map)
      break;
    getSourceMutable().assign(inner.getSource());
    setMap(*map);
    changed = true;
  }
  if (getSource().getType() == getType() && isReshape())
    return getSource();
  return changed ? getResult() : OpFoldResult();
}

/// A view of exactly one piece of an assembly is that piece.
LogicalResult ViewOp::canonicalize(ViewOp op, PatternRewriter &rewriter) {
  auto assemble = op.getSource().getDefiningOp<AssembleOp>();
  if (!assemble)
    return failure();
  for (auto [index, piece] : llvm::enumerate(assemble.getPieces())) {
    if (op.getMap() != assemble.getMap(index))
      continue;
    rewriter.replaceOpWithNewOp<ViewOp>(
        op, op.getType(), piece, IndexMap::getIdentity(getNumElements(piece)));
    return success();
  }
  return failure();
}

LogicalResult AssembleOp::verify() {
  if (getMaps().size() != getPieces().size())
    return emitOpError("needs one map for each piece");
  int64_t covered = 0;
  for (auto [index, piece] : llvm::enumerate(getPieces())) {
    if (failed(verifyMap(*this, getMap(index), piece, getResult())))
      return failure();
    covered += getNumElements(piece);
  }
  if (covered != getNumElements(getResult()))
    return emitOpError() << "has pieces of " << covered << " elements for "
                         << getType();
  return success();
}

LogicalResult BitcastOp::verify() {
  if (getNumBytes(getSource()) != getNumBytes(getResult()))
    return emitOpError() << "cannot read " << getNumBytes(getSource())
                         << " bytes as " << getType();
  return success();
}
