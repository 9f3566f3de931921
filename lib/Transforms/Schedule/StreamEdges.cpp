//===- StreamEdges.cpp - Inputs and outputs in bands of rows --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Resolution.h"
#include "Storage.h"
#include "Transforms/Passes.h"
#include "Transforms/Utils/OpUtils.h"

#include <numeric>

namespace ethosu {
#define GEN_PASS_DEF_STREAMEDGES
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

/// Each band is a call of the driver, so by default there are at most so many,
/// of at least so many bytes. Raising the first or lowering the second saves
/// SRAM, but takes more calls and more commands.
constexpr int64_t mostBands = 64, leastBandBytes = 128;

/// The first axis that is longer than 1, unless that is the last.
static int64_t countRows(Value value) {
  ArrayRef<int64_t> shape =
      getShape(value).drop_while([](int64_t size) { return size == 1; });
  return shape.size() > 1 && llvm::product_of(shape.drop_front()) > 1
             ? shape.front()
             : 1;
}

/// A flat input, such as a spectrogram, has the rows that its reader gives it.
static int64_t countInputRows(Value input) {
  int64_t rows = countRows(input);
  for (Operation *user : input.getUsers())
    if (auto view = dyn_cast<ViewOp>(user);
        rows == 1 && view && view.isReshape())
      rows = countRows(view);
  return rows;
}

namespace {
struct StreamEdges : ethosu::impl::StreamEdgesBase<StreamEdges> {
  using Base::Base;

  void runOnOperation() override {
    if ((streamsInput || streamsOutput) && failed(run()))
      signalPassFailure();
  }
  LogicalResult run();
  LogicalResult streamInputs(func::CallOp call, Block &body);
  LogicalResult streamOutputs(func::CallOp call, Block &body);
  FailureOr<IdentityOp> copyBands(Emitter &emit, Value value, int64_t rows,
                                  StringRef role);

