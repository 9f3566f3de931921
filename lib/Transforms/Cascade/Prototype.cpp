//===- Prototype.cpp - The kernel operation for a compute op --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Prototype.h"
#include "../ProvenForms.h"
#include "../WindowCall.h"
#include "EthosU/Dialect/EthosU/ComputeOps.h"
#include "EthosU/Dialect/EthosU/Constants.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ethosu;
using Kind = hw::OperationKind;

static void setInput(hw::FeatureMap &map, ComputeOpInterface op,
                     unsigned input) {
  InputAttr format = op.getInputFormat(input);
  map.elementBytes = getBits(op->getOperand(input)) / 8;
  map.isSigned = !format.getIsUnsigned();
  map.zeroPoint = format.getZeroPoint();
}

static void setOutput(hw::KernelOperation &kernel, const OutputStage &stage,
                      unsigned bits) {
  kernel.ofm.elementBytes = bits / 8;
  kernel.ofm.isSigned = !stage.isUnsigned;
  kernel.ofm.zeroPoint = stage.zeroPoint;
  kernel.rounding = stage.rounding;
  kernel.activation = stage.activation;
  kernel.int8TableIndex = stage.table && bits == 32;
  // A 32-bit result is not clamped, and the registers have only 16 bits.
  IntRange clamp = stage.getClamp(stage.table ? bits : std::min(bits, 16u));
  kernel.activationMin = clamp.min;
  kernel.activationMax = clamp.max;
}

static void setPooling(cascader::Part &part, PoolingOp op) {
  hw::KernelOperation &kernel = *part.operation;
  kernel.kind = op.getKind() == PoolingKind::Max          ? Kind::MaxPool
                : op.getKind() == PoolingKind::ChannelSum ? Kind::ReduceSum
                                                          : Kind::AveragePool;
  kernel.ofmScale = op.getScale();
  if (op.getKind() == PoolingKind::Average) {
    kernel.rounding = hw::Rounding::Natural;
    part.unpaddedScale =
        getAwayScale(kernel.window.height * kernel.window.width);
  }
}

static Kind getKind(BinaryKind kind) {
  return *hw::symbolizeOperationKind(stringifyBinaryKind(kind));
}
static Kind getKind(UnaryKind kind) {
  return *hw::symbolizeOperationKind(stringifyUnaryKind(kind));
}

static void setBinary(Prototype &prototype, BinaryElementwiseOp op) {
  hw::KernelOperation &kernel = *prototype.part.operation;
  kernel.kind = getKind(op.getKind());
  if (llvm::is_contained({Kind::Add, Kind::Sub, Kind::Mul}, kernel.kind))
    kernel.ofmScale = op.getScale();
  if (OperandScalingAttr scaling = op.getOperandScalingAttr())
    scaling.applyTo(kernel);

  // Only IFM2 can broadcast.
  kernel.reversed = getShape(op.getLhs()) != getShape(op.getOfm());
  unsigned second = !kernel.reversed;
  // Nothing shows which factor a reversed operand gets, but an addition can
  // swap its factors instead.
  if (kernel.reversed && kernel.kind == Kind::Add && hasUnequalFactors(op)) {
    kernel.reversed = false;
    std::swap(kernel.operandScale.multiplier, kernel.factorB);
  }
  prototype.inputs = {1 - second};
  setInput(kernel.ifm, op, 1 - second);
  setInput(kernel.ifm2, op, second);
  if (auto constant = ConstantView::get(op.getOperand(second));
      constant && kernel.ifm2.elementBytes < 4)
    kernel.scalar = constant->getSplat(!kernel.ifm2.isSigned);
  if (!kernel.scalar)
    prototype.inputs.push_back(second);
}

static void setIdentity(Prototype &prototype, IdentityOp op) {
  hw::KernelOperation &kernel = *prototype.part.operation;
  kernel.kind = Kind::AveragePool;
  kernel.ofmScale = op.getScale();
  // A pool takes at most 16 bits, and a copy does not care what they mean.
  if (unsigned bits = getBits(op.getIfm()); bits > 16 && op.isCopy()) {
    prototype.lanes = bits / 16;
    kernel.ifm.elementBytes = kernel.ofm.elementBytes = 2;
  }
}

Prototype Prototype::get(ComputeOpInterface op) {
  Prototype prototype{{hw::KernelOperation()}, {0}};
  hw::KernelOperation &kernel = *prototype.part.operation;
  setInput(kernel.ifm, op, 0);
  setOutput(kernel, op.getOutput(), getBits(op->getResult(0)));
  if (auto windowed = dyn_cast<WindowOpInterface>(*op)) {
    kernel.window = windowed.getWindow();
    kernel.upscale = windowed.getUpscale();
  }
  TypeSwitch<Operation *>(op)
      .Case([&](Conv2DOp) { kernel.kind = Kind::Conv; })
      .Case([&](DepthwiseConv2DOp) { kernel.kind = Kind::Depthwise; })
      .Case([&](PoolingOp pool) { setPooling(prototype.part, pool); })
      .Case([&](BinaryElementwiseOp binary) { setBinary(prototype, binary); })
      .Case([&](IdentityOp identity) { setIdentity(prototype, identity); })
      .Case([&](UnaryElementwiseOp unary) {
        kernel.kind = getKind(unary.getKind());
        if (kernel.kind != Kind::Clz)
          kernel.ofmScale = unary.getScale();
      });
  return prototype;
}
