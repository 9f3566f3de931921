//===- Disassembler.cpp - Commands as text --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Printing.h"
#include "U85Stream.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using namespace ethosu::u85;
using llvm::formatv;
using llvm::raw_ostream;
using llvm::StringRef;

constexpr llvm::StringLiteral kindNames[] = {
    "conv",         "depthwise", "matmul",     "max_pool", "min_pool",
    "average_pool", "sum_pool",  "reduce_sum", "rescale",  "argmax_x",
    "argmax_y",     "bilinear",  "replicate",  "nearest",  "leaky_relu",
    "abs",          "clz",       "not",        "mul",      "add",
    "sub",          "min",       "max",        "shr",      "shl",
    "lsr",          "div",       "eq",         "ne",       "ge",
    "gt",           "and",       "or",         "xor",      "and_not"};
static_assert(std::size(kindNames) == size_t(OperationKind::AndNot) + 1);

StringRef u85::getMnemonic(const Command &command) {
  return std::visit(llvm::makeVisitor(
                        [](const KernelOperation &op) -> StringRef {
                          return kindNames[unsigned(op.kind)];
                        },
                        [](const Dma &dma) -> StringRef {
                          return dma.source.isIndexed        ? "gather"
                                 : dma.destination.isIndexed ? "scatter"
                                                             : "dma";
                        },
                        [](KernelWait) -> StringRef { return "kernel_wait"; },
                        [](DmaWait) -> StringRef { return "dma_wait"; },
                        [](Branch branch) -> StringRef {
                          return branch.isConditional ? "branch_if" : "branch";
                        }),
                    command);
}

static std::string toString(const Span &span) {
  return sim::toString(span, "table");
}

//===----------------------------------------------------------------------===//
// Kernel operations
//===----------------------------------------------------------------------===//

static void printOperand(raw_ostream &os, StringRef name,
                         const Operand &operand,
                         const llvm::Twine &withoutStorage) {
  if (operand.isInMemory())
    return printMap(os, name, operand);
  os << formatv(" {0}({1}x{2}{3} ", name, toString(operand.shape),
                operand.isSigned ? "i" : "u", 8 * operand.elementBytes);
  if (operand.isChained())
    os << "chain" << operand.buffer;
  else
    os << withoutStorage;
  if (operand.zeroPoint)
    os << " zp=" << operand.zeroPoint;
  os << ")";
}

static void printOperands(raw_ostream &os, const KernelOperation &op) {
  for (const Operand *input : op.getInputs())
    printOperand(os, input == &op.ifm ? "ifm" : "ifm2", *input,
                 "scalar=" + llvm::Twine(op.scalar));
  printOperand(os, "ofm", op.ofm,
               op.accumulators.areWithheld ? "withheld" : "dropped");
  constexpr llvm::StringLiteral axes = "hwc";
  if (auto [outer, middle, inner] = op.axisOrder; op.axisOrder != naturalOrder)
    os << " transpose=" << axes[outer] << axes[middle] << axes[inner];
  if (op.reversedAxis)
    os << " reverse=" << axes[*op.reversedAxis];
}

std::string u85::describeRounding(const RoundedScale &scale) {
  StringRef name =
      pickName(scale.rounding, {"double", "natural", "double_upward",
                                "symmetric", "toward_zero", "floor"});
  return scale.headroom ? (name + "+" + llvm::Twine(scale.headroom)).str()
                        : name.str();
}

StringRef u85::getName(TableKind table) {
  return pickName(table, {"", "u8", "", "", "i8", "i8_to_i16", "", "i8_to_i32",
                          "i16", "i16_to_i32", "tanh", "sigmoid"});
}

static void printInputScale(raw_ostream &os, StringRef name,
                            const RoundedScale &scale) {
  if (Scale(scale) == Scale())
    return;
  os << formatv(" {0}={1},{2}", name, toString(scale), describeRounding(scale));
}

static void printAccumulation(raw_ostream &os, const KernelOperation &op) {
  if (op.readsIfm())
    printWindow(os, op.window, op.padding, op.upscale, op.traversal);
  for (auto [decoder, stream] : llvm::enumerate(op.weights))
    os << (decoder ? "," : " weights=") << toString(stream);
  if (op.hasFastWeights)
    os << " fast";
  if (op.hasSparseWeights)
    os << " sparse";
  if (op.accumulators.bits == 48)
    os << " acc48";
  os << pickName(op.accumulators.start, {"", " start=kept", " start=ifm2"});
}

static void printOutputStage(raw_ostream &os, const KernelOperation &op) {
  if (op.scales)
    os << " scales=" << toString(*op.scales);
  else
    os << " scale=" << toString(op.ofmScale);
  os << " round=" << describeRounding(op.ofmScale);
  if (op.isClamped)
    os << formatv(" clamp={0}..{1}", op.activationMin, op.activationMax);
  if (op.table != TableKind::None)
    os << formatv(" table={0},{1}", op.tableSlot, getName(op.table));
}

static void printCommand(raw_ostream &os, const KernelOperation &op) {
  printOperands(os, op);
  if (isWindowed(op.kind))
    printAccumulation(os, op);
  if (isResize(op.kind))
    for (auto [axis, sampling] : llvm::enumerate(op.sampling))
      os << formatv(" {0}=({1}+{2}i)/{3}", axis ? "x" : "y", sampling.offset,
                    sampling.step, sampling.divisor);
  printInputScale(os, "ifm_scale", op.ifmScale);
  printInputScale(os, "ifm2_scale", op.ifm2Scale);
  if (!op.accumulators.areWithheld)
    printOutputStage(os, op);
  os << formatv(" block={0} micro={1} blockdep={2}", toString(op.block),
                toString(op.microBlock), op.blockDependency);
}

//===----------------------------------------------------------------------===//
// Other commands
//===----------------------------------------------------------------------===//

static void printSide(raw_ostream &os, const Dma &dma, const Dma::Side &side) {
  os << " " << toString(Span{side.region, side.offset, dma.length});
  if (dma.rank > 1 || side.isIndexed)
    os << " stride=" << side.runStride;
  if (dma.rank > 2)
    os << "," << side.planeStride;
}

static void printCommand(raw_ostream &os, const Dma &dma) {
  printSide(os, dma, dma.source);
  os << " ->";
  printSide(os, dma, dma.destination);
  if (dma.rank > 1)
    os << " runs=" << dma.numRuns;
  if (dma.rank > 2)
    os << " planes=" << dma.numPlanes;
  if (dma.isIndexed())
    os << formatv(" indices=r{0}+{1} largest={2}", dma.indices.region,
                  dma.indices.offset, dma.indices.largest);
  if (dma.indices.planeGap)
    os << " gap=" << dma.indices.planeGap;
}

void u85::disassemble(const CommandList &stream, raw_ostream &os) {
  auto print = llvm::makeVisitor(
      [&](const KernelOperation &op) { printCommand(os, op); },
      [&](const Dma &dma) { printCommand(os, dma); },
      [&](Branch branch) {
        if (branch.target == stream.commands.size())
          os << " stop";
        else
          os << " " << stream.positions[branch.target];
      },
      [&](auto wait) { os << " " << wait.count; });
  for (auto [command, word] :
       llvm::zip_equal(stream.commands, stream.positions)) {
    os << formatv("{0,6}  {1,-12}", word, getMnemonic(command));
    std::visit(print, command);
    os << "\n";
  }
}
