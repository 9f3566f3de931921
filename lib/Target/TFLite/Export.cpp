//===- Export.cpp - From the tfl dialect to a TFLite file -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Export states each table of the file as a dictionary, and leaves the bytes to
// `writeModel`. Everything is numbered in the order in which it is printed.
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Model.h"
#include "OperatorTable.h"
#include "TensorTable.h"
#include "Translation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tflite;
using tfl::TFLDialect;

namespace {
/// The tables of one subgraph, so far.
struct SubgraphTables {
  SmallVector<Attribute> tensors, operators;
  SmallVector<int32_t> inputs, outputs;
  DenseMap<Value, int32_t> indices;
};

class Exporter : Builder {
public:
  explicit Exporter(ModuleOp module) : Builder(module), module(module) {}

  LogicalResult run(raw_ostream &os);

private:
  LogicalResult numberSubgraphs();
  FailureOr<int32_t> findSubgraph(Operation *user, Attribute symbol);
  FailureOr<int32_t> addBuffer(Operation *owner, ElementsAttr data);
  FailureOr<int32_t> addTensor(SubgraphTables &tables, Operation *owner,
                               Type type, tfl::TensorInfoAttr info,
                               ElementsAttr data = {});
  LogicalResult addEmbeddedTensors(SubgraphTables &tables, Operation *owner,
                                   tfl::TensorInfoAttr &info);
  LogicalResult addTensors(SubgraphTables &tables, Operation *owner,
                           ValueRange values);

  FailureOr<int32_t> addOperatorCode(Operation *op);
  FailureOr<Attribute> exportOptions(Operation *op,
                                     ArrayRef<NamedAttribute> options);
  LogicalResult addOptions(Operation *op, NamedAttrList &fields);
  LogicalResult addOperator(SubgraphTables &tables, Operation *op);
  FailureOr<Attribute> exportSubgraph(func::FuncOp function,
                                      SubgraphTables &tables);

  FailureOr<Attribute> exportPorts(ArrayRef<tfl::PortAttr> ports,
                                   const SubgraphTables &tables,
                                   ArrayRef<int32_t> edge);
  LogicalResult addSignatures(NamedAttrList &fields);
  LogicalResult addMetadata(NamedAttrList &fields);

  Attribute getTable(ArrayRef<NamedAttribute> fields) {
    return getDictionaryAttr(fields);
  }

  ModuleOp module;
  llvm::MapVector<StringAttr, func::FuncOp> functions;
  std::vector<SubgraphTables> subgraphs;
  llvm::MapVector<Attribute, int32_t> operatorCodes;
  /// Buffer 0 is that of all tensors without data.
  SmallVector<Attribute> buffers{getDictionaryAttr({})};
  llvm::StringMap<int32_t> resourceBuffers;
  size_t dataSize = 0;
  ArrayRef<uint8_t> appendedZip;
  /// An offset for each tensor of each subgraph, or -1.
  SmallVector<int32_t> arenaOffsets;
};
} // namespace

static InFlightDiagnostic emitExportError(Operation *op) {
  return emitError(op->getLoc(), "cannot export to TFLite: ");
}

static NamedAttrList getKeptFields(Operation *op) {
  return op->getAttrOfType<DictionaryAttr>(TFLDialect::fieldsAttrName);
}

template <typename ElementAttr>
static SmallVector<ElementAttr> getList(Operation *op, StringRef name) {
  auto list = op->getAttrOfType<ArrayAttr>(name);
  return list ? llvm::to_vector(list.getAsRange<ElementAttr>())
              : SmallVector<ElementAttr>();
}

LogicalResult Exporter::numberSubgraphs() {
  // Interpreters run the first subgraph.
  if (auto main = module.lookupSymbol<func::FuncOp>("main"))
    functions[main.getNameAttr()] = main;
  for (Operation &op : module.getOps()) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function)
      return emitExportError(&op)
             << "'" << op.getName() << "' is not a function";
    if (!function.getBody().hasOneBlock())
      return emitExportError(&op)
             << "@" << function.getName() << " must have exactly one block";
    functions[function.getNameAttr()] = function;
  }
  if (functions.empty())
    return emitExportError(module) << "the module has no function";
  return success();
}

