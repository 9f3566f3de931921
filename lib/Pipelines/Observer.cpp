//===- Observer.cpp - Reads the IR between the phases ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Observer.h"
#include "Conversion/TosaToEthosU/TosaToEthosU.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Casts.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/EthosU/Inexact.h"
#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Target/CommandStream/Translation.h"
#include "Transforms/TFL/Edges.h"

using namespace mlir;
using namespace ethosu;

std::string ethosu::getOperatorKind(Operation *op) {
  return op->getName().getDialectNamespace() == "tosa"
             ? fromtosa::getOperatorName(op->getName().getStringRef())
             : tfl::getOperatorName(op).str();
}

std::string ethosu::getSourceName(Location loc) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named ? named.getName().str() : "";
}

/// Gives `op` a location that no other has, and that reads as before.
static void distinguish(Operation *op, size_t number) {
  auto named = dyn_cast<NameLoc>(op->getLoc());
  Location unique = OpaqueLoc::get(number, TypeID::get<Observer>(),
                                   named ? named.getChildLoc() : op->getLoc());
  op->setLoc(named ? NameLoc::get(named.getName(), unique) : unique);
}

static std::optional<size_t> lookUp(const DenseMap<Location, size_t> &known,
                                    Location loc) {
  std::optional<size_t> result;
  loc->walk([&](Location part) {
    if (auto found = known.find(part); found != known.end())
      result = found->second;
    return result ? WalkResult::interrupt() : WalkResult::advance();
  });
  return result;
}

std::optional<size_t> Observer::findSource(Location loc) const {
  return lookUp(sources, loc);
}

std::string Observer::describeSource(Location loc) const {
  std::optional<size_t> index = findSource(loc);
  if (!index)
    return "the model's inputs or outputs";
  const SourceOperator &op = compilation.operators[*index];
  // Converters join the names of the layers that they fuse.
  StringRef name = StringRef(op.name).split(';').first;
  return name.empty() ? op.kind : (op.kind + " '" + name + "'").str();
}

//===----------------------------------------------------------------------===//
// The source
//===----------------------------------------------------------------------===//

static bool isOperator(Operation *op) {
  return op->getNumOperands() > 0 && !op->hasTrait<OpTrait::IsTerminator>() &&
         !isCast(op) && !isa<func::CallOp>(op);
}

/// Biases, axes and shapes have a lower rank than weights.
static int64_t getWeightBytes(Operation &op) {
  if (!op.hasTrait<OpTrait::ConstantLike>() && !isa<tfl::ConstOp>(op))
    return 0;
  auto type = dyn_cast<RankedTensorType>(op.getResult(0).getType());
  return type && type.getRank() >= 2 && type.hasStaticShape()
             ? tfl::getByteSize(type).value_or(0)
             : 0;
}

void Observer::readSource(ModuleOp module, const CpuReasons &reasons) {
  std::vector<SourceOperator> &operators = compilation.operators;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    compilation.sourceWeightBytes += getWeightBytes(*op);
    if (!isOperator(op))
      return;
    if (isa<UnknownLoc>(op->getLoc()) || sources.contains(op->getLoc()))
      distinguish(op, operators.size());
    sources[op->getLoc()] = operators.size();
    if (auto reason = reasons.find(operators.size()); reason != reasons.end())
      op->setDiscardableAttr(keepOnCpuAttrName,
                             StringAttr::get(op->getContext(), reason->second));
    operators.push_back({getOperatorKind(op), getSourceName(op->getLoc())});
    if (op->getNumResults() > 0)
      if (auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType()))
        operators.back().shape = type.getShape();
    if (operators.back().kind == "RESCALE")
      if (Operation *producer = op->getOperand(0).getDefiningOp())
        if (std::optional<size_t> source = findSource(producer->getLoc()))
          rescaled[operators.size() - 1] = *source;
  });
}

//===----------------------------------------------------------------------===//
// The plan
//===----------------------------------------------------------------------===//

