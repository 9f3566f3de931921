//===- Pack.cpp - Programs as TFLite custom operators ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// TFLite Micro hands the driver an operator's first eight operands after the
// payload as base addresses, each with its number of elements as its size. The
// driver cleans and invalidates the data cache over just those ranges. So every
// region is a tensor of bytes, and comes before the model's own tensors.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Casts.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/NPU/Weights.h"
#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "EthosU/Hardware/Origin.h"
#include "Lifetimes.h"
#include "Model.h"
#include "Signatures.h"
#include "Support/Limits.h"
#include "Target/CommandStream/Translation.h"
#include "Translation.h"
#include "Variables.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace ethosu;

/// The FlexBuffer integer 1, by which the runtime knows a command stream.
constexpr int8_t customOptions[] = {1, 4, 1};

namespace {
class Packer {
public:
  Packer(ModuleOp module, npu::RegionsOp regions, const hw::System &system)
      : module(module), symbols(module), regions(regions), system(system),
        builder(module.getContext()) {
    if (auto bytes = module->getAttrOfType<IntegerAttr>(residentAttrName))
      residentBytes = bytes.getInt();
  }

  LogicalResult pack(func::FuncOp function);
  /// Ends `main` with an NPU operator that does nothing, if the runtime would
  /// otherwise reuse bytes that must outlast an inference.
  LogicalResult protectLastingTensors(func::FuncOp main);
  /// Has each subgraph that needs the resident weights load them, once.
  LogicalResult addLoader();

private:
  RankedTensorType getBytesType(int64_t size) {
    return RankedTensorType::get({size}, builder.getIntegerType(8, false));
  }
  Value named(Value value, const Twine &name,
              std::optional<int64_t> offset = std::nullopt);
  /// A tensor that stands for a range of the arena.
  Value createRange(Location loc, const Twine &name, int64_t offset,
                    int64_t size);
  Value createFastRegion(Location loc);
  Value createResident(Location loc);
  /// The tensors of regions 0 to 2, which are made on their first use.
  ArrayRef<Value> getRegions(func::FuncOp function);
  Value createSeparateRegion(Location loc, const Twine &name,
                             ValueRange tensors, ArrayRef<int64_t> offsets);
  Value createPayload(Location loc, const Twine &name,
                      const hw::Payload &payload);
  LogicalResult pack(npu::InvokeOp invoke);

  ModuleOp module;
  SymbolTable symbols;
  npu::RegionsOp regions;
  const hw::System &system;
  OpBuilder builder;
  int64_t residentBytes = 0;
  /// Every subgraph names this one buffer.
  tfl::ConstOp constants;
  llvm::MapVector<func::FuncOp, SmallVector<Value, 3>> regionTensors;
};
} // namespace

Value Packer::named(Value value, const Twine &name,
                    std::optional<int64_t> offset) {
  tfl::setTensorInfo(value,
                     tfl::TensorInfoAttr::get(builder.getContext(), name.str())
                         .withArenaOffset(offset));
  return value;
}

Value Packer::createRange(Location loc, const Twine &name, int64_t offset,
                          int64_t size) {
  return named(tfl::PlaceholderOp::create(builder, loc, getBytesType(size)),
               name, offset);
}

/// A driver that has fast memory refuses a third region that is larger, used or
/// not, so an unused one is empty.
Value Packer::createFastRegion(Location loc) {
  Value fast = createRange(loc, "scratch_fast", 0, regions.getFast());
  if (system.mode.hasFastRegion() || regions.getFast())
    return fast;
  // TFLite Micro gives an empty tensor a null address, unless it is a variable.
  // A driver without fast memory passes that on to its cache hooks, which may
  // take it as an order to discard the whole cache.
  tfl::setTensorInfo(fast, tfl::getTensorInfo(fast).asVariable());
  return fast;
}

/// It is no variable, since a reset of the interpreter would clear that, and
/// would not run the loader again. `scratch` spans it, and so keeps it alive.
Value Packer::createResident(Location loc) {
  return createRange(loc, tflite::residentTensorName,
                     regions.getArena() - residentBytes, residentBytes);
}

ArrayRef<Value> Packer::getRegions(func::FuncOp function) {
  SmallVector<Value, 3> &tensors = regionTensors[function];
  if (!tensors.empty())
    return tensors;
  Location loc = function.getLoc();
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
  tensors = {named(constants, "read_only"),
             createRange(loc, "scratch", 0, regions.getArena()),
             createFastRegion(loc)};
  return tensors;
}

static int64_t getBytes(Value tensor) {
  return tfl::getByteSize(cast<ShapedType>(tensor.getType())).value_or(0);
}

