//===- ImportSubgraph.cpp - From a subgraph to a function -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Importer.h"
#include "OperatorTable.h"
#include "TensorTable.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tflite;
using tfl::TFLDialect;

namespace {
/// A tensor of the subgraph.
struct Slot : TensorDescription {
  /// The buffer that holds its data, if it has any.
  std::optional<uint32_t> buffer;
  /// Whether it is an input, or an operator's output or intermediate.
  bool isClaimed = false;
  /// Whether it is part of another tensor's quantisation.
  bool isEmbedded = false;
  Value value;
};

/// An operator's table, taken apart.
struct OperatorFields {
  StringAttr optionsTable;
  NamedAttrList options;
  NamedAttrList others;
};

class SubgraphImporter {
public:
  SubgraphImporter(Source &source, OpBuilder builder)
      : source(source), builder(builder) {}

  LogicalResult run(size_t index, ArenaPlan plan, EmitError emitError);

private:
  LogicalResult describeTensors(const SubGraph &subgraph, ArenaPlan plan,
                                EmitError emitError);
  LogicalResult checkTensors(ArrayRef<int32_t> indices, bool areOptional,
                             EmitError emitError);
  LogicalResult claim(ArrayRef<int32_t> indices, EmitError emitError);
  LogicalResult checkOperator(const Operator &op, EmitError emitError);
  SmallVector<Type> getTypes(ArrayRef<int32_t> indices);
  Location getLocation(ArrayRef<int32_t> indices, const Twine &fallback);
  void define(ArrayRef<int32_t> indices, Operation *op);
  Value getNone(bool omitted);
  ElementsAttr getData(Slot &slot);
  LogicalResult embedScales(Slot &slot, EmitError emitError);
  void materialize(int32_t index);
  FailureOr<SmallVector<Value>> getValues(ArrayRef<int32_t> indices,
                                          EmitError emitError);

  FailureOr<NamedAttrList> nameSubgraphs(DictionaryAttr options,
                                         EmitError emitError);
  FailureOr<OperatorFields> readOperator(const Operator &op,
                                         EmitError emitError);
  FailureOr<Operation *> createOperator(Location loc, const OperatorCode &code,
                                        TypeRange types,
                                        SmallVector<Value> operands,
                                        OperatorFields &fields,
                                        EmitError emitError);
  Operation *createOpaque(Location loc, const OperatorCode &code,
                          TypeRange types, ValueRange operands,
                          OperatorFields &fields);
  LogicalResult importOperator(const Operator &op, size_t position,
                               EmitError emitError);

  Source &source;
  OpBuilder builder;
  std::vector<Slot> slots;
  std::array<Value, 2> nones;
};
} // namespace

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

LogicalResult SubgraphImporter::describeTensors(const SubGraph &subgraph,
                                                ArenaPlan plan,
                                                EmitError emitError) {
  for (const Tensor *tensor : toVector(subgraph.tensors())) {
    size_t index = slots.size();
    auto error = [&] { return emitError() << "tensor " << index << ": "; };
    FailureOr<TensorDescription> description =
        importTensor(*tensor, source.context, error);
    if (failed(description))
      return failure();
    Slot &slot = slots.emplace_back(Slot{*description});
    if (!plan.empty() && plan[index] >= 0)
      slot.info = slot.info.withArenaOffset(int32_t(plan[index]));

    // Buffer 0 stands for no data, even in a file without buffers.
    uint32_t buffer = tensor->buffer();
    if (buffer == 0 && source.buffers.empty())
      continue;
    if (failed(checkIndex(buffer, source.buffers.size(), "buffer", error)))
      return failure();
    if (!source.getData(buffer).empty())
      slot.buffer = buffer;
  }
  for (auto [index, slot] : llvm::enumerate(slots))
    if (failed(embedScales(
            slot, [&] { return emitError() << "tensor " << index << ": "; })))
      return failure();
  return success();
}

LogicalResult SubgraphImporter::checkTensors(ArrayRef<int32_t> indices,
                                             bool areOptional,
                                             EmitError emitError) {
  return success(llvm::all_of(indices, [&](int32_t index) {
    return (areOptional && index == noTensor) ||
           succeeded(checkIndex(index, slots.size(), "tensor", emitError));
  }));
}

/// Records that tensors get their contents at run time, in one place each.
LogicalResult SubgraphImporter::claim(ArrayRef<int32_t> indices,
                                      EmitError emitError) {
  for (int32_t index : indices) {
    if (index == noTensor)
      continue;
    if (slots[index].buffer)
      return emitError() << "tensor " << index
                         << " is a constant, and cannot be written";
    if (std::exchange(slots[index].isClaimed, true))
      return emitError() << "tensor " << index << " is written twice";
  }
  return success();
}

