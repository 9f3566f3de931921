//===- Chains.cpp - Which ops a U85 can chain -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U85/Model/U85Target.h"
#include "Forms.h"
#include "U85Backend.h"

using namespace mlir;
using namespace ethosu;
using u85::U85Backend;

/// A copy is there to store its result, so it has no place in a chain.
static bool isCopy(Operation *op) {
  auto identity = dyn_cast<IdentityOp>(op);
  return identity && identity.isCopy();
}

static bool canStartChain(Operation *op) {
  return !isa<RescaleOp, SampleOp, RowGatherOp, RowScatterOp>(op) &&
         !isCopy(op);
}

/// Whether Arm's compiler is known to chain ops like `op` in every way.
static bool isChainedByArm(Operation *op) {
  if (auto binary = dyn_cast<BinaryElementwiseOp>(op))
    return llvm::is_contained(
        {BinaryKind::Add, BinaryKind::Sub, BinaryKind::Mul}, binary.getKind());
  return isa<ConvolutionOpInterface, ScaledAddOp, IdentityOp>(op);
}

/// Whether the table memory holds the tables of all of `ops` at once, wherever
/// the earlier ones happen to lie.
static bool haveRoomForTables(ArrayRef<ComputeOpInterface> ops) {
  unsigned numTables = 0;
  bool areAllSmall = true;
  for (ComputeOpInterface op : ops) {
    if (op.getOutput().activation == hw::Activation::None && !isa<LookupOp>(op))
      continue;
    ++numTables;
    areAllSmall &= getBits(op->getResult(0)) == 8;
  }
  return numTables <= 1 || areAllSmall;
}

bool U85Backend::canChain(ArrayRef<ComputeOpInterface> chain,
                          ComputeOpInterface link) const {
  if (chain.size() > U85Target::numChainingBuffers ||
      !canStartChain(chain.front()) || !ethosu::isElementwise(link) ||
      isCopy(link))
    return false;
  ComputeOpInterface last = chain.back();
  if (!allowsExtensions() && !(isChainedByArm(last) && isChainedByArm(link)))
    return false;
  // A chaining buffer is read with the type that it was written with.
  if (link.getInputFormat(0).getIsUnsigned() != last.getOutput().isUnsigned)
    return false;

  SmallVector<ComputeOpInterface, 4> ops(chain);
  ops.push_back(link);
  unsigned numMaps = 0;
  for (ComputeOpInterface op : ops)
    for (OpOperand &input : op->getOpOperands().take_front(op.getNumInputs()))
      numMaps += !isScalar(input);
  // Each link has one input that is chained.
  return numMaps - chain.size() <= U85Target::mostChainInputs &&
         haveRoomForTables(ops);
}
