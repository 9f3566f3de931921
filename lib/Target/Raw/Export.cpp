//===- Export.cpp - From the npu dialect to an .npz -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Archive.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Casts.h"
#include "Dialect/EthosU/Deployment.h"
#include "Dialect/NPU/Weights.h"
#include "Dialect/TFL/Tensors.h"
#include "EthosU/Hardware/Origin.h"
#include "Target/CommandStream/Translation.h"
#include "Translation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;

/// ExecuTorch takes shapes of exactly this rank.
constexpr int64_t numAxes = 6;

namespace {
class Exporter {
public:
  Exporter(ModuleOp module, npu::RegionsOp regions)
      : module(module), regions(regions), arenaBytes(regions.getArena()) {
    if (auto base = module->getAttrOfType<IntegerAttr>(separateStateAttrName))
      stateBase = arenaBytes = base.getInt();
  }

  LogicalResult run(raw_ostream &os);

private:
  FailureOr<hw::Payload> readHost(func::FuncOp function);
  void addPlaces(ValueRange values, ArrayRef<int64_t> offsets,
                 unsigned separateRegion);
  hw::Span getPlace(Value value, int64_t bytes);
  LogicalResult addTensors(StringRef role, ValueRange values);
  LogicalResult addInitialValues();
  void addScratch(const std::string &name, int64_t bytes, int64_t region);

  ModuleOp module;
  npu::RegionsOp regions;
  int64_t arenaBytes;
  /// Where the persistent region starts in the plan, if there is one.
  std::optional<int64_t> stateBase;
  DenseMap<Value, hw::Span> places;
  SmallVector<Value> variables;
  NumPyArchive archive;
};
} // namespace

static InFlightDiagnostic emitExportError(Location loc) {
  return emitError(loc, "cannot write raw output: ");
}

static bool isVariable(Operation &op) {
  return isa_and_nonnull<tfl::TFLDialect>(op.getDialect()) &&
         op.getNumOperands() == 0 && op.getNumResults() == 1 &&
         tfl::getTensorInfo(op.getResult(0)).getIsVariable();
}

void Exporter::addPlaces(ValueRange values, ArrayRef<int64_t> offsets,
                         unsigned separateRegion) {
  int64_t end = regions.getArena();
  for (auto [value, offset] : llvm::zip_equal(values, offsets)) {
    hw::Span place{hw::arenaRegion, offset};
    if (offset >= end && module->hasAttr(separateIoAttrName))
      place = {separateRegion, offset - getSeparateBase(offsets, end)};
    else if (stateBase && offset >= *stateBase)
      place = {hw::persistentRegion, offset - *stateBase};
    places[skipCasts(value)] = place;
  }
}

/// Learns where the program's tensors lie, and returns its commands.
FailureOr<hw::Payload> Exporter::readHost(func::FuncOp function) {
  Block &body = function.front();
  npu::ProgramOp program;
  for (Operation &op : body.without_terminator()) {
    if (isCast(&op) || (op.use_empty() && isMemoryEffectFree(&op)))
      continue;
    if (isVariable(op)) {
      variables.push_back(op.getResult(0));
      continue;
    }
    auto invoke = dyn_cast<npu::InvokeOp>(op);
    if (!invoke)
      return emitExportError(op.getLoc())
             << "it cannot hold the host's '" << op.getName() << "'";
    if (program)
      return emitExportError(op.getLoc()) << "it holds only one program";
    program = module.lookupSymbol<npu::ProgramOp>(invoke.getProgram());
    addPlaces(invoke.getInputs(), program.getInputs(), hw::inputRegion);
    addPlaces(invoke.getOutputs(), program.getOutputs(), hw::outputRegion);
  }
  return program ? getPayload(program) : getEmptyPayload(module);
}

/// The caller copies every input, even one that the program does not read.
hw::Span Exporter::getPlace(Value value, int64_t bytes) {
  if (auto found = places.find(value); found != places.end())
    return found->second;
  if (BufferAttr buffer = getBuffer(value))
    return {hw::arenaRegion, buffer.getAddress()};
  int64_t offset = llvm::alignTo(arenaBytes, 16);
  arenaBytes = offset + bytes;
  return places[value] = {hw::arenaRegion, offset};
}

/// Pads `shape` with leading ones, or merges its leading axes.
static SmallVector<int64_t> fitShape(ArrayRef<int64_t> shape) {
  ArrayRef<int64_t> inner = shape.take_back(numAxes - 1);
  SmallVector<int64_t> fitted(numAxes - inner.size(), 1);
  fitted.front() = ShapedType::getNumElements(shape.drop_back(inner.size()));
  llvm::append_range(fitted, inner);
  return fitted;
}

