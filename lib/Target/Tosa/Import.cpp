//===- Import.cpp - From a .tosa file to the TOSA dialect -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "OperatorReader.h"
#include "Support/Limits.h"
#include "Support/WrongFile.h"
#include "Target/Verification.h"
#include "Translation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tosafile;

template <typename Strings>
static SmallVector<StringRef> getNames(const Strings *strings) {
  return llvm::map_to_vector(toVector(strings), ethosu::toStringRef);
}

namespace {
/// What all the blocks of a file share.
struct Source {
  StringRef file;
  bool isVersion080;
  ModuleOp module;
  /// Each block under its own name, and under its region's if it is the first.
  llvm::StringMap<const tosafile::Block *> blocks;
  llvm::StringSet<> variables;
  /// A block is imported once for each use, so the file's size is no bound.
  int64_t operators = 0;
  DenseMap<std::pair<const uint8_t *, Type>, ElementsAttr> constants{0};
};

/// A tensor or a shape of a block.
struct Slot {
  Type type;
  ArrayRef<uint8_t> data;
  /// The name of the variable, if it is one.
  StringRef variable;
  const Operator *producer = nullptr;
  Value value;
};

class BlockImporter {
public:
  BlockImporter(Source &source, const tosafile::Block &block,
                mlir::Region &region, unsigned depth = 0)
      : source(source), block(block), depth(depth),
        builder(OpBuilder::atBlockEnd(&region.emplaceBlock())) {}

  /// Fills the region, and ends it with a `Terminator`.
  template <typename Terminator>
  LogicalResult run() {
    SmallVector<Value> results;
    if (failed(declare()) || failed(importOperators()) ||
        failed(read(getNames(block.outputs()), results)))
      return failure();
    Terminator::create(builder, source.module.getLoc(), results);
    return success();
  }

private:
  InFlightDiagnostic emitError(StringRef name) {
    return mlir::emitError(source.module.getLoc())
           << builder.getStringAttr(name) << ": ";
  }
  Location getLoc(StringRef name) {
    return NameLoc::get(builder.getStringAttr(name), source.module.getLoc());
  }
  StringRef getOperatorName(const Operator &op);

  FailureOr<Type> readType(const Tensor &tensor);
  FailureOr<ElementsAttr> readElements(StringRef name, const Slot &slot);
  LogicalResult declare(const Tensor &tensor);
  LogicalResult declare();
  Slot *find(StringRef name);
  Value createConstant(StringRef name, const Slot &slot);
  LogicalResult read(ArrayRef<StringRef> names, SmallVectorImpl<Value> &values);
  LogicalResult write(ArrayRef<StringRef> names, ValueRange values);
  LogicalResult importRegion(StringRef name, mlir::Region &region);
  LogicalResult importOperator(const Operator &op);
  LogicalResult importOperators();

  Source &source;
  const tosafile::Block &block;
  unsigned depth;
  OpBuilder builder;
  llvm::StringMap<Slot> slots;
};
} // namespace

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

FailureOr<Type> BlockImporter::readType(const Tensor &tensor) {
  StringRef name = toStringRef(tensor.name());
  Type element = source.isVersion080
                     ? getElementType(builder, v080::DType(tensor.type()))
                     : getElementType(builder, v1::DType(tensor.type()));
  if (!element)
    return emitError(name) << "its type, " << tensor.type() << ", is unknown";
  if (tensor.scale_type())
    return emitError(name) << "the TOSA dialect has no block-scaled tensors";
  if (tensor.is_unranked())
    return Type(UnrankedTensorType::get(element));
  SmallVector<int64_t> shape;
  for (int64_t extent : toArrayRef(tensor.shape())) {
    if (extent < -1 || extent == 0)
      return emitError(name)
             << "its shape has the impossible extent " << extent;
    shape.push_back(extent < 0 ? ShapedType::kDynamic : extent);
  }
  if (auto excess = limits::checkShape(shape))
    return emitError(name) << *excess;
  return Type(RankedTensorType::get(shape, element));
}

