//===- Identities.cpp - Fuse identities into their neighbours -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Simplify.h"
#include "Transforms/Utils/WindowCall.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::simplify;

static bool isBuiltIn(const OutputStage &stage) {
  return stage.activation != hw::Activation::None && !stage.table;
}

/// `first`, and then an identity that only moves and clamps its values.
static std::optional<Output> composeClamps(const Output &first, IdentityOp op) {
  Output output = getOutput(op);
  OutputStage &stage = output.stage;
  if (!isOne(op.getScale()) || first.stage.table ||
      first.stage.isUnsigned != op.getInput().getIsUnsigned())
    return std::nullopt;
  // Tanh and sigmoid come before the zero point and the clamp.
  if (isBuiltIn(stage) && first.bits != 32)
    return std::nullopt;
  if (isBuiltIn(first.stage)) {
    if (stage.activation != hw::Activation::None || output.bits != 16 ||
        stage.isUnsigned)
      return std::nullopt;
    stage.activation = first.stage.activation;
  }

  IntRange type =
      IntRange::get(stage.getClampedBits(output.bits), stage.isUnsigned);
  int64_t offset = stage.zeroPoint - op.getInput().getZeroPoint();
  if (!type.contains(first.stage.zeroPoint + offset))
    return std::nullopt;
  IntRange inner = first.stage.getClamp(first.bits);
  IntRange outer = stage.getClamp(output.bits);
  auto getLimit = [&](int64_t limit,
                      int64_t implied) -> std::optional<int32_t> {
    limit = std::clamp(limit + offset, outer.min, outer.max);
    return limit == implied ? std::nullopt : std::optional(int32_t(limit));
  };
  stage.min = getLimit(inner.min, type.min);
  stage.max = getLimit(inner.max, type.max);
  stage.zeroPoint = first.stage.zeroPoint + offset;
  stage.rounding = first.stage.rounding;
  return output;
}

/// The 8-bit `first`, and then any identity, as a table.
static Output composeTables(const Output &first, IdentityOp op, Emitter &emit) {
  Output second = getOutput(op), output{second.bits, first.stage};
  Operand input = getInput(op);
  int64_t least = IntRange::get(8, first.stage.isUnsigned).min;
  Output lookUp{8, {.isUnsigned = least == 0, .table = first.stage.table}};
  SmallVector<int64_t, 256> entries;
  for (int64_t value = least; value < least + 256; ++value)
    entries.push_back(
        evaluate(decode(evaluate(value, {}, lookUp), input) - input.zeroPoint,
                 op.getScale(), second));
  OutputStage &stage = output.stage;
  stage.setTable(emit.table(output.bits, entries));
  if (output.bits == 32 && stage.isUnsigned) {
    // A table of 32-bit entries has a signed index.
    IntRange clamp = stage.getClamp(32);
    stage.isUnsigned = false;
    stage.zeroPoint -= 128;
    stage.min = clamp.min - 128;
    stage.max = clamp.max - 128;
  }
  return output;
}

/// The output with which the producer of `source` would do `op` as well.
static std::optional<Output> getFusedOutput(Value source, IdentityOp op,
                                            Rewriter &emit) {
  auto producer = source ? source.getDefiningOp<ComputeOpInterface>() : nullptr;
  Output second = getOutput(op);
  unsigned clampedBits = second.stage.getClampedBits(second.bits);
  if (!producer || !isa<ScaledOpInterface>(*producer) || clampedBits > 16)
    return std::nullopt;
  Output first = getOutput(producer);
  if (std::optional<Output> output = composeClamps(first, op);
      output && emit.backend.canProduce(producer, *output))
    return output;
  // A table keeps the signedness of `first`, so it can stand in for a change.
  if (first.bits == 8 && clampedBits == 8 &&
      emit.backend.canProduce(producer, {second.bits, first.stage}))
    return composeTables(first, op, emit);
  return std::nullopt;
}