SmallVector<Type> SubgraphImporter::getTypes(ArrayRef<int32_t> indices) {
  return llvm::map_to_vector(indices, [&](int32_t index) {
    return index == noTensor ? Type(builder.getNoneType()) : slots[index].type;
  });
}

/// Names a location after the first of some tensors, if there is such a name.
Location SubgraphImporter::getLocation(ArrayRef<int32_t> indices,
                                       const Twine &fallback) {
  StringAttr name;
  if (!indices.empty() && indices.front() != noTensor)
    name = slots[indices.front()].info.getName();
  return NameLoc::get(name ? name : builder.getStringAttr(fallback));
}

/// Makes tensors the results of `op`.
void SubgraphImporter::define(ArrayRef<int32_t> indices, Operation *op) {
  SmallVector<tfl::TensorInfoAttr> infos(
      indices.size(), tfl::TensorInfoAttr::get(source.context));
  for (auto [index, result, info] :
       llvm::zip_equal(indices, op->getResults(), infos)) {
    if (index == noTensor)
      continue;
    slots[index].value = result;
    info = slots[index].info;
  }
  tfl::setTensorInfos(op, infos);
}

Value SubgraphImporter::getNone(bool omitted) {
  if (!nones[omitted])
    nones[omitted] = tfl::NoValueOp::create(builder, builder.getUnknownLoc(),
                                            builder.getNoneType(), omitted);
  return nones[omitted];
}

ElementsAttr SubgraphImporter::getData(Slot &slot) {
  // Some tools pad a buffer, and the interpreters ignore the excess.
  std::optional<int64_t> size = tfl::getByteSize(slot.type);
  return source.getResource(
      slot.buffer.value_or(0),
      slot.type.clone(tfl::getStorageType(slot.type.getElementType())),
      size && !slot.info.isSparse() ? *size : SIZE_MAX);
}

/// Blockwise quantisation names the tensors of its scales and zero points by
/// their indices, which would not survive. So they move into the attribute.
LogicalResult SubgraphImporter::embedScales(Slot &slot, EmitError emitError) {
  NamedAttrList quantization(slot.info.getQuantization());
  NamedAttrList details(
      dyn_cast_if_present<DictionaryAttr>(quantization.get("details")));
  for (StringRef field : tensorValuedDetails) {
    auto index = dyn_cast_if_present<IntegerAttr>(details.get(field));
    if (!index || index.getInt() == noTensor)
      continue;
    if (failed(checkIndex(index.getInt(), slots.size(), "tensor", emitError)))
      return failure();
    Slot &held = slots[index.getInt()];
    if (!held.buffer)
      return emitError() << "its " << field << " are not constant";
    held.isEmbedded = true;
    auto name = tfl::TensorInfoAttr::get(
        source.context, held.info.getName() ? held.info.getName().str() : "");
    details.set(field,
                builder.getArrayAttr(
                    {builder.getAttr<tfl::IntermediateAttr>(held.type, name),
                     getData(held)}));
    quantization.set("details", details.getDictionary(source.context));
    slot.info =
        slot.info.withQuantization(quantization.getDictionary(source.context));
  }
  return success();
}

/// Defines a tensor that nothing produces, unless that has been done.
void SubgraphImporter::materialize(int32_t index) {
  Slot &slot = slots[index];
  if (slot.isClaimed || slot.value)
    return;
  Location loc = getLocation(index, "tensor " + Twine(index));
  if (!slot.buffer)
    return define(index, tfl::PlaceholderOp::create(builder, loc, slot.type));
  define(index, tfl::ConstOp::create(builder, loc, slot.type, getData(slot)));
}

