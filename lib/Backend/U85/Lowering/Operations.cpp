//===- Operations.cpp - The kernel operation for a native op --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Operations.h"
#include "Forms.h"
#include "Kinds.h"
#include "Transforms/Utils/WindowCall.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using u85::RoundingMode;
using u85::TableKind;
using Kind = u85::OperationKind;

namespace {
class OperationBuilder {
public:
  explicit OperationBuilder(ComputeOpInterface op);

  void select(Conv2DOp) { kernel.kind = Kind::Conv; }
  void select(DepthwiseConv2DOp) { kernel.kind = Kind::Depthwise; }
  void select(PoolingOp pool);
  void select(RowProductOp) { kernel.kind = Kind::MatMul; }
  void select(RowExtremeOp extreme);
  void select(RescaleOp);
  void select(SampleOp sample);
  void select(BinaryElementwiseOp binary);
  void select(ScaledAddOp sum) { setSum(sum.getKind()); }
  void select(UnaryElementwiseOp unary);
  void select(CompareOp compare);
  void select(LogicOp logic);
  void select(DivideOp) { kernel.kind = Kind::Div; }
  void select(WrappingOp wrapping);
  void select(IdentityOp) { addZero(); }
  void select(RowScatterOp);
  void select(ethosu::CastOp);
  void select(LookupOp);

  u85::SelectedOperation selected;

private:
  void setInput(unsigned side, unsigned input);
  void setOutput();
  void setSum(BinaryKind kind);
  void addZero();

  ComputeOpInterface op;
  u85::KernelOperation &kernel = selected.operation;
};
} // namespace

OperationBuilder::OperationBuilder(ComputeOpInterface op) : op(op) {
  for (unsigned input = 0; input < std::min(op.getNumInputs(), 2u); ++input)
    setInput(input, input);
  setOutput();
  if (auto windowed = dyn_cast<WindowOpInterface>(*op))
    kernel.window = windowed.getWindow();
  if (u85::hasWideAccumulators(op) ||
      (isa<SampleOp>(op) && kernel.ofm.elementBytes == 8))
    kernel.accumulators.bits = 48;
}

void OperationBuilder::setInput(unsigned side, unsigned input) {
  u85::Operand &operand = side == 0 ? kernel.ifm : kernel.ifm2;
  InputAttr format = op.getInputFormat(input);
  operand.elementBytes = getBits(op->getOperand(input)) / 8;
  operand.isSigned = !format.getIsUnsigned();
  operand.zeroPoint = format.getZeroPoint();
  selected.inputs[side] = &op->getOpOperand(input);
}

static TableKind getTableKind(const Output &output) {
  switch (output.stage.activation) {
  case hw::Activation::None:
    return TableKind::None;
  case hw::Activation::Tanh:
    return TableKind::Tanh;
  case hw::Activation::Sigmoid:
    return TableKind::Sigmoid;
  case hw::Activation::Table:
    if (output.bits == 8)
      return output.stage.isUnsigned ? TableKind::UInt8 : TableKind::Int8;
    return output.bits == 16 ? TableKind::Int16 : TableKind::Int8ToInt32;
  }
  llvm_unreachable("unknown activation");
}

void OperationBuilder::setOutput() {
  Output output = getOutput(op);
  const OutputStage &stage = output.stage;
  kernel.ofm.elementBytes = output.bits / 8;
  kernel.ofm.isSigned = !stage.isUnsigned;
  kernel.ofm.zeroPoint = stage.zeroPoint;
  kernel.table = getTableKind(output);
  kernel.isClamped = stage.getClampedBits(output.bits) < 32;
  if (kernel.isClamped) {
    kernel.activationMin = stage.getClamp(output.bits).min;
    kernel.activationMax = stage.getClamp(output.bits).max;
  }
  auto scaled = dyn_cast<ScaledOpInterface>(*op);
  bool roundsTwice = scaled && stage.rounding == hw::Rounding::TFL;
  kernel.ofmScale.rounding =
      roundsTwice ? RoundingMode::Double : RoundingMode::Natural;
  if (scaled && !scaled.hasChannelScales())
    static_cast<hw::Scale &>(kernel.ofmScale) =
        scaled.getScales().front().scale;
}

//===----------------------------------------------------------------------===//
// Pools and resizes
//===----------------------------------------------------------------------===//

void OperationBuilder::select(PoolingOp pool) {
  kernel.kind = u85::getOperationKind(pool.getKind());
  if (kernel.kind != Kind::AveragePool)
    return;
  kernel.ofmScale = {{}, RoundingMode::Natural};
  // The NPU divides only small windows. A larger one has no padding.
  constexpr int64_t largestAverage = 8;
  if (const hw::Window &window = kernel.window;
      std::max(window.height, window.width) > largestAverage) {
    kernel.kind = Kind::SumPool;
    kernel.ofmScale = {getAwayScale(window.height * window.width),
                       RoundingMode::Natural};
  }
}

