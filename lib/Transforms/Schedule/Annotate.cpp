//===- Annotate.cpp - Between a plan and its attributes -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Arguments.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/MovementOps.h"
#include "Network.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::cascader;

static ScheduleAttr getScheduleAttr(Builder &builder,
                                    const Schedule &schedule) {
  StagingAttr staging;
  if (const std::optional<Staging> &own = schedule.staging)
    staging = builder.getAttr<StagingAttr>(
        own->region, builder.getDenseI64ArrayAttr(own->addresses), own->bytes,
        own->streamed, own->scalesOnly);
  auto [block, traversal, microBlock] = schedule.configuration;
  return builder.getAttr<ScheduleAttr>(schedule.stripe, block, microBlock,
                                       traversal, staging);
}

static Schedule getSchedule(ScheduleAttr attr) {
  Schedule schedule{
      attr.getStripe(),
      {attr.getBlock(), attr.getTraversal(), attr.getMicroBlock()}};
  if (StagingAttr staging = attr.getStaging())
    schedule.staging = {staging.getRegion(),
                        llvm::to_vector<2>(staging.getAddresses().asArrayRef()),
                        staging.getBytes(), staging.getStreamed(),
                        staging.getScalesOnly()};
  return schedule;
}

/// Moves the ops from `first` to `last` into a cascade.
static void wrap(Operation *first, Operation *last, bool bottomUp) {
  // Weights have to stay views of constants for the ops after the cascade.
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(first->getIterator(), last->getIterator())))
    if (op.getNumResults() == 1 && ConstantView::get(op.getResult(0)))
      op.moveBefore(first);
  auto body = std::make_unique<Block>();
  OpBuilder builder(last->getNextNode());
  body->getOperations().splice(body->end(), first->getBlock()->getOperations(),
                               first->getIterator(),
                               builder.getInsertionPoint());
  Block *inside = body.get();
  auto isOutside = [&](OpOperand &use) {
    return use.getOwner()->getBlock() != inside;
  };
  SmallVector<Value> leaving;
  for (Operation &op : *body)
    if (llvm::any_of(op.getUses(), isOutside))
      leaving.push_back(op.getResult(0));

  auto cascade = CascadeOp::create(builder, last->getLoc(),
                                   ValueRange(leaving).getTypes(), bottomUp);
  for (auto [value, result] : llvm::zip_equal(leaving, cascade.getResults()))
    value.replaceUsesWithIf(result, isOutside);
  cascade.getRegion().push_back(body.release());
  builder.setInsertionPointToEnd(inside);
  YieldOp::create(builder, last->getLoc(), leaving);
}

/// A function or an op has one list for all its values, which this makes once.
static void setBuffers(const llvm::MapVector<Value, BufferAttr> &buffers) {
  DenseSet<Operation *> done;
  auto lookUp = [&](ValueRange values, Attribute absent) {
    return llvm::map_to_vector(values, [&](Value value) -> Attribute {
      BufferAttr buffer = buffers.lookup(value);
      return buffer ? buffer : absent;
    });
  };
  for (auto [value, buffer] : buffers) {
    Block *block = value.getParentBlock();
    Operation *op = value.getDefiningOp();
    if (op && op->getNumResults() == 1)
      setBuffer(value, buffer);
    else if (op && done.insert(op).second)
      op->setAttr(buffersAttrName,
                  ArrayAttr::get(op->getContext(),
                                 lookUp(op->getResults(),
                                        UnitAttr::get(op->getContext()))));
    else if (!op && done.insert(block->getParentOp()).second)
      setOnArguments(cast<FunctionOpInterface>(block->getParentOp()),
                     bufferAttrName, lookUp(block->getArguments(), nullptr));
  }
}

void Network::annotate(const Plan &plan) const {
  Builder builder(ops.front()->getContext());
  llvm::MapVector<Value, BufferAttr> buffers;
  for (auto [carriers, buffer] : llvm::zip_equal(values, plan.buffers))
    for (Value value : carriers)
      buffers[value] = builder.getAttr<BufferAttr>(
          buffer.region, buffer.address, buffer.layout, buffer.ringRows,
          buffer.sliceDepth);
  setBuffers(buffers);

  for (Run run : plan.cascades) {
    if (!graph.parts[run.begin].kernel)
      continue;
    for (int64_t part = run.begin; part < run.end; ++part)
      ops[part]->setDiscardableAttr(
          scheduleAttrName, getScheduleAttr(builder, plan.schedules[part]));
    Operation *last = lastLinks.lookup_or(ops[run.end - 1], ops[run.end - 1]);
    wrap(ops[run.begin], last, run.bottomUp);
  }
}

Network::Runs Network::dissolveCascades(ModuleOp module) {
  Runs runs;
  module.walk([&](CascadeOp cascade) {
    Block *body = cascade.getBody();
    auto heads = llvm::filter_to_vector(
        body->getOps<ComputeOpInterface>(),
        [](Operation *op) { return !op->hasAttr(chainedAttrName); });
    if (!heads.empty())
      runs[heads.front()] = {{0, std::ssize(heads)}, cascade.getBottomUp()};
    cascade.replaceAllUsesWith(body->getTerminator()->getOperands());
    body->getTerminator()->erase();
    cascade->getBlock()->getOperations().splice(cascade->getIterator(),
                                                body->getOperations());
    cascade.erase();
  });
  return runs;
}

static FailureOr<Buffer> readBuffer(ArrayRef<Value> carriers) {
  if (carriers.empty())
    return Buffer{hw::constantRegion};
  BufferAttr attr = getBuffer(carriers.front());
  for (Value value : carriers) {
    if (!getBuffer(value))
      return emitError(value.getLoc(),
                       "a tensor has no buffer; --ethosu-cascade plans them");
    if (getBuffer(value) != attr)
      return emitError(value.getLoc())
             << "the host and the NPU disagree on a tensor's buffer: " << attr
             << " or " << getBuffer(value);
  }
  return Buffer{attr.getRegion(), attr.getAddress(), attr.getLayout(),
                attr.getRows(), attr.getChannels()};
}

FailureOr<Plan> Network::readPlan(const Runs &runs) const {
  Plan plan;
  for (ArrayRef<Value> carriers : values) {
    FailureOr<Buffer> buffer = readBuffer(carriers);
    if (failed(buffer))
      return failure();
    plan.buffers.push_back(*buffer);
  }
  for (auto [index, part, op] : llvm::enumerate(graph.parts, ops)) {
    int64_t next = plan.cascades.empty() ? 0 : plan.cascades.back().end;
    if (next == static_cast<int64_t>(index)) {
      if (part.kernel && !runs.contains(op))
        return op->emitOpError("is in no cascade; --ethosu-cascade makes them");
      Run run = runs.lookup_or(op, Run{{0, 1}});
      plan.cascades.push_back({{next, next + run.end}, run.bottomUp});
    }
    plan.schedules.push_back(
        part.kernel
            ? getSchedule(op->getAttrOfType<ScheduleAttr>(scheduleAttrName))
            : Schedule{part.getShape()});
  }
  if (std::optional<PlanFault> fault = findFault(graph, plan))
    return ops[fault->part]->emitOpError("cannot run as planned: ")
           << fault->message;
  return plan;
}
