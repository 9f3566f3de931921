//===- Explanation.h - A plan, in the terms of its source -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_PIPELINES_EXPLANATION_H
#define ETHOSU_PIPELINES_EXPLANATION_H

#include "EthosU/Hardware/Geometry.h"

#include <optional>
#include <string>
#include <vector>

namespace ethosu {

/// What the reports need to know of the IR.
struct Explanation {
  struct Buffer {
    /// That of its source operator, or of the model's input.
    std::string name;
    unsigned region = 0;
    int64_t address = 0, bytes = 0;
    /// It holds `rows` of its tensor's `height` rows at a time.
    int64_t rows = 0, height = 0;
    /// Whether it is an input or an output of the model.
    bool isEdge = false;
  };

  /// One compute op, or something that the host does with tensors.
  struct Step {
    /// Its place in Compilation::operators, if it comes from one.
    std::optional<size_t> source;
    /// Places in `buffers`; a constant has none. IFM comes before IFM2.
    std::vector<std::optional<size_t>> inputs, outputs;
    bool isOnNpu = false;

    // The rest is for the NPU's steps.

    /// The last that has its commands. Absent if nothing needs its result.
    std::optional<size_t> stream;
    /// The first step of its cascade.
    size_t cascade = 0;
    hw::Shape shape, stripe, block;
    /// Empty without weights; else "in place", "in place, scales copied",
    /// "copied once" or "streamed".
    std::string weights;
  };

  struct Stream {
    std::vector<uint32_t> words;
    /// For each command, the step that it is part of.
    std::vector<size_t> steps;
  };

  std::vector<Buffer> buffers;
  /// In the order in which they start.
  std::vector<Step> steps;
  std::vector<Stream> streams;
};

} // namespace ethosu

#endif // ETHOSU_PIPELINES_EXPLANATION_H