static std::string getTensorName(const Network &network, unsigned tensor) {
  for (Value value : network.values[tensor])
    if (StringAttr name = tfl::getTensorInfo(value).getName())
      return name.str();
  int64_t birth = network.graph.tensors[tensor].lifetime.begin;
  if (birth > 0)
    return getSourceName(network.ops[birth]->getLoc());
  for (Value value : network.values[tensor])
    if (auto argument = dyn_cast<BlockArgument>(value))
      return "input " + std::to_string(argument.getArgNumber());
  return "state";
}

/// Returns the place among `buffers` of each tensor of `network`.
static std::vector<std::optional<size_t>>
addBuffers(const Network &network, const cascader::Plan &plan,
           std::vector<Explanation::Buffer> &buffers) {
  std::vector<std::optional<size_t>> places;
  for (auto [index, tensor, buffer] :
       llvm::enumerate(network.graph.tensors, plan.buffers)) {
    places.emplace_back();
    if (tensor.isConstant)
      continue;
    places.back() = buffers.size();
    buffers.push_back(
        {getTensorName(network, index), buffer.region, buffer.address,
         buffer.getBytes(tensor),
         buffer.ringRows ? buffer.ringRows : tensor.shape.height,
         tensor.shape.height,
         tensor.lifetime.begin == 0 ||
             tensor.lifetime.end == std::ssize(network.graph.parts)});
  }
  return places;
}

static std::string describeWeights(const cascader::Schedule &schedule) {
  if (!schedule.staging)
    return "in place";
  if (schedule.staging->scalesOnly)
    return "in place, scales copied";
  return schedule.staging->streamed ? "streamed" : "copied once";
}

LogicalResult Observer::addSteps(const Network &network,
                                 const Network::Runs &runs) {
  FailureOr<cascader::Plan> plan = network.readPlan(runs);
  if (failed(plan))
    return failure();
  Explanation &explanation = *compilation.explanation;
  auto places = addBuffers(network, *plan, explanation.buffers);
  size_t first = explanation.steps.size();
  for (auto [part, op, schedule] :
       llvm::zip_equal(network.graph.parts, network.ops, plan->schedules)) {
    Explanation::Step &step = explanation.steps.emplace_back();
    for (const cascader::Access &access : part.inputs)
      step.inputs.push_back(places[access.tensor]);
    for (const cascader::Access &access : part.outputs)
      step.outputs.push_back(places[access.tensor]);
    if (part.kernel || op->hasAttr(cpuReasonAttrName))
      step.source = findSource(op->getLoc());
    if (!part.kernel)
      continue;
    steps[op->getLoc()] = explanation.steps.size() - 1;
    step.isOnNpu = true;
    step.shape = part.getShape();
    step.stripe = schedule.stripe;
    step.block = schedule.configuration.block;
    if (part.hasWeights())
      step.weights = describeWeights(schedule);
  }
  for (cascader::Run run : plan->cascades)
    for (int64_t part = run.begin; part < run.end; ++part)
      explanation.steps[first + part].cascade = first + run.begin;
  return success();
}

/// What TOSA fuses with a RESCALE takes the location of that, but users know it
/// as the convolution or the addition.
void Observer::creditRescaledOperators() {
  std::vector<Explanation::Step> &all = compilation.explanation->steps;
  DenseSet<size_t> busy;
  for (const Explanation::Step &step : all)
    if (step.source)
      busy.insert(*step.source);
  for (Explanation::Step &step : all)
    if (step.isOnNpu && step.source)
      if (auto found = rescaled.find(*step.source);
          found != rescaled.end() && !busy.contains(found->second))
        step.source = found->second;
}

LogicalResult Observer::readPlan(ModuleOp module) {
  compilation.explanation.emplace();
  module.getContext()->loadDialect<tfl::TFLDialect>();
  // Commands take the locations of their ops, so those must differ.
  size_t count = 0;
  module.walk([&](ComputeOpInterface op) {
    op->setLoc(OpaqueLoc::get(count++, TypeID::get<Network>(), op->getLoc()));
  });
  std::unique_ptr<Backend> backend = Backend::get(module);
  if (!backend)
    return failure();
  OwningOpRef<ModuleOp> copy = module.clone();
  Network::Runs runs = Network::dissolveCascades(*copy);
  FailureOr<std::vector<Network>> networks = Network::getAll(*copy, *backend);
  if (failed(networks))
    return failure();
  for (const Network &network : *networks)
    if (failed(addSteps(network, runs)))
      return failure();
  creditRescaledOperators();
  return success();
}

