//===- Graph.cpp - A network as the cascader sees it ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace ethosu;
using namespace ethosu::cascader;

int64_t Tensor::getPitch(hw::Layout layout) const {
  if (layout == hw::Layout::NHWC)
    return bytes / shape.height;
  return shape.width * llvm::alignTo(shape.depth, brickDepth) * elementBytes;
}

Access Access::getWhole(unsigned tensor, int64_t bytes) {
  return {tensor, {1, 1, bytes}, 1, 0, bytes, bytes};
}

Range Access::getHull(int64_t height) const {
  Range hull{offset, offset + elementBytes};
  for (int64_t reach : {(height - 1) * strideY, (shape.width - 1) * strideX,
                        (shape.depth - 1) * channelStep * elementBytes})
    (reach < 0 ? hull.begin : hull.end) += reach;
  return hull;
}

Range Access::getRows(Range outputRows) const {
  Range own = propagator[0].propagate(outputRows).range;
  int64_t first = own.begin * rowStep, last = (own.end - 1) * rowStep;
  return {firstRows.begin + std::min(first, last),
          firstRows.end + std::max(first, last)};
}

int64_t Access::countRowsToReach(Range rows, bool bottomUp) const {
  if (rowStep <= 0)
    return shape.height;
  int64_t lastEnd = firstRows.end + (shape.height - 1) * rowStep;
  return llvm::divideCeilSigned(
      bottomUp ? lastEnd - rows.begin : rows.end - firstRows.begin, rowStep);
}

int64_t Part::getGranule() const {
  int64_t height = getShape().height;
  if (!kernel || outputs.front().rowStep < 0)
    return height;
  return bandRows ? bandRows : kernel->rowGranule.value_or(height);
}

bool Part::canOverwrite(const Access &input) const {
  if (!kernel || !kernel->worksInPlace || !input.isOverwritable || bandRows)
    return false;
  auto getPattern = [](const Access &access) {
    return std::tie(access.shape, access.elementBytes, access.offset,
                    access.strideY, access.strideX, access.channelStep);
  };
  return getPattern(input) == getPattern(outputs.front());
}

namespace {
struct Use {
  const Part *part;
  Access *access;
  bool isWrite;
};
using Uses = llvm::SmallVector<Use, 3>;
} // namespace

static std::vector<Uses> collectUses(Graph &graph) {
  std::vector<Uses> uses(graph.tensors.size());
  for (Part &part : graph.parts) {
    for (Access &access : part.inputs)
      uses[access.tensor].push_back({&part, &access, false});
    for (Access &access : part.outputs)
      uses[access.tensor].push_back({&part, &access, true});
  }
  return uses;
}

/// Whether `part` may overwrite a tensor as it reads it. In a cascade it must
/// then wait for all other readers to finish, which would defeat striping. So
/// the NPU may have other readers only if every access has one row.
static bool isLastUse(const Part &part, const Uses &uses) {
  // Uses are in the order of their parts.
  if (uses.back().part != &part)
    return false;
  bool isOneRow = llvm::all_of(
      uses, [](const Use &use) { return use.access->shape.height == 1; });
  return llvm::all_of(uses, [&](const Use &use) {
    return use.part == &part ? part.canOverwrite(*use.access)
                             : use.isWrite || !use.part->kernel || isOneRow;
  });
}

static void findOwners(Graph &graph, llvm::ArrayRef<Uses> uses) {
  for (auto [index, tensor] : llvm::enumerate(graph.tensors))
    tensor.owner = index;
  auto staysInArena = [&](unsigned tensor) {
    return graph.hasCache && llvm::any_of(uses[tensor], [](const Use &use) {
             return !use.part->kernel;
           });
  };
  for (const Part &part : graph.parts) {
    if (!part.kernel)
      continue;
    const Access &output = part.outputs.front();
    Tensor &result = graph.tensors[output.tensor];
    // A piece of a larger tensor cannot take over an input's bytes. Nor can
    // state, which was written before and so has its bytes already.
    if (output.shape.getNumElements() * output.elementBytes != result.bytes ||
        uses[output.tensor].front().part != &part)
      continue;
    for (const Access &input : part.inputs) {
      const Tensor &source = graph.tensors[input.tensor];
      if (source.isPlanned() && result.isPlanned() &&
          source.bytes == result.bytes && isLastUse(part, uses[input.tensor]) &&
          staysInArena(input.tensor) == staysInArena(output.tensor)) {
        result.owner = source.owner;
        break;
      }
    }
  }
}

