//===- CompiledModelInfo.cpp - A summary of a compiled model --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Machine.h"
#include "EthosU/Target/TFLite/CompiledModel.h"
#include "Model.h"
#include "Support/Printable.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace ethosu;
using namespace ethosu::tflite;
using llvm::formatv;

namespace {
/// What the NPU operators of a model add up to.
struct Totals {
  int64_t operations = 0, dmas = 0, streamBytes = 0;
  int64_t arenaBytes = 0, fastBytes = 0;
  /// Operators usually share their constants.
  std::set<const CompiledTensor *> constants;
  /// Whether weights are copied from the constants to the arena.
  bool stagesInArena = false;

  static llvm::Expected<Totals> get(const CompiledModel &model);
  llvm::StringRef getMemoryMode() const {
    return fastBytes ? "Dedicated_Sram" : stagesInArena ? "Shared_Sram" : "";
  }
  llvm::Error add(const CompiledGraph &graph, const CompiledOperator &op);
};
} // namespace

llvm::Error Totals::add(const CompiledGraph &graph,
                        const CompiledOperator &op) {
  auto stream =
      hw::DecodedStream::decode(*op.payload->target, op.payload->words);
  if (!stream)
    return stream.takeError();
  // Some files have a fast tensor that only mirrors the arena.
  bool usesFastRegion = false;
  for (size_t index = 0; index < (*stream)->getNumCommands(); ++index) {
    sim::CommandSummary command = (*stream)->summarize(index);
    if (const auto &kernel = command.operation) {
      ++operations;
      usesFastRegion |= kernel->output.region == hw::fastRegion;
      for (const hw::Span &span : kernel->weights)
        stagesInArena |= span.region == hw::arenaRegion;
    } else if (const auto &copy = command.copy) {
      ++dmas;
      usesFastRegion |=
          copy->destination && copy->destination->region == hw::fastRegion;
    }
  }
  streamBytes += op.payload->words.size() * sizeof(uint32_t);
  constants.insert(&graph.tensors[op.inputs[hw::constantRegion]]);
  arenaBytes =
      std::max(arenaBytes, graph.tensors[op.inputs[hw::arenaRegion]].numBytes);
  if (usesFastRegion)
    fastBytes =
        std::max(fastBytes, graph.tensors[op.inputs[hw::fastRegion]].numBytes);
  return llvm::Error::success();
}

llvm::Expected<Totals> Totals::get(const CompiledModel &model) {
  Totals totals;
  for (const CompiledGraph &graph : model.graphs)
    for (const CompiledOperator &op : graph.operators)
      if (op.payload)
        if (llvm::Error error = totals.add(graph, op))
          return error;
  return totals;
}

llvm::Expected<llvm::StringRef>
tflite::inferMemoryMode(const CompiledModel &model) {
  llvm::Expected<Totals> totals = Totals::get(model);
  if (!totals)
    return totals.takeError();
  return totals->getMemoryMode();
}

static std::string describeMemoryMode(const Totals &totals) {
  if (totals.getMemoryMode().empty())
    return "unknown, since no weights are copied";
  return totals.getMemoryMode().str() +
         (totals.fastBytes ? ", since region 2 is used"
                           : ", since weights are copied into the arena");
}

static std::string describeEdge(const CompiledTensor &tensor) {
  std::string text = tensor.describe();
  if (tensor.scale != 0)
    text += formatv(", scale {0}, zero point {1}",
                    llvm::format("%.9g", tensor.scale), tensor.zeroPoint);
  if (tensor.strips)
    text += formatv(", in {0} bands of {1} rows", tensor.strips->steps.size(),
                    tensor.strips->bandRows);
  return text;
}