FailureOr<int32_t> Exporter::findSubgraph(Operation *user, Attribute symbol) {
  auto name = dyn_cast<FlatSymbolRefAttr>(symbol);
  auto *found = name ? functions.find(name.getAttr()) : functions.end();
  if (found == functions.end())
    return emitExportError(user) << "there is no function " << symbol;
  return found - functions.begin();
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

FailureOr<int32_t> Exporter::addBuffer(Operation *owner, ElementsAttr data) {
  std::optional<ArrayRef<uint8_t>> bytes = tfl::getBytes(data);
  if (!bytes)
    return emitExportError(owner) << "the data of " << data << " is missing";
  if (bytes->empty())
    return 0;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(data)) {
    auto [entry, isNew] = resourceBuffers.try_emplace(
        resource.getRawHandle().getKey(), buffers.size());
    if (!isNew)
      return entry->second;
  }
  dataSize += bytes->size();
  buffers.push_back(getTable({{"data", data}}));
  return buffers.size() - 1;
}

/// Adds the tensors inside the quantisation of `info`, and leaves their
/// indices.
LogicalResult Exporter::addEmbeddedTensors(SubgraphTables &tables,
                                           Operation *owner,
                                           tfl::TensorInfoAttr &info) {
  NamedAttrList quantization(info.getQuantization());
  NamedAttrList details(
      dyn_cast_if_present<DictionaryAttr>(quantization.get("details")));
  for (StringRef field : tensorValuedDetails) {
    auto pair = dyn_cast_if_present<ArrayAttr>(details.get(field));
    if (!pair || pair.size() != 2)
      continue;
    auto tensor = dyn_cast<tfl::IntermediateAttr>(pair[0]);
    auto data = dyn_cast<ElementsAttr>(pair[1]);
    if (!tensor || !tensor.getInfo() || !data)
      return emitExportError(owner) << "its " << field << " are no tensor";
    FailureOr<int32_t> index =
        addTensor(tables, owner, tensor.getType(), tensor.getInfo(), data);
    if (failed(index))
      return failure();
    details.set(field, getI32IntegerAttr(*index));
    quantization.set("details", details.getDictionary(context));
    info = info.withQuantization(quantization.getDictionary(context));
  }
  return success();
}

FailureOr<int32_t> Exporter::addTensor(SubgraphTables &tables, Operation *owner,
                                       Type type, tfl::TensorInfoAttr info,
                                       ElementsAttr data) {
  if (failed(addEmbeddedTensors(tables, owner, info)))
    return failure();
  FailureOr<NamedAttrList> fields =
      exportTensor(type, info, [&] { return emitExportError(owner); });
  if (failed(fields))
    return failure();
  if (data) {
    FailureOr<int32_t> buffer = addBuffer(owner, data);
    if (failed(buffer))
      return failure();
    fields->set("buffer", getI32IntegerAttr(*buffer));
  }
  arenaOffsets.push_back(info.getArenaOffset().value_or(-1));
  tables.tensors.push_back(getTable(*fields));
  return tables.tensors.size() - 1;
}

LogicalResult Exporter::addTensors(SubgraphTables &tables, Operation *owner,
                                   ValueRange values) {
  auto constant = dyn_cast<tfl::ConstOp>(owner);
  ElementsAttr data = constant ? constant.getValue() : nullptr;
  for (Value value : values) {
    bool isAbsent = isa<OpResult>(value) && isa<NoneType>(value.getType());
    FailureOr<int32_t> index = isAbsent
                                   ? noTensor
                                   : addTensor(tables, owner, value.getType(),
                                               tfl::getTensorInfo(value), data);
    if (failed(index))
      return failure();
    tables.indices[value] = *index;
  }
  return success();
}

