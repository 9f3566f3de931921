//===- Extensions.cpp - What goes beyond Arm's compiler -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Printing.h"
#include "Backend/Common/Simulator/Settings.h"
#include "U85Stream.h"

using namespace ethosu;
using namespace ethosu::u85;
using llvm::StringRef;

static StringRef getFamily(OperationKind kind) {
  if (isWindowed(kind))
    return isPool(kind) ? "pool" : "product";
  return isResize(kind) ? "resize" : "elementwise";
}

static std::string describeType(const Operand &operand) {
  return llvm::formatv("{0}{1}", operand.isSigned ? "i" : "u",
                       8 * operand.elementBytes);
}

static StringRef describeScale(const KernelOperation &op) {
  if (op.scales || op.ofmScale.multiplier == 0)
    return "per-channel";
  if (op.ofmScale.multiplier == uint64_t(1) << op.ofmScale.shift)
    return "unit";
  return op.ofmScale.multiplier == 1 ? "shift" : "multiplier";
}

static void addArithmetic(ExtensionFinder &finder, const KernelOperation &op) {
  StringRef kind = getMnemonic(op), family = getFamily(op.kind);
  unsigned bits = isWindowed(op.kind) ? op.accumulators.bits : 32;
  finder.add("types {0} {1} -> {2} {3}", kind,
             describeType(*op.getInputs().front()), describeType(op.ofm), bits);
  for (auto [name, scale] :
       {std::pair("ifm_scale", op.ifmScale), {"ifm2_scale", op.ifm2Scale}})
    if (Scale(scale) != Scale())
      finder.add("{0} {1} {2} {3}", name, kind, describeType(op.ifm),
                 describeRounding(scale));
  if (op.accumulators.areWithheld)
    return;
  finder.add("scale {0} {1} {2}", kind, describeScale(op), bits);
  finder.add("rounding {0} {1} {2}", kind, describeRounding(op.ofmScale), bits);
  if (op.table != TableKind::None)
    finder.add("table {0} {1}", family, getName(op.table));
  if (!op.isClamped)
    finder.add("unclamped {0} {1}", family, describeType(op.ofm));
}

static void addGeometry(ExtensionFinder &finder, const KernelOperation &op) {
  StringRef kind = getMnemonic(op), family = getFamily(op.kind);
  if (isWindowed(op.kind) && op.readsIfm())
    finder.addWindow(kind, op.window, op.padding, op.traversal,
                     op.upscale == Upscale::None ? "" : "upscale");
  constexpr llvm::StringLiteral axes = "hwc";
  if (auto [outer, middle, inner] = op.axisOrder; op.axisOrder != naturalOrder)
    finder.add("transpose {0} {1}{2}{3}", family, axes[outer], axes[middle],
               axes[inner]);
  if (op.reversedAxis)
    finder.add("reverse {0} {1}", family, axes[*op.reversedAxis]);
  if (isWindowed(op.kind) && !op.startsFrom(Accumulators::Start::Reset))
    finder.add("start {0} {1}", family,
               pickName(op.accumulators.start, {"", "kept", "ifm2"}));
  if (isResize(op.kind) && !(op.sampling[0].step && op.sampling[1].step))
    finder.add("resize step 0");
  if (op.block.depth % brickDepth)
    finder.add("block {0} part-of-a-brick", kind);
}

static void addOperand(ExtensionFinder &finder, const KernelOperation &op,
                       StringRef role, const Operand &operand) {
  StringRef kind = getMnemonic(op), family = getFamily(op.kind);
  bool isInput = &operand != &op.ofm;
  if (operand.zeroPoint)
    finder.add("zero-point {0} {1} {2}", kind, role, describeType(operand));
  if (!operand.isInMemory())
    return finder.add("storage {0} {1} {2}", kind, role,
                      operand.isChained()           ? "chain"
                      : isInput                     ? "scalar"
                      : op.accumulators.areWithheld ? "withheld"
                                                    : "dropped");
  finder.addPlace(family, role, operand);
  if (isInput && op.ofm.isInMemory() && operand.region == op.ofm.region &&
      operand.bases[0] == op.ofm.bases[0])
    finder.add("in-place {0} {1}", family, role);
  if (std::string axes = describeBroadcast(operand.shape, op.ofm.shape);
      isElementwise(op.kind) && !op.isReoriented() && !axes.empty())
    finder.add("broadcast {0} {1}", role, axes);
}

static void addCopy(ExtensionFinder &finder, const Dma &dma) {
  if (dma.isIndexed())
    return finder.add(
        "{0}{1}{2}{3}", getMnemonic(dma), dma.rank > 1 ? " runs" : "",
        dma.rank > 2 ? " planes" : "", dma.indices.planeGap ? " gap" : "");
  finder.add("dma to-{0} {1}",
             dma.destination.region == tableRegion ? "table" : "memory",
             describeAlignment(
                 {dma.source.offset, dma.destination.offset, dma.length}));
}

static bool followsReoriented(const CommandList &stream, size_t index) {
  while (index-- > 0)
    if (const auto *op = std::get_if<KernelOperation>(&stream.commands[index]))
      return op->isReoriented();
  return false;
}

std::vector<std::string> u85::findExtensions(const CommandList &stream,
                                             size_t index) {
  static const llvm::StringSet<> proven = readSettings(
#include "Backend/U85/Simulator/ProvenSettings.txt.inc"
  );
  ExtensionFinder finder(proven);
  const Command &command = stream.commands[index];
  std::visit(
      llvm::makeVisitor(
          [&](const KernelOperation &op) {
            addArithmetic(finder, op);
            addGeometry(finder, op);
            for (const Operand *input : op.getInputs())
              addOperand(finder, op, input == &op.ifm ? "ifm" : "ifm2", *input);
            addOperand(finder, op, "ofm", op.ofm);
            if (op.blockDependency > 0 && followsReoriented(stream, index))
              finder.add("blockdep after reoriented");
          },
          [&](const Dma &dma) { addCopy(finder, dma); },
          [&](Branch) { finder.add("{0}", getMnemonic(command)); },
          [&](auto wait) {
            finder.add("wait {0} {1}", getMnemonic(command), wait.count);
          }),
      command);
  return std::move(finder.extensions);
}
