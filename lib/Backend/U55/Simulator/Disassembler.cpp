//===- Disassembler.cpp - Commands as text --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Disassembler.h"

#include "Backend/Common/Simulator/Printing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using namespace ethosu::sim;
using namespace ethosu::u55;
using llvm::formatv;
using llvm::raw_ostream;
using llvm::StringRef;

StringRef u55::getName(hw::Rounding rounding) {
  return pickName(rounding, {"tfl", "truncate", "natural"});
}

StringRef u55::getMnemonic(const Command &command) {
  if (const auto *op = std::get_if<KernelOperation>(&command))
    return pickName(op->kind, {"conv", "depthwise", "max_pool", "average_pool",
                               "reduce_sum", "mul", "add", "sub", "min", "max",
                               "shr", "shl", "leaky_relu", "abs", "clz"});
  if (std::holds_alternative<Dma>(command))
    return "dma";
  return std::holds_alternative<DmaWait>(command) ? "dma_wait" : "kernel_wait";
}

static std::string toString(const hw::Span &span) {
  return sim::toString(span, "shram");
}

static void printOperandScaling(raw_ostream &os, const KernelOperation &op) {
  if (op.operandScaling == hw::OperandScaling::Factors)
    os << formatv(" factors={0},{1}", op.operandScale.multiplier, op.factorB);
  else
    os << formatv(" scale_{0}={1},{2}",
                  op.operandScaling == hw::OperandScaling::ScaleA ? "a" : "b",
                  toString(op.operandScale), getName(op.operandRounding));
}

static void printStreams(raw_ostream &os, StringRef name,
                         llvm::ArrayRef<hw::Span> streams) {
  for (auto [core, stream] : llvm::enumerate(streams))
    os << (core ? "," : " " + name + "=") << toString(stream);
}

static void printOutputStage(raw_ostream &os, const KernelOperation &op) {
  if (op.ofmScale)
    os << " scale=" << toString(*op.ofmScale);
  os << formatv(" round={0} clamp={1}..{2}", getName(op.rounding),
                op.activationMin, op.activationMax);
  if (op.activation == hw::Activation::Table)
    os << " table=" << op.tableSlot << (op.int8TableIndex ? ",i8" : "");
  else if (op.activation != hw::Activation::None)
    os << (op.activation == hw::Activation::Tanh ? " tanh" : " sigmoid");
}

static void printOperands(raw_ostream &os, const KernelOperation &op) {
  printMap(os, "ifm", op.ifm);
  if (op.hasIfm2Tensor())
    printMap(os, "ifm2", op.ifm2);
  else if (op.scalar)
    os << formatv(" scalar({0} zp={1})", *op.scalar, op.ifm2.zeroPoint);
  if (op.reversed)
    os << " reversed";
  printMap(os, "ofm", op.ofm);
  if (!isElementwise(op.kind))
    printWindow(os, op.window, op.padding, op.upscale, op.traversal);
  if (op.kind == OperationKind::Add || op.kind == OperationKind::Sub)
    printOperandScaling(os, op);
  printStreams(os, "weights", op.weights);
  printStreams(os, "scales", op.scales);
  printOutputStage(os, op);
  if (op.shram.accumulator == Accumulator::Int40)
    os << " acc40";
  os << formatv(" block={0} blockdep={1}", toString(op.block),
                op.blockDependency);
}

static void printOperands(raw_ostream &os, const Dma &dma) {
  os << " " << toString(dma.source) << " -> " << toString(dma.destination);
}

static void printOperands(raw_ostream &os, const auto &wait) {
  os << " " << wait.count;
}

void u55::disassemble(const CommandList &stream, raw_ostream &os) {
  for (auto [command, word] :
       llvm::zip_equal(stream.commands, stream.positions)) {
    os << formatv("{0,6}  {1,-12}", word, getMnemonic(command));
    std::visit([&](const auto &each) { printOperands(os, each); }, command);
    os << "\n";
  }
}
