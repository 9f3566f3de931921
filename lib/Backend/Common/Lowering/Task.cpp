//===- Task.cpp - Commands, as the passes see them ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Task.h"

using namespace ethosu;

hw::Span Streams::pack(const hw::Span &place) {
  int64_t end = place.offset;
  for (size_t index = 0; index < std::max(weights.size(), scales.size());
       ++index) {
    for (auto *kind : {&scales, &weights}) {
      if (index >= kind->size())
        continue;
      hw::Span &stream = (*kind)[index];
      stream = {place.region, end, stream.length};
      end += stream.length;
    }
  }
  return {place.region, place.offset, end - place.offset};
}
