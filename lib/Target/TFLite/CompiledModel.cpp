//===- CompiledModel.cpp - A TFLite file with NPU operators ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Target/TFLite/CompiledModel.h"

#include "Model.h"
#include "Support/Printable.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace ethosu;
using namespace ethosu::tflite;
using llvm::ArrayRef;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

/// Types that are not made of whole bytes count as empty: no NPU operator takes
/// them.
static int64_t getElementBytes(TensorType type) {
  using enum TensorType;
  switch (type) {
  case INT8:
  case UINT8:
  case BOOL:
    return 1;
  case INT16:
  case UINT16:
  case FLOAT16:
  case BFLOAT16:
    return 2;
  case INT32:
  case UINT32:
  case FLOAT32:
    return 4;
  case INT64:
  case UINT64:
  case FLOAT64:
    return 8;
  default:
    return 0;
  }
}

static Error readIndices(ArrayRef<int32_t> indices, const CompiledGraph &graph,
                         std::vector<unsigned> &result) {
  for (int32_t index : indices) {
    if (index < -1 || index >= std::ssize(graph.tensors))
      return createStringError("tensor %d does not exist", index);
    if (index != -1)
      result.push_back(index);
  }
  return Error::success();
}

/// Moves the payload out of the inputs of the NPU operator `op`.
static Error readPayload(const CompiledGraph &graph, CompiledOperator &op) {
  if (op.inputs.size() <= 1 + hw::fastRegion)
    return createStringError("an ethos-u operator needs a command stream, "
                             "constants and two scratch tensors");
  op.payloadBytes = graph.tensors[op.inputs.front()].data;
  op.inputs.erase(op.inputs.begin());
  // Files say in two ways that there is no fast region.
  if (graph.tensors[op.inputs[hw::fastRegion]].numBytes == 0)
    op.inputs[hw::fastRegion] = op.inputs[hw::arenaRegion];
  return hw::readPayload(op.payloadBytes).moveInto(op.payload);
}

/// Removes the two operands that only stand for regions 3 and 4, where an NPU
/// operator has them. Unlike its inputs, they never get a value.
static void dropSeparateRegions(CompiledGraph &graph) {
  llvm::DenseSet<unsigned> written(graph.inputs.begin(), graph.inputs.end());
  auto isRegion = [&](unsigned index) {
    const CompiledTensor &tensor = graph.tensors[index];
    return !written.contains(index) && tensor.data.empty() && !tensor.resetByte;
  };
  for (CompiledOperator &op : graph.operators) {
    if (op.payload && op.payload->hasSeparateIo &&
        op.inputs.size() > hw::outputRegion &&
        isRegion(op.inputs[hw::inputRegion]) &&
        isRegion(op.inputs[hw::outputRegion]))
      op.inputs.erase(op.inputs.begin() + hw::inputRegion,
                      op.inputs.begin() + hw::outputRegion + 1);
    written.insert_range(op.outputs);
  }
}

namespace {
class Reader {
public:
  Reader(const Model &model, StringRef file)
      : model(model), file(file), buffers(toVector(model.buffers())),
        codes(toVector(model.operator_codes())) {}

  Expected<CompiledModel> read();

private:
  Expected<ArrayRef<uint8_t>> readBuffer(uint32_t index) const;
  Error readTensor(const Tensor &source, CompiledTensor &tensor) const;
  Error readOperator(const Operator &source, CompiledGraph &graph) const;
  Error readGraph(const SubGraph &source, CompiledGraph &graph) const;
  Error readPlan(const Metadata &plan, CompiledModel &result) const;

  const Model &model;
  StringRef file;
  std::vector<const Buffer *> buffers;
  std::vector<const OperatorCode *> codes;
};
} // namespace

Expected<ArrayRef<uint8_t>> Reader::readBuffer(uint32_t index) const {
  if (index >= buffers.size())
    return createStringError("buffer %u does not exist", index);
  return getBufferData(*buffers[index], file);
}