FailureOr<ElementsAttr> BlockImporter::readElements(StringRef name,
                                                    const Slot &slot) {
  auto type = dyn_cast<RankedTensorType>(slot.type);
  if (!type || !type.hasStaticShape() || !type.getElementType().isIntOrFloat())
    return emitError(name) << "a constant cannot have the type " << slot.type;
  Type element = type.getElementType();
  unsigned width = element.getIntOrFloatBitWidth();
  // Version 0.80 keeps a BF16 in the upper half of an FP32.
  unsigned unused = source.isVersion080 && element.isBF16() ? 16 : 0;
  unsigned stored = width == 1 ? 8 : width + unused;
  size_t bytes = llvm::divideCeil(type.getNumElements() * stored, 8);
  if (slot.data.size() < bytes)
    return emitError(name) << "it has " << slot.data.size()
                           << " bytes of data, but needs " << bytes;
  // A blob has no agreed layout for other widths.
  if (stored == width && width >= 8 && llvm::isPowerOf2_32(width))
    return getElementsAttr(type, slot.data.take_front(bytes));

  SmallVector<APInt> values;
  for (int64_t index : llvm::seq(type.getNumElements()))
    values.push_back(
        readBits(slot.data, stored, index).extractBits(width, unused));
  return ElementsAttr(
      DenseElementsAttr::get(type.clone(builder.getIntegerType(width)), values)
          .bitcast(element));
}

LogicalResult BlockImporter::declare(const Tensor &tensor) {
  StringRef name = toStringRef(tensor.name());
  FailureOr<Type> type = readType(tensor);
  if (failed(type))
    return failure();
  Slot &slot = slots[name] = {*type, toArrayRef(tensor.data())};
  if (tensor.offset() > 1)
    slot.data = llvm::arrayRefFromStringRef(
        source.file.substr(tensor.offset(), tensor.size()));
  if (!tensor.is_variable())
    return success();

  slot.variable = toStringRef(tensor.variable_name());
  if (slot.variable.empty())
    slot.variable = name;
  if (!source.variables.insert(slot.variable).second)
    return success();
  FailureOr<ElementsAttr> initial =
      slot.data.empty() ? ElementsAttr() : readElements(name, slot);
  if (failed(initial))
    return failure();
  if (tensor.is_unranked())
    return emitError(name) << "a variable must have a rank";
  auto globals = OpBuilder::atBlockBegin(source.module.getBody());
  tosa::VariableOp::create(globals, getLoc(name), slot.variable, slot.type,
                           *initial);
  return success();
}

LogicalResult BlockImporter::declare() {
  for (const Tensor *tensor : toVector(block.tensors()))
    if (failed(declare(*tensor)))
      return failure();
  for (const Shape *shape : toVector(block.shapes())) {
    StringRef name = toStringRef(shape->name());
    if (source.isVersion080 || shape->rank() > INT16_MAX)
      return emitError(name) << "there can be no such shape";
    slots[name] = {builder.getType<tosa::shapeType>(int(shape->rank())),
                   toArrayRef(shape->data())};
  }
  for (StringRef name : getNames(block.inputs())) {
    Slot *slot = find(name);
    if (!slot)
      return failure();
    slot->value = builder.getBlock()->addArgument(slot->type, getLoc(name));
  }
  return success();
}

Slot *BlockImporter::find(StringRef name) {
  auto found = slots.find(name);
  if (found != slots.end())
    return &found->second;
  emitError(name) << "there is no tensor of this name";
  return nullptr;
}

Value BlockImporter::createConstant(StringRef name, const Slot &slot) {
  auto shape = dyn_cast<tosa::shapeType>(slot.type);
  if (slot.data.empty() && (!shape || shape.getRank() > 0)) {
    emitError(name) << "it has no data, and no earlier operator computes it";
    return nullptr;
  }
  if (!shape) {
    ElementsAttr &elements = source.constants[{slot.data.data(), slot.type}];
    if (!elements)
      elements = readElements(name, slot).value_or(nullptr);
    return elements ? tosa::ConstOp::create(builder, getLoc(name), slot.type,
                                            elements)
                    : Value();
  }
  // Too few extents are for the verifier to report.
  SmallVector<int64_t> extents;
  for (size_t index = 0;
       index < std::min<size_t>(shape.getRank(), slot.data.size() / 8); ++index)
    extents.push_back(readBits(slot.data, 64, index).getSExtValue());
  return tosa::ConstShapeOp::create(builder, getLoc(name), shape,
                                    builder.getIndexTensorAttr(extents));
}

