//===- Pack.cpp - Programs as TFLite custom operators ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Dialect/EthosU/Casts.h"
#include "EthosU/Dialect/NPU/Weights.h"
#include "EthosU/Dialect/TFL/TFLOps.h"
#include "EthosU/Dialect/TFL/Tensors.h"
#include "EthosU/Support/Limits.h"
#include "EthosU/Target/CommandStream/Translation.h"
#include "EthosU/Target/TFLite/Translation.h"
#include "Variables.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace ethosu;

/// The FlexBuffer integer 1, by which the runtime knows a command stream.
constexpr int8_t customOptions[] = {1, 4, 1};

namespace {
class Packer {
public:
  Packer(ModuleOp module, npu::RegionsOp regions)
      : symbols(module), regions(regions), builder(module.getContext()) {}

  LogicalResult pack(func::FuncOp function);

private:
  /// The runtime passes a tensor's number of elements as its size.
  RankedTensorType getBytesType(int64_t size) {
    return RankedTensorType::get({size}, builder.getIntegerType(8, false));
  }
  Value named(Value value, const Twine &name,
              std::optional<int64_t> offset = std::nullopt);
  SmallVector<Value> createRegions(Location loc);
  LogicalResult pack(npu::InvokeOp invoke, ArrayRef<Value> regionTensors);

  SymbolTable symbols;
  npu::RegionsOp regions;
  OpBuilder builder;
  /// Every subgraph names this one buffer.
  tfl::ConstOp constants;
};
} // namespace

Value Packer::named(Value value, const Twine &name,
                    std::optional<int64_t> offset) {
  tfl::setTensorInfo(value,
                     tfl::TensorInfoAttr::get(builder.getContext(), name.str())
                         .withArenaOffset(offset));
  return value;
}

SmallVector<Value> Packer::createRegions(Location loc) {
  if (constants) {
    constants = cast<tfl::ConstOp>(builder.clone(*constants));
  } else {
    npu::ConstantPool pool(regions.getConstants());
    // A tensor without data is no constant, and would get no aligned address.
    if (pool.getBytes().empty())
      pool.add(uint8_t(0));
    constants = tfl::ConstOp::create(builder, loc,
                                     getBytesType(std::ssize(pool.getBytes())),
                                     pool.getBytes());
  }
  auto createScratch = [&](StringRef name, int64_t size) {
    return named(tfl::PlaceholderOp::create(builder, loc, getBytesType(size)),
                 name, 0);
  };
  Value arena = createScratch("scratch", regions.getArena());
  return {named(constants, "read_only"), arena,
          regions.getFast() ? createScratch("scratch_fast", regions.getFast())
                            : arena};
}

LogicalResult Packer::pack(npu::InvokeOp invoke,
                           ArrayRef<Value> regionTensors) {
  auto program = symbols.lookup<npu::ProgramOp>(invoke.getProgram());
  FailureOr<hw::Payload> payload = getPayload(program);
  if (failed(payload))
    return failure();
  std::vector<uint8_t> bytes = hw::writePayload(*payload);
  builder.setInsertionPoint(invoke);
  SmallVector<Value> inputs = {
      named(tfl::ConstOp::create(builder, invoke.getLoc(),
                                 getBytesType(std::ssize(bytes)), bytes),
            program.getName() + "_command_stream")};
  llvm::append_range(inputs, regionTensors);
  for (auto [input, offset] :
       llvm::zip_equal(invoke.getInputs(), program.getInputs())) {
    inputs.push_back(skipCasts(input));
    if (tfl::getTensorInfo(inputs.back()).getArenaOffset() != offset)
      return invoke.emitOpError()
             << "has an input that is not at offset " << offset;
  }

  // A result becomes each of the host's tensors that it is cast to.
  struct Output {
    Value value, result;
    int64_t offset;
  };
  SmallVector<Output> outputs;
  for (auto [result, offset] :
       llvm::zip_equal(invoke.getOutputs(), program.getOutputs())) {
    auto casts = llvm::filter_to_vector(result.getUsers(), isCast);
    llvm::sort(casts, [](Operation *a, Operation *b) {
      return a->isBeforeInBlock(b);
    });
    if (casts.empty() || llvm::any_of(result.getUsers(), [](Operation *user) {
          return !isCast(user) && !isa<npu::InvokeOp>(user);
        }))
      outputs.push_back(
          {named(result, program.getName() + ":" + Twine(outputs.size())),
           result, offset});
    for (Operation *cast : casts)
      outputs.push_back({cast->getResult(0), result, offset});
  }
  auto op = tfl::OpaqueOp::create(
      builder, invoke.getLoc(),
      llvm::map_to_vector(outputs, [](Output &x) { return x.value.getType(); }),
      inputs, "ethos-u", customOptions);
  tfl::setTensorInfos(op, llvm::map_to_vector(outputs, [](Output &x) {
                        return tfl::getTensorInfo(x.value).withArenaOffset(
                            x.offset);
                      }));
  for (auto [output, tensor] : llvm::zip_equal(outputs, op.getResults())) {
    output.value.replaceAllUsesWith(tensor);
    output.result.replaceAllUsesWith(tensor);
  }
  invoke.erase();
  return success();
}

/// Replaces whatever plan the source model had by ours.
static SmallVector<tfl::TensorInfoAttr> getPlannedInfos(ValueRange values) {
  return llvm::map_to_vector(values, [](Value value) {
    BufferAttr buffer = getBuffer(value);
    return tfl::getTensorInfo(value).withArenaOffset(
        buffer ? std::optional(buffer.getAddress()) : std::nullopt);
  });
}

LogicalResult Packer::pack(func::FuncOp function) {
  if (function.isExternal())
    return success();
  Block &body = function.front();
  tfl::setArgumentInfos(function, getPlannedInfos(body.getArguments()));
  for (Operation &op : body)
    tfl::setTensorInfos(&op, getPlannedInfos(op.getResults()));

  SmallVector<Value> regionTensors;
  for (npu::InvokeOp invoke : llvm::to_vector(body.getOps<npu::InvokeOp>())) {
    if (regionTensors.empty()) {
      builder.setInsertionPoint(invoke);
      regionTensors = createRegions(function.getLoc());
    }
    if (failed(pack(invoke, regionTensors)))
      return failure();
  }
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isCast(&op) && op.use_empty())
      op.erase();
  return success();
}

LogicalResult ethosu::packForTFLite(ModuleOp module) {
  convertTosaVariables(module);
  if (module.getOps<npu::RegionsOp>().empty() &&
      module.getOps<npu::ProgramOp>().empty())
    return success();
  FailureOr<npu::RegionsOp> regions = npu::getRegions(module);
  if (failed(regions))
    return failure();
  if (std::max(regions->getArena(), regions->getFast()) > INT32_MAX)
    return emitError(module.getLoc(),
                     limits::describeExcess("the arena", INT32_MAX, "bytes"));
  module.getContext()->loadDialect<tfl::TFLDialect>();
  Packer packer(module, *regions);
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (failed(packer.pack(function)))
      return failure();
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (isa<npu::ProgramOp, npu::RegionsOp>(op))
      op.erase();
  return success();
}
