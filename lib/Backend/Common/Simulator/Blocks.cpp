//===- Blocks.cpp - The order of work inside an operation -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Blocks.h"

#include "Violation.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::sim;

int64_t BlockGrid::count(unsigned axis) const {
  return llvm::divideCeilSigned(shape[axis], block[axis]);
}

hw::Box BlockGrid::operator[](int64_t index) const {
  hw::Box box;
  for (unsigned axis : {2, 1, 0}) {
    box.origin[axis] = index % count(axis) * block[axis];
    box.size[axis] = std::min(block[axis], shape[axis] - box.origin[axis]);
    index /= count(axis);
  }
  return box;
}

hw::Box sim::getReceptiveField(hw::Box box, hw::Shape shape,
                               const hw::Window &window,
                               const hw::Padding &padding,
                               hw::Upscale upscale) {
  int64_t factor = upscale == hw::Upscale::None ? 1 : 2;
  auto widen = [&](unsigned axis, int64_t stride, int64_t kernel, int64_t pad) {
    int64_t begin = box.origin[axis] * stride - pad;
    int64_t end = begin + (box.size[axis] - 1) * stride + kernel;
    box.origin[axis] = std::max<int64_t>(begin, 0) / factor;
    box.size[axis] =
        std::min(llvm::divideCeilSigned(end, factor), shape[axis]) -
        box.origin[axis];
  };
  widen(0, window.strideY, window.getDilatedHeight(), padding.top);
  widen(1, window.strideX, window.getDilatedWidth(), padding.left);
  return box;
}

hw::Box sim::getBroadcastField(hw::Box box, hw::Shape shape) {
  for (unsigned axis : {0, 1, 2}) {
    if (shape[axis] == 1) {
      box.origin[axis] = 0;
      box.size[axis] = 1;
    }
  }
  return box;
}

int64_t
sim::getSafeDependency(int64_t limit, const hw::FeatureMap &ofm,
                       hw::Shape block,
                       llvm::function_ref<ByteSet(int64_t)> getJobBytes) {
  // BLOCKDEP `d` lets job `i` read while the last `d - i` blocks are unwritten.
  BlockGrid grid{ofm.shape, block};
  int64_t safe = limit, numBlocks = grid.size();
  for (int64_t job = 0; job < safe; ++job) {
    ByteSet read = getJobBytes(job);
    for (int64_t back = 0; back < numBlocks && job + back < safe; ++back)
      if (read.findCommon(getClobberedBytes(ofm, grid[numBlocks - 1 - back])))
        safe = job + back;
  }
  return safe;
}

llvm::Error sim::reportEarlyRead(const Access &input, int64_t blockDependency,
                                 int64_t safe, size_t word) {
  return violation("C4",
                   "BLOCKDEP is {0}, so the {1} may be read before the "
                   "command at word {2} writes it; at most {3} is safe",
                   blockDependency, input.getName(), word, safe);
}