LogicalResult Exporter::addTensors(StringRef role, ValueRange values) {
  SmallVector<int64_t> shapes, sizes, regionNumbers, offsets, zeroPoints;
  SmallVector<float> scales;
  for (Value value : values) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    Type element = type ? type.getElementType() : value.getType();
    auto uniform = dyn_cast<quant::UniformQuantizedType>(element);
    if (auto quantized = dyn_cast<quant::QuantizedType>(element))
      element = quantized.getStorageType();
    if (!type || !type.hasStaticShape() || !element.isIntOrFloat())
      return emitExportError(value.getLoc())
             << "it cannot hold a value of type " << value.getType();
    llvm::append_range(shapes, fitShape(type.getShape()));
    sizes.push_back(llvm::PowerOf2Ceil(
        llvm::divideCeil(element.getIntOrFloatBitWidth(), 8)));
    hw::Span place =
        getPlace(skipCasts(value), type.getNumElements() * sizes.back());
    regionNumbers.push_back(place.region);
    offsets.push_back(place.offset);
    scales.push_back(uniform ? uniform.getScale() : 0);
    zeroPoints.push_back(uniform ? uniform.getZeroPoint() : 0);
  }
  int64_t count = values.size();
  auto key = [&](StringRef name) { return (role + "_" + name).str(); };
  archive.addIntegers(key("shape"), shapes, {count, numAxes});
  archive.addIntegers(key("elem_size"), sizes, count);
  archive.addIntegers(key("region"), regionNumbers, count);
  archive.addIntegers(key("offset"), offsets, count);
  archive.addFloats(key("scale"), scales);
  archive.addIntegers(key("zero_point"), zeroPoints, count);
  return success();
}

LogicalResult Exporter::addInitialValues() {
  SmallVector<std::string> values;
  for (Value variable : variables) {
    auto type = cast<ShapedType>(variable.getType());
    auto quantized =
        dyn_cast<quant::UniformQuantizedType>(type.getElementType());
    // TFLite's state starts as TFLite Micro resets it.
    std::string &value = values.emplace_back(
        tfl::getByteSize(type).value_or(0),
        quantized && getStorageType(quantized).isSignlessInteger(8)
            ? quantized.getZeroPoint()
            : 0);
    if (auto given = variable.getDefiningOp()->getAttrOfType<ElementsAttr>(
            initialValueAttrName)) {
      std::optional<ArrayRef<uint8_t>> bytes = tfl::getBytes(given);
      if (!bytes || bytes->size() != value.size())
        return emitExportError(variable.getLoc())
               << "the initial value of a variable has no data";
      value = llvm::toStringRef(*bytes);
    }
  }
  archive.addStrings("variable_data", values);
  archive.addIntegers(
      "variable_data_size",
      llvm::map_to_vector(
          values, [](const std::string &x) -> int64_t { return x.size(); }),
      std::ssize(values));
  return success();
}

void Exporter::addScratch(const std::string &name, int64_t bytes,
                          int64_t region) {
  archive.addIntegers(name + "_shape", bytes, 1);
  archive.addIntegers(name + "_size", bytes, {});
  archive.addIntegers(name + "_region", region, {});
}

LogicalResult Exporter::run(raw_ostream &os) {
  auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
  if (functions.size() != 1 || !functions.front().getBody().hasOneBlock())
    return emitExportError(module.getLoc())
           << "it holds one function of one block, but the model has "
           << functions.size() << " functions; make its helpers private";
  Block &body = functions.front().front();
  FailureOr<hw::Payload> payload = readHost(functions.front());
  FailureOr<hw::System> system = getSystem(module);
  if (failed(payload) || failed(system) ||
      failed(addTensors("input", body.getArguments())) ||
      failed(addTensors("output", body.getTerminator()->getOperands())) ||
      failed(addTensors("variable", variables)) ||
      (stateBase && failed(addInitialValues())))
    return failure();

  archive.addBytes("cmd_data", hw::writePayload(*payload));
  npu::ConstantPool constants(regions.getConstants());
  // NumPy has no string of length 0.
  if (constants.getBytes().empty())
    constants.add(uint8_t(0));
  archive.addBytes("weight_data", constants.getBytes());
  archive.addIntegers("weight_region", int64_t(hw::constantRegion), {});
  addScratch("scratch", arenaBytes, hw::arenaRegion);
  addScratch("scratch_fast", regions.getFast(),
             regions.getFast() ? hw::fastRegion : 0);
  archive.addBytes(hw::originName, llvm::arrayRefFromStringRef(
                                       hw::Origin::get(*system).print()));
  os << archive.getBytes();
  return success();
}

LogicalResult ethosu::exportRaw(ModuleOp module, raw_ostream &os) {
  if (module->hasAttr(residentAttrName))
    return emitError(UnknownLoc::get(module.getContext()),
                     "raw output has no way to load resident weights; drop "
                     "--resident-size, or write C");
  if (module->hasAttr(stripsAttrName) ||
      (module->hasAttr(separateStateAttrName) &&
       !module->hasAttr(persistentRegionAttrName)))
    return emitError(UnknownLoc::get(module.getContext()),
                     "raw output can hold neither strips nor separate state; "
                     "write C");
  FailureOr<npu::RegionsOp> regions = npu::getRegions(module);
  return failed(regions) ? failure() : Exporter(module, *regions).run(os);
}

void ethosu::registerRawTranslation(void (*addDialects)(DialectRegistry &)) {
  TranslateFromMLIRRegistration("export-raw",
                                "Translate the npu dialect to an .npz file",
                                exportRaw, addDialects);
}
