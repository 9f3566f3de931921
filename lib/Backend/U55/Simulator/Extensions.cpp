//===- Extensions.cpp - What goes beyond Arm's compiler -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Printing.h"
#include "Backend/Common/Simulator/Settings.h"
#include "Disassembler.h"
#include "U55Stream.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::StringRef;
using Kind = OperationKind;

/// A pool of one element is how the NPU copies, and has rules of its own.
static StringRef describeKind(const KernelOperation &op) {
  bool isCopy = op.kind == Kind::AveragePool && op.window.height == 1 &&
                op.window.width == 1;
  return isCopy ? "copy" : getMnemonic(op);
}

static StringRef getFamily(const KernelOperation &op) {
  if (op.kind == Kind::MaxPool || op.kind == Kind::AveragePool)
    return "pool";
  return isElementwise(op.kind) ? "elementwise" : getMnemonic(op);
}

static std::string describeType(const FeatureMap &map) {
  return llvm::formatv("{0}int{1}", map.isSigned ? "" : "u",
                       8 * map.elementBytes);
}

static StringRef describeScale(const KernelOperation &op) {
  if (!op.ofmScale)
    return op.scales.empty() ? "none" : "per-channel";
  auto [multiplier, shift] = *op.ofmScale;
  if (multiplier == uint64_t(1) << shift)
    return "unit";
  return multiplier == 1 ? "shift" : "multiplier";
}

static StringRef describeOperandScaling(const KernelOperation &op) {
  if (op.operandScaling != OperandScaling::Factors)
    return op.operandScaling == OperandScaling::ScaleA ? "scale_a" : "scale_b";
  if (op.operandScale.multiplier != op.factorB)
    return "unequal";
  return op.factorB == 1 ? "unit" : "equal";
}

static void addArithmetic(ExtensionFinder &finder, const KernelOperation &op) {
  StringRef name = describeKind(op),
            order = op.reversed ? "reversed" : "in-order";
  unsigned inputBits = 8 * op.ifm.elementBytes, bits = 8 * op.ofm.elementBytes;
  std::string widths = llvm::formatv("{0} -> {1}", inputBits, bits);
  finder.add("types {0} {1} -> {2}", name, describeType(op.ifm),
             describeType(op.ofm));
  finder.add("scale {0} {1} {2}", name, describeScale(op), widths);
  finder.add("rounding {0} {1}", name, getName(op.rounding));
  if (op.shram.accumulator == Accumulator::Int40)
    finder.add("accumulator {0} 40 {1}", name, widths);
  if (op.activation != Activation::None)
    finder.add("activation {0} {1} {2}", name,
               op.activation == Activation::Table  ? "table"
               : op.activation == Activation::Tanh ? "tanh"
                                                   : "sigmoid",
               bits);
  if (op.kind == Kind::Add || op.kind == Kind::Sub) {
    finder.add("operands {0} {1} {2}", describeOperandScaling(op), widths,
               order);
    if (op.operandScaling == OperandScaling::Factors &&
        std::max(op.operandScale.multiplier, op.factorB) > INT16_MAX)
      finder.add("factor above-32767 {0}", inputBits);
  }
  if (!isBinary(op.kind))
    return;
  std::string axes =
      op.scalar ? "" : describeBroadcast(op.ifm2.shape, op.ofm.shape);
  finder.add("ifm2 {0} {1} {2}", name,
             op.scalar      ? "scalar"
             : axes.empty() ? "tensor"
                            : "broadcast",
             order);
  if (!axes.empty())
    finder.add("broadcast {0}", axes);
}

static void addOperands(ExtensionFinder &finder, const KernelOperation &op) {
  if (!isElementwise(op.kind))
    finder.addWindow(
        describeKind(op), op.window, op.padding, op.traversal,
        pickName(op.upscale, {"", "upscale-nearest", "upscale-zeros"}));
  auto add = [&](StringRef role, const FeatureMap &map) {
    finder.addPlace(getFamily(op), role, map);
    if (map.zeroPoint)
      finder.add("zero-point {0} {1} {2}", getFamily(op), role,
                 8 * map.elementBytes);
    if (role != "ofm" && map.region == op.ofm.region &&
        map.bases[0] == op.ofm.bases[0])
      finder.add("in-place {0} {1}", getFamily(op), role);
  };
  add("ifm", op.ifm);
  add("ofm", op.ofm);
  if (op.hasIfm2Tensor())
    add("ifm2", op.ifm2);
}

static const KernelOperation *findPrevious(const CommandList &stream,
                                           size_t index) {
  while (index-- > 0)
    if (const auto *op = std::get_if<KernelOperation>(&stream.commands[index]))
      return op;
  return nullptr;
}

std::vector<std::string> u55::findExtensions(const U55Target &target,
                                             const CommandList &stream,
                                             size_t index) {
  static const llvm::StringSet<> proven = readSettings(
#include "Backend/U55/Simulator/ProvenSettings.txt.inc"
  );
  ExtensionFinder finder(proven);
  const Command &command = stream.commands[index];
  std::string product = target.getProduct().split('-').second.lower();
  std::visit(
      llvm::makeVisitor(
          [&](const KernelOperation &op) {
            addArithmetic(finder, op);
            addOperands(finder, op);
            const KernelOperation *previous = findPrevious(stream, index);
            if (op.blockDependency > 0 && previous)
              if (StringRef strides = describeStrides(previous->ofm);
                  strides == "backwards" || strides == "transposed")
                finder.add("blockdep after {0}", strides);
          },
          [&](const Dma &dma) {
            finder.add(
                "dma {0} to-{1} {2}", product,
                dma.destination.region == shramRegion ? "shram" : "memory",
                describeAlignment({dma.source.offset, dma.destination.offset,
                                   dma.source.length}));
          },
          [&](auto wait) {
            finder.add("wait {0} {1} {2}", product, getMnemonic(command),
                       wait.count);
          }),
      command);
  return std::move(finder.extensions);
}
