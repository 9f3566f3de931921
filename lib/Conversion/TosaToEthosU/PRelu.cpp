//===- PRelu.cpp - A SELECT that stands for a PReLU -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/ComputeOps.h"
#include "Dialect/EthosU/Constants.h"
#include "Lowering.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::fromtosa;

namespace {
/// An int8 product of an 8-bit tensor and a constant.
struct Product {
  /// Nothing unless `value` is such a product of `argument`.
  static std::optional<Product> match(Value value, Value argument);

  Operand input, slopes;
  Output output;
  hw::Scale scale;
};

/// For each case of the product's input: whether the SELECT takes its other
/// side, and what that side holds.
struct Choice {
  Column isTaken, values;

  /// A table of that side, with `otherwise` where it is not taken.
  Value lookUp(Emitter &emit, Value argument, int64_t otherwise) const {
    return lookUpBytes(emit, argument, 8,
                       mapColumns({isTaken, values}, [&](ArrayRef<int64_t> x) {
                         return x[0] ? x[1] : otherwise;
                       }));
  }
};
} // namespace

std::optional<Product> Product::match(Value value, Value argument) {
  auto op = value.getDefiningOp<BinaryElementwiseOp>();
  if (!op || op.getKind() != BinaryKind::Mul)
    return std::nullopt;
  Operand input(op.getLhs(), op.getInputFormat(0)),
      slopes(op.getRhs(), op.getInputFormat(1));
  if (slopes.value == argument)
    std::swap(input, slopes);
  OutputStage stage = cast<ComputeOpInterface>(*op).getOutput();
  if (input.value != argument || !ConstantView::get(slopes.value) ||
      stage.isUnsigned || stage.activation != hw::Activation::None)
    return std::nullopt;
  return Product{input, slopes, {8, stage}, op.getScale()};
}

/// Whether `kind` prefers the other side to the product wherever that is taken,
/// for every slope. The product is monotonic in them, so two decide.
static bool alwaysWins(BinaryKind kind, const Choice &choice,
                       const Product &product) {
  auto [least, most] =
      std::ranges::minmax(ConstantView::get(product.slopes.value)
                              ->read<int64_t>(product.slopes.getFormat()));
  Column inputs = readAs(product.input, getByteCases());
  for (auto [isTaken, value, x] :
       llvm::zip_equal(choice.isTaken, choice.values, inputs))
    for (int64_t slope : {least, most})
      if (isTaken && applyBinary(kind, value,
                                 evaluate(x * slope, product.scale,
                                          product.output)) != value)
        return false;
  return true;
}

/// Makes the product's input 0 where the other side is taken. Each side is then
/// the same constant where it is not wanted, and their sum selects.
static Value addSides(Emitter &emit, const Choice &choice,
                      const Product &product) {
  const auto &[input, slopes, output, scale] = product;
  Value gated = lookUpBytes(
      emit, input.value, 8,
      mapColumns({choice.isTaken, getByteCases()}, [&](ArrayRef<int64_t> x) {
        return x[0] ? input.zeroPoint : x[1];
      }));
  Value products =
      emit.binary(BinaryKind::Mul, input.with(gated), slopes, output, scale);
  int32_t idle = evaluate(0, scale, output);
  return emit.binary(BinaryKind::Add,
                     {choice.lookUp(emit, input.value, idle), idle}, products,
                     {8});
}

Value fromtosa::selectOrMultiply(Emitter &emit, const Term &condition,
                                 bool isTaken, const Term &taken, Value other) {
  Term inputs[] = {condition, taken};
  auto mask =
      tabulate(inputs, [&](ArrayRef<int64_t> x) { return x[0] == isTaken; });
  std::optional<Product> product =
      mask ? Product::match(other, mask->argument) : std::nullopt;
  if (!product)
    return {};
  Choice choice{mask->values, tabulate(inputs, [](ArrayRef<int64_t> x) {
                                return x[1];
                              })->values};
  for (auto [kind, loser] : {std::pair(BinaryKind::Max, INT8_MIN),
                             std::pair(BinaryKind::Min, INT8_MAX)})
    if (alwaysWins(kind, choice, *product))
      return emit.binary(kind, choice.lookUp(emit, mask->argument, loser),
                         other, {8});
  return addSides(emit, choice, *product);
}
