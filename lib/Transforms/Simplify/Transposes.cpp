//===- Transposes.cpp - Cancel transposes across elementwise ops ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Connected elementwise ops can work in any order of their axes, if it is the
// same for all. They take the order in which the fewest bytes are reordered on
// the way in and out.
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/Constants.h"
#include "Simplify.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace ethosu;

using Permutation = SmallVector<int64_t>;

/// Whether `map` visits its target out of order, which takes a copy.
static bool reorders(const IndexMap &map) {
  SmallVector<int64_t> strides;
  for (IndexMap::Axis axis : map.getAxes())
    if (axis.stride != 0)
      strides.push_back(-std::abs(axis.stride));
  return !llvm::is_sorted(strides);
}

/// How many copies it takes to read `outer` of `inner` of a tensor.
static int64_t countCopies(const IndexMap &outer, const IndexMap &inner) {
  if (std::optional<IndexMap> map = outer.then(inner))
    return reorders(*map);
  return reorders(outer) + reorders(inner);
}

/// The transpose after which `view` would read its source in order. Axes of
/// size 1 stay in their places, and so a batch of 1 stays first.
static std::optional<Permutation> getSourceOrder(ViewOp view) {
  std::optional<SmallVector<int64_t>> strides =
      view.getMap().getStrides(getShape(view));
  if (!strides || !reorders(view.getMap()))
    return std::nullopt;
  auto order = llvm::to_vector(llvm::seq(std::ssize(*strides)));
  auto places = llvm::filter_to_vector(
      order, [&](int64_t axis) { return (*strides)[axis] != 0; });
  auto sorted = places;
  std::ranges::sort(sorted, {},
                    [&](int64_t axis) { return -std::abs((*strides)[axis]); });
  for (auto [place, axis] : llvm::zip_equal(places, sorted))
    order[place] = axis;
  return Permutation(order);
}

namespace {
/// Elementwise ops of one block that use each other.
class Group {
public:
  explicit Group(Operation *seed);

  ArrayRef<Operation *> getOps() const { return ops.getArrayRef(); }
  bool readsViewOfView() const {
    return llvm::any_of(inputs, [](Value input) {
      auto view = input.getDefiningOp<ViewOp>();
      return view && view.getSource().getDefiningOp<ViewOp>();
    });
  }
  /// Returns whether it found a better order, and replaced the ops.
  bool improve(RewriterBase &rewriter, const RewriteSet &patterns);

private:
  int64_t getSavedBytes(const Permutation &order);
  void transpose(const Permutation &order, RewriterBase &rewriter);

  llvm::SetVector<Operation *> ops;
  /// From outside, but for constants, which can be stored in any order.
  llvm::SetVector<Value> inputs;
};
} // namespace

Group::Group(Operation *seed) {
  auto join = [&](Operation *op) {
    bool belongs = isa_and_present<PointwiseOpInterface>(op) &&
                   op->getBlock() == seed->getBlock();
    if (belongs)
      ops.insert(op);
    return belongs;
  };
  join(seed);
  // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
  for (size_t i = 0; i < ops.size(); ++i) {
    for (Value input : ops[i]->getOperands())
      if (!join(input.getDefiningOp()) && !ConstantView::get(input))
        inputs.insert(input);
    llvm::for_each(ops[i]->getUsers(), join);
  }
}

int64_t Group::getSavedBytes(const Permutation &order) {
  auto isInside = [&](Operation *op) { return ops.contains(op); };
  int64_t saved = 0;
  for (Value input : inputs) {
    auto view = input.getDefiningOp<ViewOp>();
    IndexMap map =
        view ? view.getMap() : IndexMap::getIdentity(getNumElements(input));
    bool goesAway = reorders(map) && llvm::all_of(input.getUsers(), isInside);
    saved += getNumBytes(input) *
             (goesAway -
              countCopies(IndexMap::getTranspose(getShape(input), order), map));
  }
  for (Operation *op : ops) {
    Value result = op->getResult(0);
    IndexMap back = *IndexMap::getTranspose(getShape(result), order).invert();
    bool isRestored = false;
    for (Operation *user : result.getUsers()) {
      if (auto view = dyn_cast<ViewOp>(user))
        saved += getNumBytes(view) *
                 (reorders(view.getMap()) - countCopies(view.getMap(), back));
      else
        isRestored |= !isInside(user);
    }
    if (isRestored && reorders(back))
      saved -= getNumBytes(result);
  }
  return saved;
}

void Group::transpose(const Permutation &order, RewriterBase &rewriter) {
  Permutation inverse(order.size());
  for (auto [place, axis] : llvm::enumerate(order))
    inverse[axis] = place;
  for (Operation *op : ops) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value input) {
      return emit.transpose(input, order);
    });
    auto shape = llvm::map_to_vector(
        order, [&](int64_t axis) { return getShape(op->getResult(0))[axis]; });
    Operation *moved = rebuild(emit, op, operands,
                               getTensorType(op->getResult(0)).clone(shape));
    rewriter.replaceOp(op, emit.transpose(moved->getResult(0), inverse));
  }
}

bool Group::improve(RewriterBase &rewriter, const RewriteSet &patterns) {
  for (Value input : inputs) {
    auto view = input.getDefiningOp<ViewOp>();
    std::optional<Permutation> order =
        view ? getSourceOrder(view) : std::nullopt;
    if (order && getSavedBytes(*order) > 0) {
      patterns.log(simplify::transposeName, ops.front());
      transpose(*order, rewriter);
      return true;
    }
  }
  return false;
}

int64_t simplify::countReorderedBytes(ModuleOp module) {
  int64_t bytes = 0;
  module.walk([&](ViewOp view) {
    if (reorders(view.getMap()) && !ConstantView::get(view))
      bytes += getNumBytes(view);
  });
  return bytes;
}

bool simplify::cancelTransposes(ModuleOp module, const RewriteSet &patterns) {
  AnnotationMover mover;
  IRRewriter rewriter(module.getContext(), &mover);
  llvm::DenseSet<Operation *> seen;
  bool changed = false;
  for (Operation *op : collectEthosUOps(module)) {
    if (seen.contains(op) || !isa_and_present<PointwiseOpInterface>(op))
      continue;
    Group group(op);
    seen.insert_range(group.getOps());
    // After a neighbour has changed, the views in between have to fold first.
    if (!changed || !group.readsViewOfView())
      changed |= group.improve(rewriter, patterns);
  }
  return changed;
}