FailureOr<SmallVector<Value>>
SubgraphImporter::getValues(ArrayRef<int32_t> indices, EmitError emitError) {
  SmallVector<Value> values;
  for (int32_t index : indices) {
    if (index == noTensor) {
      values.push_back(getNone(/*omitted=*/false));
      continue;
    }
    materialize(index);
    if (!slots[index].value)
      return emitError() << "tensor " << index
                         << " is read before it is written";
    values.push_back(slots[index].value);
  }
  return values;
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

/// Returns an operator's enumerator, or its number if the schema has none.
static std::string getBuiltinName(const OperatorCode &code) {
  BuiltinOperator builtin = getBuiltinCode(code);
  StringRef name = EnumNameBuiltinOperator(builtin);
  return name.empty() ? std::to_string(int(builtin)) : name.str();
}

LogicalResult SubgraphImporter::checkOperator(const Operator &op,
                                              EmitError emitError) {
  if (failed(checkIndex(op.opcode_index(), source.codes.size(), "operator code",
                        emitError)) ||
      failed(checkTensors(toArrayRef(op.inputs()), /*areOptional=*/true,
                          emitError)) ||
      failed(checkTensors(toArrayRef(op.outputs()), /*areOptional=*/true,
                          emitError)) ||
      failed(checkTensors(toArrayRef(op.intermediates()), /*areOptional=*/false,
                          emitError)))
    return failure();
  if (int code = int(getBuiltinCode(*source.codes[op.opcode_index()]));
      code < 0)
    return emitError() << "its code, " << code << ", is negative";
  for (int32_t index : toArrayRef(op.intermediates()))
    slots[index].isClaimed = true;
  return claim(toArrayRef(op.outputs()), emitError);
}

/// Turns the options that are indices of subgraphs into symbols. The name of
/// such an option loses its `_index`.
FailureOr<NamedAttrList> SubgraphImporter::nameSubgraphs(DictionaryAttr options,
                                                         EmitError emitError) {
  NamedAttrList named;
  for (NamedAttribute option : options) {
    StringRef name = option.getName();
    if (!name.contains("subgraph") && name != "called_computations") {
      named.push_back(option);
      continue;
    }
    auto list = dyn_cast<DenseI32ArrayAttr>(option.getValue());
    SmallVector<int64_t> indices =
        list ? SmallVector<int64_t>(list.asArrayRef())
             : SmallVector<int64_t>{
                   cast<IntegerAttr>(option.getValue()).getInt()};
    SmallVector<Attribute> symbols;
    for (int64_t index : indices) {
      if (failed(checkIndex(index, source.subgraphs.size(), "subgraph",
                            emitError)))
        return failure();
      symbols.push_back(source.getSymbol(index));
    }
    name.consume_back("_index");
    named.append(name, list ? builder.getArrayAttr(symbols) : symbols.front());
  }
  return named;
}

FailureOr<OperatorFields> SubgraphImporter::readOperator(const Operator &op,
                                                         EmitError emitError) {
  FailureOr<NamedAttrList> others =
      readFields(source.context, "Operator", &op,
                 {"inputs", "intermediates", "large_custom_options_offset",
                  "large_custom_options_size", "opcode_index", "outputs"},
                 emitError);
  if (failed(others))
    return failure();
  OperatorFields fields{builder.getStringAttr(noOptions), {}, *others};

  for (std::string field : {"builtin_options_2", "builtin_options"}) {
    Attribute table = fields.others.erase(field + "_type");
    auto options = cast_if_present<DictionaryAttr>(fields.others.erase(field));
    if (!options)
      continue;
    FailureOr<NamedAttrList> named = nameSubgraphs(options, emitError);
    if (failed(named))
      return failure();
    fields.optionsTable = cast<StringAttr>(table);
    fields.options = *named;
  }

  // As with buffers, an offset above 1 points past the flatbuffer.
  if (op.large_custom_options_offset() > 1) {
    StringRef bytes = source.getFile().substr(op.large_custom_options_offset(),
                                              op.large_custom_options_size());
    if (bytes.size() != op.large_custom_options_size())
      return emitError() << "its custom options lie beyond the end of the file";
    fields.others.set(
        "custom_options",
        builder.getDenseI8ArrayAttr(
            {reinterpret_cast<const int8_t *>(bytes.data()), bytes.size()}));
  }
  return fields;
}

/// Records the table and version of an operator where export would not infer
/// them.
static void keepEncoding(Operation *op, StringAttr table,
                         const OperatorCode &code) {
  if (table != getUsualOptionsTable(op))
    op->setDiscardableAttr(TFLDialect::optionsAttrName, table);
  if (code.version() != getUsualVersion(op))
    op->setDiscardableAttr(TFLDialect::versionAttrName,
                           Builder(op).getI32IntegerAttr(code.version()));
}

Operation *SubgraphImporter::createOpaque(Location loc,
                                          const OperatorCode &code,
                                          TypeRange types, ValueRange operands,
                                          OperatorFields &fields) {
  auto op = tfl::OpaqueOp::create(builder, loc, types, operands,
                                  toStringRef(code.custom_code()),
                                  ArrayRef<int8_t>());
  if (getBuiltinCode(code) != BuiltinOperator::CUSTOM) {
    op.setCustom(false);
    op.setCode(getBuiltinName(code));
  }
  if (!fields.options.empty())
    op.setOptionsAttr(fields.options.getDictionary(source.context));
  op.setCustomOptionsAttr(
      cast_if_present<DenseI8ArrayAttr>(fields.others.erase("custom_options")));
  return op;
}

FailureOr<Operation *>
SubgraphImporter::createOperator(Location loc, const OperatorCode &code,
                                 TypeRange types, SmallVector<Value> operands,
                                 OperatorFields &fields, EmitError emitError) {
  auto found = source.builtinOps.find(getBuiltinName(code));
  if (found == source.builtinOps.end())
    return createOpaque(loc, code, types, operands, fields);
  tfl::Builtin builtin =
      found->second.getInterface<tfl::BuiltinOp>()->getBuiltin();
  // Interpreters ignore the options of another operator, so only keep them.
  if (!fields.options.empty() && fields.optionsTable != builtin.optionsTable)
    return createOpaque(loc, code, types, operands, fields);

  while (operands.size() < builtin.paddedInputs)
    operands.push_back(getNone(/*omitted=*/true));
  OperationState state(loc, found->second, operands, types, fields.options);
  // Otherwise a default would replace an enumerator that the schema lacks.
  if (failed(state.name.verifyInherentAttrs(state.attributes, emitError)))
    return failure();
  return builder.create(state);
}

LogicalResult SubgraphImporter::importOperator(const Operator &op,
                                               size_t position,
                                               EmitError emitError) {
  FailureOr<SmallVector<Value>> operands =
      getValues(toArrayRef(op.inputs()), emitError);
  if (failed(operands))
    return failure();
  FailureOr<OperatorFields> fields = readOperator(op, emitError);
  if (failed(fields))
    return failure();

  const OperatorCode &code = *source.codes[op.opcode_index()];
  ArrayRef<int32_t> outputs = toArrayRef(op.outputs());
  Location loc = getLocation(outputs, "operator " + Twine(position));
  FailureOr<Operation *> created = createOperator(
      loc, code, getTypes(outputs), *operands, *fields, emitError);
  if (failed(created))
    return failure();
  define(outputs, *created);
  keepEncoding(*created, fields->optionsTable, code);
  keepFields(*created, fields->others);
  tfl::updateStaleShape(*created);

  SmallVector<Attribute> intermediates;
  for (int32_t index : toArrayRef(op.intermediates()))
    intermediates.push_back(builder.getAttr<tfl::IntermediateAttr>(
        slots[index].type, slots[index].info));
  if (!intermediates.empty())
    (*created)->setDiscardableAttr(TFLDialect::intermediatesAttrName,
                                   builder.getArrayAttr(intermediates));
  return success();
}

//===----------------------------------------------------------------------===//
// The subgraph
//===----------------------------------------------------------------------===//

LogicalResult SubgraphImporter::run(size_t index, ArenaPlan plan,
                                    EmitError emitError) {
  const SubGraph &subgraph = *source.subgraphs[index];
  ArrayRef<int32_t> inputs = toArrayRef(subgraph.inputs()),
                    outputs = toArrayRef(subgraph.outputs());
  auto inputError = [&] { return emitError() << "inputs: "; };
  auto outputError = [&] { return emitError() << "outputs: "; };
  if (failed(describeTensors(subgraph, plan, emitError)) ||
      failed(checkTensors(inputs, /*areOptional=*/false, inputError)) ||
      failed(checkTensors(outputs, /*areOptional=*/false, outputError)) ||
      failed(claim(inputs, inputError)))
    return failure();

  // Knowing all outputs first tells a misplaced operator from a placeholder.
  std::vector<const Operator *> operators = toVector(subgraph.operators());
  auto errorAt = [&](size_t position) {
    return [=] { return emitError() << "operator " << position << ": "; };
  };
  for (auto [position, op] : llvm::enumerate(operators))
    if (failed(checkOperator(*op, errorAt(position))))
      return failure();

  FailureOr<NamedAttrList> fields =
      readFields(source.context, "SubGraph", &subgraph,
                 {"inputs", "operators", "outputs", "tensors"}, emitError);
  if (failed(fields))
    return failure();
  StringAttr symbol = source.getSymbol(index).getAttr();
  auto function = func::FuncOp::create(
      builder, NameLoc::get(symbol), symbol,
      builder.getFunctionType(getTypes(inputs), getTypes(outputs)));
  keepFields(function, *fields);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  SmallVector<tfl::TensorInfoAttr> infos;
  for (auto [input, argument] :
       llvm::zip_equal(inputs, function.getArguments())) {
    slots[input].value = argument;
    infos.push_back(slots[input].info);
  }
  tfl::setArgumentInfos(function, infos);

  for (auto [position, op] : llvm::enumerate(operators))
    if (failed(importOperator(*op, position, errorAt(position))))
      return failure();
  // Even a tensor that nothing uses is kept.
  for (size_t tensor = 0; tensor < slots.size(); ++tensor)
    if (!slots[tensor].isEmbedded)
      materialize(tensor);

  FailureOr<SmallVector<Value>> results = getValues(outputs, outputError);
  if (failed(results))
    return failure();
  func::ReturnOp::create(builder, function.getLoc(), *results);
  return success();
}

LogicalResult tflite::importSubgraph(Source &source, size_t index,
                                     ArenaPlan plan, OpBuilder builder,
                                     EmitError emitError) {
  return SubgraphImporter(source, builder).run(index, plan, emitError);
}
