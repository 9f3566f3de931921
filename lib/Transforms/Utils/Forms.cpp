//===- Forms.cpp - Chooses among exact forms by their cycles --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Annotations.h"
#include "Rewrite.h"

using namespace mlir;
using namespace ethosu;

/// A later form must take less than this share of the cycles. An estimate sees
/// neither cascades nor the ops around, so a smaller gain may not come true.
constexpr double clearGain = 0.95;

/// The driver does not hear of its ops.
static Candidate buildApart(OpBuilder &builder, Rewriter::Form form) {
  OpBuilder::InsertionGuard guard(builder);
  OpBuilder::Listener *listener = builder.getListener();
  Candidate candidate;
  builder.setListener(nullptr);
  builder.setInsertionPointToStart(candidate.ops.get());
  candidate.result = form();
  builder.setListener(listener);
  return candidate;
}

static NamedAttrList getTriedPatterns(Operation *op) {
  return op->getAttrOfType<DictionaryAttr>(keptFormAttrName);
}

Value Rewriter::choose(ArrayRef<Form> forms, bool mayStay) {
  SmallVector<Candidate> candidates;
  for (Form form : forms)
    if (Candidate candidate = buildApart(base, form); candidate.result)
      candidates.push_back(std::move(candidate));
  if (candidates.empty())
    return {};

  Operation *op = choice->op;
  Candidate *best = &candidates.front();
  double least = INFINITY;
  if (mayStay) {
    // The trial of the op as it is must not come back here.
    NamedAttrList tried = getTriedPatterns(op);
    tried.set(choice->pattern, base.getUnitAttr());
    op->setDiscardableAttr(keptFormAttrName,
                           tried.getDictionary(op->getContext()));
    best = nullptr;
    least = choice->estimate(
        op, buildApart(base, [&] { return base.clone(*op)->getResult(0); }));
  }
  if (mayStay || candidates.size() > 1) {
    for (Candidate &candidate : candidates) {
      double cycles = choice->estimate(op, candidate);
      if (cycles < clearGain * least)
        std::tie(best, least) = std::pair(&candidate, cycles);
    }
  }
  if (!best)
    return {};
  for (Operation &part : llvm::make_early_inc_range(*best->ops)) {
    part.remove();
    base.insert(&part);
  }
  return best->result;
}

Value Rewriter::choose(ArrayRef<Form> forms) {
  assert(choice && choice->estimate && "only fitting chooses among forms");
  return choose(forms, /*mayStay=*/false);
}

Value Rewriter::improve(ArrayRef<Form> forms) {
  assert(choice && choice->estimate && "only fitting chooses among forms");
  if (getTriedPatterns(choice->op).get(choice->pattern))
    return {};
  return choose(forms, /*mayStay=*/true);
}