static Value fuseIntoProducer(IdentityOp op, Rewriter &emit) {
  Value source = getSoleSource(op.getIfm());
  std::optional<Output> output = getFusedOutput(source, op, emit);
  if (!output)
    return {};
  auto producer = source.getDefiningOp<ComputeOpInterface>();
  emit.base.setInsertionPoint(producer);
  Operation *fused = rebuild(emit, cast<ScaledOpInterface>(*producer), *output);
  if (hasNoOverflow(producer) &&
      (output->stage.zeroPoint == producer.getOutput().zeroPoint ||
       hasNoOverflow(op)))
    assumeNoOverflow(fused->getResult(0));
  emit.base.setInsertionPoint(op);
  return repeatViews(emit, op.getIfm(), fused->getResult(0));
}

static bool fitsAsImage(Value value, const hw::Limits &limits) {
  return isImage(value) && *llvm::max_element(getShape(value)) <= limits.extent;
}

/// Gives each piece of an assembly its own identity, if most of them then fuse.
static Value distributeOverPieces(IdentityOp op, Rewriter &emit) {
  Value source = getSoleSource(op.getIfm());
  auto assemble = source ? source.getDefiningOp<AssembleOp>() : nullptr;
  if (!assemble || getNumElements(source) > getNumElements(op))
    return {};
  int64_t fused = 0;
  for (Value piece : assemble.getPieces()) {
    if (getFusedOutput(getSoleSource(piece), op, emit))
      fused += getNumElements(piece);
    else if (isImage(op) && !fitsAsImage(piece, emit.limits))
      return {};
  }
  if (2 * fused < getNumElements(source))
    return {};

  SmallVector<Piece> pieces;
  for (auto [index, piece] : llvm::enumerate(assemble.getPieces()))
    pieces.push_back({rebuild(emit, op, piece, getShape(piece))->getResult(0),
                      assemble.getMap(index)});
  return repeatViews(emit, op.getIfm(),
                     emit.assemble(getShape(source), pieces));
}

/// A change between int8 and uint8 is just another way to read the same bits.
static Value absorbConversion(WindowOpInterface op, Rewriter &emit) {
  Value source = getSoleSource(op->getOperand(0));
  auto identity = source ? source.getDefiningOp<IdentityOp>() : nullptr;
  if (!identity || getBits(source) != 8 || getBits(identity.getIfm()) != 8)
    return {};
  Operand from = getInput(identity), to = getInput(op);
  int64_t offset = getRange(to).min - getRange(from).min;
  OutputStage stage = identity.getOutput();
  IntRange clamp = stage.getClamp(8);
  if (!isOne(identity.getScale()) || stage.table ||
      stage.zeroPoint - from.zeroPoint != offset ||
      clamp.min != getRange(to).min || clamp.max != getRange(to).max)
    return {};
  Operand reread{from.value, static_cast<int32_t>(to.zeroPoint - offset),
                 from.isUnsigned};
  if (!emit.backend.canRead(op, reread))
    return {};
  reread.value = repeatViews(emit, to.value, from.value);
  WindowCall call(op);
  call.input = reread;
  return call.emit(emit);
}

/// The number of elements that are read from `value`.
static int64_t countReads(Value value) {
  int64_t count = 0;
  for (Operation *user : value.getUsers())
    count += isa<ViewOp>(user) ? countReads(user->getResult(0))
                               : getNumElements(value);
  return count;
}

/// Scattered elements that are read more than once are best gathered once.
static bool savesGathering(IdentityOp op) {
  auto view = op.getIfm().getDefiningOp<ViewOp>();
  if (!view || view.isReshape() || ConstantView::get(view))
    return false;
  IndexMap map = view.getMap();
  return !map.getAxes().empty() && map.getAxes().back().stride != 1 &&
         countReads(op) > getNumElements(op);
}

static Value removeCopy(IdentityOp op, Rewriter &) {
  // Between two ops of the host, it is what makes a second tensor.
  bool staysInside = isEthosUOp(op.getIfm().getDefiningOp()) ||
                     llvm::all_of(op->getUsers(), isEthosUOp);
  return op.isCopy() && staysInside && !savesGathering(op) ? op.getIfm()
                                                           : Value();
}

void simplify::populateIdentityPatterns(RewriteSet &patterns) {
  patterns.add("remove-copy", removeCopy);
  patterns.add("fuse-into-producer", fuseIntoProducer);
  patterns.add("distribute-over-pieces", distributeOverPieces);
  patterns.add("absorb-conversion", absorbConversion);
}