Error Reader::readTensor(const Tensor &source, CompiledTensor &tensor) const {
  tensor.name = toStringRef(source.name());
  tensor.type = StringRef(EnumNameTensorType(source.type())).lower();
  tensor.shape = toArrayRef(source.shape());
  tensor.isSparse = source.sparsity() != nullptr;
  tensor.elementBytes = getElementBytes(source.type());
  uint64_t numBytes = tensor.elementBytes;
  for (uint64_t extent : tensor.shape)
    numBytes = llvm::SaturatingMultiply(numBytes, extent);
  if (numBytes > INT32_MAX)
    return createStringError("tensor " + tensor.describe() +
                             " has an impossible shape");
  tensor.numBytes = numBytes;
  if (const QuantizationParameters *quantization = source.quantization()) {
    ArrayRef<float> scales = toArrayRef(quantization->scale());
    if (scales.size() == 1 && std::isfinite(scales.front()))
      tensor.scale = scales.front();
    if (auto zeroPoints = getZeroPoints(*quantization); !zeroPoints.empty())
      tensor.zeroPoint = zeroPoints.front();
  }
  if (!source.is_variable() || llvm::is_contained(tensor.shape, 0))
    return readBuffer(source.buffer()).moveInto(tensor.data);
  // Whatever the buffer holds, TFLite Micro resets int8 state to its zero
  // point, and other state to zero.
  tensor.resetByte = source.type() == TensorType::INT8 ? tensor.zeroPoint : 0;
  return readBuffer(source.buffer()).takeError();
}

Error Reader::readOperator(const Operator &source, CompiledGraph &graph) const {
  if (source.opcode_index() >= codes.size())
    return createStringError("operator code %u does not exist",
                             source.opcode_index());
  const OperatorCode &code = *codes[source.opcode_index()];
  BuiltinOperator builtin = getBuiltinCode(code);
  CompiledOperator &op = graph.operators.emplace_back();
  op.source = &source;
  op.name = builtin == BuiltinOperator::CUSTOM
                ? toStringRef(code.custom_code())
                : EnumNameBuiltinOperator(builtin);
  if (Error error = readIndices(toArrayRef(source.inputs()), graph, op.inputs))
    return error;
  if (Error error =
          readIndices(toArrayRef(source.outputs()), graph, op.outputs))
    return error;
  return op.name == npuOperatorName || op.name == stepOperatorName
             ? readPayload(graph, op)
             : Error::success();
}

Error Reader::readGraph(const SubGraph &source, CompiledGraph &graph) const {
  for (const Tensor *tensor : toVector(source.tensors()))
    if (Error error = readTensor(*tensor, graph.tensors.emplace_back()))
      return error;
  for (const Operator *op : toVector(source.operators()))
    if (Error error = readOperator(*op, graph))
      return error;
  if (Error error =
          readIndices(toArrayRef(source.inputs()), graph, graph.inputs))
    return error;
  dropSeparateRegions(graph);
  return readIndices(toArrayRef(source.outputs()), graph, graph.outputs);
}

Error Reader::readPlan(const Metadata &plan, CompiledModel &result) const {
  ArrayRef<uint8_t> bytes;
  if (Error error = readBuffer(plan.buffer()).moveInto(bytes))
    return error;
  ArenaPlan offsets;
  if (Error error =
          readArenaPlan(*GetModel(file.data()), bytes).moveInto(offsets))
    return error;
  std::vector<CompiledTensor *> tensors;
  for (CompiledGraph &graph : result.graphs)
    llvm::append_range(tensors, llvm::make_pointer_range(graph.tensors));
  for (auto [tensor, offset] : llvm::zip_equal(tensors, offsets))
    if (offset >= 0 && tensor->data.empty())
      tensor->offset = offset;
  return Error::success();
}