LogicalResult BlockImporter::read(ArrayRef<StringRef> names,
                                  SmallVectorImpl<Value> &values) {
  for (StringRef name : names) {
    Slot *slot = find(name);
    if (!slot)
      return failure();
    if (!slot->variable.empty())
      slot->value = tosa::VariableReadOp::create(builder, getLoc(name),
                                                 slot->type, slot->variable);
    else if (!slot->value)
      slot->value = createConstant(name, *slot);
    if (!slot->value)
      return failure();
    values.push_back(slot->value);
  }
  return success();
}

LogicalResult BlockImporter::write(ArrayRef<StringRef> names,
                                   ValueRange values) {
  for (auto [name, value] : llvm::zip_equal(names, values)) {
    Slot &slot = slots[name];
    if (!slot.variable.empty())
      tosa::VariableWriteOp::create(builder, getLoc(name), slot.variable,
                                    value);
    else if (std::exchange(slot.value, value))
      return emitError(name) << "it is defined twice, or depends on itself";
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

StringRef BlockImporter::getOperatorName(const Operator &op) {
  return source.isVersion080 ? EnumNameOp(v080::Op(op.code()))
                             : EnumNameOp(v1::Op(op.code()));
}

LogicalResult BlockImporter::importRegion(StringRef name,
                                          mlir::Region &region) {
  const tosafile::Block *inner = source.blocks.lookup(name);
  if (!inner)
    return emitError(name) << "there is no region of this name";
  if (depth == limits::nesting)
    return emitError(name) << "the region contains itself, or "
                           << limits::describeExcess(
                                  "the model", limits::nesting,
                                  "levels of nested control flow");
  return BlockImporter(source, *inner, region, depth + 1).run<tosa::YieldOp>();
}

LogicalResult BlockImporter::importOperator(const Operator &op) {
  SmallVector<StringRef> outputs = getNames(op.outputs());
  StringRef kind = getOperatorName(op);
  StringRef name = outputs.empty() ? kind : outputs.front();
  if (kind.empty())
    return emitError(name) << "operator code " << op.code() << " is unknown";
  OperationState state(getLoc(name), "tosa." + kind.lower());
  SmallVector<StringRef> inputs = getNames(op.inputs());
  if (failed(read(inputs, state.operands)))
    return failure();
  // A variable is read or written by a copy, of whichever name.
  if ((kind == "IDENTITY" || kind.starts_with("VARIABLE_")) &&
      inputs.size() == 1 && outputs.size() == 1 &&
      !(slots[inputs[0]].variable.empty() && slots[name].variable.empty()))
    return write(outputs, state.operands);
  for (StringRef output : outputs)
    state.addTypes(slots[output].type);

  OperatorReader reader(op, source.file, builder, state);
  source.isVersion080 ? reader.readVersion080() : reader.readVersion1();
  if (!reader.problem.empty())
    return emitError(name) << kind << ": " << reader.problem;
  if (!state.name.isRegistered())
    return emitError(name) << "the TOSA dialect has no operator " << kind;
  for (size_t count = reader.regions.size(); count > 0; --count)
    state.addRegion();
  Operation *created = builder.create(state);
  for (auto [inner, region] : llvm::zip(reader.regions, created->getRegions()))
    if (failed(importRegion(inner, region)))
      return failure();
  return write(outputs, created->getResults());
}

/// Keeps the order of the file, except that it may list a reader of a tensor
/// before its writer.
LogicalResult BlockImporter::importOperators() {
  // Constants are created on first use, and variables have been declared.
  auto stack = llvm::filter_to_vector(
      llvm::reverse(toVector(block.operators())), [&](const Operator *op) {
        return !llvm::is_contained({"CONST", "CONST_SHAPE", "VARIABLE"},
                                   getOperatorName(*op));
      });
  source.operators += std::ssize(stack);
  if (source.operators > limits::operators)
    return mlir::emitError(
        source.module.getLoc(),
        limits::describeExcess("the model", limits::operators, "operators"));
  for (const Operator *op : stack)
    for (StringRef name : getNames(op->outputs())) {
      Slot *slot = find(name);
      if (!slot)
        return failure();
      if (slot->variable.empty())
        slot->producer = op;
    }

  DenseSet<const Operator *> visited, imported;
  while (!stack.empty()) {
    const Operator *op = stack.back();
    if (visited.insert(op).second) {
      for (StringRef name : getNames(op->inputs()))
        if (const Operator *producer = slots.lookup(name).producer;
            producer && !visited.contains(producer))
          stack.push_back(producer);
      continue;
    }
    stack.pop_back();
    if (imported.insert(op).second && failed(importOperator(*op)))
      return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// The file
//===----------------------------------------------------------------------===//

bool ethosu::isTosaFile(StringRef file) {
  return file.substr(4, 4) == GraphIdentifier();
}

/// Checks the version first, since another may have other tables.
static FailureOr<const Graph *> readGraph(StringRef file, Location loc) {
  if (!isTosaFile(file))
    return emitError(loc, describeWrongFile(file, "a TOSA file"));
  if (llvm::Error error = limits::checkFileSize(file.size()))
    return emitError(loc, llvm::toString(std::move(error)));
  flatbuffers::Verifier verifier(file.bytes_begin(), file.size());
  auto reportDamage = [&] {
    return emitError(loc, "the TOSA file is truncated or corrupt");
  };
  if (!verifier.VerifyBuffer<Header>(GraphIdentifier()))
    return reportDamage();
  const Version &version =
      *flatbuffers::GetRoot<Header>(file.data())->version();
  std::string name = llvm::formatv("{0}.{1}.{2}", version.major_number(),
                                   version.minor_number(), version.patch());
  if (name != "0.80.0" && name != "0.80.1" && !name.starts_with("1.0.") &&
      !name.starts_with("1.1."))
    return emitError(loc)
           << "TOSA version " << name
           << " is not supported; use 0.80.0, 0.80.1, 1.0 or 1.1";
  if (!VerifyGraphBuffer(verifier))
    return reportDamage();
  return GetGraph(file.data());
}

static LogicalResult importGraph(const Graph &graph, StringRef file,
                                 ModuleOp module) {
  Source source{file, graph.version()->major_number() == 0, module};
  const tosafile::Block *first = nullptr;
  for (const tosafile::Region *region : toVector(graph.regions()))
    for (const tosafile::Block *block : toVector(region->blocks())) {
      source.blocks.try_emplace(toStringRef(region->name()), block);
      source.blocks.try_emplace(toStringRef(block->name()), block);
      first = first ? first : block;
    }
  const tosafile::Block *main = source.blocks.lookup("main");
  if (!first)
    return emitError(module.getLoc(), "the TOSA file has no graph");

  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto function = func::FuncOp::create(builder, module.getLoc(), "main",
                                       builder.getFunctionType({}, {}));
  if (failed(BlockImporter(source, main ? *main : *first, function.getBody())
                 .run<func::ReturnOp>()))
    return failure();
  function.setType(builder.getFunctionType(
      function.front().getArgumentTypes(),
      function.front().getTerminator()->getOperandTypes()));
  return verifyInOneLine(module);
}

OwningOpRef<ModuleOp> ethosu::importTosa(llvm::MemoryBufferRef file,
                                         MLIRContext *context) {
  // Line 0 keeps diagnostics from quoting a binary file.
  Location loc = FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0);
  FailureOr<const Graph *> graph = readGraph(file.getBuffer(), loc);
  if (failed(graph))
    return nullptr;
  context->loadDialect<func::FuncDialect, tosa::TosaDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  if (failed(importGraph(**graph, file.getBuffer(), *module)))
    return nullptr;
  return module;
}