static bool fitsBricks(const Tensor &tensor, const Use &use) {
  const Access &access = *use.access;
  int64_t pixelBytes = tensor.shape.depth * tensor.elementBytes;
  int64_t within = access.offset % tensor.getPitch(hw::Layout::NHWC);
  int64_t firstChannel = within % pixelBytes / tensor.elementBytes;
  int64_t endChannel = firstChannel + access.shape.depth;
  if (access.elementBytes != tensor.elementBytes || access.channelStep != 1 ||
      (access.shape.width > 1 && access.strideX != pixelBytes) ||
      firstChannel % brickDepth != 0 || endChannel > tensor.shape.depth)
    return false;
  bool isFirstInput = use.access == use.part->inputs.begin();
  if (!isFirstInput && !use.part->kernel->hasOtherBricks)
    return false;
  // A write may spill into the unused lanes of its last brick.
  if (use.isWrite)
    return endChannel % brickDepth == 0 || endChannel == tensor.shape.depth;
  // Arm's compilers slice a second input only in NHWC.
  if (!isFirstInput)
    return access.shape.width == tensor.shape.width &&
           access.shape.depth == tensor.shape.depth;
  return use.part->kernel->readsBricks;
}

/// Gives `tensor` the longest rows that every access steps over whole.
static void deriveRows(Tensor &tensor, const Uses &uses) {
  int64_t rowBytes = tensor.bytes;
  for (const Use &use : uses)
    if (use.access->shape.height > 1)
      rowBytes = std::gcd(rowBytes, use.access->strideY);
  tensor.shape = {tensor.bytes / rowBytes, 1, rowBytes};

  for (const Use &use : uses) {
    Access &access = *use.access;
    Range first = access.getHull(1);
    access.firstRows = {first.begin / rowBytes,
                        llvm::divideCeilSigned(first.end, rowBytes)};
    access.bytes = access.getHull();
    access.rowStep = access.shape.height > 1 ? access.strideY / rowBytes : 1;
    tensor.isShared |= !use.part->kernel;
    tensor.allowsRing &= access.firstRows.size() == 1 && access.rowStep > 0;
  }
  tensor.allowsRing &= !tensor.isShared && !tensor.isConstant;
}

static void deriveBand(Tensor &tensor, const Uses &uses) {
  tensor.shape = {1, 1, tensor.bytes};
  tensor.isShared = true;
  tensor.allowsRing = tensor.allowsBricks = false;
  for (const Use &use : uses) {
    use.access->firstRows = {0, 1};
    use.access->bytes = {0, tensor.bytes};
  }
}

static void deriveBricks(Tensor &tensor, const Uses &uses) {
  int64_t rowBytes = tensor.getPitch(hw::Layout::NHWC), pixelBytes = rowBytes;
  for (const Use &use : uses)
    if (use.access->shape.width > 1)
      pixelBytes = use.access->strideX;
  unsigned elementBytes = uses.front().access->elementBytes;
  tensor.allowsBricks = tensor.allowsRing && pixelBytes > 0 &&
                        rowBytes % pixelBytes == 0 &&
                        pixelBytes % elementBytes == 0;
  if (!tensor.allowsBricks)
    return;
  tensor.elementBytes = elementBytes;
  tensor.shape.width = rowBytes / pixelBytes;
  tensor.shape.depth = pixelBytes / elementBytes;
  tensor.allowsBricks = llvm::all_of(
      uses, [&](const Use &use) { return fitsBricks(tensor, use); });
}