static Error readStrips(StringRef text, CompiledGraph &graph) {
  Expected<llvm::json::Value> list = llvm::json::parse(text);
  auto refuse = [] { return createStringError("its strips are damaged"); };
  if (llvm::errorToBool(list.takeError()) || !list->getAsArray())
    return refuse();
  for (const llvm::json::Value &entry : *list->getAsArray()) {
    llvm::json::Path::Root root;
    llvm::json::ObjectMapper fields(entry, root);
    bool isInput = false;
    uint64_t edge = 0;
    Strips strips;
    if (!fields || !fields.map("is_input", isInput) ||
        !fields.map("edge", edge) || !fields.map("rows", strips.rows) ||
        !fields.map("band_rows", strips.bandRows) ||
        !fields.map("steps", strips.steps))
      return refuse();
    const std::vector<unsigned> &edges = isInput ? graph.inputs : graph.outputs;
    if (edge >= edges.size())
      return refuse();
    CompiledTensor &tensor = graph.tensors[edges[edge]];
    if (!tensor.offset || strips.bandRows < 1 ||
        strips.rows < strips.bandRows || strips.rows > tensor.numBytes ||
        tensor.numBytes % strips.rows != 0 ||
        std::ssize(strips.steps) !=
            llvm::divideCeilSigned(strips.rows, strips.bandRows) ||
        llvm::adjacent_find(strips.steps, std::greater_equal<>()) !=
            strips.steps.end() ||
        strips.steps.front() < 0 ||
        strips.steps.back() >= std::ssize(graph.operators))
      return refuse();
    tensor.strips = std::move(strips);
  }
  return Error::success();
}

/// The loader is the last subgraph. It copies the end of the constants.
static Error foldLoader(CompiledModel &model) {
  auto isResident = [](const CompiledTensor &tensor) {
    return tensor.name == residentTensorName;
  };
  int32_t last = model.graphs.size() - 1;
  if (!model.origin || last == 0 ||
      llvm::none_of(model.graphs.back().tensors, isResident))
    return Error::success();
  model.graphs.pop_back();
  for (CompiledGraph &graph : model.graphs) {
    llvm::erase_if(graph.operators, [&](const CompiledOperator &op) {
      const auto *options = op.source->builtin_options_as_CallOnceOptions();
      return options && options->init_subgraph_index() == last;
    });
    for (const CompiledOperator &op : graph.operators) {
      if (!op.payload || op.inputs.size() <= hw::residentRegion ||
          !isResident(graph.tensors[op.inputs[hw::residentRegion]]))
        continue;
      CompiledTensor &tensor = graph.tensors[op.inputs[hw::residentRegion]];
      ArrayRef<uint8_t> constants =
          graph.tensors[op.inputs[hw::constantRegion]].data;
      if (!tensor.offset || tensor.numBytes > std::ssize(constants))
        return createStringError("the resident weights have no place");
      tensor.data = constants.take_back(tensor.numBytes);
      model.residentBytes = tensor.numBytes;
    }
  }
  return Error::success();
}

Expected<CompiledModel> Reader::read() {
  CompiledModel result;
  for (const SubGraph *graph : toVector(model.subgraphs()))
    if (Error error = readGraph(*graph, result.graphs.emplace_back()))
      return error;
  if (result.graphs.empty())
    return createStringError("the model has no graph");
  result.description = toStringRef(model.description());
  for (const Metadata *metadata : toVector(model.metadata())) {
    StringRef name = toStringRef(metadata->name());
    if (name == offlinePlanName)
      if (Error error = readPlan(*metadata, result))
        return error;
    if (name == hw::originName) {
      Expected<ArrayRef<uint8_t>> record = readBuffer(metadata->buffer());
      if (!record)
        return record.takeError();
      result.origin = hw::Origin::parse(llvm::toStringRef(*record));
    }
  }
  if (Error error = foldLoader(result))
    return error;
  for (const Metadata *metadata : toVector(model.metadata())) {
    if (toStringRef(metadata->name()) != stripsName)
      continue;
    Expected<ArrayRef<uint8_t>> text = readBuffer(metadata->buffer());
    if (Error error =
            text ? readStrips(llvm::toStringRef(*text), result.graphs.front())
                 : text.takeError())
      return error;
  }
  for (const CompiledOperator *op : result.getNpuOperators()) {
    if (result.target && result.target != op->payload->target)
      return createStringError("the operators are compiled for different NPUs");
    result.target = op->payload->target;
  }
  return result;
}

Expected<CompiledModel> CompiledModel::read(StringRef file) {
  Expected<const Model *> model = readModel(file);
  if (!model)
    return model.takeError();
  return Reader(**model, file).read();
}

static std::vector<const CompiledOperator *>
getOperators(const CompiledModel &model, bool onNpu) {
  std::vector<const CompiledOperator *> result;
  for (const CompiledGraph &graph : model.graphs)
    for (const CompiledOperator &op : graph.operators)
      if (op.payload.has_value() == onNpu)
        result.push_back(&op);
  return result;
}