static SmallVector<int32_t> getIndices(const SubgraphTables &tables,
                                       ValueRange values) {
  return llvm::map_to_vector(
      values, [&](Value value) { return tables.indices.at(value); });
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

FailureOr<int32_t> Exporter::addOperatorCode(Operation *op) {
  NamedAttrList fields;
  StringRef name = tfl::getOperatorName(op);
  if (auto opaque = dyn_cast<tfl::OpaqueOp>(op); opaque && opaque.getCustom()) {
    fields.append("custom_code", opaque.getCodeAttr());
    name = EnumNameBuiltinOperator(BuiltinOperator::CUSTOM);
  }
  int32_t code = 0;
  if (std::optional<int64_t> known = findEnumerator("BuiltinOperator", name))
    code = *known;
  else if (name.getAsInteger(10, code))
    return emitExportError(op) << "there is no builtin operator " << name;

  auto version = op->getAttrOfType<IntegerAttr>(TFLDialect::versionAttrName);
  fields.append("version", getI32IntegerAttr(version ? version.getInt()
                                                     : getUsualVersion(op)));
  fields.append("builtin_code", getI32IntegerAttr(code));
  fields.append(
      "deprecated_builtin_code",
      getI32IntegerAttr(std::clamp(
          code, 0, int(BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES))));
  return operatorCodes.try_emplace(getTable(fields), operatorCodes.size())
      .first->second;
}

/// Turns the symbols among an operator's options back into indices.
FailureOr<Attribute> Exporter::exportOptions(Operation *op,
                                             ArrayRef<NamedAttribute> options) {
  NamedAttrList fields;
  for (NamedAttribute option : options) {
    bool isList = isa<ArrayAttr>(option.getValue());
    if (!isList && !isa<FlatSymbolRefAttr>(option.getValue())) {
      fields.push_back(option);
      continue;
    }
    SmallVector<int32_t> indices;
    for (Attribute symbol : isList ? cast<ArrayAttr>(option.getValue())
                                   : getArrayAttr(option.getValue())) {
      FailureOr<int32_t> index = findSubgraph(op, symbol);
      if (failed(index))
        return failure();
      indices.push_back(*index);
    }
    StringRef name = option.getName();
    fields.append((name + (name.ends_with("_subgraph") ? "_index" : "")).str(),
                  isList ? Attribute(getDenseI32ArrayAttr(indices))
                         : getI32IntegerAttr(indices.front()));
  }
  return getTable(fields);
}

LogicalResult Exporter::addOptions(Operation *op, NamedAttrList &fields) {
  StringRef usualTable = getUsualOptionsTable(op);
  auto table = op->getAttrOfType<StringAttr>(TFLDialect::optionsAttrName);
  if (!table)
    table = getStringAttr(usualTable);

  NamedAttrList options;
  if (auto opaque = dyn_cast<tfl::OpaqueOp>(op)) {
    options = opaque.getOptionsAttr();
    if (DenseI8ArrayAttr custom = opaque.getCustomOptionsAttr())
      fields.set("custom_options", custom);
  } else if (table == usualTable) {
    options.append(tfl::getOptions(op));
  }
  if (table == noOptions) {
    if (options.empty())
      return success();
    return emitExportError(op) << "'" << TFLDialect::optionsAttrName
                               << "' must name the table of these options";
  }

  FailureOr<Attribute> exported = exportOptions(op, options);
  if (failed(exported))
    return failure();
  std::string field = "builtin_options";
  if (findEnumerator("BuiltinOptions2", table))
    field += "_2";
  else if (!findEnumerator("BuiltinOptions", table))
    return emitExportError(op) << "there is no options table " << table;
  fields.set(field, *exported);
  fields.set(field + "_type", table);
  return success();
}

static bool isOmitted(Value value) {
  auto none = value.getDefiningOp<tfl::NoValueOp>();
  return none && none.getOmitted();
}

LogicalResult Exporter::addOperator(SubgraphTables &tables, Operation *op) {
  NamedAttrList fields = getKeptFields(op);
  FailureOr<int32_t> code = addOperatorCode(op);
  if (failed(code) || failed(addOptions(op, fields)))
    return failure();
  fields.set("opcode_index", getI32IntegerAttr(*code));

  ValueRange inputs = op->getOperands();
  while (!inputs.empty() && isOmitted(inputs.back()))
    inputs = inputs.drop_back();
  fields.set("inputs", getDenseI32ArrayAttr(getIndices(tables, inputs)));
  fields.set("outputs",
             getDenseI32ArrayAttr(getIndices(tables, op->getResults())));

  SmallVector<int32_t> intermediates;
  for (tfl::IntermediateAttr tensor : tfl::getIntermediates(op)) {
    tfl::TensorInfoAttr info = tensor.getInfo();
    FailureOr<int32_t> index =
        addTensor(tables, op, tensor.getType(),
                  info ? info : tfl::TensorInfoAttr::get(context));
    if (failed(index))
      return failure();
    intermediates.push_back(*index);
  }
  if (!intermediates.empty())
    fields.set("intermediates", getDenseI32ArrayAttr(intermediates));
  tables.operators.push_back(getTable(fields));
  return success();
}

FailureOr<Attribute> Exporter::exportSubgraph(func::FuncOp function,
                                              SubgraphTables &tables) {
  Block &body = function.front();
  if (failed(addTensors(tables, function, body.getArguments())))
    return failure();
  for (Operation &op : body.without_terminator()) {
    if (!isa_and_present<TFLDialect>(op.getDialect()))
      return emitExportError(&op)
             << "'" << op.getName() << "' is not an op of the tfl dialect";
    if (failed(addTensors(tables, &op, op.getResults())))
      return failure();
    if (isa<tfl::BuiltinOp, tfl::OpaqueOp>(op) &&
        failed(addOperator(tables, &op)))
      return failure();
  }
  tables.inputs = getIndices(tables, body.getArguments());
  tables.outputs = getIndices(tables, body.getTerminator()->getOperands());
  if (llvm::is_contained(tables.outputs, noTensor))
    return emitExportError(body.getTerminator())
           << "a subgraph cannot return none";

  NamedAttrList fields = getKeptFields(function);
  fields.set("tensors", getArrayAttr(tables.tensors));
  fields.set("operators", getArrayAttr(tables.operators));
  fields.set("inputs", getDenseI32ArrayAttr(tables.inputs));
  fields.set("outputs", getDenseI32ArrayAttr(tables.outputs));
  return getTable(fields);
}

//===----------------------------------------------------------------------===//
// The model
//===----------------------------------------------------------------------===//

/// `edge` holds the inputs or the outputs of the subgraph, to suit `ports`.
FailureOr<Attribute> Exporter::exportPorts(ArrayRef<tfl::PortAttr> ports,
                                           const SubgraphTables &tables,
                                           ArrayRef<int32_t> edge) {
  SmallVector<Attribute> maps;
  for (tfl::PortAttr port : ports) {
    auto isNamed = [&](Attribute tensor) {
      return cast<DictionaryAttr>(tensor).get("name") == port.getTensor();
    };
    int32_t index = 0;
    if (std::optional<unsigned> position = port.getPosition();
        position && *position < edge.size())
      index = edge[*position];
    else if (llvm::count_if(tables.tensors, isNamed) == 1)
      index = llvm::find_if(tables.tensors, isNamed) - tables.tensors.begin();
    else
      return emitExportError(module) << port << " does not identify a tensor";
    maps.push_back(getTable({{"name", port.getName()},
                             {"tensor_index", getI32IntegerAttr(index)}}));
  }
  return getArrayAttr(maps);
}

LogicalResult Exporter::addSignatures(NamedAttrList &fields) {
  SmallVector<Attribute> signatures;
  for (auto signature :
       getList<tfl::SignatureAttr>(module, TFLDialect::signaturesAttrName)) {
    FailureOr<int32_t> index = findSubgraph(module, signature.getSubgraph());
    if (failed(index))
      return failure();
    const SubgraphTables &tables = subgraphs[*index];
    FailureOr<Attribute> inputs =
        exportPorts(signature.getInputs(), tables, tables.inputs);
    FailureOr<Attribute> outputs =
        exportPorts(signature.getOutputs(), tables, tables.outputs);
    if (failed(inputs) || failed(outputs))
      return failure();
    signatures.push_back(
        getTable({{"signature_key", signature.getKey()},
                  {"subgraph_index", getI32IntegerAttr(*index)},
                  {"inputs", *inputs},
                  {"outputs", *outputs}}));
  }
  if (!signatures.empty())
    fields.set("signature_defs", getArrayAttr(signatures));
  return success();
}

LogicalResult Exporter::addMetadata(NamedAttrList &fields) {
  auto entries =
      getList<tfl::MetadataAttr>(module, TFLDialect::metadataAttrName);
  if (llvm::any_of(arenaOffsets, [](int32_t offset) { return offset >= 0; })) {
    // The format's version comes first.
    SmallVector<int32_t> plan{0, int32_t(subgraphs.size()),
                              int32_t(arenaOffsets.size())};
    plan.append(arenaOffsets);
    entries.push_back(getAttr<tfl::MetadataAttr>(getStringAttr(offlinePlanName),
                                                 getI32TensorAttr(plan)));
  }

  SmallVector<Attribute> named;
  SmallVector<int32_t> unnamed;
  for (tfl::MetadataAttr entry : entries) {
    if (std::optional<ArrayRef<uint8_t>> bytes = tfl::getBytes(entry.getData());
        bytes && entry.getName() && entry.getName() == appendedZipName) {
      appendedZip = *bytes;
      continue;
    }
    FailureOr<int32_t> buffer = addBuffer(module, entry.getData());
    if (failed(buffer))
      return failure();
    if (entry.getName())
      named.push_back(getTable(
          {{"name", entry.getName()}, {"buffer", getI32IntegerAttr(*buffer)}}));
    else
      unnamed.push_back(*buffer);
  }
  if (!named.empty())
    fields.set("metadata", getArrayAttr(named));
  if (!unnamed.empty())
    fields.set("metadata_buffer", getDenseI32ArrayAttr(unnamed));
  return success();
}

LogicalResult Exporter::run(raw_ostream &os) {
  if (failed(numberSubgraphs()))
    return failure();
  SmallVector<Attribute> tables;
  for (func::FuncOp function : llvm::make_second_range(functions)) {
    FailureOr<Attribute> table =
        exportSubgraph(function, subgraphs.emplace_back());
    if (failed(table))
      return failure();
    tables.push_back(*table);
  }

  constexpr int schemaVersion = 3;
  NamedAttrList fields = getKeptFields(module);
  if (failed(addSignatures(fields)) || failed(addMetadata(fields)))
    return failure();
  fields.set("version", getI32IntegerAttr(schemaVersion));
  fields.set("subgraphs", getArrayAttr(tables));
  fields.set("operator_codes",
             getArrayAttr(llvm::to_vector(operatorCodes.keys())));
  fields.set("buffers", getArrayAttr(buffers));
  return writeModel(fields.getDictionary(context), dataSize,
                    llvm::toStringRef(appendedZip), os,
                    [&] { return emitExportError(module); });
}

LogicalResult ethosu::exportTFLite(ModuleOp module, raw_ostream &os) {
  // A model that only returns its input has not loaded the dialect.
  module.getContext()->loadDialect<TFLDialect>();
  return Exporter(module).run(os);
}