void tflite::printRegions(const CompiledGraph &graph,
                          const CompiledOperator &op, llvm::raw_ostream &os) {
  constexpr llvm::StringRef contents[] = {"constants", "arena", "fast memory"};
  for (auto [region, what] : llvm::enumerate(contents))
    if (region != hw::fastRegion ||
        op.inputs[region] != op.inputs[hw::arenaRegion])
      os << formatv("; r{0}: {1}, {2} bytes\n", region, what,
                    graph.tensors[op.inputs[region]].numBytes);
  // The state also fills the places of the unused regions before its own.
  for (size_t region : llvm::reverse(llvm::seq(op.inputs.size()))) {
    const CompiledTensor &state = graph.tensors[op.inputs[region]];
    if (state.name != stateTensorName)
      continue;
    os << formatv("; r{0}: state, {1} bytes", region, state.numBytes);
    if (state.offset)
      os << formatv(" from r1+{0} on", *state.offset);
    os << '\n';
    break;
  }
  auto print = [&](llvm::StringRef role, llvm::ArrayRef<unsigned> tensors,
                   unsigned region) {
    for (unsigned index : tensors) {
      const CompiledTensor &tensor = graph.tensors[index];
      if (tensor.name == residentTensorName) {
        os << formatv("; r{0}: resident weights, {1} bytes\n",
                      hw::residentRegion, tensor.numBytes);
        continue;
      }
      if (tensor.name == stateTensorName)
        continue;
      std::string place = op.payload->hasSeparateIo && !tensor.resetByte
                              ? formatv("r{0}", region).str()
                          : tensor.offset
                              ? formatv("r1+{0}", *tensor.offset).str()
                              : "unplanned";
      os << formatv("; {0}: {1} {2}\n", place,
                    tensor.resetByte ? "state" : role, tensor.describe());
    }
  };
  print("input", llvm::ArrayRef(op.inputs).drop_front(hw::inputRegion),
        hw::inputRegion);
  print("output", op.outputs, hw::outputRegion);
}

static std::string describeCpuOperators(const CompiledModel &model) {
  std::vector<const CompiledOperator *> operators = model.getCpuOperators();
  llvm::MapVector<llvm::StringRef, int> counts;
  for (const CompiledOperator *op : operators)
    ++counts[op->name];
  std::string text = std::to_string(operators.size());
  const char *separator = ": ";
  for (auto [name, count] : counts)
    text += formatv("{0}{1} {2}", std::exchange(separator, ", "), count, name);
  return printable(text);
}

llvm::Error tflite::printModelInfo(const CompiledModel &model,
                                   llvm::raw_ostream &os) {
  Totals totals;
  if (llvm::Error error = Totals::get(model).moveInto(totals))
    return error;
  int64_t constantBytes = 0;
  for (const CompiledTensor *tensor : totals.constants)
    constantBytes += tensor->data.size();

  auto printRow = [&](llvm::StringRef label, const auto &value) {
    os << formatv("{0,-16}{1}\n", label, value);
  };
  printRow("NPU", model.target ? model.target->getName() : "none");
  if (model.target) {
    const hw::Payload &payload = *model.getNpuOperators().front()->payload;
    if (model.origin) {
      printRow("Compiler", printable(model.origin->compiler));
      printRow("System", printable(model.origin->systemConfig));
    }
    printRow("Memory mode", model.origin ? printable(model.origin->memoryMode)
                                         : describeMemoryMode(totals));
    printRow("Payload",
             formatv("COP{0}{1}", payload.isCop2 ? 2 : 1,
                     payload.hasSeparateIo
                         ? ", with inputs in region 3 and outputs in region 4"
                         : ""));
  }
  printRow("NPU operators", formatv("{0}: {1} kernel operations, {2} DMAs",
                                    model.getNpuOperators().size(),
                                    totals.operations, totals.dmas));
  printRow("CPU operators", describeCpuOperators(model));
  printRow("Commands", formatv("{0} bytes", totals.streamBytes));
  printRow("Constants", formatv("{0} bytes", constantBytes));
  printRow("Arena", formatv("{0} bytes", totals.arenaBytes));
  printRow("Fast memory", formatv("{0} bytes", totals.fastBytes));

  const CompiledGraph &graph = model.graphs.front();
  for (unsigned index : graph.inputs)
    printRow("Input", describeEdge(graph.tensors[index]));
  for (unsigned index : graph.outputs)
    printRow("Output", describeEdge(graph.tensors[index]));
  for (const CompiledTensor &tensor : graph.tensors)
    if (tensor.resetByte)
      printRow("State", tensor.describe());
  return llvm::Error::success();
}
