//===- Legalizer.cpp - What the front ends have in common -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Legalizer.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/EthosU/MovementOps.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;

/// In the order of the bits of `Types`.
static constexpr StringLiteral typeNames[] = {
    "int4",  "int8",  "uint8", "int16", "uint16",
    "int32", "int48", "int64", "bool",  "float32"};

unsigned ethosu::classifyType(Type storage) {
  const StringLiteral *name = llvm::find(typeNames, describeStorage(storage));
  return name == std::end(typeNames) ? 0 : 1 << (name - typeNames);
}

std::string ethosu::describeTypes(unsigned types) {
  SmallVector<StringRef> names;
  for (auto [bit, name] : llvm::enumerate(typeNames))
    if (types & (1 << bit))
      names.push_back(name);
  StringRef last = names.pop_back_val();
  return names.empty() ? last.str()
                       : llvm::join(names, ", ") + " or " + last.str();
}

Legalizer::Legalizer(OpBuilder &builder, Location loc) : Emitter(builder, loc) {
  if (Block::iterator point = builder.getInsertionPoint();
      point != builder.getBlock()->begin())
    previous = &*std::prev(point);
}

bool Legalizer::requireStorage(Type storage, unsigned types, StringRef role) {
  if (!(classifyType(storage) & types))
    refuse("its {0} is {1}; {2} {3}", role, describeStorage(storage),
           isa<FloatType>(storage) ? "quantise it to" : "make it",
           describeTypes(types));
  return !hasRefused();
}

llvm::iterator_range<Block::iterator> Legalizer::getEmitted() {
  OpBuilder &builder = getBuilder();
  return {previous ? std::next(previous->getIterator())
                   : builder.getBlock()->begin(),
          builder.getInsertionPoint()};
}

bool Legalizer::hasEmittedWork() {
  return llvm::any_of(getEmitted(), [](Operation &op) {
    return isa<EthosUDialect>(op.getDialect()) && !isa<ConstantOp, ViewOp>(op);
  });
}

void Legalizer::eraseStores() {
  for (Operation &op : llvm::make_early_inc_range(getEmitted()))
    if (isa<StoreStateOp>(op))
      op.erase();
}

void Legalizer::requireVerified() {
  // The verifiers know limits that no model from a converter comes near.
  ScopedDiagnosticHandler handler(
      getLoc().getContext(), [&](Diagnostic &error) {
        refuse("the compiler cannot express its arithmetic ({0}); change its "
               "quantisation",
               error.str());
      });
  for (Operation &op : getEmitted())
    if (hasRefused() || failed(verify(&op)))
      return;
}

void Legalizer::requireRunnable(const Backend &backend,
                                ArrayRef<Value> results) {
  if (hasRefused())
    return;
  DenseSet<Value> needed(results.begin(), results.end());
  for (Operation &op : llvm::reverse(getEmitted())) {
    if (op.getNumResults() != 0 && !needed.contains(op.getResult(0)))
      continue;
    needed.insert_range(op.getOperands());
    if (std::optional<std::string> reason = backend.findRefusal(&op))
      refuse("{0}", *reason);
  }
}