//===----------------------------------------------------------------------===//
// The result
//===----------------------------------------------------------------------===//

LogicalResult Observer::addStreams(ModuleOp module) {
  Explanation &explanation = *compilation.explanation;
  for (npu::ProgramOp program : module.getOps<npu::ProgramOp>()) {
    FailureOr<hw::Payload> payload = getPayload(program);
    if (failed(payload))
      return failure();
    std::vector<size_t> owners;
    for (Operation &command : *program.getBody()) {
      std::optional<size_t> step = lookUp(steps, command.getLoc());
      if (!step)
        return command.emitOpError("has lost the location of its op");
      owners.push_back(*step);
      explanation.steps[*step].stream = explanation.streams.size();
    }
    explanation.streams.push_back({payload->words, std::move(owners)});
  }
  return success();
}

void Observer::readPlacement(ModuleOp module) {
  std::vector<SourceOperator> &operators = compilation.operators;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto reason = op->getAttrOfType<StringAttr>(cpuReasonAttrName);
    if (!reason)
      return;
    CpuOperator cpu{getOperatorKind(op), getSourceName(op->getLoc()),
                    reason.str(), getRefusalKind(op) == RefusalKind::Inexact};
    std::optional<size_t> source = findSource(op->getLoc());
    // Those without operands, such as CALL_ONCE, are only known by now.
    if (!source || operators[*source].cpuReason) {
      source = operators.size();
      operators.push_back({cpu.kind, cpu.name});
    }
    operators[*source].cpuReason = cpu.reason;
    compilation.cpuOperators.push_back(std::move(cpu));
  });
  if (auto entries = module->getAttrOfType<ArrayAttr>(inexactAttrName))
    for (auto entry : entries.getAsRange<DictionaryAttr>())
      compilation.inexactOperators.push_back(
          {entry.getAs<StringAttr>("kind").str(),
           entry.getAs<StringAttr>("name").str(),
           entry.getAs<IntegerAttr>("steps").getInt()});
}

static std::vector<Compilation::Tradeoff> readPlans(ModuleOp module,
                                                    StringRef attrName) {
  std::vector<Compilation::Tradeoff> plans;
  for (ArrayRef<int64_t> rest =
           module->getAttrOfType<DenseI64ArrayAttr>(attrName);
       !rest.empty(); rest = rest.drop_front(2))
    plans.push_back({rest[0], rest[1]});
  return plans;
}

LogicalResult Observer::readResult(ModuleOp module) {
  readPlacement(module);
  compilation.system = *getSystem(module);
  compilation.edges = tfl::getEdges(module);
  if (auto all = module->getAttrOfType<ArrayAttr>(stripsAttrName)) {
    size_t numInputs =
        llvm::count_if(compilation.edges, std::mem_fn(&tfl::Edge::isInput));
    for (auto strips : all.getAsRange<StripsAttr>()) {
      tfl::Edge &edge = compilation.edges.at(
          strips.getEdge() + (strips.getIsInput() ? 0 : numInputs));
      edge.bandRows = strips.getBandRows();
      edge.numBands = strips.getSteps().size();
    }
  }
  npu::RegionsOp regions = *npu::getRegions(module);
  compilation.arenaBytes = regions.getArena();
  compilation.fastBytes = regions.getFast();
  compilation.constantBytes = regions.getConstants().size();
  compilation.front = readPlans(module, frontAttrName);
  auto plans = readPlans(module, alternativesAttrName);
  compilation.alternatives = {plans[0], plans[1], plans[2], plans[3]};
  return compilation.explanation ? addStreams(module) : success();
}
