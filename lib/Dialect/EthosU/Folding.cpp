//===- Folding.cpp - Tensors that depend only on constants ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Folding.h"
#include "CompositeOps.h"
#include "Constants.h"
#include "LayerOps.h"
#include "MovementOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;

/// Whoever folds does so op by op, so a longer search would find nothing more.
constexpr unsigned mostOps = 8;

static bool isFoldable(Value value, unsigned depth = 0) {
  if (ConstantView::get(value))
    return true;
  Operation *op = value.getDefiningOp();
  if (depth == mostOps ||
      !isa_and_nonnull<PointwiseOpInterface, ReduceOp, RescaleOp, ViewOp,
                       AssembleOp, GatherOp>(op) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return isFoldable(operand, depth + 1);
      }))
    return false;
  if (auto pointwise = dyn_cast<PointwiseOpInterface>(op))
    return bool(pointwise.getElementFunction());
  auto scaled = dyn_cast<ScaledOpInterface>(op);
  return !scaled || canEvaluate({getBits(value), scaled.getOutput()});
}

static Column fold(Value value);

/// Gives the index in `small` of each element of its broadcast to `large`.
static IndexMap getBroadcast(ArrayRef<int64_t> small, ArrayRef<int64_t> large) {
  SmallVector<int64_t> origin(small.size(), 0);
  auto steps = llvm::map_to_vector(
      small, [](int64_t size) { return int64_t(size != 1); });
  return IndexMap::getSlice(small, origin, large, steps);
}

static Column pick(const Column &elements, const IndexMap &map) {
  Column picked;
  map.forEachIndex([&](int64_t index) { picked.push_back(elements[index]); });
  return picked;
}

static Column foldPointwise(PointwiseOpInterface op) {
  auto columns = llvm::map_to_vector<3>(op->getOperands(), [&](Value operand) {
    return pick(fold(operand),
                getBroadcast(getShape(operand), getShape(op->getResult(0))));
  });
  return mapColumns(columns, op.getElementFunction());
}

static Column foldReduction(ReduceOp op) {
  Column elements = readAs({op.getIfm(), op.getInput()}, fold(op.getIfm()));
  std::vector<std::optional<int64_t>> totals(getNumElements(op));
  auto element = elements.begin();
  getBroadcast(getShape(op), getShape(op.getIfm()))
      .forEachIndex([&](int64_t index) {
        std::optional<int64_t> &total = totals[index];
        total = total ? applyBinary(getCombiner(op.getKind()), *total, *element)
                      : *element;
        ++element;
      });
  Column results;
  Output output{getBits(op), op.getOutput()};
  for (std::optional<int64_t> total : totals)
    results.push_back(evaluate(*total, op.getScale(), output));
  return results;
}

static Column foldRescale(RescaleOp op) {
  Column elements = readAs({op.getIfm(), op.getInput()}, fold(op.getIfm()));
  std::vector<hw::ChannelScale> channels = op.getChannelScales();
  Output output{getBits(op), op.getOutput()};
  for (auto [index, element] : llvm::enumerate(elements)) {
    auto [bias, scale] = channels[index % channels.size()];
    element = evaluate(element + bias, scale, output);
  }
  return elements;
}

static Column foldAssembly(AssembleOp op) {
  Column whole(getNumElements(op));
  for (auto [index, piece] : llvm::enumerate(op.getPieces())) {
    Column elements = fold(piece);
    auto element = elements.begin();
    op.getMap(index).forEachIndex(
        [&](int64_t place) { whole[place] = *element++; });
  }
  return whole;
}

static Column foldGather(GatherOp op) {
  Column source = fold(op.getSource()), rows;
  Column indices = readAs(op.getIndices(), fold(op.getIndices()));
  ArrayRef<int64_t> shape = getShape(op.getSource()),
                    layout = getShape(op.getIndices());
  for (int64_t outer = 0; outer < shape[0]; ++outer) {
    int64_t batch = outer / (shape[0] / layout[0]);
    for (int64_t index :
         ArrayRef(indices).slice(batch * layout[1], layout[1])) {
      // The verifier has seen the indices only if they were stored.
      int64_t row =
          outer * shape[1] + std::clamp<int64_t>(index, 0, shape[1] - 1);
      llvm::append_range(rows,
                         ArrayRef(source).slice(row * shape[2], shape[2]));
    }
  }
  return rows;
}

/// The bits of each element of a tensor that is foldable.
static Column fold(Value value) {
  if (std::optional<ConstantView> constant = ConstantView::get(value))
    return constant->read<int64_t>();
  return TypeSwitch<Operation *, Column>(value.getDefiningOp())
      .Case([](ViewOp op) { return pick(fold(op.getSource()), op.getMap()); })
      .Case<PointwiseOpInterface>(foldPointwise)
      .Case<ReduceOp>(foldReduction)
      .Case<RescaleOp>(foldRescale)
      .Case<AssembleOp>(foldAssembly)
      .Case<GatherOp>(foldGather);
}

std::optional<Column> ethosu::evaluateConstant(Operand operand) {
  if (!isFoldable(operand.value))
    return std::nullopt;
  return readAs(operand, fold(operand.value));
}

std::optional<int64_t> ethosu::getUniformValue(Operand operand) {
  std::optional<ConstantView> constant = ConstantView::get(operand.value);
  if (!constant)
    return std::nullopt;
  if (std::optional<int64_t> splat = constant->getSplat(operand.isUnsigned))
    return *splat - operand.zeroPoint;
  Column elements = constant->read<int64_t>(operand.getFormat());
  return llvm::all_equal(elements) ? std::optional(elements.front())
                                   : std::nullopt;
}

Value ethosu::foldToConstant(Emitter &emit, Value value) {
  if (ConstantView::get(value) || !isFoldable(value))
    return value;
  return emit.constant(getShape(value), getBits(value), fold(value));
}