static bool suitsPlainRing(const Use &use) {
  return use.isWrite ||
         (use.access == use.part->inputs.begin() &&
          (use.part->hasWeights() || use.part->kernel->readsSlices));
}

void Graph::finalize() {
  std::vector<Uses> uses = collectUses(*this);
  std::vector<Range> lifetimes;
  lifetimes.reserve(uses.size());
  for (const Uses &own : uses)
    lifetimes.push_back(
        {own.front().part - parts.data(), own.back().part - parts.data() + 1});

  findOwners(*this, uses);
  // Tensors that share their bytes must agree on rows and layout.
  for (auto [index, tensor] : llvm::enumerate(tensors))
    if (tensor.owner != index)
      uses[tensor.owner].append(uses[index]);
  for (auto [index, tensor] : llvm::enumerate(tensors)) {
    if (tensor.owner != index)
      continue;
    if (tensor.isBand) {
      deriveBand(tensor, uses[index]);
      continue;
    }
    deriveRows(tensor, uses[index]);
    deriveBricks(tensor, uses[index]);
    if (hasPlainRings)
      tensor.allowsRing &=
          tensor.allowsBricks && llvm::all_of(uses[index], suitsPlainRing);
  }
  for (Tensor &tensor : tensors)
    tensor = tensors[tensor.owner];
  for (auto [tensor, lifetime] : llvm::zip_equal(tensors, lifetimes))
    tensor.lifetime = lifetime;
}

bool Graph::canHandOnSlices(unsigned producer) const {
  const Part &first = parts[producer];
  if (!first.kernel || !first.kernel->writesSlices || first.getGranule() != 1)
    return false;
  const Part &second = parts[producer + 1];
  // A band leaves with all its channels.
  if (!second.kernel || !second.kernel->readsSlices || second.bandRows ||
      second.getGranule() != 1 || second.canOverwrite(second.inputs.front()))
    return false;
  const Access &written = first.outputs.front(), &read = second.inputs.front();
  const Tensor &tensor = tensors[written.tensor];
  return read.tensor == written.tensor && tensor.allowsBricks &&
         tensor.allowsRing &&
         tensor.lifetime == Range{producer, producer + 2} &&
         written.shape == tensor.shape && read.shape == tensor.shape;
}

/// How many rows part `first` must compute before `last` can start.
static int64_t countRowsBefore(const Graph &graph, unsigned first,
                               unsigned last) {
  // By tensor, the rows that the parts so far need.
  llvm::DenseMap<unsigned, Range> needed;
  int64_t count = graph.parts[last].getGranule();
  for (unsigned index = last; index > first; --index) {
    const Part &part = graph.parts[index];
    count = std::min(count, part.getShape().height);
    for (const Access &input : part.inputs)
      if (count > 0)
        needed[input.tensor].end =
            std::max(needed[input.tensor].end, input.getRows({0, count}).end);
    count = 0;
    for (const Access &output : graph.parts[index - 1].outputs)
      if (auto found = needed.find(output.tensor); found != needed.end())
        count = output.countRowsToReach(found->second);
  }
  return count;
}

std::optional<unsigned> Graph::findWholeReader() const {
  for (auto [index, copy] : llvm::enumerate(parts)) {
    if (!copy.bandRows || !tensors[copy.inputs.front().tensor].isBand)
      continue;
    unsigned owner = tensors[copy.outputs.front().tensor].owner;
    for (unsigned later = index + 1; later < parts.size(); ++later)
      for (const Access &input : parts[later].inputs)
        if (tensors[input.tensor].owner == owner &&
            (input.firstRows.size() > 1 || input.rowStep <= 0 ||
             countRowsBefore(*this, index, later) >= copy.getShape().height))
          return later;
  }
  return std::nullopt;
}
