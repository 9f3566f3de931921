//===- Densify.cpp - Gives sparse constants their zeros -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sparse tensor is a tree with one level for each axis, and one more for each
// axis that is cut into blocks. A level is dense, or lists the indices that
// each node above it has. The stored values are the leaves, in order.
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Passes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace ethosu::tfl {
#define GEN_PASS_DEF_DENSIFY
#include "Transforms/TFL/Passes.h.inc"
} // namespace ethosu::tfl

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

namespace {
struct Level {
  /// The number of its indices, and the elements between two of them.
  int64_t extent = 0, stride = 0;
  bool isDense = true;
  /// Node `i` above has the `indices` from `segments[i]` to `segments[i + 1]`.
  SmallVector<int64_t> segments, indices;
};

struct DensifyPass : tfl::impl::DensifyBase<DensifyPass> {
  void runOnOperation() override;
};
} // namespace

/// A vector of the schema, which may stand alone in a table of `values`.
static SmallVector<int64_t> getList(DictionaryAttr table, StringRef field) {
  return llvm::TypeSwitch<Attribute, SmallVector<int64_t>>(
             table.contains(field) ? table.get(field)
                                   : UnitAttr::get(table.getContext()))
      .Case([](DictionaryAttr inner) { return getList(inner, "values"); })
      .Case([](DenseI32ArrayAttr list) {
        return SmallVector<int64_t>(list.asArrayRef());
      })
      // The schema's narrower lists are unsigned.
      .Case([](DenseI16ArrayAttr list) {
        return llvm::map_to_vector(list.asArrayRef(),
                                   [](uint16_t i) { return int64_t(i); });
      })
      .Case([](DenseI8ArrayAttr list) {
        return llvm::map_to_vector(list.asArrayRef(),
                                   [](uint8_t i) { return int64_t(i); });
      })
      .Default(SmallVector<int64_t>());
}

/// Nothing if `sparsity` does not describe a tensor of this shape.
static std::optional<SmallVector<Level>> getLevels(DictionaryAttr sparsity,
                                                   ArrayRef<int64_t> shape) {
  SmallVector<int64_t> order = getList(sparsity, "traversal_order");
  SmallVector<int64_t> blockedAxes = getList(sparsity, "block_map");
  auto tables = sparsity.getAs<ArrayAttr>("dim_metadata");
  int64_t rank = std::ssize(shape);
  if (!tables || tables.size() != order.size() ||
      order.size() != rank + blockedAxes.size() || !isPermutationVector(order))
    return std::nullopt;

  // They are listed by axis here, with the axes inside a block last.
  SmallVector<Level> levels(order.size());
  for (auto [axis, stride] : llvm::enumerate(computeSuffixProduct(shape)))
    levels[axis] = {shape[axis], stride};
  for (auto [axis, attr] : llvm::zip_equal(order, tables)) {
    auto table = dyn_cast<DictionaryAttr>(attr);
    if (!table)
      return std::nullopt;
    Level &level = levels[axis];
    auto format = table.getAs<StringAttr>("format");
    level.isDense = !format || format == "DENSE";
    level.segments = getList(table, "array_segments");
    level.indices = getList(table, "array_indices");
    if (axis < rank)
      continue;
    auto size = table.getAs<IntegerAttr>("dense_size");
    int64_t outer = blockedAxes[axis - rank];
    level.extent = size ? size.getValue().getSExtValue() : 0;
    if (outer < 0 || outer >= rank || level.extent <= 0 ||
        levels[outer].extent % level.extent != 0)
      return std::nullopt;
    level.stride = levels[outer].stride;
    levels[outer].extent /= level.extent;
    levels[outer].stride *= level.extent;
  }
  return applyPermutation(levels, order);
}