void OperationBuilder::select(RowExtremeOp extreme) {
  kernel.kind = u85::getOperationKind(extreme.getKind());
  kernel.window.width = getShape(extreme.getIfm())[2];
  // The position lies above 16 bits of the value.
  if (kernel.kind == Kind::ArgMaxX)
    kernel.ofmScale = {{1, 16}, RoundingMode::Floor};
}

void OperationBuilder::select(RescaleOp) {
  kernel.kind = Kind::Rescale;
  kernel.accumulators.start = u85::Accumulators::Start::Load;
  setInput(1, 0);
  selected.inputs[0] = nullptr;
}

void OperationBuilder::select(SampleOp sample) {
  kernel.kind =
      sample.getNearest() ? Kind::ResizeNearest : Kind::ResizeBilinear;
  for (auto [axis, sampling] : llvm::enumerate(kernel.sampling))
    sampling = {sample.getUnits()[axis], sample.getSteps()[axis],
                sample.getOffsets()[axis]};
  // The NPU gives its sums 16 bits of fraction.
  kernel.ofmScale = {{1, 16 + sample.getShift()},
                     sample.getTiesAway() ? RoundingMode::Symmetric
                                          : RoundingMode::Natural};
}

//===----------------------------------------------------------------------===//
// Elementwise operations
//===----------------------------------------------------------------------===//

void OperationBuilder::addZero() {
  kernel.kind = Kind::Add;
  kernel.ifm2 = {{.elementBytes = kernel.ifm.elementBytes,
                  .isSigned = kernel.ifm.isSigned},
                 u85::Storage::None};
  selected.inputs[1] = nullptr;
}

void OperationBuilder::setSum(BinaryKind kind) {
  kernel.kind = kind == BinaryKind::Add ? Kind::Add : Kind::Sub;
  auto convert = [](const u85::InputScale &input) {
    // Up to a shift of 31 the two are one, and Arm's compiler names the first.
    bool isDouble = input.headroom || input.scale.shift <= 31;
    return u85::RoundedScale{
        input.scale, isDouble ? RoundingMode::Double : RoundingMode::Natural,
        input.headroom.value_or(0)};
  };
  auto [lhs, rhs] = *u85::getInputScales(op);
  kernel.ifmScale = convert(lhs);
  kernel.ifm2Scale = convert(rhs);
}

void OperationBuilder::select(BinaryElementwiseOp binary) {
  kernel.kind = u85::getOperationKind(binary.getKind());
  if (kernel.kind == Kind::Add || kernel.kind == Kind::Sub)
    setSum(binary.getKind());
  // Below 32 bits of shift, the two ways to round are one.
  if (kernel.kind == Kind::Shr)
    kernel.ofmScale.rounding = RoundingMode::Natural;
}

void OperationBuilder::select(UnaryElementwiseOp unary) {
  kernel.kind = u85::getOperationKind(unary.getKind());
  // That scale is for the negative inputs.
  if (kernel.kind == Kind::LeakyRelu)
    kernel.ifm2Scale = std::exchange(kernel.ofmScale, {});
}

/// The NPU's truth is -1. So the opposite test, plus 1, gives 1 or 0.
void OperationBuilder::select(CompareOp compare) {
  kernel.kind = u85::getOppositeTest(compare.getPredicate());
  kernel.ofm.zeroPoint = 1;
  setInput(0, 1);
  setInput(1, 0);
}

void OperationBuilder::select(LogicOp logic) {
  kernel.kind = u85::getOperationKind(logic.getKind());
}

void OperationBuilder::select(WrappingOp wrapping) {
  kernel.kind = u85::getOperationKind(wrapping.getKind());
  kernel.ofmScale = {{1, wrapping.getShift()},
                     kernel.kind == Kind::Shr ? RoundingMode::Floor
                                              : RoundingMode::Natural};
}

void OperationBuilder::select(RowScatterOp) {
  kernel.ifm.elementBytes = kernel.ofm.elementBytes =
      std::min(kernel.ofm.elementBytes, 4u);
  addZero();
}

/// Without a clamp, the NPU stores the low bits.
void OperationBuilder::select(ethosu::CastOp) {
  addZero();
  kernel.isClamped = false;
  kernel.activationMin = kernel.activationMax = 0;
}

void OperationBuilder::select(LookupOp) {
  addZero();
  kernel.table = TableKind::Int16ToInt32;
  kernel.isClamped = true;
  kernel.activationMin = INT16_MIN;
  kernel.activationMax = INT16_MAX;
}

u85::SelectedOperation u85::selectOperation(ComputeOpInterface op) {
  OperationBuilder builder(op);
  TypeSwitch<Operation *>(op)
      .Case<Conv2DOp, DepthwiseConv2DOp, PoolingOp, RowProductOp, RowExtremeOp,
            RescaleOp, SampleOp, BinaryElementwiseOp, ScaledAddOp,
            UnaryElementwiseOp, CompareOp, LogicOp, DivideOp, WrappingOp,
            IdentityOp, RowScatterOp, ethosu::CastOp, LookupOp>(
          [&](auto own) { builder.select(own); });
  return builder.selected;
}
