//===- Disassembler.cpp - Commands as text --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Disassembler.h"

#include "Footprint.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::formatv;
using llvm::raw_ostream;
using llvm::StringRef;

/// Picks the name of `value` from those of its enumeration, in order.
static StringRef getName(auto value, std::initializer_list<StringRef> names) {
  return names.begin()[llvm::to_underlying(value)];
}

static StringRef getName(hw::Rounding rounding) {
  return getName(rounding, {"tfl", "truncate", "natural"});
}

StringRef u55::getMnemonic(const Command &command) {
  if (const auto *op = std::get_if<KernelOperation>(&command))
    return getName(op->kind, {"conv", "depthwise", "max_pool", "average_pool",
                              "reduce_sum", "mul", "add", "sub", "min", "max",
                              "shr", "shl", "leaky_relu", "abs", "clz"});
  if (std::holds_alternative<Dma>(command))
    return "dma";
  return std::holds_alternative<DmaWait>(command) ? "dma_wait" : "kernel_wait";
}

static std::string toString(hw::Shape shape) {
  return formatv("{0}x{1}x{2}", shape.height, shape.width, shape.depth);
}

static std::string toString(hw::Scale scale) {
  return formatv("{0}>>{1}", scale.multiplier, scale.shift);
}

static std::string toString(const hw::Span &span) {
  std::string region =
      span.region == shramRegion ? "shram" : "r" + llvm::utostr(span.region);
  return formatv("{0}[{1}:{2}]", region, span.offset,
                 span.offset + span.length);
}

static bool isDense(const hw::FeatureMap &map) {
  int64_t line = map.shape.width * map.elementBytes;
  if (map.layout == hw::Layout::NHWC)
    return map.strideX == map.shape.depth * map.elementBytes &&
           map.strideY == line * map.shape.depth;
  return map.strideC == line * brickDepth &&
         map.strideY ==
             line * int64_t(llvm::alignTo(map.shape.depth, brickDepth));
}

static void print(raw_ostream &os, StringRef name, const hw::FeatureMap &map) {
  bool isBricked = map.layout == hw::Layout::NHCWB16;
  os << formatv(" {0}({1}x{2}{3} {4} r{5}+{6}", name, toString(map.shape),
                map.isSigned ? "i" : "u", 8 * map.elementBytes,
                isBricked ? "nhcwb16" : "nhwc", map.region, map.bases[0]);
  if (!isDense(map))
    os << formatv(" stride_y={0} stride_{1}={2}", map.strideY,
                  isBricked ? "c" : "x", isBricked ? map.strideC : map.strideX);
  for (unsigned tile : {1, 2, 3}) {
    int64_t x = tile & 1 ? map.width0 : 0;
    int64_t y = tile < 2 ? 0 : tile & 1 ? map.height1 : map.height0;
    if (y < map.shape.height && x < map.shape.width)
      os << formatv(" from[{0},{1}]=+{2}", y, x, map.bases[tile]);
  }
  if (map.zeroPoint)
    os << " zp=" << map.zeroPoint;
  os << ")";
}

static void printWindow(raw_ostream &os, const KernelOperation &op) {
  const hw::Window &window = op.window;
  os << formatv(" kernel={0}x{1}", window.height, window.width);
  if (window.strideY != 1 || window.strideX != 1)
    os << formatv(" stride={0}x{1}", window.strideY, window.strideX);
  if (window.dilationY != 1 || window.dilationX != 1)
    os << formatv(" dilation={0}x{1}", window.dilationY, window.dilationX);
  if (!op.padding.isZero())
    os << formatv(" pad={0},{1},{2},{3}", op.padding.top, op.padding.left,
                  op.padding.bottom, op.padding.right);
  if (op.upscale != hw::Upscale::None)
    os << " upscale=" << getName(op.upscale, {"none", "nearest", "zeros"});
  if (op.traversal == hw::Traversal::PartKernelFirst)
    os << " part_kernel_first";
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
  print(os, "ifm", op.ifm);
  if (op.hasIfm2Tensor())
    print(os, "ifm2", op.ifm2);
  else if (op.scalar)
    os << formatv(" scalar({0} zp={1})", *op.scalar, op.ifm2.zeroPoint);
  if (op.reversed)
    os << " reversed";
  print(os, "ofm", op.ofm);
  if (!isElementwise(op.kind))
    printWindow(os, op);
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
