//===- FirmwareNeeds.cpp - What a file asks of its firmware ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FirmwareNeeds.h"
#include "Target/TFLite/Micro.h"
#include "Target/TFLite/Model.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using namespace ethosu::tflite;
using llvm::formatv;

using Needs = std::vector<std::string>;

/// The driver's defaults suit Shared_Sram: the constants come through port 1,
/// and all else through port 0.
static void addRoutes(const hw::System &system, bool hasSeparateIo,
                      Needs &needs) {
  const hw::MemoryMode &mode = system.mode;
  if (mode.constantPort == 0)
    needs.emplace_back("route the commands and region 0 through AXI port 0 "
                       "(NPU_QCONFIG, NPU_REGIONCFG_0)");
  if (mode.arenaPort == 1 && !system.target->getBus().canWritePort1)
    needs.push_back(formatv(
        "keep the arena in RAM that AXI port 0 reaches, and route region 1 "
        "through port 0 (NPU_REGIONCFG_1): port 1 is read-only on {0}",
        system.target->getName()));
  else if (mode.arenaPort == 1)
    needs.emplace_back(hasSeparateIo ? "route regions 1, 3 and 4 through AXI "
                                       "port 1 (NPU_REGIONCFG_1, _3, _4)"
                                     : "route region 1, the arena, through AXI "
                                       "port 1 (NPU_REGIONCFG_1)");
  if (mode.hasFastRegion() && mode.cachePort == 1)
    needs.emplace_back(
        "route region 2, the cache, through AXI port 1 (NPU_REGIONCFG_2)");
}

static void addDriverNeeds(const CompiledModel &model,
                           const hw::Payload &payload, const hw::System &system,
                           OutputFormat format, Needs &needs) {
  if (payload.isCop2)
    needs.push_back(formatv(
        "have Arm's core driver 2.0 or later: older ones refuse COP2{0}",
        payload.hasSeparateIo ? ", which --separate-io-regions implies" : ""));
  // Otherwise region 2 would be the start of the arena, with no complaint.
  if (int64_t bytes = model.getFastBytes())
    needs.push_back(formatv(
        "{0} at least {1} bytes of fast memory {2}",
        format == OutputFormat::Raw ? "pass" : "register", bytes,
        format == OutputFormat::Raw ? "as region 2" : "with ethosu_init"));
  addRoutes(system, payload.hasSeparateIo, needs);
  if (model.getSeparateState() && system.mode.arenaPort == 1 &&
      system.target->getBus().canWritePort1)
    needs.push_back(formatv(
        "route region {0}, the state, through AXI port 1 (NPU_REGIONCFG_{0})",
        format == OutputFormat::Raw ? hw::persistentRegion : hw::stateRegion));
}

static void addRawState(const CompiledModel &model, Needs &needs) {
  if (model.getSeparateState()) {
    needs.emplace_back("keep the state in region 5, as ExecuTorch's runtime "
                       "does if it is built with ETHOSU_PERSISTENT_REGION");
    return;
  }
  int64_t bytes = 0;
  for (const CompiledTensor &tensor : model.graphs.front().tensors)
    if (tensor.resetByte)
      bytes += tensor.numBytes;
  if (bytes)
    needs.push_back(formatv(
        "reset the {0} bytes of state at variable_offset once, and keep them "
        "between inferences: ExecuTorch's runtime does neither",
        bytes));
}

static void addKernelNeeds(const CompiledModel &model, Needs &needs) {
  for (const MissingKernel &kernel : findMissingKernels(model))
    needs.push_back("bring a kernel of its own: " + kernel.describe());
  if (model.residentBytes)
    needs.push_back(formatv(
        "leave the arena alone between inferences, since it keeps {0} bytes of "
        "weights, and have a kernel for CALL_ONCE, which loads them",
        model.residentBytes));
  if (int64_t count = countResourceVariables(model))
    needs.push_back(formatv("give the interpreter a MicroResourceVariables for "
                            "{0} resource variable{1}",
                            count, count == 1 ? "" : "s"));
}

/// The indices of the subgraphs that `op` runs, which may not exist.
static std::vector<unsigned> getCallees(const Operator &op) {
  if (const IfOptions *options = op.builtin_options_as_IfOptions())
    return {unsigned(options->then_subgraph_index()),
            unsigned(options->else_subgraph_index())};
  if (const WhileOptions *options = op.builtin_options_as_WhileOptions())
    return {unsigned(options->cond_subgraph_index()),
            unsigned(options->body_subgraph_index())};
  if (const CallOnceOptions *options = op.builtin_options_as_CallOnceOptions())
    return {unsigned(options->init_subgraph_index())};
  return {};
}

/// TFLite Micro plans only the subgraphs that the first one leads to. A request
/// for a temporary from any other makes it write through an unset pointer, and
/// every NPU operator makes such a request.
static void addUncalledSubgraphs(const CompiledModel &model, Needs &needs) {
  std::vector<bool> isCalled(model.graphs.size());
  for (std::vector<unsigned> pending = {0}; !pending.empty();) {
    unsigned index = pending.back();
    pending.pop_back();
    if (index >= isCalled.size() || isCalled[index])
      continue;
    isCalled[index] = true;
    for (const CompiledOperator &op : model.graphs[index].operators)
      llvm::append_range(pending, getCallees(*op.source));
  }
  for (auto [index, graph] : llvm::enumerate(model.graphs))
    if (!isCalled[index] &&
        llvm::any_of(graph.operators, [](const CompiledOperator &op) {
          return op.payload.has_value();
        })) {
      needs.push_back(formatv(
          "have a runtime with signatures: TFLite Micro cannot allocate the "
          "NPU operator in subgraph {0}, which the first does not call",
          index));
      return;
    }
}

Needs ethosu::getFirmwareNeeds(const CompiledModel &model,
                               const hw::System &system, OutputFormat format) {
  Needs needs;
  if (format == OutputFormat::Raw) {
    addRawState(model, needs);
  } else if (model.hasStrips()) {
    needs.push_back(formatv(
        "call the {0} steps of the C output in turn, with their bands: an "
        "interpreter cannot run a model with strips",
        model.graphs.front().operators.size()));
  } else {
    addKernelNeeds(model, needs);
    addUncalledSubgraphs(model, needs);
  }
  std::vector<const CompiledOperator *> operators = model.getNpuOperators();
  if (!operators.empty())
    addDriverNeeds(model, *operators.front()->payload, system, format, needs);
  return needs;
}