/// Region 3 or 4, which spans those of `tensors` that lie above region 1.
Value Packer::createSeparateRegion(Location loc, const Twine &name,
                                   ValueRange tensors,
                                   ArrayRef<int64_t> offsets) {
  int64_t end = 0;
  for (auto [tensor, offset] : llvm::zip_equal(tensors, offsets))
    end = std::max(end, offset + getBytes(tensor));
  int64_t base = std::min(end, getSeparateBase(offsets, regions.getArena()));
  return createRange(loc, name, base == end ? 0 : base, end - base);
}

/// Whether an operator's own tensors serve as regions 3 and 4, and as the cache
/// ranges. That lets firmware point them at buffers of its own.
static bool areRegionsAlready(ValueRange inputs, ValueRange outputs,
                              ArrayRef<int64_t> outputOffsets) {
  return inputs.size() == 1 && !outputs.empty() &&
         !tfl::getTensorInfo(inputs.front()).getIsVariable() &&
         outputs.size() <= hw::numRegions - hw::outputRegion &&
         outputOffsets.front() == *llvm::min_element(outputOffsets) &&
         llvm::all_of(llvm::concat<Value>(inputs, outputs), [](Value tensor) {
           return getBytes(tensor) ==
                  cast<ShapedType>(tensor.getType()).getNumElements();
         });
}

Value Packer::createPayload(Location loc, const Twine &name,
                            const hw::Payload &payload) {
  std::vector<uint8_t> bytes = hw::writePayload(payload);
  return named(tfl::ConstOp::create(builder, loc,
                                    getBytesType(std::ssize(bytes)), bytes),
               name + "_command_stream");
}

LogicalResult Packer::pack(npu::InvokeOp invoke) {
  auto program = symbols.lookup<npu::ProgramOp>(invoke.getProgram());
  FailureOr<hw::Payload> payload = getPayload(program);
  if (failed(payload))
    return failure();
  SmallVector<Value> inputs;
  for (auto [input, offset] :
       llvm::zip_equal(invoke.getInputs(), program.getInputs())) {
    inputs.push_back(skipCasts(input));
    if (tfl::getTensorInfo(inputs.back()).getArenaOffset() != offset)
      return invoke.emitOpError()
             << "has an input that is not at offset " << offset;
  }

  // A result becomes each of the host's tensors that it is cast to.
  SmallVector<Value> outputs, results;
  SmallVector<int64_t> offsets;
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
          named(result, program.getName() + ":" + Twine(outputs.size())));
    for (Operation *cast : casts)
      outputs.push_back(cast->getResult(0));
    results.resize(outputs.size(), result);
    offsets.resize(outputs.size(), offset);
  }

  Location loc = invoke.getLoc();
  builder.setInsertionPoint(invoke);
  ArrayRef<Value> common = getRegions(invoke->getParentOfType<func::FuncOp>());
  SmallVector<Value> operands = {
      createPayload(loc, program.getName(), *payload)};
  llvm::append_range(operands, common);
  if (payload->hasSeparateIo && !areRegionsAlready(inputs, outputs, offsets))
    operands.append({createSeparateRegion(loc, program.getName() + "_inputs",
                                          inputs, program.getInputs()),
                     createSeparateRegion(loc, program.getName() + "_outputs",
                                          outputs, offsets)});
  if (residentBytes)
    operands.push_back(createResident(loc));
  // The state also fills the places of the unused regions before its own.
  if (auto base = module->getAttrOfType<IntegerAttr>(separateStateAttrName))
    operands.resize(
        2 + getStateRegion(module),
        createRange(loc, tflite::stateTensorName, base.getInt(),
                    regions.getArena() - residentBytes - base.getInt()));
  operands.append(inputs);
  auto op = tfl::OpaqueOp::create(
      builder, loc, ValueRange(outputs).getTypes(), operands,
      module->hasAttr(stripsAttrName) ? tflite::stepOperatorName
                                      : tflite::npuOperatorName,
      customOptions);
  SmallVector<tfl::TensorInfoAttr> infos;
  for (auto [output, offset] : llvm::zip_equal(outputs, offsets))
    infos.push_back(tfl::getTensorInfo(output).withArenaOffset(offset));
  tfl::setTensorInfos(op, infos);
  for (auto [output, result, tensor] :
       llvm::zip_equal(outputs, results, op.getResults())) {
    output.replaceAllUsesWith(tensor);
    result.replaceAllUsesWith(tensor);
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

  for (npu::InvokeOp invoke : llvm::to_vector(body.getOps<npu::InvokeOp>()))
    if (failed(pack(invoke)))
      return failure();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isCast(&op) && op.use_empty())
      op.erase();
  return success();
}

