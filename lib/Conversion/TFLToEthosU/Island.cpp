//===- Island.cpp - Float operators between integer tensors ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Island.h"
#include "Dialect/TFL/Tensors.h"
#include "Tables.h"
#include "mlir/Analysis/SliceAnalysis.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

constexpr size_t byteCases = 256;

bool tfl::isEntrance(Operation *op) {
  return isa<DequantizeOp>(op) ||
         (isa<CastOp>(op) && (getTypes(op->getOperand(0)) & Narrow));
}

/// How CAST reads a tensor: as its stored values, whatever they stand for.
static Quantization getUnscaled(Value tensor) {
  return {1, 0, getSignlessType(tensor).getElementTypeBitWidth(),
          getTypes(tensor) == UInt8};
}

Quantization tfl::getEntranceQuantization(Lowering &lowering, Operation *op) {
  Value tensor = op->getOperand(0);
  return isa<CastOp>(op)
             ? getUnscaled(tensor)
             : lowering.getQuantization(tensor, "float island's input");
}

/// The elementwise float32 operators that lead to `result`, in order.
static SetVector<Operation *>
getRealOps(Value result, function_ref<bool(Operation *)> isWanted) {
  BackwardSliceOptions options;
  options.inclusive = options.omitBlockArguments = true;
  options.filter = [&](Operation *op) {
    return (isEntrance(op) || getRealFunction(op)) &&
           getTypes(op->getResult(0)) == Float32 && isWanted(op);
  };
  SetVector<Operation *> ops;
  (void)getBackwardSlice(result, &ops, options);
  return ops;
}

SmallVector<Operation *> tfl::getIsland(Value tensor) {
  SetVector<Operation *> ops =
      getRealOps(tensor, [](Operation *) { return true; });
  if (llvm::none_of(ops, isEntrance))
    return {};
  return SmallVector<Operation *>(ops.getArrayRef());
}

Island::Cases Island::enter(Operation *op) {
  Value tensor = op->getOperand(0);
  Quantization from = getEntranceQuantization(lowering, op);
  if (auto values = getConstantIntegers(tensor); values && values->size() == 1)
    return {from.toReal(values->front())};
  if (!lowering.requireTypes(tensor, Narrow, "float island's input"))
    return {0};
  if (!llvm::is_contained(sources, tensor))
    sources.push_back(tensor);
  auto isWide = [](Value source) { return getTypes(source) == Int16; };
  if (!lowering.require(
          sources.size() == 1 ||
              (sources.size() == 2 && llvm::none_of(sources, isWide)),
          "its float island reads several tensors; quantise the operator that "
          "joins them"))
    return {0};
  Cases own;
  for (int64_t stored = from.getRange().min; stored <= from.getRange().max;
       ++stored)
    own.insert(own.end(), tensor == sources.front() ? 1 : byteCases,
               from.toReal(stored));
  return own;
}

Island::Cases Island::getCases(Value value) {
  if (auto entry = known.find(value); entry != known.end())
    return entry->second;
  std::optional<ArrayRef<uint8_t>> bytes = getConstantBytes(value);
  float scalar = 0;
  if (bytes && getTypes(value) == Float32 && getNumElements(value) == 1)
    std::memcpy(&scalar, bytes->data(), sizeof(scalar));
  else
    lowering.refuse("its input is float32; {0}",
                    isa<BlockArgument>(value) &&
                            llvm::all_of(value.getUsers(),
                                         llvm::IsaPred<QuantizeOp, ShapeOp>)
                        ? "give the model integer inputs with --io-type"
                        : "quantise what comes before it");
  return {scalar};
}

Island::Cases Island::apply(Operation *op) {
  if (isEntrance(op))
    return enter(op);
  Cases lhs = getCases(op->getOperands().front());
  Cases rhs = getCases(op->getOperands().back());
  auto function = getRealFunction(op);
  Cases own(std::max(lhs.size(), rhs.size()));
  for (auto [index, value] : llvm::enumerate(own))
    value = function(lhs[index % lhs.size()], rhs[index % rhs.size()]);
  return own;
}

Island::Island(Lowering &lowering, Value tensor) : lowering(lowering) {
  for (Operation *op : getRealOps(
           tensor, [&](Operation *op) { return !lowering.isIgnored(op); })) {
    Cases own = apply(op);
    known[op->getResult(0)] = std::move(own);
  }
  cases = getCases(tensor);
}

Input Island::getInput(unsigned source) const {
  return {getUnscaled(sources[source]), lowering.getStorage(sources[source])};
}

float Island::evaluate(int64_t first, int64_t second) const {
  size_t index = 0, step = 1;
  for (auto [source, stored] : llvm::zip(sources, std::array{first, second}))
    index += std::exchange(step, byteCases) *
             (stored - getUnscaled(source).getRange().min);
  return cases[index % cases.size()];
}