std::vector<const CompiledOperator *> CompiledModel::getNpuOperators() const {
  return getOperators(*this, /*onNpu=*/true);
}

std::vector<const CompiledOperator *> CompiledModel::getCpuOperators() const {
  return getOperators(*this, /*onNpu=*/false);
}

/// The tensors that stand for a fast region of its own.
static std::vector<const CompiledTensor *>
getFastTensors(const CompiledGraph &graph) {
  std::vector<const CompiledTensor *> tensors;
  for (const CompiledOperator &op : graph.operators)
    if (op.payload && op.inputs[hw::fastRegion] != op.inputs[hw::arenaRegion])
      tensors.push_back(&graph.tensors[op.inputs[hw::fastRegion]]);
  return tensors;
}

int64_t CompiledModel::getPlannedBytes() const {
  int64_t end = 0;
  for (const CompiledGraph &graph : graphs) {
    std::vector<const CompiledTensor *> fast = getFastTensors(graph);
    for (const CompiledTensor &tensor : graph.tensors)
      if (tensor.offset && !llvm::is_contained(fast, &tensor))
        end = std::max(end, *tensor.offset + tensor.getPlacedBytes());
  }
  return end;
}

int64_t CompiledModel::getFastBytes() const {
  int64_t bytes = 0;
  for (const CompiledGraph &graph : graphs)
    for (const CompiledTensor *tensor : getFastTensors(graph))
      bytes = std::max(bytes, tensor->numBytes);
  return bytes;
}

bool CompiledModel::hasStrips() const {
  return llvm::any_of(graphs.front().tensors, [](const CompiledTensor &tensor) {
    return tensor.strips.has_value();
  });
}

const CompiledTensor *CompiledModel::getSeparateState() const {
  const std::vector<CompiledTensor> &tensors = graphs.front().tensors;
  auto found = llvm::find_if(tensors, [](const CompiledTensor &tensor) {
    return tensor.name == stateTensorName && tensor.offset;
  });
  return origin && found != tensors.end() ? &*found : nullptr;
}

sim::ByteRange CompiledTensor::getBand(size_t step) const {
  if (!strips || !llvm::binary_search(strips->steps, int64_t(step)))
    return {};
  int64_t begin =
      getPlacedBytes() *
      (llvm::lower_bound(strips->steps, int64_t(step)) - strips->steps.begin());
  return {begin, std::min(begin + getPlacedBytes(), numBytes)};
}

std::vector<unsigned>
CompiledOperator::getSeparateTensors(const CompiledGraph &graph,
                                     unsigned region) const {
  std::vector<unsigned> tensors =
      region == hw::inputRegion ? ArrayRef(inputs).drop_front(hw::inputRegion)
                                : ArrayRef(outputs);
  // State stays in the arena.
  llvm::erase_if(tensors, [&](unsigned tensor) {
    return graph.tensors[tensor].resetByte.has_value();
  });
  return tensors;
}

Error CompiledGraph::locate(Error error, size_t index) const {
  if (operators.size() == 1)
    return error;
  return createStringError(
      formatv("operator {0}: {1}", index, llvm::toString(std::move(error))));
}

std::string CompiledTensor::describe() const {
  return formatv("{0}[{1:$[,]}] '{2}'", type,
                 llvm::make_range(shape.begin(), shape.end()),
                 printable(name.str()));
}

std::string CompiledTensor::preview(ArrayRef<uint8_t> contents) const {
  constexpr int64_t maxShown = 16;
  std::string text = describe() + ":";
  int64_t count = elementBytes ? std::ssize(contents) / elementBytes : 0;
  for (int64_t i = 0; i < std::min(count, maxShown); ++i) {
    uint64_t bits = 0;
    for (uint8_t byte :
         llvm::reverse(contents.slice(i * elementBytes, elementBytes)))
      bits = bits << 8 | byte;
    text +=
        " " + (type.starts_with("int")
                   ? std::to_string(llvm::SignExtend64(bits, 8 * elementBytes))
                   : std::to_string(bits));
  }
  return count > maxShown ? text + " ..." : text;
}