LogicalResult Packer::protectLastingTensors(func::FuncOp main) {
  int64_t end = tflite::getUnprotectedEnd(main, regions.getArena());
  if (end == 0 || module->hasAttr(stripsAttrName))
    return success();
  FailureOr<hw::Payload> payload = getEmptyPayload(module);
  if (failed(payload))
    return failure();
  payload->hasSeparateIo = false;

  Location loc = main.getLoc();
  builder.setInsertionPoint(main.front().getTerminator());
  SmallVector<Value> operands = {createPayload(loc, "keep_alive", *payload)};
  llvm::append_range(operands, getRegions(main));
  // With separate regions, the inputs lie above `scratch`.
  if (end > int64_t(regions.getArena()))
    operands[1 + hw::arenaRegion] = createRange(loc, "keep_alive", 0, end);
  tfl::OpaqueOp::create(builder, loc, TypeRange(), operands,
                        tflite::npuOperatorName, customOptions);
  return success();
}

LogicalResult Packer::addLoader() {
  if (!residentBytes)
    return success();
  int64_t stored = regions.getConstants().size() - residentBytes;
  if (residentBytes < 0 || stored < 0 ||
      residentBytes > int64_t(regions.getArena()))
    return regions.emitOpError("has no room for the resident weights");
  FailureOr<hw::Payload> payload =
      getCopyPayload(module, {hw::constantRegion, stored, residentBytes},
                     {hw::residentRegion, 0, residentBytes});
  if (failed(payload))
    return failure();
  Location loc = module.getLoc();
  auto users = llvm::to_vector(regionTensors.keys());
  auto loader = func::FuncOp::create(loc, "load_resident_weights",
                                     builder.getFunctionType({}, {}));
  auto name = SymbolRefAttr::get(symbols.insert(loader));
  for (func::FuncOp user : users) {
    builder.setInsertionPointToStart(&user.front());
    tfl::CallOnceOp::create(builder, loc, TypeRange(), ValueRange(),
                            {{"init_subgraph", name}});
  }

  builder.setInsertionPointToStart(loader.addEntryBlock());
  SmallVector<Value> operands = {createPayload(loc, "load", *payload)};
  llvm::append_range(operands, getRegions(loader));
  named(tfl::OpaqueOp::create(builder, loc, getBytesType(residentBytes),
                              operands, tflite::npuOperatorName, customOptions)
            .getResult(0),
        tflite::residentTensorName, regions.getArena() - residentBytes);
  func::ReturnOp::create(builder, loc);
  return success();
}

/// The function that becomes the first subgraph, if that has a body.
static func::FuncOp findMain(ModuleOp module) {
  auto main = module.lookupSymbol<func::FuncOp>("main");
  if (auto functions = module.getOps<func::FuncOp>();
      !main && !functions.empty())
    main = *functions.begin();
  return main && !main.isExternal() ? main : nullptr;
}

static void addMetadata(ModuleOp module, StringRef name, ArrayRef<char> bytes) {
  Builder builder(module);
  SmallVector<Attribute> entries;
  if (auto list =
          module->getAttrOfType<ArrayAttr>(tfl::TFLDialect::metadataAttrName))
    llvm::append_range(entries, list);
  auto type = RankedTensorType::get(std::ssize(bytes), builder.getI8Type());
  entries.push_back(builder.getAttr<tfl::MetadataAttr>(
      builder.getStringAttr(name),
      DenseElementsAttr::getFromRawBuffer(type, bytes)));
  module->setAttr(tfl::TFLDialect::metadataAttrName,
                  builder.getArrayAttr(entries));
}

static std::string printStrips(ArrayAttr all) {
  llvm::json::Array list;
  for (auto strips : all.getAsRange<StripsAttr>())
    list.push_back(llvm::json::Object{
        {"is_input", strips.getIsInput()},
        {"edge", strips.getEdge()},
        {"rows", strips.getRows()},
        {"band_rows", strips.getBandRows()},
        {"steps", llvm::json::Array(strips.getSteps().asArrayRef())}});
  return llvm::formatv("{0}", llvm::json::Value(std::move(list)));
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
  FailureOr<hw::System> system = getSystem(module);
  if (failed(system))
    return failure();
  module.getContext()->loadDialect<tfl::TFLDialect>();
  Packer packer(module, *regions, *system);
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (failed(packer.pack(function)))
      return failure();
  if (func::FuncOp main = findMain(module))
    if (failed(packer.protectLastingTensors(main)))
      return failure();
  if (failed(packer.addLoader()))
    return failure();
  // These two let a verifier hold the file to what the compiler meant.
  std::string origin = hw::Origin::get(*system).print();
  addMetadata(module, hw::originName,
              llvm::arrayRefFromStringRef<char>(origin));
  if (module->hasAttr(preserveInputsAttrName))
    addMetadata(module, preserveInputsAttrName, {1});
  if (auto strips = module->getAttrOfType<ArrayAttr>(stripsAttrName))
    addMetadata(module, tflite::stripsName,
                llvm::arrayRefFromStringRef<char>(printStrips(strips)));
  tflite::dropInnerPorts(module);
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (isa<npu::ProgramOp, npu::RegionsOp>(op))
      op.erase();
  return success();
}