  int64_t maxExtent = 0;
};
} // namespace

FailureOr<IdentityOp> StreamEdges::copyBands(Emitter &emit, Value value,
                                             int64_t rows, StringRef role) {
  auto refuse = [&] {
    return emitError(UnknownLoc::get(&getContext()))
           << "--stream-" << role << " cannot cut the " << role << " "
           << value.getType() << " into bands: ";
  };
  int64_t length = getNumElements(value) / rows;
  int64_t band =
      bandRows ? int64_t(bandRows)
               : std::max(llvm::divideCeilSigned(rows, mostBands),
                          llvm::divideCeilSigned(leastBandBytes,
                                                 getNumBytes(value) / rows));
  if (rows == 1)
    return refuse() << "it has only one row";
  if (band >= rows)
    return refuse() << "a band of " << band << " rows holds all of it; lower "
                    << "--band-rows";
  // Few channels would leave most of the NPU's lanes idle.
  int64_t depth = getShape(value).back();
  if (length % depth != 0 || depth < cascader::brickDepth)
    depth = length % cascader::brickDepth == 0 ? cascader::brickDepth : length;
  // Wider elements are copied as several of 16 bits.
  int64_t lanes = std::max(getBits(value) / 16, 1u);
  if (depth * lanes > maxExtent)
    depth = std::gcd(length, getShape(value).back());
  if (std::max({rows, length / depth, depth * lanes}) > maxExtent)
    return refuse() << "it is longer than the NPU's " << maxExtent;
  auto copy = emit.copy(emit.reshape(value, {1, rows, length / depth, depth}))
                  .getDefiningOp<IdentityOp>();
  copy->setAttr(bandRowsAttrName, emit.getBuilder().getI64IntegerAttr(band));
  return copy;
}

/// The indices of the largest of `values` that are `isEdge`.
static SmallVector<unsigned> findLargest(ValueRange values,
                                         function_ref<bool(Value)> isEdge) {
  SmallVector<unsigned> indices;
  int64_t most = 0;
  for (auto [index, value] : llvm::enumerate(values)) {
    if (!isEdge(value) || getNumBytes(value) < most)
      continue;
    if (std::exchange(most, getNumBytes(value)) < getNumBytes(value))
      indices.clear();
    indices.push_back(index);
  }
  return indices;
}

/// How many of the host's results are `value`.
static int64_t countReturns(func::CallOp call, Value value) {
  return llvm::count_if(call->getBlock()->getTerminator()->getOperands(),
                        [&](Value own) { return skipCasts(own) == value; });
}

LogicalResult StreamEdges::streamInputs(func::CallOp call, Block &body) {
  SmallVector<unsigned> indices =
      findLargest(call.getOperands(), [&](Value operand) {
        Value source = skipCasts(operand);
        return isa<BlockArgument>(source) && countReturns(call, source) == 0 &&
               llvm::count_if(call.getOperands(), [&](Value other) {
                 return skipCasts(other) == source;
               }) == 1;
      });
  if (indices.empty())
    return emitError(UnknownLoc::get(&getContext()),
                     "--stream-input needs an input that only the NPU reads");
  for (unsigned index : indices) {
    Value input = body.getArgument(index);
    auto uses = llvm::to_vector(llvm::make_pointer_range(input.getUses()));
    // Reports count the copy as part of the operator that it serves.
    auto reader =
        llvm::find_if(body.getOps<ComputeOpInterface>(), [&](Operation *op) {
          return llvm::is_contained(
              llvm::map_range(op->getOperands(), skipViews), input);
        });
    auto builder = OpBuilder::atBlockBegin(&body);
    Emitter emit(builder, reader == body.getOps<ComputeOpInterface>().end()
                              ? input.getLoc()
                              : (*reader).getLoc());
    FailureOr<IdentityOp> copy =
        copyBands(emit, input, countInputRows(input), "input");
    if (failed(copy))
      return failure();
    Value rows = emit.reshape(*copy, getShape(input));
    for (OpOperand *use : uses)
      use->set(rows);
  }
  return success();
}

LogicalResult StreamEdges::streamOutputs(func::CallOp call, Block &body) {
  SmallVector<unsigned> indices =
      findLargest(call.getResults(), [&](Value result) {
        return countReturns(call, result) == 1;
      });
  if (indices.empty())
    return emitError(
        UnknownLoc::get(&getContext()),
        "--stream-output needs an output that the NPU writes once");
  for (unsigned index : indices) {
    OpOperand &use = body.getTerminator()->getOpOperand(index);
    OpBuilder builder(use.getOwner());
    Emitter emit(builder, skipViews(use.get()).getLoc());
    FailureOr<IdentityOp> copy =
        copyBands(emit, use.get(), countRows(use.get()), "output");
    if (failed(copy))
      return failure();
    use.set(emit.reshape(*copy, getShape(use.get())));
  }
  return success();
}

LogicalResult StreamEdges::run() {
  ModuleOp module = getOperation();
  if (module
          .walk([](IdentityOp op) {
            return op->hasAttr(bandRowsAttrName) ? WalkResult::interrupt()
                                                 : WalkResult::advance();
          })
          .wasInterrupted())
    return success();
  if (bandRows < 0)
    return emitError(module.getLoc(), "a band needs a positive number of rows");
  std::unique_ptr<Backend> backend = Backend::get(module);
  func::CallOp call =
      backend ? getOnlyCall(module,
                            streamsInput ? "--stream-input" : "--stream-output")
              : nullptr;
  if (!call)
    return failure();
  auto callee = module.lookupSymbol<func::FuncOp>(call.getCallee());
  if (!callee->hasAttr(npuAttrName) || callee.isExternal() ||
      isPlanned(callee) || callee->hasAttr(leanFormAttrName))
    return emitError(module.getLoc(),
                     "bands must be chosen before the model is planned");
  maxExtent = backend->getLimits().extent;
  Block &body = callee.front();
  if ((streamsInput && failed(streamInputs(call, body))) ||
      (streamsOutput && failed(streamOutputs(call, body))))
    return failure();
  if (failed(resolveMovement(body, *backend)))
    return emitError(module.getLoc(),
                     limits::describeExcess("the model", limits::npuOperations,
                                            "operations"));
  return success();
}