/// Calls `visit` with each leaf below `node`, and its place in the dense
/// tensor. Returns false if an index is out of range, or once `visit` does.
static bool forEachLeaf(ArrayRef<Level> levels, int64_t node, int64_t place,
                        function_ref<bool(int64_t, int64_t)> visit) {
  if (levels.empty())
    return visit(node, place);
  const Level &level = levels.front();
  int64_t begin = node * level.extent, end = begin + level.extent;
  if (!level.isDense) {
    if (node + 1 >= std::ssize(level.segments))
      return false;
    begin = level.segments[node];
    end = level.segments[node + 1];
    if (begin < 0 || end < begin || end > std::ssize(level.indices))
      return false;
  }
  return llvm::all_of(llvm::seq(begin, end), [&](int64_t child) {
    int64_t index = level.isDense ? child - begin : level.indices[child];
    return 0 <= index && index < level.extent &&
           forEachLeaf(levels.drop_front(), child, place + index * level.stride,
                       visit);
  });
}

static std::optional<std::vector<uint8_t>> getDenseBytes(ConstOp op) {
  RankedTensorType type = op.getType();
  auto sparsity =
      getTensorInfo(op).getFields().getAs<DictionaryAttr>("sparsity");
  std::optional<ArrayRef<uint8_t>> stored = getBytes(op.getValue());
  std::optional<int64_t> size = getByteSize(type);
  if (!sparsity || !stored || !size)
    return std::nullopt;
  std::optional<SmallVector<Level>> levels =
      getLevels(sparsity, type.getShape());

  std::vector<uint8_t> dense(*size);
  // An element may be narrower than a byte.
  int64_t width = *getByteSize(type.clone(8));
  int64_t step = std::min<int64_t>(width, 8);
  auto copy = [&](int64_t leaf, int64_t place) {
    if ((leaf + 1) * width > 8 * std::ssize(*stored))
      return false;
    for (int64_t bit = 0; bit < width; bit += step) {
      int64_t from = leaf * width + bit, to = place * width + bit;
      dense[to / 8] |= ((*stored)[from / 8] >> from % 8 & llvm::maxUIntN(step))
                       << to % 8;
    }
    return true;
  };
  if (!levels || !forEachLeaf(*levels, 0, 0, copy))
    return std::nullopt;
  return dense;
}

static TensorInfoAttr dropSparsity(TensorInfoAttr info) {
  NamedAttrList fields(info.getFields());
  fields.erase("sparsity");
  return TensorInfoAttr::get(
      info.getContext(), info.getName(), info.getShapeSignature(),
      info.getIsVariable(), info.getArenaOffset(), info.getQuantization(),
      fields.empty() ? nullptr : fields.getDictionary(info.getContext()));
}

static LogicalResult densify(ConstOp op) {
  std::optional<std::vector<uint8_t>> bytes = getDenseBytes(op);
  if (!bytes)
    return emitError(op.getLoc(), "the sparse constant's indices do not suit "
                                  "its shape and its data");
  OpBuilder builder(op);
  auto dense = ConstOp::create(builder, op.getLoc(), op.getType(), *bytes);
  setTensorInfo(dense, dropSparsity(getTensorInfo(op)));
  op.replaceAllUsesWith(dense.getOutput());
  op.erase();
  return success();
}

/// The result keeps its own name and quantisation.
static void foldDensifyOperator(OpaqueOp op) {
  if (op.getCustom() || op.getCode() != "DENSIFY" || op.getNumOperands() != 1 ||
      op.getNumResults() != 1)
    return;
  Value result = op.getResult(0);
  auto source = op.getOperand(0).getDefiningOp<ConstOp>();
  auto type = dyn_cast<RankedTensorType>(result.getType());
  if (!source || !type ||
      source.getValue().getType() != type.clone(getStorageType(result)))
    return;
  OpBuilder builder(op);
  auto constant =
      ConstOp::create(builder, op.getLoc(), type, source.getValue());
  setTensorInfo(constant, dropSparsity(getTensorInfo(result)));
  result.replaceAllUsesWith(constant);
  op.erase();
  if (source.use_empty())
    source.erase();
}

void DensifyPass::runOnOperation() {
  WalkResult result = getOperation().walk([](ConstOp op) -> WalkResult {
    return getTensorInfo(op).isSparse() ? densify(op) : success();
  });
  if (result.wasInterrupted())
    return signalPassFailure();
  getOperation().walk(foldDensifyOperator);
}
